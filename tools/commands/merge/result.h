/* The line that ends a merge. */
#ifndef MPDATA_TOOLS_COMMANDS_MERGE_RESULT_H
#define MPDATA_TOOLS_COMMANDS_MERGE_RESULT_H

#include "tools/cli/console.h"

void tell_result(const char *path, mpd_format format, const mpd_profile *profile,
                 const mpd_summary *summary, uint64_t size);

#endif
