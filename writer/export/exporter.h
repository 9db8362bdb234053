/* What the exports share. */
#ifndef MPD_WRITER_EXPORT_EXPORTER_H
#define MPD_WRITER_EXPORT_EXPORTER_H

#include "base/intern.h"
#include "summary/ranking.h"
#include "writer/sink.h"

#include <mpdata/export.h>

typedef struct mpd_exporter {
    const mpd_ranking *ranking;
    mpd_export_options options;
    mpd_sink sink;
    mpd_intern strings; /* escaped */
    uint32_t *names;    /* for each function, the number of its name plus one */
} mpd_exporter;

/* These two give a number in `strings`, or MPD_NONE if memory ran out. */
uint32_t mpd_export_string(mpd_exporter *self, const char *text);
/* `function` is a row of the profile, or MPD_NONE for the frame that stands for an empty stack. */
uint32_t mpd_export_name(mpd_exporter *self, uint32_t function);

/* Sets `names` to those of the row's stack, leaf first, and returns their number; 0 if memory ran
 * out. */
size_t mpd_export_unattributed(mpd_exporter *self, const mpd_unattributed *row, uint32_t names[3]);

#endif
