/* How alike two profiles of PGO counters are. Each count is taken as a share of its profile's
 * total, and the overlap adds up the smaller of each pair of shares. */
#ifndef MPDATA_OVERLAP_H
#define MPDATA_OVERLAP_H

#include <mpdata/pgo.h>

/* Of the block counts, or of one kind of value. Its layout is final. */
typedef struct mpd_pgo_shares {
    double base_total, test_total;
    double overlap;                  /* from 0 to 1 */
    double mismatched, only_in_test; /* the shares of `test_total` in such functions */
} mpd_pgo_shares;

/* Its layout is final. */
typedef struct mpd_pgo_overlap {
    /* The test profile's records. One is mismatched if the base has its name, but not with that
     * hash and as many counters and sites; if it never ran, it needs only the name to match. */
    uint64_t matched, mismatched, only_in_test;
    mpd_pgo_shares blocks, values[MPD_PGO_VALUE_KIND_COUNT];
} mpd_pgo_overlap;

typedef enum mpd_pgo_overlap_option {
    MPD_PGO_OVERLAP_CONTEXT_SENSITIVE = 1, /* compare those records, and not the others */
    /* As llvm-profdata does, leave the other kind out of the totals only. Shares can then pass 1.
     */
    MPD_PGO_OVERLAP_BOTH_KINDS = 2
} mpd_pgo_overlap_option;

/* Is given each matched record of the test profile that ran, and its overlap as if it were the
 * whole of both. */
typedef void mpd_pgo_overlap_fn(void *user, const mpd_pgo_record *record,
                                const mpd_pgo_overlap *overlap);

/* `base` must not have been read with MPD_PGO_AS_LISTED. `options` are bits of
 * mpd_pgo_overlap_option, and `each` may be NULL. */
MPD_API mpd_status mpd_pgo_compare(const mpd_pgo *base, const mpd_pgo *test, uint64_t options,
                                   mpd_pgo_overlap_fn *each, void *user, mpd_pgo_overlap *out,
                                   mpd_error *err);

#endif
