/* A frame's place in the source, for people and as JSON. */
#ifndef MPDATA_TOOLS_VIEW_PLACE_H
#define MPDATA_TOOLS_VIEW_PLACE_H

#include "tools/text/json.h"

#include <mpdata/mpdata.h>

typedef struct place_text {
    /* Not yet escaped: "a.c:12", for a site "a.c:12:5", and without a line "a.c". Several places
     * are "db/a.c:12 or net/a.c:12" or "one of 3 places". Without a file it is the distance from
     * the function's first line, "+3" or "-2", and for a function empty. */
    char text[640];
    size_t count;    /* of places */
    bool has_column; /* the text is of one place, and ends with its column */
    bool lacks_line; /* the one place is a file without a line, or a module without debug info */
} place_text;

/* Reads the places of the whole profile, after which the others can fail only for want of memory.
 * Returns an exit status. */
int load_places(const mpd_profile *profile);

/* These two are false if memory ran out. */
bool spell_place(place_text *out, const mpd_profile *profile, const mpd_frame *frame,
                 mpd_grouping grouping);

/* Cuts the column off the text of a site, if it has one place. */
void drop_column(place_text *place);

/* Writes "file" and "line" into the open object, or "places" if there are several. */
bool json_place(json_writer *json, const mpd_profile *profile, const mpd_frame *frame,
                mpd_grouping grouping);

#endif
