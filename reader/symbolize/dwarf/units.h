/* The units of one file, or of one part of a package. A handle reads abbreviations as it goes, so
 * it belongs to one thread at a time, and it must not move. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_UNITS_H
#define MPD_READER_SYMBOLIZE_DWARF_UNITS_H

#include "reader/symbolize/dwarf/abbreviations.h"

typedef struct mpd_dwarf mpd_dwarf;

typedef struct mpd_dwarf_unit {
    mpd_dwarf *dwarf;
    const uint8_t *start, *root, *end;
    mpd_abbreviations *abbreviations;
    uint64_t id;           /* a type's signature, or what ties a split unit to its skeleton */
    uint64_t type_offset;  /* 0 unless it is a type unit */
    uint64_t string_table; /* its offset in .debug_str_offsets, once `has_string_table` */
    bool has_string_table;
    mpd_dwarf_encoding encoding;
    mpd_debug_section section;
} mpd_dwarf_unit;

struct mpd_dwarf {
    const mpd_debug_sections *sections;
    mpd_dwarf *common; /* the file of dwz; NULL unless the owner sets it */
    mpd_error *fault;  /* keeps the first failure; see entries.h */
    MPD_VEC(mpd_dwarf_unit) units;
    size_t info_unit_count; /* those of .debug_info come first */
    mpd_map unit_by_signature, table_by_key;
    MPD_VEC(mpd_abbreviations *) tables;
    uint64_t table_bytes_left;
    mpd_arena storage;
};

/* Reads the headers of the units. Close the handle whether or not this succeeds. */
mpd_status mpd_dwarf_open(mpd_dwarf *dwarf, const mpd_debug_sections *sections, mpd_error *fault);
void mpd_dwarf_close(mpd_dwarf *dwarf);

/* The unit that holds an offset of .debug_info, or NULL. */
mpd_dwarf_unit *mpd_dwarf_unit_at(const mpd_dwarf *dwarf, uint64_t offset);

/* NULL if there is none. */
mpd_dwarf_unit *mpd_dwarf_type_unit(const mpd_dwarf *dwarf, uint64_t signature);

/* The abbreviation of the entry at `place`; NULL after a failure. */
const mpd_abbreviation *mpd_dwarf_abbreviation(mpd_dwarf_unit *unit, const uint8_t *place,
                                               uint64_t code);

/* A cursor from `place` to the end of its unit, whose positions count from the section's start. */
static inline mpd_cursor mpd_dwarf_cursor(const mpd_dwarf_unit *unit, const uint8_t *place) {
    const uint8_t *data = unit->dwarf->sections->of[unit->section].data;
    return (mpd_cursor){.data = data,
                        .position = (size_t)(place - data),
                        .end = (size_t)(unit->end - data),
                        .part = mpd_debug_section_names[unit->section]};
}

/* Notes that the entry at `place` is damaged. */
void mpd_dwarf_damage(const mpd_dwarf_unit *unit, const uint8_t *place);

#endif
