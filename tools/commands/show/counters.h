/* `mpdata show` for PGO and coverage counters. Its text is that of llvm-profdata. An int is an exit
 * status. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_COUNTERS_H
#define MPDATA_TOOLS_COMMANDS_SHOW_COUNTERS_H

#include "tools/cli/console.h"
#include "tools/cli/options.h"
#include "tools/text/json.h"

typedef struct counter_view {
    bool instr, all_functions, counts, detailed_summary, context_sensitive;
    bool values[MPD_PGO_VALUE_KIND_COUNT];
    bool as_text, covered, list_below_cutoff, binary_ids, version, traces;
    text_list cutoffs; /* each "N,N,..." */
    uint32_t value_cutoff;
    const char *function; /* a part of the names to list, or NULL */
    uint32_t top_count;
} counter_view;

extern const option_group counter_view_options;

/* A profile without counters is shown as having none. */
int print_counters(FILE *out, const mpd_profile *profile, const counter_view *view);

/* Adds "pgo" to the open object. */
int json_counters(json_writer *json, const mpd_profile *profile, const counter_view *view);

#endif
