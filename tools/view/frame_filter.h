/* How --focus and --ignore apply to the place of a frame in the source. */
#ifndef MPDATA_TOOLS_VIEW_FRAME_FILTER_H
#define MPDATA_TOOLS_VIEW_FRAME_FILTER_H

#include "tools/view/glossary.h"

/* Which of a frame's places must match a filter, if it has several. */
typedef enum place_rule {
    ANY_PLACE,
    EVERY_PLACE
} place_rule;

/* The marks of the patterns that match the frame's places in `profile`. A pattern matches if
 * it is found in the file's path, or if it reads FILE:LINE or FILE:LINE:COLUMN and names the place.
 * FILE is then the path or its last steps. */
uint32_t mark_frame_by_place(glossary *names, const mpd_profile *profile, const mpd_frame *frame,
                             place_rule rule);

#endif
