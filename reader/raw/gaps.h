/* What symbolizing raw profiles had to leave out. A zeroed tally is empty. */
#ifndef MPD_READER_RAW_GAPS_H
#define MPD_READER_RAW_GAPS_H

#include "base/error.h"
#include "base/intern.h"

/* A module whose frames are missing for want of a binary. */
typedef struct mpd_module_gap {
    uint64_t stacks;     /* that pass through it */
    uint64_t allocating; /* of those, that allocate in it */
    uint64_t last_stack; /* that was counted, so that each counts once */
    bool is_serious;     /* it is the program, or its binary was given but has no debug info */
} mpd_module_gap;

typedef struct mpd_gaps {
    uint64_t dropped_contexts, dropped_bytes;
    uint64_t repeated_dumps; /* further dumps of a process that had dumped before */
    uint64_t current_stack;  /* numbers the stacks as they are read, from 1 */
    mpd_intern module_names;
    MPD_VEC(mpd_module_gap) modules;
} mpd_gaps;

/* The module's row, or MPD_NONE if memory ran out. */
uint32_t mpd_gaps_module(mpd_gaps *gaps, const char *name);

bool mpd_gaps_add(mpd_gaps *gaps, const mpd_gaps *from, uint64_t weight);
mpd_status mpd_gaps_report(const mpd_gaps *gaps, const mpd_diagnostics *diagnostics,
                           mpd_error *err);
void mpd_gaps_free(mpd_gaps *gaps);

#endif
