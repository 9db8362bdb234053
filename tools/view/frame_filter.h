/* How --focus and --ignore apply to the place of a frame in the source. */
#ifndef MPDATA_TOOLS_VIEW_FRAME_FILTER_H
#define MPDATA_TOOLS_VIEW_FRAME_FILTER_H

#include "tools/view/glossary.h"

/* The marks of the patterns that match one of the frame's places in `profile`. A pattern matches if
 * it is found in the file's path, or if it reads FILE:LINE or FILE:LINE:COLUMN and names the place.
 * FILE is then the path or its last steps. */
uint32_t mark_frame_by_place(glossary *names, const mpd_profile *profile, const mpd_frame *frame);

#endif
