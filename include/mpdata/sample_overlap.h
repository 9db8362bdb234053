/* How alike two sample profiles are. docs/samples.md explains the figures. */
#ifndef MPDATA_SAMPLE_OVERLAP_H
#define MPDATA_SAMPLE_OVERLAP_H

#include <mpdata/sample.h>

/* Sums of the counts of lines, those of inlinees included. Its layout is final. */
typedef struct mpd_sample_likeness {
    uint64_t base, test;
    uint64_t only_base, only_test; /* of the lines that the other profile lacks */
    uint64_t smaller, larger;      /* of each line's two counts */
    double similarity;             /* from 0 to 1; scaling a profile does not change it */
} mpd_sample_likeness;

/* Its layout is final. */
typedef struct mpd_sample_sharing {
    uint64_t both, only_base, only_test;
} mpd_sample_sharing;

/* A function or context that both profiles have, or one has. Its layout is final. */
typedef struct mpd_sample_pair {
    const mpd_sample_function *base, *test; /* one may be NULL */
    mpd_sample_likeness likeness;
} mpd_sample_pair;

typedef struct mpd_sample_overlap {
    mpd_sample_likeness likeness;
    mpd_sample_sharing functions, hot_functions, hot_lines;
    const mpd_sample_pair *pairs; /* the most samples in the base first, then in the test */
    size_t pair_count;
    bool overflowed; /* a sum wrapped at 2^64, as in LLVM, so the likenesses mean nothing */
} mpd_sample_overlap;

/* The result points into both profiles. Names are paired by GUID, so either may be hashed. It is
 * MPD_E_UNSUPPORTED if only one has MPD_SAMPLE_CONTEXTS, or only one MPD_SAMPLE_PROBES. */
MPD_API mpd_status mpd_sample_compare(mpd_sample_overlap **out, const mpd_sample_profile *base,
                                      const mpd_sample_profile *test, mpd_error *err);

MPD_API void mpd_sample_overlap_free(mpd_sample_overlap *overlap);

#endif
