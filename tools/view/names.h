/* Function names for people. Results are allocated, not yet escaped, and NULL if memory ran out.
 * Call these only while no other thread runs. */
#ifndef MPDATA_TOOLS_VIEW_NAMES_H
#define MPDATA_TOOLS_VIEW_NAMES_H

#include <mpdata/mpdata.h>

/* The demangled name; a copy of `name` if it is not mangled. */
char *demangle(const char *name);

/* Demangled and cut down to what tells functions apart: no template or parameter lists. */
char *short_name(const char *name);

/* short_name or demangle of the function's name, or its GUID in hex if it has none. */
char *function_label(const mpd_function *function, bool full);

#endif
