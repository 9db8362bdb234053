/* Sections `figures` and `figure_rows`. */
#include "writer/mpd/encoding.h"

void mpd_encode_figures(mpd_buffer *out, const mpd_runs *runs, const mpd_figures *sums) {
    const uint64_t fields[] = {runs->kinds,      sums->peak_bytes,      sums->live_bytes,
                               sums->held_bytes, sums->cold_held_bytes, runs->duration_ms};
    for (size_t i = 0; i < MPD_COUNT_OF(fields); i++)
        mpd_put_varint(out, fields[i]);
    for (size_t count = MPD_SERIES_POINTS; count; count /= 2) {
        for (size_t point = 0, used = mpd_runs_points_used(runs, count); point < used; point++)
            mpd_put_varint(out, runs->live[count + point]);
    }
}

void mpd_encode_figure_rows(mpd_buffer *out, mpd_entry *const *entries, size_t count) {
    uint32_t present = 0;
    for (size_t i = 0; i < count; i++)
        present |= entries[i]->counters.present;
    uint32_t columns = present >> MPD_COUNTER_COUNT;
    mpd_put_varint(out, columns);
    for (; columns; columns &= columns - 1) {
        int figure = MPD_COUNTER_COUNT + __builtin_ctz(columns);
        for (size_t i = 0; i < count; i++)
            mpd_put_varint(out, entries[i]->counters.values[figure]);
    }
}
