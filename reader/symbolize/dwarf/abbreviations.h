/* The shapes of a unit's entries. A table is read only as far as it is needed, as most units are
 * asked for nothing but their root. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_ABBREVIATIONS_H
#define MPD_READER_SYMBOLIZE_DWARF_ABBREVIATIONS_H

#include "base/map.h"
#include "base/vec.h"
#include "reader/symbolize/dwarf/forms.h"

/* A value whose size varies, and the fixed bytes between the last such value and it. */
typedef struct mpd_hop {
    uint32_t gap;
    mpd_form form;
} mpd_hop;

/* The value lies `gap` bytes after the first `hops` hops. */
typedef struct mpd_attribute {
    uint32_t name, gap;
    uint16_t hops;
    mpd_form form;
    uint64_t constant; /* the value, if it takes no bytes */
} mpd_attribute;

/* Several names share a bit, so it can only show that an attribute is absent. */
static inline uint64_t mpd_name_bit(uint64_t name) {
    return (uint64_t)1 << name % 61;
}

typedef struct mpd_abbreviation {
    uint64_t name_bits;
    uint32_t tag, last_gap;
    uint16_t hop_count, attribute_count;
    bool has_children;
    const mpd_attribute *attributes, *sibling; /* the latter may be NULL */
    const mpd_hop *hops;
} mpd_abbreviation;

typedef struct mpd_declaration {
    size_t position;              /* after its code */
    const mpd_abbreviation *read; /* NULL until an entry has used it */
} mpd_declaration;

/* How to pass an entry of a fixed size without looking at its shape. */
typedef struct mpd_stride {
    uint8_t size;  /* with its code; 0 if the entry must be read */
    int8_t levels; /* 1 if it has children, and -1 for the end of a list */
} mpd_stride;

#define MPD_ONE_BYTE_CODES 128

typedef struct mpd_abbreviations {
    const mpd_debug_sections *sections;
    mpd_dwarf_encoding encoding;
    size_t position; /* of the first declaration that is not listed */
    MPD_VEC(mpd_declaration) listed;
    size_t in_order;     /* so many at the start have the codes 1, 2, 3... */
    mpd_map row_by_code; /* the others */
    mpd_stride strides[MPD_ONE_BYTE_CODES];
} mpd_abbreviations;

/* NULL if mpd_abbreviations_find has to be asked. */
static inline const mpd_abbreviation *mpd_abbreviations_peek(const mpd_abbreviations *table,
                                                             uint64_t code) {
    return code - 1 < table->in_order ? table->listed.items[code - 1].read : NULL;
}

/* `found` is put in `storage`, and is NULL if the table has no such code. */
mpd_status mpd_abbreviations_find(mpd_abbreviations *table, uint64_t code, mpd_arena *storage,
                                  const mpd_abbreviation **found, mpd_error *err);

void mpd_abbreviations_free(mpd_abbreviations *table);

#endif
