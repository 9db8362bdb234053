/* The other files of this installation, which may have been moved. */
#ifndef MPDATA_TOOLS_CLI_INSTALLED_H
#define MPDATA_TOOLS_CLI_INSTALLED_H

#include <limits.h>
#include <stdbool.h>

/* Sets `path` to the file: beside this program in a build tree, or else in `directory`, which
 * counts from the program's. False if it is in neither. */
bool find_installed(char path[PATH_MAX], const char *directory, const char *name);

#endif
