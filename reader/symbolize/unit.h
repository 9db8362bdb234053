/* Reading one compile unit. Call these inside mpd_dwarf_guard. */
#ifndef MPD_READER_SYMBOLIZE_UNIT_H
#define MPD_READER_SYMBOLIZE_UNIT_H

#include "base/intern.h"
#include "reader/symbolize/elf_file.h"
#include "reader/symbolize/symbol.h"

typedef struct mpd_code_range {
    uint64_t low, high;
    uint32_t index;
} mpd_code_range;

typedef MPD_VEC(mpd_code_range) mpd_code_ranges;
typedef MPD_VEC(Dwarf_Die) mpd_dies;

/* Appends the entry's address ranges, without those of code that the linker discarded. */
mpd_status mpd_ranges_add(mpd_code_ranges *ranges, Dwarf_Die *die, uint32_t index, const char *path,
                          mpd_error *err);
void mpd_ranges_sort(mpd_code_ranges *ranges);

/* The index of the range that holds the address, or MPD_NONE. */
uint32_t mpd_ranges_find(const mpd_code_ranges *ranges, uint64_t address);

typedef struct mpd_scope {
    Dwarf_Die die;
    uint32_t frame; /* the innermost scope, this one included, that is a function */
    uint32_t caller;
} mpd_scope;

/* One thread's means of reading a binary, and the home of what it has found. */
typedef struct mpd_unit_reader {
    const char *path;
    mpd_error *err;
    mpd_dwarf_handle handle;
    mpd_map function_by_die;
    MPD_VEC(const mpd_function *) functions;
    mpd_dies pending;
    MPD_VEC(mpd_scope) scopes;
    mpd_u32s scope_by_symbol;
    mpd_code_ranges ranges;
    mpd_arena results; /* outlives the rest */
} mpd_unit_reader;

/* Frees all but the results. */
void mpd_unit_reader_close(mpd_unit_reader *reader);

/* The index of a unit's functions is kept for later addresses. It belongs to one reader. */
typedef struct mpd_compile_unit {
    Dwarf_Off offset, size;
    bool is_open, is_fully_indexed;
    Dwarf_Die skeleton, root; /* the same unless the unit is split */
    mpd_dies functions;
    mpd_code_ranges ranges;
    const char *lacks_profiling_info; /* the unit's name, if it does */
} mpd_compile_unit;

void mpd_unit_close(mpd_compile_unit *unit);

/* Finds the frames of symbols, given in order of address, that lie in the unit. */
mpd_status mpd_unit_resolve(mpd_unit_reader *reader, mpd_compile_unit *unit,
                            mpd_symbol *const *symbols, size_t count);

/* Adds every function that the unit defines or inlines to `reader->functions`. */
mpd_status mpd_unit_list_functions(mpd_unit_reader *reader, mpd_compile_unit *unit);

/* For the files behind this header. */
void mpd_move_discarded_lines(const mpd_dwarf_handle *handle, Dwarf_Die *unit);
mpd_status mpd_unit_index(mpd_unit_reader *reader, mpd_compile_unit *unit, bool fully);
mpd_status mpd_describe_function(mpd_unit_reader *reader, Dwarf_Die *die, const mpd_function **out);

/* 0 if the attribute is absent. */
static inline uint32_t mpd_attribute_number(Dwarf_Attribute *attribute) {
    Dwarf_Word value = 0;
    return dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

#endif
