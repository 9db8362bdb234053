/* How a value is stored, and what it then means. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_FORMS_H
#define MPD_READER_SYMBOLIZE_DWARF_FORMS_H

#include "reader/symbolize/dwarf/sections.h"

/* What the size of a form depends on. */
typedef struct mpd_dwarf_encoding {
    uint8_t version, address_size, offset_size;
} mpd_dwarf_encoding;

/* Up to 16, a layout is a fixed number of bytes. */
typedef enum mpd_layout {
    MPD_LAYOUT_LARGEST_FIXED = 16,
    MPD_LAYOUT_LEB,
    MPD_LAYOUT_SIGNED_LEB,
    MPD_LAYOUT_LEB_AND_4,
    MPD_LAYOUT_TEXT,
    MPD_LAYOUT_BLOCK_1,
    MPD_LAYOUT_BLOCK_2,
    MPD_LAYOUT_BLOCK_4,
    MPD_LAYOUT_BLOCK_LEB,
    MPD_LAYOUT_INDIRECT,
    MPD_LAYOUT_ADDRESS, /* these three become fixed in a unit */
    MPD_LAYOUT_OFFSET,
    MPD_LAYOUT_FILE_REFERENCE
} mpd_layout;

/* "Common" is the file to which dwz has moved what several binaries share. */
typedef enum mpd_meaning {
    MPD_VALUE_UNKNOWN,
    MPD_VALUE_FLAG,
    MPD_VALUE_BLOCK,
    MPD_VALUE_CONSTANT, /* or an offset in a section that the attribute implies */
    MPD_VALUE_ADDRESS,
    MPD_VALUE_ADDRESS_INDEX,
    MPD_VALUE_LIST_INDEX,
    MPD_VALUE_TEXT,
    MPD_VALUE_STRING_OFFSET,
    MPD_VALUE_LINE_STRING_OFFSET,
    MPD_VALUE_COMMON_STRING_OFFSET,
    MPD_VALUE_STRING_INDEX,
    MPD_VALUE_UNIT_REFERENCE,
    MPD_VALUE_FILE_REFERENCE,
    MPD_VALUE_COMMON_REFERENCE,
    MPD_VALUE_SIGNATURE
} mpd_meaning;

typedef struct mpd_form {
    uint8_t layout, meaning;
} mpd_form;

/* Its meaning is MPD_VALUE_UNKNOWN if the code is. */
mpd_form mpd_form_of(uint64_t code, mpd_dwarf_encoding encoding);

typedef struct mpd_value {
    mpd_meaning meaning;
    uint32_t addend;      /* for the address that an index gives */
    uint64_t number;      /* of a block or a text, its size */
    const uint8_t *bytes; /* of a block or a text */
} mpd_value;

/* If the value names its own form and that is unknown, so is its meaning, and its number is that
 * form's code. */
mpd_value mpd_value_read(mpd_cursor *in, mpd_form form, mpd_dwarf_encoding encoding);

/* The text of a value that is one or gives its offset. NULL if it is of another kind, or if the
 * text is not there. `common` may be NULL. */
const char *mpd_value_text(mpd_value value, const mpd_debug_sections *sections,
                           const mpd_debug_sections *common);

/* LEB128 of any length, of which 64 bits are kept. */
uint64_t mpd_read_leb(mpd_cursor *in, bool is_signed);

/* The error for a form that is used at `offset` of the cursor's section. */
mpd_status mpd_unknown_form(const mpd_debug_sections *sections, const mpd_cursor *in,
                            uint64_t offset, uint64_t code, mpd_error *err);

#endif
