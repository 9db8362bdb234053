/* The profile that gets the most hints out of clang; spec/tuning.md has the rules. */
#ifndef MPD_WRITER_TUNE_TUNE_H
#define MPD_WRITER_TUNE_TUNE_H

#include "format/profile.h"

/* The thresholds by which a tuned profile is to be read. */
static inline mpd_thresholds mpd_clang_thresholds(const mpd_thresholds *thresholds) {
    mpd_thresholds defaults = MPD_THRESHOLDS_INIT;
    defaults.use_hot_hints = thresholds->use_hot_hints;
    return defaults;
}

/* Makes a profile in which LLVM's default thresholds give the classes that `thresholds` give in the
 * original. It borrows the original, whose entries it reads again on each pass.
 *
 * The result is fit only for the LLVM and YAML writers. Where tuning adds a context to a record,
 * only the record index says so: it names the context's row again, and no entry is added. */
mpd_status mpd_tune(mpd_profile **out, const mpd_profile *profile, const mpd_thresholds *thresholds,
                    mpd_error *err);

#endif
