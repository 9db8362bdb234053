#include "base/sized_options.h"
#include "writer/export/exporter.h"

#include <mpdata/text.h>

uint32_t mpd_export_string(mpd_exporter *self, const char *text) {
    size_t size = mpd_escape(NULL, 0, text);
    char *escaped = malloc(size + 1);
    if (!escaped)
        return MPD_NONE;
    mpd_escape(escaped, size + 1, text);
    uint32_t number = mpd_intern_add(&self->strings, escaped, size);
    free(escaped);
    return number;
}

static uint32_t ask_name(mpd_exporter *self, const mpd_function *function) {
    const char *name = function->name;
    if (self->options.name && !(name = self->options.name(self->options.user, function)))
        return MPD_NONE;
    char guid[sizeof "0x0123456789abcdef"];
    snprintf(guid, sizeof guid, "0x%016" PRIx64, function->guid);
    return mpd_export_string(self, name && *name ? name : guid);
}

uint32_t mpd_export_name(mpd_exporter *self, uint32_t function) {
    if (function == MPD_NONE)
        return mpd_export_string(self, "(no stack)");
    const mpd_function *about = &self->ranking->profile->tables.functions.items[function].about;
    if (!self->names[function])
        self->names[function] = ask_name(self, about) + 1;
    return self->names[function] - 1;
}

mpd_status mpd_ranking_export(const mpd_ranking *ranking, FILE *stream,
                              const mpd_export_options *options, mpd_error *err) {
    mpd_exporter self = {.ranking = ranking,
                         .options = MPD_EXPORT_OPTIONS_INIT,
                         .sink = {.stream = stream, .err = err}};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    if ((unsigned)self.options.format > MPD_EXPORT_PPROF ||
        (unsigned)self.options.value > MPD_VALUE_COLD_BYTES)
        return mpd_fail(err, MPD_E_MISUSE, "unknown format or value for an export");
    if (ranking->grouping != MPD_GROUP_CONTEXTS)
        return mpd_fail(err, MPD_E_MISUSE, "only a ranking of contexts can be exported");
    self.names = mpd_new_array(uint32_t, ranking->profile->tables.functions.count);
    MPD_TRY_ALLOC(self.names, err);
    mpd_status status = self.options.format == MPD_EXPORT_PPROF ? mpd_export_pprof(&self, err)
                                                                : mpd_export_folded(&self, err);
    free(self.names);
    mpd_intern_free(&self.strings);
    return mpd_sink_finish(&self.sink, status);
}
