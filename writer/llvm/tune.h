/* The profile that gets the most hints out of clang; spec/tuning.md has the rules. */
#ifndef MPD_WRITER_LLVM_TUNE_H
#define MPD_WRITER_LLVM_TUNE_H

#include "format/profile.h"

/* Those by which a tuned profile is to be read. */
static inline mpd_thresholds mpd_clang_thresholds(const mpd_thresholds *thresholds) {
    mpd_thresholds defaults = MPD_THRESHOLDS_INIT;
    defaults.use_hot_hints = thresholds->use_hot_hints;
    return defaults;
}

/* A copy of a profile that is loaded in full, in which LLVM's default thresholds give the classes
 * that `thresholds` give in the original. */
mpd_status mpd_tune(mpd_profile **out, const mpd_profile *profile, const mpd_thresholds *thresholds,
                    mpd_error *err);

#endif
