#include "tools/view/view.h"

#include "base/arithmetic.h"
#include "tools/cli/output.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/view/place.h"

#define FIELD(name) offsetof(filter_settings, name)

static const option filter_option_list[] = {
    {"cold", OPTION_FLAG, FIELD(cold), NULL, "only cold contexts"},
    {"warm|notcold", OPTION_FLAG, FIELD(warm), NULL, "only contexts that are neither cold nor hot"},
    {"hot", OPTION_FLAG, FIELD(hot), NULL, "only hot contexts; implies --use-hot-hints"},
    {"short-lived", OPTION_FLAG, FIELD(short_lived), NULL, "the same as --shorter-than 10"},
    {"shorter-than", OPTION_WIDE, FIELD(shorter_than_ms), "MS",
     "only contexts whose average lifetime is below MS milliseconds"},
    {"never-accessed", OPTION_FLAG, FIELD(never_accessed), NULL,
     "only contexts whose memory no instrumented code read or wrote"},
};

const option_group filter_options = {"Filters", filter_option_list, COUNT_OF(filter_option_list)};

/* Unattributed bytes have no class, lifetime or accesses. */
static bool asks_about_use(const filter_settings *filters) {
    return filters->cold || filters->warm || filters->hot || filters->short_lived ||
           filters->shorter_than_ms || filters->never_accessed;
}

int view_open(view *self, const char *path, const view_settings *settings, glossary *names) {
    mpd_read_options options = read_options_from(&settings->input);
    int status = open_profile(&self->owned_profile, path, &options);
    return status == EXIT_OK ? view_attach(self, self->owned_profile, settings, names) : status;
}

int view_attach(view *self, const mpd_profile *profile, const view_settings *settings,
                glossary *names) {
    self->profile = profile;
    self->glossary = names;
    self->has_classes = mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) == MPD_MEASURED;
    threshold_settings thresholds = settings->thresholds;
    thresholds.use_hot_hints |= settings->filters.hot;
    int status = summarize(profile, &thresholds, &self->thresholds, &self->summary);
    if (status != EXIT_OK)
        return status;
    mpd_error err;
    if (self->has_classes && !(self->summary.present >> MPD_SUMMARY_COLD_BYTES & 1) &&
        mpd_profile_summary(profile, &self->thresholds, &self->summary, &err) != MPD_OK)
        return fail_with(&err);
    status = unattributed_list_make(&self->unattributed, profile, names);
    if (asks_about_use(&settings->filters))
        unattributed_list_clear(&self->unattributed);
    if (status == EXIT_OK)
        status = load_places(profile);
    return status == EXIT_OK ? glossary_learn(names, profile) : status;
}

static uint32_t mark_function(void *names, const mpd_function *function) {
    return glossary_marks(names, function->guid);
}

mpd_rank_options view_rank_options(const view *self, const view_settings *settings) {
    const filter_settings *filters = &settings->filters;
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    options.thresholds = &self->thresholds;
    options.mark = mark_function;
    options.user = self->glossary;
    options.focused_only = settings->frames.focus.count > 0;
    options.never_accessed = filters->never_accessed;
    options.classes = (filters->cold ? 1U << MPD_COLD : 0) | (filters->warm ? 1U << MPD_WARM : 0) |
                      (filters->hot ? 1U << MPD_HOT : 0);
    options.shorter_than_ms = filters->shorter_than_ms;
    if (filters->short_lived && !filters->shorter_than_ms)
        options.shorter_than_ms = SHORT_LIVED_MS;
    return options;
}

int view_rank(view *self, const mpd_rank_options *options) {
    mpd_error err;
    if (mpd_profile_rank(self->profile, options, &self->ranking, &err) != MPD_OK)
        return fail_with(&err);
    return self->glossary->out_of_memory ? fail_out_of_memory() : EXIT_OK;
}

void view_free(view *self) {
    unattributed_list_clear(&self->unattributed);
    mpd_ranking_free(self->ranking);
    mpd_profile_free(self->owned_profile);
}

bool view_is_filtered(const view_settings *settings) {
    return asks_about_use(&settings->filters) || settings->frames.focus.count ||
           settings->frames.ignore.count;
}

uint64_t view_bytes(const view *self) {
    return mpd_add_saturating(mpd_ranking_total(self->ranking)->bytes, self->unattributed.bytes);
}

void explain_empty_view(const view *self, const view_settings *settings) {
    if (mpd_ranking_total(self->ranking)->contexts)
        return;
    if (!self->summary.fields[MPD_SUMMARY_CONTEXTS])
        note("the profile has no contexts");
    else if (settings->filters.cold && !self->summary.fields[MPD_SUMMARY_COLD_CONTEXTS])
        explain_nothing_cold(&self->summary);
    else
        note("no context passes the filters");
}

void explain_missing_names(const glossary *names) {
    if (names->functions.count && !names->has_names)
        note("functions are shown as GUIDs; for names, add --profiled-binary with the program");
}

int close_view_output(mpd_output *output, const glossary *names, int status) {
    if (names->out_of_memory && status != EXIT_FAILED)
        status = fail_out_of_memory();
    return close_output(output, status);
}
