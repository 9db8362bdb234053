#include "format/runs.h"

#include "base/arithmetic.h"
#include "format/counters.h"

uint64_t mpd_runs_step_ms(const mpd_runs *runs) {
    uint64_t step = 1;
    while (runs->duration_ms / step >= MPD_SERIES_POINTS)
        step *= 2;
    return step;
}

size_t mpd_runs_points_used(const mpd_runs *runs, size_t count) {
    if (!(runs->kinds & MPD_RUNS_RECORDED))
        return 0;
    return (size_t)(runs->duration_ms / mpd_runs_step_ms(runs)) / (MPD_SERIES_POINTS / count) + 1;
}

void mpd_runs_note_live(mpd_runs *run, uint64_t first_ms, uint64_t last_ms, uint64_t bytes) {
    uint64_t step = mpd_runs_step_ms(run);
    uint64_t last = MPD_MIN(last_ms, run->duration_ms) / step;
    for (uint64_t point = MPD_MIN(first_ms / step, last); point <= last; point++) {
        for (size_t at = MPD_SERIES_POINTS + point; at; at /= 2)
            run->live[at] = MPD_MAX(run->live[at], bytes);
    }
}

/* A point of the series that would have `count` points if the finest steps were `step_ms` long,
 * and not `own_step_ms`. */
static uint64_t stretched_point(const mpd_runs *runs, size_t count, size_t point,
                                uint64_t own_step_ms, uint64_t step_ms) {
    size_t filled = count;
    for (; own_step_ms < step_ms && filled > 1; own_step_ms *= 2)
        filled /= 2;
    return point < filled ? runs->live[filled + point] : 0;
}

void mpd_runs_add(mpd_runs *into, const mpd_runs *from, uint64_t weight) {
    into->kinds |= from->kinds;
    if (!(from->kinds & MPD_RUNS_RECORDED))
        return;
    uint64_t old_step = mpd_runs_step_ms(into);
    into->duration_ms = MPD_MAX(into->duration_ms, from->duration_ms);
    uint64_t step = mpd_runs_step_ms(into);
    uint64_t from_step = mpd_runs_step_ms(from);
    /* The finest series goes first, as it is made from a coarser one. */
    for (size_t count = MPD_SERIES_POINTS; count; count /= 2) {
        for (size_t point = 0; point < count; point++)
            into->live[count + point] =
                mpd_add_copies(stretched_point(into, count, point, old_step, step),
                               stretched_point(from, count, point, from_step, step), weight);
    }
}

static mpd_certainty certainty_among(uint32_t kinds, uint32_t knowing) {
    return !(kinds & knowing) ? MPD_UNKNOWN : kinds & ~knowing ? MPD_PARTIAL : MPD_MEASURED;
}

mpd_certainty mpd_runs_certainty(const mpd_runs *runs, mpd_counter counter) {
    uint32_t kinds = runs->kinds;
    if (counter == MPD_PEAK_BYTES || counter == MPD_LIVE_BYTES)
        return certainty_among(kinds, MPD_RUNS_RECORDED);
    if (counter == MPD_HELD_BYTES) {
        mpd_certainty held = certainty_among(kinds, MPD_RUNS_RECORDED | MPD_RUNS_RAW);
        return held == MPD_MEASURED && kinds & MPD_RUNS_RAW ? MPD_ESTIMATED : held;
    }
    if (!mpd_counter_name(counter))
        return MPD_UNKNOWN;
    if (MPD_ACCESS_COUNTERS & MPD_COUNTER_BIT(counter) && kinds & MPD_RUNS_UNCOUNTED)
        return certainty_among(kinds, MPD_RUNS_ALL_KINDS & ~(uint32_t)MPD_RUNS_UNCOUNTED);
    return MPD_MEASURED;
}
