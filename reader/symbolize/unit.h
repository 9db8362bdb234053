/* Reading one compile unit. */
#ifndef MPD_READER_SYMBOLIZE_UNIT_H
#define MPD_READER_SYMBOLIZE_UNIT_H

#include "reader/symbolize/types/reader.h"

/* The index of a unit's functions is kept for later addresses. It belongs to one reader. */
typedef struct mpd_compile_unit {
    size_t number; /* among the units of a handle on the program */
    uint64_t size;
    bool is_open, is_fully_indexed;
    mpd_die root; /* of the split unit, if there is one */
    mpd_addressing addressing;
    mpd_line_table *lines; /* or NULL */
    mpd_dies functions;
    mpd_code_ranges ranges;
    const char *lacks_profiling_info; /* the unit's name, if it does */
} mpd_compile_unit;

/* Frees its index. */
void mpd_unit_close(mpd_compile_unit *unit);

/* Finds the frames of symbols, given in order of address, that lie in the unit. */
mpd_status mpd_unit_resolve(mpd_unit_reader *reader, mpd_type_reader *types, mpd_compile_unit *unit,
                            mpd_symbol *const *symbols, size_t count);

/* Adds every function that the unit defines or inlines to `reader->functions`. */
mpd_status mpd_unit_list_functions(mpd_unit_reader *reader, mpd_compile_unit *unit);

/* The rest are for the files behind this header. */

/* unit_index.c */
mpd_status mpd_unit_index(mpd_unit_reader *reader, mpd_compile_unit *unit, bool fully);
mpd_status mpd_describe_function(mpd_unit_reader *reader, mpd_die *die, const mpd_function **out);

#endif
