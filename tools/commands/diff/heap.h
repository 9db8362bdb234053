/* `mpdata diff` for heap profiles: what changed between two. */
#ifndef MPDATA_TOOLS_COMMANDS_DIFF_HEAP_H
#define MPDATA_TOOLS_COMMANDS_DIFF_HEAP_H

#include "tools/commands/diff/counters.h"
#include "tools/commands/sample/sample.h"
#include "tools/view/rows.h"
#include "tools/view/view.h"

typedef struct diff_settings {
    float min_overlap, max_growth; /* percentages; `max_growth` is negative if it was not given */
    int by;                        /* an index in SUMMED_FIGURE_WORDS */
    table_settings table;
    view_settings view;
    sample_overlap_settings samples;
    overlap_settings counters;
} diff_settings;

/* Frees `before`, the profile of the first operand. Returns an exit status. */
int compare_heaps(const diff_settings *settings, const text_list *operands, mpd_profile *before);

#endif
