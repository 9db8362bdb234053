/* Reading the modules of `mpdata match`. */
#ifndef MPDATA_TOOLS_COMMANDS_MATCH_MODULES_H
#define MPDATA_TOOLS_COMMANDS_MATCH_MODULES_H

#include "tools/cli/options.h"

#include <mpdata/module.h>

/* Reads a call-site list, or LLVM IR through mpdata-ir. Returns an exit status. */
int read_module(mpd_module **out, const char *path);

/* Adds the path or, for a directory, the modules below it. Returns an exit status. */
int find_modules(const char *path, text_list *paths, text_list *owned);

#endif
