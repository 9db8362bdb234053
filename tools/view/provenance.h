/* Telling a program's own code from the libraries that it uses. */
#ifndef MPDATA_TOOLS_VIEW_PROVENANCE_H
#define MPDATA_TOOLS_VIEW_PROVENANCE_H

#include <mpdata/mpdata.h>

/* MPD_MARK_RUNTIME, MPD_MARK_LIBRARY or 0: by the source file, and failing that by the name. */
uint32_t provenance_of(const mpd_function *function);

#endif
