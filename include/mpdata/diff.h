/* Comparing two profiles, by pairing the rows of their rankings.
 *
 * Contexts pair up if their frames agree in function, line offset and column. As for the compiler,
 * inline flags do not matter, so profiles of differently optimized builds can be compared. */
#ifndef MPDATA_DIFF_H
#define MPDATA_DIFF_H

#include <mpdata/rank.h>

typedef enum mpd_change_kind {
    MPD_CHANGED_CLASS = 0,
    MPD_APPEARED = 1,
    MPD_VANISHED = 2,
    MPD_CHANGED_BYTES = 3, /* and kept its class */
    MPD_UNCHANGED = 4
} mpd_change_kind;

typedef struct mpd_change {
    mpd_change_kind kind;
    const mpd_rank_row *before, *after; /* NULL on the side that lacks it */
    bool moved;                         /* the two sides differ in their line offsets */
} mpd_change;

/* Never changes. It borrows its rankings, and lends its changes until it is freed. */
typedef struct mpd_diff mpd_diff;

/* The rankings must have the same grouping and no limit, and must not be cumulative. */
MPD_API mpd_status mpd_ranking_diff(const mpd_ranking *before, const mpd_ranking *after,
                                    mpd_diff **out, mpd_error *err);

typedef struct mpd_diff_options {
    size_t size;
    uint32_t classes; /* bit N admits changes with mpd_class N on either side; 0 admits all */
    /* Also pair rows that an edit has moved: those that agree in all but line offsets, where the
     * counterpart is clear. It makes no sense for two profiles of one build. */
    bool pair_moved;
    size_t limit; /* keep only the first of each kind, and as many moved ones; 0 keeps all */
} mpd_diff_options;

#define MPD_DIFF_OPTIONS_INIT                                                                      \
    { sizeof(mpd_diff_options), 0, false, 0 }

/* The same with options, and rankings of contexts may have a limit. All of their contexts are then
 * read again and compared part by part, through an unlinked file in TMPDIR if they are many, so
 * that memory does not grow with their number. */
MPD_API mpd_status mpd_ranking_compare(const mpd_ranking *before, const mpd_ranking *after,
                                       const mpd_diff_options *options, mpd_diff **out,
                                       mpd_error *err);

MPD_API void mpd_diff_free(mpd_diff *diff);

/* NULL past the end. Changes come by kind, and then with the most bytes at stake first. */
MPD_API const mpd_change *mpd_diff_change(const mpd_diff *diff, size_t index);

/* How many of the admitted changes there are, whatever the limit. */
MPD_API uint64_t mpd_diff_count(const mpd_diff *diff, mpd_change_kind kind, bool moved);

/* How alike the two spread their cold bytes, from 0 to 1: the sum, over rows, of the smaller of the
 * row's two shares of its profile's cold bytes. The length of a run does not affect it. It is 1 if
 * neither has cold bytes, and 0 if only one has. */
MPD_API double mpd_diff_cold_overlap(const mpd_diff *diff);

#endif
