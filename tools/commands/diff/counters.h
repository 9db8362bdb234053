/* `mpdata overlap` for PGO and coverage counters. Its text is that of llvm-profdata. */
#ifndef MPDATA_TOOLS_COMMANDS_DIFF_COUNTERS_H
#define MPDATA_TOOLS_COMMANDS_DIFF_COUNTERS_H

#include "tools/cli/options.h"

#include <mpdata/overlap.h>

typedef struct overlap_settings {
    bool instr, context_sensitive;
    const char *function;
    uint64_t value_cutoff;
} overlap_settings;

#define OVERLAP_DEFAULTS                                                                           \
    { .value_cutoff = UINT64_MAX }

extern const option_group overlap_options;

typedef struct overlap_side {
    const char *path;
    const mpd_pgo *pgo;
} overlap_side;

/* Returns an exit status. `share` gets the overlap of the block counts, from 0 to 1. */
int print_counter_overlap(FILE *out, overlap_side base, overlap_side test,
                          const overlap_settings *settings, double *share);

#endif
