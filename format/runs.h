/* What a profile knows about the runs behind it, apart from their contexts: where they came from,
 * and their live bytes over time. A zeroed one stands for no run at all. */
#ifndef MPD_FORMAT_RUNS_H
#define MPD_FORMAT_RUNS_H

#include <mpdata/summary.h>

/* The kinds of input, as bits. Each knows different things. */
enum {
    MPD_RUNS_PLAIN = 1,     /* LLVM's counters alone */
    MPD_RUNS_RAW = 2,       /* those, and an estimate of held bytes */
    MPD_RUNS_COUNTED = 4,   /* recorded, with access counts */
    MPD_RUNS_UNCOUNTED = 8, /* recorded, without them */
    MPD_RUNS_RECORDED = MPD_RUNS_COUNTED | MPD_RUNS_UNCOUNTED,
    MPD_RUNS_ALL_KINDS = 15
};

#define MPD_SERIES_POINTS ((size_t)256)

typedef struct mpd_runs {
    uint32_t kinds;
    uint64_t duration_ms; /* of the longest recorded run */
    /* The most bytes that were live in each step, summed over the runs. A maximum of sums is not a
     * sum of maxima, so a coarser series cannot be made from a finer one after a merge, and every
     * resolution is kept: the series of N points starts at index N, for each power of two. */
    uint64_t live[2 * MPD_SERIES_POINTS];
} mpd_runs;

/* The length of a step of the finest series: the least power of two with which the runs fit. */
uint64_t mpd_runs_step_ms(const mpd_runs *runs);

/* How many points of the series of `count` points lie within the runs. */
size_t mpd_runs_points_used(const mpd_runs *runs, size_t count);

/* Notes that `bytes` were live at some time from `first_ms` to `last_ms` of a single run, whose
 * duration has been set. */
void mpd_runs_note_live(mpd_runs *run, uint64_t first_ms, uint64_t last_ms, uint64_t bytes);

/* Adds `weight` copies of `from`. */
void mpd_runs_add(mpd_runs *into, const mpd_runs *from, uint64_t weight);

mpd_certainty mpd_runs_certainty(const mpd_runs *runs, mpd_counter counter);

#endif
