/* The functions of a program whose raw profiles hold only counters. A zeroed program is empty. */
#ifndef MPD_PGO_READ_PROGRAM_H
#define MPD_PGO_READ_PROGRAM_H

#include "pgo/read/raw_layout.h"

typedef struct mpd_pgo_program {
    const char *path; /* borrowed */
    MPD_VEC(mpd_pgo_raw_function) functions;
    uint64_t counter_section_size;
    bool has_bitmaps; /* which debug info does not describe */
    mpd_map offsets;  /* of the functions' counters */
    mpd_pgo_name_cache names;
} mpd_pgo_program;

/* Copies the name. Of functions that the linker gave the same counters, the first stays. False if
 * memory ran out. */
bool mpd_pgo_program_add(mpd_pgo_program *program, mpd_pgo_raw_function function);

/* What a binary keeps in sections that are not loaded. */
typedef struct mpd_pgo_program_sections {
    mpd_cursor records, names;
    uint64_t counters_address, counters_size, bitmaps_address;
} mpd_pgo_program_sections;

/* The records do not say how they are laid out, so `layout` is that of one of its profiles. */
mpd_status mpd_pgo_program_read(mpd_pgo_program *program, const mpd_pgo_program_sections *sections,
                                mpd_pgo_raw_layout layout);

void mpd_pgo_program_free(mpd_pgo_program *program);

#endif
