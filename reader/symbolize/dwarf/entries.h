/* Debug info entries, through libdw. It is shown only the sections that entries need, so it never
 * searches for other files: it would take stale ones, and miss packages and moved ones. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_ENTRIES_H
#define MPD_READER_SYMBOLIZE_DWARF_ENTRIES_H

#include "reader/symbolize/dwarf/ranges.h"

#include <elfutils/libdw.h>

typedef MPD_VEC(Dwarf_Die) mpd_dies;

/* libdw's handles must not be shared between threads, so each thread opens its own. */
typedef struct mpd_dwarf_handle {
    void *headers;
    Elf *elf;
    Dwarf *dwarf;
    mpd_dies units; /* the root of each, type units included */
} mpd_dwarf_handle;

/* Runs `work`. Left alone, libdw would exit when memory runs out; here that ends `work` with an
 * error, so it must own no memory by itself. Call all below inside it. */
mpd_status mpd_dwarf_guard(mpd_status (*work)(void *user), void *user, mpd_error *err);

/* Close the handle whether or not this succeeds. */
mpd_status mpd_dwarf_open(mpd_dwarf_handle *handle, const mpd_debug_sections *sections,
                          mpd_error *err);
void mpd_dwarf_close(mpd_dwarf_handle *handle);

/* The error for a libdw call that has just failed. */
mpd_status mpd_dwarf_failure(const char *path, uint64_t offset, mpd_error *err);

/* A constant, an index or an offset, as it is stored. False if there is none. */
bool mpd_die_value(Dwarf_Die *die, unsigned name, uint64_t *value);

/* 0 if it is absent. */
static inline uint64_t mpd_die_number(Dwarf_Die *die, unsigned name) {
    uint64_t value = 0;
    return mpd_die_value(die, name, &value) ? value : 0;
}

/* NULL if it is absent. */
static inline const char *mpd_die_text(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* Follows a reference. `target` may be `die`, and stays as it is if there is none. */
bool mpd_die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target);

/* Moves `die` on to its abstract origin or declaration until it has the attribute. */
bool mpd_die_seek_attribute(Dwarf_Die *die, unsigned name);

static inline const char *mpd_die_inherited_text(Dwarf_Die die, unsigned name) {
    return mpd_die_seek_attribute(&die, name) ? mpd_die_text(&die, name) : NULL;
}

/* For the entries of a unit in the program's own file. */
mpd_status mpd_die_addressing(Dwarf_Die *root, const mpd_debug_sections *sections,
                              mpd_addressing *unit, mpd_error *err);

/* 0 if it is absent. */
mpd_status mpd_die_address(Dwarf_Die *die, unsigned name, const mpd_addressing *unit,
                           uint64_t *address, mpd_error *err);

/* Appends the entry's ranges, each with this `index`. */
mpd_status mpd_die_ranges(Dwarf_Die *die, const mpd_addressing *unit, uint32_t index,
                          mpd_code_ranges *ranges, mpd_error *err);

#endif
