/* `mpdata show` for heap data. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_HEAP_H
#define MPDATA_TOOLS_COMMANDS_SHOW_HEAP_H

#include "tools/commands/show/settings.h"

/* `path` is NULL for standard input. Returns an exit status. */
int show_heap_data(const show_settings *settings, const char *path, const mpd_profile *profile);

#endif
