/* What the text and the JSON of counters share: which records are shown, and their figures. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_COUNTER_FIGURES_H
#define MPDATA_TOOLS_COMMANDS_SHOW_COUNTER_FIGURES_H

#include "base/sort.h"
#include "tools/cli/console.h"
#include "tools/cli/options.h"

typedef struct counter_view {
    bool instr, all_functions, counts, detailed_summary, context_sensitive;
    bool values[MPD_PGO_VALUE_KIND_COUNT];
    bool as_text, covered, list_below_cutoff, binary_ids, version, traces;
    text_list cutoffs; /* each "N,N,..." */
    uint32_t value_cutoff;
    const char *function; /* a part of the names to list, or NULL */
    uint32_t top_count;
} counter_view;

typedef struct counter_figures {
    const mpd_pgo *pgo; /* empty unless `has_counters` */
    bool has_counters;
    const counter_view *view;
    mpd_pgo_summary summary;
    MPD_VEC(mpd_pgo_cutoff) cutoffs;
    /* `high` is the complement of the largest count; `index` is a record. */
    MPD_VEC(mpd_keyed_row) hottest;
    uint64_t below_cutoff;
} counter_figures;

/* Returns an exit status. Free the figures whether or not it succeeds. */
int gather_counter_figures(counter_figures *out, const mpd_profile *profile,
                           const counter_view *view);
void free_counter_figures(counter_figures *self);

static inline bool is_pseudo(const mpd_pgo_record *record) {
    return record->counts[0] >= MPD_PGO_PSEUDO_WARM;
}

uint64_t largest_count(const mpd_pgo_record *record);

/* Each of these three includes the one before: the record is of the kind that --showcs picks; its
 * name is asked for; no cutoff hides it. */
bool is_in_view(const counter_figures *self, const mpd_pgo_record *record);
bool is_asked_for(const counter_figures *self, const mpd_pgo_record *record);
bool is_listed(const counter_figures *self, const mpd_pgo_record *record);

bool is_below_cutoff(const counter_figures *self, const mpd_pgo_record *record);

#endif
