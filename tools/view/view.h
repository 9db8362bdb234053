/* The steps that all views of a heap profile share. An int is an exit status. */
#ifndef MPDATA_TOOLS_VIEW_VIEW_H
#define MPDATA_TOOLS_VIEW_VIEW_H

#include "tools/cli/output.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/view/figures.h"
#include "tools/view/glossary.h"
#include "tools/view/unattributed.h"

#define SHORT_LIVED_MS 10
#define UNKNOWN_TYPE "(unknown type)"

/* The filters on a context's class, lifetime, accesses and type. Zeroed by default. */
typedef struct filter_settings {
    bool cold, warm, hot, short_lived, never_accessed;
    uint64_t shorter_than_ms;
    text_list types;
} filter_settings;

extern const option_group filter_options;

typedef struct view_settings {
    filter_settings filters;
    frame_settings frames;
    threshold_settings thresholds;
    input_settings input;
} view_settings;

#define VIEW_DEFAULTS                                                                              \
    { .thresholds = THRESHOLDS_UNSET }

/* The option groups of a command whose settings have a view_settings named `view`. */
#define VIEW_OPTION_USES(type)                                                                     \
    {&filter_options, offsetof(type, view.filters)},                                               \
        {&frame_options, offsetof(type, view.frames)},                                             \
        {&threshold_options, offsetof(type, view.thresholds)}, {                                   \
        &input_options, offsetof(type, view.input)                                                 \
    }

/* A ranked profile. Start from a zeroed one. */
typedef struct view {
    const mpd_profile *profile;
    mpd_profile *owned_profile;
    const char *name; /* what messages call the profile */
    glossary *glossary;
    MPD_VEC(name_pattern) type_patterns;
    mpd_rank_order figure;     /* the sum that is shown and compared */
    uint64_t unfiltered_usage; /* the whole profile's, if that sum is peak, live or held bytes */
    mpd_thresholds thresholds;
    mpd_summary summary; /* of the whole profile; without classes, it lacks the fields on them */
    bool has_classes;    /* false if some run was recorded without access counts */
    mpd_ranking *ranking;
    unattributed_list unattributed; /* that passes the filters */
} view;

/* Opens the profile at `path`, or on standard input if that is NULL, and attaches it. */
int view_open(view *self, const char *path, const view_settings *settings, glossary *names);
int view_attach(view *self, const mpd_profile *profile, const view_settings *settings,
                glossary *names);

/* Chooses the figure to show, and fails if the profile lacks it. For an average, bytes are shown.
 */
int view_choose_figure(view *self, mpd_rank_order figure);

/* The options that the settings stand for; the caller adds grouping, order and limit. */
mpd_rank_options view_rank_options(const view *self, const view_settings *settings);
int view_rank(view *self, const mpd_rank_options *options);

void view_free(view *self);

bool view_is_filtered(const view_settings *settings);

/* All bytes that passed the filters, attributed or not. */
uint64_t view_bytes(const view *self);

/* The same for the view's figure, in a ranking of its profile. Unattributed code has no peak, live
 * or held bytes. */
uint64_t view_total(const view *self, const mpd_ranking *ranking);

/* In a comparison, the other profile may know a function that this one has only as a GUID. */
const mpd_profile *profile_with_places(const view *from, uint64_t guid);

/* Says why no context passed the filters, if none did. */
void explain_empty_view(const view *self, const view_settings *settings);

/* Says how to get names, if the profiles have functions but no names. */
void explain_missing_names(const glossary *names);

/* Like close_output, but fails if the glossary ran out of memory on the way. */
int close_view_output(mpd_output *output, const glossary *names, int status);

#endif
