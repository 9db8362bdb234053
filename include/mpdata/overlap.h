/* Measures how alike two profiles of PGO counters are. As in llvm-profdata, the two are called
 * the base and the test.
 *
 * Each count is divided by the total of its profile. For each counter that both profiles have,
 * the smaller of the two shares is taken, and the overlap is the sum of those. For example,
 * counts of 1 and 3 overlap with counts of 2 and 2 by 1/4 + 1/2. */
#ifndef MPDATA_OVERLAP_H
#define MPDATA_OVERLAP_H

#include <mpdata/pgo.h>

/* The comparison of the block counts, or of one kind of value. Its layout is final. */
typedef struct mpd_pgo_shares {
    double base_total, test_total;
    double overlap; /* from 0 to 1 */
    /* The shares of `test_total` that lie in mismatched functions, and in functions that the
     * base does not have. */
    double mismatched, only_in_test;
} mpd_pgo_shares;

/* The result of a comparison. Its layout is final. */
typedef struct mpd_pgo_overlap {
    /* These count the records of the test profile. A record is mismatched if the base has its
     * name, but no record of that name with the same hash and the same numbers of counters and
     * sites. A record whose counts are all 0 is matched as soon as the base has its name. */
    uint64_t matched, mismatched, only_in_test;
    mpd_pgo_shares blocks, values[MPD_PGO_VALUE_KIND_COUNT];
} mpd_pgo_overlap;

typedef enum mpd_pgo_overlap_option {
    /* compare the context-sensitive records instead of the others */
    MPD_PGO_OVERLAP_CONTEXT_SENSITIVE = 1,
    /* Compare the records of both kinds, but compute the totals from the chosen kind only, as
     * llvm-profdata does. Shares can then be greater than 1. */
    MPD_PGO_OVERLAP_BOTH_KINDS = 2
} mpd_pgo_overlap_option;

/* Is called for each matched record of the test profile whose counts are not all 0. `overlap`
 * compares that one function in the two profiles, as if they held nothing else. */
typedef void mpd_pgo_overlap_fn(void *user, const mpd_pgo_record *record,
                                const mpd_pgo_overlap *overlap);

/* Compares two profiles. `base` must not have been read with MPD_PGO_AS_LISTED. `options` holds
 * bits of mpd_pgo_overlap_option, and `each` may be NULL. */
MPD_API mpd_status mpd_pgo_compare(const mpd_pgo *base, const mpd_pgo *test, uint64_t options,
                                   mpd_pgo_overlap_fn *each, void *user, mpd_pgo_overlap *out,
                                   mpd_error *err);

#endif
