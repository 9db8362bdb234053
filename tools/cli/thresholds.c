#include "tools/cli/thresholds.h"

#include "tools/text/units.h"

static const option thresholds_table[] = {
    {"memprof-lifetime-access-density-cold-threshold", OPTION_REAL,
     offsetof(threshold_settings, cold_density), "D",
     "cold needs fewer accesses per byte per second than this (default: 0.05)"},
    {"memprof-ave-lifetime-cold-threshold", OPTION_NUMBER,
     offsetof(threshold_settings, cold_lifetime), "SECONDS",
     "cold needs at least this average lifetime (default: 200)"},
    {"memprof-min-ave-lifetime-access-density-hot-threshold", OPTION_NUMBER,
     offsetof(threshold_settings, hot_density), "H",
     "hot needs more accesses per byte per second than this (default: 1000)"},
    {"memprof-use-hot-hints", OPTION_FLAG, offsetof(threshold_settings, use_hot_hints), NULL,
     "tell hot contexts from warm ones"},
};

const option_group threshold_options = {"Cold and hot", thresholds_table,
                                        COUNT_OF(thresholds_table)};

bool apply_thresholds(const threshold_settings *settings, mpd_thresholds *thresholds) {
    bool has_density = settings->cold_density >= 0;
    bool has_lifetime = settings->cold_lifetime != UINT32_MAX;
    bool has_hot_density = settings->hot_density != UINT32_MAX;
    if (has_density)
        thresholds->cold_density = settings->cold_density;
    if (has_lifetime)
        thresholds->cold_lifetime = settings->cold_lifetime;
    if (has_hot_density)
        thresholds->hot_density = settings->hot_density;
    thresholds->use_hot_hints |= settings->use_hot_hints;
    return has_density || has_lifetime || has_hot_density || settings->use_hot_hints;
}

int summarize(const mpd_profile *profile, const threshold_settings *settings,
              mpd_thresholds *thresholds, mpd_summary *summary) {
    mpd_error err;
    *thresholds = (mpd_thresholds)MPD_THRESHOLDS_INIT;
    if (mpd_profile_summary(profile, NULL, summary, &err) != MPD_OK)
        return fail_with(&err);
    mpd_summary_thresholds(summary, thresholds);
    if (apply_thresholds(settings, thresholds) &&
        mpd_profile_summary(profile, thresholds, summary, &err) != MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}

void explain_nothing_cold(const mpd_summary *summary) {
    const uint64_t *fields = summary->fields;
    if (!fields[MPD_SUMMARY_CONTEXTS] || fields[MPD_SUMMARY_COLD_CONTEXTS] ||
        !(summary->present >> MPD_SUMMARY_COLD_LIFETIME & 1))
        return;
    mpd_thresholds used = MPD_THRESHOLDS_INIT;
    mpd_summary_thresholds(summary, &used);
    uint64_t longest = fields[MPD_SUMMARY_LONGEST_LIFETIME_MS];
    if (longest / 1000 < used.cold_lifetime)
        note("nothing is cold: cold needs an average lifetime of %u s, and the longest is %s; "
             "profile a "
             "longer run, or lower --memprof-ave-lifetime-cold-threshold (for clang too)",
             used.cold_lifetime, human_duration((double)longest).text);
    else
        note("nothing is cold: whatever lives for %u s (--memprof-ave-lifetime-cold-threshold) "
             "gets at least %g accesses per byte per second; "
             "see --memprof-lifetime-access-density-cold-threshold",
             used.cold_lifetime, used.cold_density);
}
