/* `mpdata show` for PGO and coverage counters. Its text is that of llvm-profdata. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_COUNTERS_H
#define MPDATA_TOOLS_COMMANDS_SHOW_COUNTERS_H

#include "tools/cli/console.h"
#include "tools/text/json.h"

typedef struct counter_view {
    bool all_functions, counts, detailed_summary, context_sensitive;
    const char *function; /* a part of the names to list, or NULL */
    uint32_t top_count;
} counter_view;

/* These return an exit status. The second adds "pgo" to the open object. */
int print_counters(FILE *out, const mpd_pgo *pgo, const counter_view *view);
int json_counters(json_writer *json, const mpd_pgo *pgo, const counter_view *view);

#endif
