/* Pointing out a program's own wrappers of malloc, which hide who really allocates. */
#ifndef MPDATA_TOOLS_VIEW_WRAPPERS_H
#define MPDATA_TOOLS_VIEW_WRAPPERS_H

#include "tools/view/view.h"

/* Prints a note with the --hide option if much of the view's ranking is charged to a function that
 * looks like a wrapper. Returns an exit status. */
int suggest_wrappers(const view *from, const view_settings *settings);

#endif
