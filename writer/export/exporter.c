#include "writer/export/exporter.h"

#include <mpdata/text.h>

uint64_t mpd_export_value_of(const mpd_rank_row *row, mpd_export_value value) {
    const uint64_t values[] = {[MPD_VALUE_BYTES] = row->bytes,
                               [MPD_VALUE_ALLOCATIONS] = row->allocations,
                               [MPD_VALUE_COLD_BYTES] = row->cold_bytes,
                               [MPD_VALUE_PEAK_BYTES] = row->usage.peak_bytes,
                               [MPD_VALUE_LIVE_BYTES] = row->usage.live_bytes,
                               [MPD_VALUE_HELD_BYTES] = row->usage.held_bytes};
    return values[value];
}

mpd_certainty mpd_export_certainty(const mpd_exporter *self, mpd_export_value value) {
    static const mpd_counter needed[] = {[MPD_VALUE_BYTES] = MPD_TOTAL_SIZE,
                                         [MPD_VALUE_ALLOCATIONS] = MPD_ALLOC_COUNT,
                                         [MPD_VALUE_COLD_BYTES] = MPD_TOTAL_ACCESS_COUNT,
                                         [MPD_VALUE_PEAK_BYTES] = MPD_PEAK_BYTES,
                                         [MPD_VALUE_LIVE_BYTES] = MPD_LIVE_BYTES,
                                         [MPD_VALUE_HELD_BYTES] = MPD_HELD_BYTES};
    return mpd_profile_certainty(self->ranking->profile, needed[value]);
}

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

size_t mpd_export_unattributed(mpd_exporter *self, const mpd_unattributed *row, uint32_t names[3]) {
    const char *const texts[] = {row->symbol, row->module, "[unattributed]"};
    size_t count = 0;
    for (size_t i = *row->symbol ? 0 : 1; i < MPD_COUNT_OF(texts); i++) {
        if ((names[count++] = mpd_export_string(self, texts[i])) == MPD_NONE)
            return 0;
    }
    return count;
}
