/* What stands behind an mpd_sample_profile. */
#ifndef MPD_SAMPLE_PROFILE_H
#define MPD_SAMPLE_PROFILE_H

#include "base/arena.h"

#include <mpdata/sample.h>

typedef struct mpd_sample_stored {
    mpd_sample_profile visible;
    mpd_arena storage;
    bool summary_wraps; /* its total_count does */
} mpd_sample_stored;

/* Orders functions by their contexts, so that a context is followed by those that extend it. */
int mpd_sample_compare_contexts(const mpd_sample_function *a, const mpd_sample_function *b);

/* Like mpd_sample_next, but passes over the inlinees of `at`. */
const mpd_sample_function *mpd_sample_skip(const mpd_sample_function *root,
                                           const mpd_sample_function *at);

/* Gives a profile its own copy of `file`. False if memory ran out. */
bool mpd_sample_set_file(mpd_sample_profile *profile, const mpd_sample_file *file);

#endif
