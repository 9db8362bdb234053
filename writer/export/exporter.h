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

#define MPD_EXPORT_VALUE_COUNT (MPD_VALUE_HELD_BYTES + 1)

uint64_t mpd_export_value_of(const mpd_rank_row *row, mpd_export_value value);

mpd_certainty mpd_export_certainty(const mpd_exporter *self, mpd_export_value value);

/* A figure that only some inputs had is not exported, as it would pass for the whole. */
static inline bool mpd_export_knows(const mpd_exporter *self, mpd_export_value value) {
    return mpd_export_certainty(self, value) >= MPD_ESTIMATED;
}

/* These two give a number in `strings`, or MPD_NONE if memory ran out. */
uint32_t mpd_export_string(mpd_exporter *self, const char *text);
/* `function` is a row of the profile, or MPD_NONE for the frame that stands for an empty stack. */
uint32_t mpd_export_name(mpd_exporter *self, uint32_t function);

/* Sets `names` to those of the row's stack, leaf first, and returns their number; 0 if memory ran
 * out. */
size_t mpd_export_unattributed(mpd_exporter *self, const mpd_unattributed *row, uint32_t names[3]);

#endif
