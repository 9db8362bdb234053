/* `mpdata show` for PGO and coverage counters. Its text is that of llvm-profdata. An int is an exit
 * status. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_COUNTERS_H
#define MPDATA_TOOLS_COMMANDS_SHOW_COUNTERS_H

#include "tools/commands/show/counter_figures.h"
#include "tools/text/json.h"

extern const option_group counter_view_options;

/* A profile without counters is shown as having none. */
int print_counters(FILE *out, const mpd_profile *profile, const counter_view *view);

/* Adds "pgo" to the open object. */
int json_counters(json_writer *json, const mpd_profile *profile, const counter_view *view);

#endif
