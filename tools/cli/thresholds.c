#include "tools/cli/thresholds.h"

#include "base/arithmetic.h"
#include "base/buffer.h"
#include "tools/text/units.h"

#include <inttypes.h>
#include <stdlib.h>

static const option thresholds_table[] = {
    {"thresholds", OPTION_CHOICE, offsetof(threshold_settings, source), "auto|stored|default",
     "where the thresholds come from: auto fits them to the length of the run, stored takes the "
     "profile's, and default takes LLVM's"},
    {"memprof-lifetime-access-density-cold-threshold", OPTION_REAL,
     offsetof(threshold_settings, cold_density), "D",
     "cold data has fewer than D accesses per byte per second (default: 0.05)"},
    {"memprof-ave-lifetime-cold-threshold", OPTION_NUMBER,
     offsetof(threshold_settings, cold_lifetime), "SECONDS",
     "cold data lives for at least SECONDS on average (default: 200)"},
    {"memprof-min-ave-lifetime-access-density-hot-threshold", OPTION_NUMBER,
     offsetof(threshold_settings, hot_density), "H",
     "hot data has more than H accesses per byte per second (default: 1000)"},
    {"memprof-use-hot-hints", OPTION_FLAG, offsetof(threshold_settings, use_hot_hints), NULL,
     "tell hot data from warm; without this, nothing is hot"},
};

const option_group threshold_options = {"Cold and hot", thresholds_table,
                                        COUNT_OF(thresholds_table)};

thresholds_text spell_thresholds(const mpd_thresholds *thresholds) {
    thresholds_text out;
    int size = snprintf(out.text, sizeof out.text, "lifetime %" PRIu32 " s, density %g",
                        thresholds->cold_lifetime, (double)thresholds->cold_density);
    const mpd_thresholds defaults = MPD_THRESHOLDS_INIT;
    if (thresholds->use_hot_hints || thresholds->hot_density != defaults.hot_density)
        snprintf(out.text + size, sizeof out.text - (size_t)size, ", hot density %" PRIu32,
                 thresholds->hot_density);
    return out;
}

/* Sets the thresholds that have an option on the command line, and returns which those are. */
static uint32_t take_options(const threshold_settings *settings, mpd_thresholds *thresholds) {
    *thresholds = (mpd_thresholds){.size = sizeof *thresholds,
                                   .cold_density = settings->cold_density,
                                   .cold_lifetime = settings->cold_lifetime,
                                   .hot_density = settings->hot_density,
                                   .use_hot_hints = settings->use_hot_hints};
    return (settings->cold_density >= 0 ? MPD_FIXED_COLD_DENSITY : 0U) |
           (settings->cold_lifetime != UINT32_MAX ? MPD_FIXED_COLD_LIFETIME : 0U) |
           (settings->hot_density != UINT32_MAX ? MPD_FIXED_HOT_DENSITY : 0U) |
           (settings->use_hot_hints ? MPD_FIXED_USE_HOT_HINTS : 0U);
}

static mpd_status choose(const mpd_profile *profile, const threshold_settings *settings,
                         mpd_threshold_source source, mpd_thresholds *thresholds, uint64_t *run_ms,
                         mpd_error *err) {
    uint32_t fixed = take_options(settings, thresholds);
    return mpd_profile_choose_thresholds(profile, source, fixed, thresholds, run_ms, err);
}

/* A command fits once, so that all the profiles that it shows or compares are judged alike. */
static int fit_once(const mpd_profile *profile, const threshold_settings *settings,
                    mpd_thresholds *thresholds) {
    static mpd_thresholds fitted; /* its size is 0 until it is set */
    if (fitted.size) {
        *thresholds = fitted;
        return EXIT_OK;
    }
    uint64_t run_ms;
    mpd_error err;
    if (choose(profile, settings, MPD_THRESHOLDS_FITTED, thresholds, &run_ms, &err) != MPD_OK)
        return fail_with(&err);
    fitted = *thresholds;
    tell("thresholds for a run of %s: cold lives %" PRIu32
         " s or more, with under %g accesses per byte per second",
         human_duration((double)run_ms).text, thresholds->cold_lifetime,
         (double)thresholds->cold_density);
    if (run_ms < 1000 && thresholds->cold_lifetime == 0)
        warn("lifetime thresholds are whole seconds, so in this run even short-lived data can be "
             "cold; profile a run of several seconds");
    return warn_of_narrow_margin(profile, thresholds);
}

static void warn_of_unused(const mpd_profile *profile, const threshold_settings *settings,
                           const mpd_thresholds *used) {
    mpd_thresholds stored;
    if (choose(profile, settings, MPD_THRESHOLDS_STORED, &stored, NULL, NULL) != MPD_OK)
        warn("the inputs store different thresholds, which are dropped for %s; --thresholds auto "
             "fits new ones",
             spell_thresholds(used).text);
    else if (!mpd_thresholds_equal(&stored, used))
        warn("the profile's stored thresholds (%s) are dropped for LLVM's defaults; --thresholds "
             "stored keeps them",
             spell_thresholds(&stored).text);
}

