/* The debug sections of one ELF file, unpacked. Any number of threads may read them. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_SECTIONS_H
#define MPD_READER_SYMBOLIZE_DWARF_SECTIONS_H

#include "base/cursor.h"
#include "reader/symbolize/elf_file.h"

#define MPD_UNKNOWN_DWARF_ADVICE "upgrade mpdata, or rebuild the binary with -gdwarf-5"

typedef enum mpd_debug_section {
    MPD_DEBUG_INFO,
    MPD_DEBUG_TYPES,
    MPD_DEBUG_ABBREV,
    MPD_DEBUG_STR,
    MPD_DEBUG_STR_OFFSETS,
    MPD_DEBUG_LINE_STR,
    MPD_DEBUG_LINE,
    MPD_DEBUG_ADDR,
    MPD_DEBUG_RANGES,
    MPD_DEBUG_RNGLISTS,
    MPD_DEBUG_CU_INDEX,
    MPD_DEBUG_TU_INDEX,
    MPD_DEBUG_SUP,
    MPD_DEBUG_ALTLINK,
    MPD_DEBUG_SECTION_COUNT
} mpd_debug_section;

extern const char *const mpd_debug_section_names[MPD_DEBUG_SECTION_COUNT];

typedef struct mpd_debug_sections {
    const char *path;
    struct {
        const uint8_t *data;
        size_t size;
    } of[MPD_DEBUG_SECTION_COUNT];
} mpd_debug_sections;

typedef struct mpd_debug_file {
    mpd_debug_sections sections;
    mpd_elf elf;
    mpd_arena storage;
} mpd_debug_file;

/* Takes the .dwo sections if `is_split`, and else the others. The threads unpack a compressed
 * section each. Close the file even if this fails. */
mpd_status mpd_debug_file_open(mpd_debug_file *file, const char *path, bool is_split,
                               unsigned threads, mpd_error *err);
void mpd_debug_file_close(mpd_debug_file *file);

/* A cursor whose failures mpd_debug_check describes. */
mpd_cursor mpd_debug_cursor(const mpd_debug_sections *sections, mpd_debug_section which,
                            uint64_t offset);

/* The error for a damaged structure that begins at `start`. */
mpd_status mpd_debug_damage(const mpd_debug_sections *sections, mpd_debug_section which,
                            uint64_t start, mpd_error *err);

/* Fails if the cursor has. `start` is where the damaged structure begins. */
mpd_status mpd_debug_check(const mpd_debug_sections *sections, const mpd_cursor *cursor,
                           uint64_t start, mpd_error *err);

#endif
