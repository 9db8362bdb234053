/* Comparing two profiles, by pairing the rows of their rankings.
 *
 * Two contexts form a pair if their frames agree in function, line offset and column. Whether a
 * frame was inlined does not matter, so profiles of differently optimized builds can be compared.
 * The compiler matches contexts in the same way. */
#ifndef MPDATA_DIFF_H
#define MPDATA_DIFF_H

#include <mpdata/rank.h>

typedef enum mpd_change_kind {
    MPD_CHANGED_CLASS = 0, /* only if both profiles have classes */
    MPD_APPEARED = 1,
    MPD_VANISHED = 2,
    MPD_CHANGED_BYTES = 3, /* the figure that is compared differs, and the class does not */
    MPD_UNCHANGED = 4
} mpd_change_kind;

typedef struct mpd_change {
    mpd_change_kind kind;
    const mpd_rank_row *before, *after; /* NULL if that profile lacks the row */
    bool moved;                         /* the two rows differ in their line offsets */
} mpd_change;

/* The result of a comparison. It is never modified, and its changes stay valid until it is freed.
 * The rankings must outlive it. */
typedef struct mpd_diff mpd_diff;

/* The rankings must have the same grouping and no limit. They must not be cumulative, nor join
 * instances. */
MPD_API mpd_status mpd_ranking_diff(const mpd_ranking *before, const mpd_ranking *after,
                                    mpd_diff **out, mpd_error *err);

/* The change and its rows are valid only during the call. */
typedef void mpd_change_fn(void *user, const mpd_change *change);

typedef struct mpd_diff_options {
    size_t size;
    uint32_t classes; /* bit N admits changes with mpd_class N on either side; 0 admits all */
    /* Also pair the rows that an edit of the source has moved. Such rows agree in everything but
     * line offsets, and they are paired only where the counterpart is clear. Leave this off for two
     * profiles of one build. */
    bool pair_moved;
    /* Keep only this many changes of each kind, and as many again that moved; 0 keeps all. */
    size_t limit;
    /* The figure that is compared, and that changes are sorted by. It cannot be an average. With
     * peak, live or held bytes, a row is not admitted if that figure is 0 in both profiles. */
    mpd_rank_order order;
    /* If not 0, the instances of a template share a change, as in mpd_rank_options. They are paired
     * one by one first, so the cold overlap stays the same. */
    uint32_t join_instances;
    /* If not NULL, this is given each admitted change, whether or not the change is kept. */
    mpd_change_fn *visit;
    void *user;
} mpd_diff_options;

#define MPD_DIFF_OPTIONS_INIT                                                                      \
    { sizeof(mpd_diff_options), 0, false, 0, MPD_BY_BYTES, 0, NULL, NULL }

/* Like mpd_ranking_diff, with options. Here a ranking of contexts may have a limit. All of its
 * contexts are then read again and compared part by part, so that memory does not grow with their
 * number. If they are many, the parts wait in an unlinked file in TMPDIR. */
MPD_API mpd_status mpd_ranking_compare(const mpd_ranking *before, const mpd_ranking *after,
                                       const mpd_diff_options *options, mpd_diff **out,
                                       mpd_error *err);

MPD_API void mpd_diff_free(mpd_diff *diff);

/* Returns NULL past the end. Changes are sorted by kind, and then with the largest first. The size
 * of an MPD_CHANGED_BYTES is the difference of its sides; that of any other is its larger side. */
MPD_API const mpd_change *mpd_diff_change(const mpd_diff *diff, size_t index);

/* Counts the admitted changes of one kind that moved, or that did not, whatever the limit. */
MPD_API uint64_t mpd_diff_count(const mpd_diff *diff, mpd_change_kind kind, bool moved);

/* Says, from 0 to 1, how alike the two profiles spread their cold bytes. Each row has a share of
 * the cold bytes of each profile, and the overlap is the sum of every row's smaller share. The
 * length of a run does not affect it. It is 1 if neither profile has cold bytes, and 0 if only one
 * has. It is NaN if a profile was recorded without access counts. */
MPD_API double mpd_diff_cold_overlap(const mpd_diff *diff);

#endif
