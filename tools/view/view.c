#include "tools/view/view.h"

#include "base/arithmetic.h"
#include "tools/cli/output.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/view/frame_filter.h"
#include "tools/view/place.h"

#include <string.h>

#define FIELD(name) offsetof(filter_settings, name)

static const option filter_option_list[] = {
    {"cold", OPTION_FLAG, FIELD(cold), NULL,
     "keep only cold contexts, whose memory lives long and is rarely used"},
    {"warm|notcold", OPTION_FLAG, FIELD(warm), NULL,
     "keep only contexts that are neither cold nor hot"},
    {"hot", OPTION_FLAG, FIELD(hot), NULL, "keep only hot contexts; implies --use-hot-hints"},
    {"short-lived", OPTION_FLAG, FIELD(short_lived), NULL, "the same as --shorter-than 10"},
    {"shorter-than", OPTION_WIDE, FIELD(shorter_than_ms), "MS",
     "keep only contexts whose average lifetime is below MS milliseconds"},
    {"never-accessed", OPTION_FLAG, FIELD(never_accessed), NULL,
     "keep only contexts whose memory no instrumented code read or wrote"},
    {"type", OPTION_LIST, FIELD(types), "REGEX",
     "keep only contexts that allocate a matching type"},
};

const option_group filter_options = {"Filters", filter_option_list, COUNT_OF(filter_option_list)};

/* The first of the given filters that need access counts, or NULL. */
static const char *filter_on_accesses(const filter_settings *filters) {
    if (filters->cold || filters->warm)
        return filters->cold ? "--cold" : "--warm";
    return filters->hot ? "--hot" : filters->never_accessed ? "--never-accessed" : NULL;
}

/* Unattributed bytes have no class, lifetime, accesses or type, so they pass no such filter. */
static bool asks_about_use(const filter_settings *filters) {
    return filter_on_accesses(filters) || filters->short_lived || filters->shorter_than_ms ||
           filters->types.count;
}

static int take_filters(view *self, const filter_settings *filters) {
    if (!mpd_vec_reserve(&self->type_patterns, filters->types.count))
        return fail_out_of_memory();
    for (size_t i = 0; i < filters->types.count; i++, self->type_patterns.count++) {
        int status =
            name_pattern_compile(&self->type_patterns.items[i], filters->types.items[i], "--type");
        if (status != EXIT_OK)
            return status;
    }
    const char *filter = filter_on_accesses(filters);
    return filter ? require_access_counts(self->profile, self->name, filter) : EXIT_OK;
}

int view_open(view *self, const char *path, const view_settings *settings, glossary *names) {
    mpd_read_options options = read_options_from(&settings->input);
    self->name = path;
    int status = open_profile(&self->owned_profile, path, &options);
    return status == EXIT_OK ? view_attach(self, self->owned_profile, settings, names) : status;
}

