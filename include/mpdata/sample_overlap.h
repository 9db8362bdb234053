/* Measures how alike two sample profiles are. As in llvm-profdata, the two are called the base
 * and the test. docs/samples.md explains the figures. */
#ifndef MPDATA_SAMPLE_OVERLAP_H
#define MPDATA_SAMPLE_OVERLAP_H

#include <mpdata/sample.h>

/* Compares the counts of lines, including the lines of inlinees. Its layout is final. */
typedef struct mpd_sample_likeness {
    uint64_t base, test;
    uint64_t only_base, only_test; /* sums over the lines that the other profile lacks */
    /* sums of the smaller and of the larger of each line's two counts */
    uint64_t smaller, larger;
    double similarity; /* from 0 to 1; it does not depend on the lengths of the runs */
} mpd_sample_likeness;

/* How many functions or lines both profiles have, and how many only one has. Its layout is
 * final. */
typedef struct mpd_sample_sharing {
    uint64_t both, only_base, only_test;
} mpd_sample_sharing;

/* The comparison of one function, or of one context of a function. Its layout is final. */
typedef struct mpd_sample_pair {
    const mpd_sample_function *base, *test; /* NULL in the profile that lacks it */
    mpd_sample_likeness likeness;
} mpd_sample_pair;

typedef struct mpd_sample_overlap {
    mpd_sample_likeness likeness;
    mpd_sample_sharing functions, hot_functions, hot_lines;
    /* sorted by descending samples in the base, and then in the test */
    const mpd_sample_pair *pairs;
    size_t pair_count;
    /* A sum wrapped around at 2^64, as it does in LLVM, so the likenesses are meaningless. */
    bool overflowed;
} mpd_sample_overlap;

/* Compares two profiles, which must outlive the result. Functions are paired by GUID, so either
 * profile may have hashed names. The call fails with MPD_E_UNSUPPORTED if only one of the
 * profiles has MPD_SAMPLE_CONTEXTS, or only one has MPD_SAMPLE_PROBES. */
MPD_API mpd_status mpd_sample_compare(mpd_sample_overlap **out, const mpd_sample_profile *base,
                                      const mpd_sample_profile *test, mpd_error *err);

MPD_API void mpd_sample_overlap_free(mpd_sample_overlap *overlap);

#endif
