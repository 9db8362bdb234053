/* The writers that mpd_ranking_export chooses among. */
#ifndef MPD_WRITER_EXPORT_FORMATS_H
#define MPD_WRITER_EXPORT_FORMATS_H

#include "writer/export/exporter.h"

mpd_status mpd_export_folded(mpd_exporter *self, mpd_error *err);
mpd_status mpd_export_pprof(mpd_exporter *self, mpd_error *err);

#endif