int view_attach(view *self, const mpd_profile *profile, const view_settings *settings,
                glossary *names) {
    if (!self->name || strcmp(self->name, "-") == 0)
        self->name = "the profile";
    self->profile = profile;
    self->glossary = names;
    self->has_classes = knows_figure(profile, MPD_BY_DENSITY);
    threshold_settings thresholds = settings->thresholds;
    thresholds.use_hot_hints |= settings->filters.hot;
    int status = take_filters(self, &settings->filters);
    if (status == EXIT_OK)
        status = summarize(profile, &thresholds, &self->thresholds, &self->summary);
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

int view_choose_figure(view *self, mpd_rank_order figure) {
    bool is_average = figure == MPD_BY_LIFETIME || figure == MPD_BY_DENSITY;
    self->figure = is_average ? MPD_BY_BYTES : figure;
    int status = require_figure(self->profile, self->name, figure);
    if (status != EXIT_OK || !is_usage(figure))
        return status;
    mpd_figures sums;
    mpd_error err;
    if (mpd_profile_figures(self->profile, NULL, &sums, &err) != MPD_OK)
        return fail_with(&err);
    mpd_rank_row whole = {.usage = {sums.peak_bytes, sums.live_bytes, sums.held_bytes}};
    self->unfiltered_usage = mpd_rank_row_sum(&whole, figure);
    return EXIT_OK;
}

const mpd_profile *profile_with_places(const view *from, uint64_t guid) {
    const mpd_function *own = NULL;
    const mpd_profile *best = glossary_find(from->glossary, guid)->profile;
    bool knows = !best || best == from->profile ||
                 (mpd_profile_function(from->profile, guid, &own, NULL) == MPD_OK && own->file);
    return knows ? from->profile : best;
}

static uint32_t mark_function(void *user, const mpd_function *function) {
    const view *self = user;
    return glossary_marks(self->glossary, function->guid);
}

static uint32_t mark_frame(void *user, const mpd_frame *frame) {
    const view *self = user;
    return mark_frame_by_place(self->glossary, profile_with_places(self, frame->function), frame,
                               ANY_PLACE);
}

static uint32_t mark_frame_strictly(void *user, const mpd_frame *frame) {
    const view *self = user;
    return mark_frame_by_place(self->glossary, profile_with_places(self, frame->function), frame,
                               EVERY_PLACE);
}

static bool keeps_type(void *user, const char *type) {
    const view *self = user;
    for (size_t i = 0; i < self->type_patterns.count; i++) {
        const name_pattern *pattern = &self->type_patterns.items[i];
        if (type ? name_pattern_matches(self->glossary, pattern, &(mpd_function){.name = type},
                                        glossary_type_label(self->glossary, type))
                 : strcmp(pattern->text, UNKNOWN_TYPE) == 0)
            return true;
    }
    return false;
}

mpd_rank_options view_rank_options(const view *self, const view_settings *settings) {
    const filter_settings *filters = &settings->filters;
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    options.thresholds = &self->thresholds;
    options.mark = mark_function;
    options.user = (void *)self;
    if (settings->frames.focus.count || settings->frames.ignore.count)
        options.mark_frame = mark_frame;
    if (self->type_patterns.count)
        options.keeps_type = keeps_type;
    options.focused_only = settings->frames.focus.count > 0;
    options.never_accessed = filters->never_accessed;
    options.classes = (filters->cold ? 1U << MPD_COLD : 0) | (filters->warm ? 1U << MPD_WARM : 0) |
                      (filters->hot ? 1U << MPD_HOT : 0);
    options.shorter_than_ms = filters->shorter_than_ms;
    if (filters->short_lived && !filters->shorter_than_ms)
        options.shorter_than_ms = SHORT_LIVED_MS;
    return options;
}

/* Ranks once more without the frames in doubt, to tell how much they matter. */
static int warn_of_shared_frames(const view *self, mpd_rank_options options) {
    mpd_ranking *strict = NULL;
    mpd_error err;
    options.mark_frame = mark_frame_strictly;
    options.limit = 1;
    if (mpd_profile_rank(self->profile, &options, &strict, &err) != MPD_OK)
        return fail_with(&err);
    const uint64_t shown = view_total(self, self->ranking), other = view_total(self, strict);
    mpd_ranking_free(strict);
    if (shown != other)
        warn("a filter matches only some of the places of '%s', but the profile cannot tell them "
             "apart, so the filter applies to all of them; if it applied to none, the total would "
             "be %s %s",
             self->glossary->partly_matched,
             unit_of_figure(self->figure)(MPD_MAX(shown, other) - MPD_MIN(shown, other)).text,
             other < shown ? "lower" : "higher");
    return EXIT_OK;
}

int view_rank(view *self, const mpd_rank_options *options) {
    mpd_error err;
    bool has_warned = self->glossary->partly_matched != NULL;
    if (mpd_profile_rank(self->profile, options, &self->ranking, &err) != MPD_OK)
        return fail_with(&err);
    if (self->glossary->out_of_memory)
        return fail_out_of_memory();
    return self->glossary->partly_matched && !has_warned ? warn_of_shared_frames(self, *options)
                                                         : EXIT_OK;
}

void view_free(view *self) {
    for (size_t i = 0; i < self->type_patterns.count; i++)
        regfree(&self->type_patterns.items[i].regex);
    free(self->type_patterns.items);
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

uint64_t view_total(const view *self, const mpd_ranking *ranking) {
    uint64_t total = mpd_rank_row_sum(mpd_ranking_total(ranking), self->figure);
    for (size_t i = 0; i < self->unattributed.rows.count; i++) {
        const mpd_unattributed *each = &self->unattributed.rows.items[i];
        mpd_rank_row row = {.allocations = each->allocations, .bytes = each->bytes};
        total = mpd_add_saturating(total, mpd_rank_row_sum(&row, self->figure));
    }
    return total;
}

void explain_empty_view(const view *self, const view_settings *settings) {
    if (mpd_ranking_total(self->ranking)->contexts)
        return;
    if (!self->summary.fields[MPD_SUMMARY_CONTEXTS])
        note("the profile has no contexts");
    else if (settings->filters.cold && !self->summary.fields[MPD_SUMMARY_COLD_CONTEXTS])
        explain_nothing_cold(&self->summary);
    else if (settings->filters.types.count)
        note("no context passes the filters; 'mpdata top --group types' lists the types");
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
