/* What the options of a merge do to the sum of its sample profiles. */
#ifndef MPDATA_TOOLS_COMMANDS_SAMPLE_RESHAPE_H
#define MPDATA_TOOLS_COMMANDS_SAMPLE_RESHAPE_H

#include "tools/cli/function_names.h"
#include "tools/commands/sample/sample.h"

#include <mpdata/sample.h>

/* Trims, changes the layout and filters, in that order. `*profile` is replaced, and is the caller's
 * to free even after a failure. Returns an exit status. */
int reshape_samples(mpd_sample_profile **profile, const sample_merge_request *request,
                    const function_names *names);

#endif