int settle_thresholds(const mpd_profile *profile, const threshold_settings *settings,
                      threshold_source usual, mpd_thresholds *thresholds) {
    bool is_named = settings->source != THRESHOLDS_NOT_NAMED;
    threshold_source source = is_named ? (threshold_source)settings->source : usual;
    if (source == THRESHOLDS_AUTO)
        return fit_once(profile, settings, thresholds);
    mpd_error err;
    if (choose(profile, settings, (mpd_threshold_source)source, thresholds, NULL, &err) != MPD_OK)
        return fail_with(&err);
    if (!is_named && source == THRESHOLDS_DEFAULT)
        warn_of_unused(profile, settings, thresholds);
    return EXIT_OK;
}

int summarize(const mpd_profile *profile, const threshold_settings *settings,
              mpd_thresholds *thresholds, mpd_summary *summary) {
    bool has_options = take_options(settings, thresholds) || settings->source == THRESHOLDS_AUTO ||
                       settings->source == THRESHOLDS_DEFAULT;
    int status = settle_thresholds(profile, settings, THRESHOLDS_STORED, thresholds);
    if (status != EXIT_OK)
        return status;
    mpd_error err;
    if (mpd_profile_summary(profile, has_options ? thresholds : NULL, summary, &err) != MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}

int warn_of_narrow_margin(const mpd_profile *profile, const mpd_thresholds *thresholds) {
    uint64_t cold, narrow;
    mpd_error err;
    if (mpd_profile_cold_margin(profile, thresholds, &cold, &narrow, &err) != MPD_OK)
        return fail_with(&err);
    if (narrow > cold / 4)
        warn(
            "%s of the cold bytes (%s) lie close to a threshold, and a run a quarter shorter would "
            "not find them cold; profile a longer run, or merge several",
            human_percent(narrow, cold).text, human_bytes(narrow).text);
    return EXIT_OK;
}

typedef struct disagreement {
    const mpd_thresholds *thresholds;
    uint64_t contexts, default_cold_bytes;
} disagreement;

static bool compare_classes(void *user, const mpd_context *context) {
    disagreement *self = user;
    bool is_cold = mpd_classify(context, NULL) == MPD_COLD;
    self->contexts += is_cold != (mpd_classify(context, self->thresholds) == MPD_COLD);
    if (is_cold)
        self->default_cold_bytes =
            mpd_add_saturating(self->default_cold_bytes, context->counters[MPD_TOTAL_SIZE]);
    return true;
}

int warn_of_unstored_thresholds(const mpd_profile *profile, const mpd_thresholds *thresholds,
                                mpd_format format) {
    if (format == MPD_FORMAT_MPD || mpd_thresholds_equal(thresholds, NULL))
        return EXIT_OK;
    disagreement self = {.thresholds = thresholds};
    mpd_error err;
    if (mpd_profile_each_context(profile, compare_classes, &self, &err) != MPD_OK)
        return fail_with(&err);
    const char *holder = format == MPD_FORMAT_LLVM ? "LLVM's format" : "YAML";
    if (self.contexts)
        warn("%s holds no thresholds: by its defaults, clang will class %s context%s otherwise and "
             "find %s cold; `mpdata merge --tune` writes a file that keeps the classes",
             holder, human_count(self.contexts).text, plural(self.contexts),
             human_bytes(self.default_cold_bytes).text);
    else
        note("%s holds no thresholds, but clang's defaults find the same contexts cold", holder);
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
             "merge with --thresholds auto, profile a longer run, or lower "
             "--memprof-ave-lifetime-cold-threshold",
             used.cold_lifetime, human_duration((double)longest).text);
    else
        note("nothing is cold: whatever lives for %u s (--memprof-ave-lifetime-cold-threshold) "
             "gets at least %g accesses per byte per second; "
             "see --thresholds auto and --memprof-lifetime-access-density-cold-threshold",
             used.cold_lifetime, used.cold_density);
}

void tell_hintable_share(const mpd_profile *profile, const mpd_thresholds *thresholds) {
    if (console.quiet)
        return;
    mpd_audit *forecast;
    mpd_error err;
    if (mpd_audit_forecast(&forecast, profile, thresholds, &err) != MPD_OK) {
        note("cannot tell how much can be hinted: %s", err.message);
        return;
    }
    const mpd_audit_totals *totals = mpd_audit_get_totals(forecast);
    uint64_t cold = totals->cold_bytes, most = totals->cold_bytes_hinted;
    const struct {
        uint64_t bytes;
        const char *fate;
    } parts[] = {
        {totals->cold_bytes_lost[MPD_AUDIT_NOT_NEW], "come from malloc or the like"},
        {totals->cold_bytes_lost[MPD_AUDIT_OTHER_CODE], "are allocated in code without debug info"},
        {totals->cold_bytes_lost[MPD_AUDIT_SHADOWED], "have the same stack as busy data"},
        {totals->cold_bytes_unconfirmed, "may be lost in recursion or in merged calls"}};
    mpd_buffer details = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].bytes)
            mpd_put_format(&details, "; %s %s", human_percent(parts[i].bytes, cold).text,
                           parts[i].fate);
    }
    if (cold)
        (most < cold / 2 ? warn : tell)(
            "at most %s of the cold bytes (%s) can be hinted%.*s%s", human_percent(most, cold).text,
            human_bytes(most).text, (int)details.count,
            details.count ? (const char *)details.items : "",
            most < cold ? "; 'mpdata audit --forecast' shows where" : "");
    free(details.items);
    mpd_audit_free(forecast);
}
