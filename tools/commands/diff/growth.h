/* The gate `diff --max-growth`: how much one figure grew, and at which lines. */
#ifndef MPDATA_TOOLS_COMMANDS_DIFF_GROWTH_H
#define MPDATA_TOOLS_COMMANDS_DIFF_GROWTH_H

#include "tools/view/rows.h"

/* Set the first three fields and zero the rest. Both views must show the same figure. */
typedef struct growth {
    const view *before, *after;
    float max_percent;

    /* Of sites. All filters apply to them, those on classes too. */
    mpd_ranking *old_sites, *new_sites;
    mpd_diff *diff;
    uint64_t old_total, new_total;
    MPD_VEC(struct grown_line) lines; /* the greatest growth first */
} growth;

/* Fails if the profiles cannot say how much the figure grew, so that the gate never passes for want
 * of data. Returns an exit status; free the growth whatever it is. */
int growth_measure(growth *self, const view_settings *settings);
void growth_free(growth *self);

/* These two list the first `limit` lines, or all for 0. */
void print_growth(row_printer printer, const growth *self, size_t limit);
void json_growth(json_writer *json, const growth *self, size_t limit);

/* Returns EXIT_GATE, after saying why, if the figure grew too much. */
int judge_growth(const growth *self);

#endif
