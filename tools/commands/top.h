/* The table of `mpdata top`, for `mpdata show --topn`. */
#ifndef MPDATA_TOOLS_COMMANDS_TOP_H
#define MPDATA_TOOLS_COMMANDS_TOP_H

#include "tools/cli/thresholds.h"
#include "tools/view/rows.h"

/* Lists the `limit` largest contexts: as members of the open object if `json` is not NULL. */
int print_largest_contexts(FILE *stream, json_writer *json, const mpd_profile *profile,
                           const threshold_settings *thresholds, uint32_t limit);

#endif
