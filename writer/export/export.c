#include "base/sized_options.h"
#include "writer/export/exporter.h"
#include "writer/export/formats.h"

mpd_status mpd_ranking_export(const mpd_ranking *ranking, FILE *stream,
                              const mpd_export_options *options, mpd_error *err) {
    mpd_exporter self = {.ranking = ranking,
                         .options = MPD_EXPORT_OPTIONS_INIT,
                         .sink = {.stream = stream, .err = err}};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    if ((unsigned)self.options.format > MPD_EXPORT_PPROF ||
        (unsigned)self.options.value >= MPD_EXPORT_VALUE_COUNT)
        return mpd_fail(err, MPD_E_MISUSE, "unknown format or value for an export");
    if (ranking->options.grouping != MPD_GROUP_CONTEXTS)
        return mpd_fail(err, MPD_E_MISUSE, "only a ranking of contexts can be exported");
    if (!mpd_export_knows(&self, self.options.value))
        return mpd_fail(err, MPD_E_UNSUPPORTED, "the profile lacks the figure to be exported");
    self.names = mpd_new_array(uint32_t, ranking->profile->tables.functions.count);
    MPD_TRY_ALLOC(self.names, err);
    mpd_status status = self.options.format == MPD_EXPORT_PPROF ? mpd_export_pprof(&self, err)
                                                                : mpd_export_folded(&self, err);
    free(self.names);
    mpd_intern_free(&self.strings);
    return mpd_sink_finish(&self.sink, status);
}
