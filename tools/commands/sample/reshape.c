#include "tools/commands/sample/reshape.h"

#include "tools/cli/console.h"
#include "tools/commands/sample/names.h"
#include "tools/text/units.h"

#include <mpdata/sample_transform.h>

static void replace(mpd_sample_profile **profile, mpd_sample_profile *result) {
    mpd_sample_free(*profile);
    *profile = result;
}

static mpd_status find_cold_total(const mpd_sample_profile *profile,
                                  const sample_merge_settings *settings, uint64_t *out,
                                  mpd_error *err) {
    *out = settings->cold_total;
    if (was_given("profile-summary-cold-count"))
        return MPD_OK;
    /* What a file stores does not hold once its names or discriminators are changed. */
    mpd_sample_summary *summary;
    MPD_TRY(mpd_sample_summarize(&summary, profile, err));
    for (size_t i = summary->cutoff_count; i-- > 0;)
        if (summary->cutoffs[i].cutoff >= settings->cold_cutoff)
            *out = summary->cutoffs[i].min_count;
    mpd_sample_summary_free(summary);
    return MPD_OK;
}

static mpd_status trim(mpd_sample_profile **profile, const sample_merge_settings *settings,
                       mpd_error *err) {
    if (!settings->trim_cold && !settings->merge_cold)
        return MPD_OK;
    mpd_sample_trim_options options = MPD_SAMPLE_TRIM_OPTIONS_INIT;
    MPD_TRY(find_cold_total(*profile, settings, &options.cold_total, err));
    options.merged_depth = settings->merge_cold ? settings->merged_depth : 0;
    options.drop = settings->trim_cold;
    options.diagnostics = console_diagnostics();
    mpd_sample_profile *result;
    MPD_TRY(mpd_sample_trim(&result, *profile, &options, err));
    note("records with fewer than %s samples are cold; %s records became %s",
         human_count(options.cold_total).text, human_count((*profile)->function_count).text,
         human_count(result->function_count).text);
    replace(profile, result);
    return MPD_OK;
}

static mpd_status change_layout(mpd_sample_profile **profile, const sample_merge_settings *settings,
                                mpd_error *err) {
    mpd_diagnostics diagnostics = console_diagnostics();
    bool nests = settings->layout == SAMPLE_LAYOUT_NESTED || settings->nest;
    mpd_sample_profile *result = NULL;
    if (settings->layout == SAMPLE_LAYOUT_FLAT)
        MPD_TRY(mpd_sample_flatten(&result, *profile, &diagnostics, err));
    else if (nests && ((*profile)->kinds & MPD_SAMPLE_CONTEXTS))
        MPD_TRY(mpd_sample_nest(&result, *profile, settings->also_in_base, &diagnostics, err));
    else if (nests)
        note("the inputs have no calling contexts, so there is nothing to nest");
    if (result)
        replace(profile, result);
    return MPD_OK;
}

typedef struct filter {
    const sample_merge_request *request;
    const function_names *names;
    mpd_buffer context;
    bool out_of_memory;
} filter;

/* No pattern can be tried on a hashed name, but one that is a whole name can be hashed too. */
static bool matches(filter *self, const mpd_sample_function *function, const regex_t *regex,
                    const char *pattern) {
    return regex_matches(regex, spell_context(&self->context, function), &self->out_of_memory) ||
           (function->name->is_hashed && function->caller_count == 0 &&
            is_named(function->name, pattern));
}

static bool is_wanted(void *user, const mpd_sample_function *function) {
    filter *self = user;
    const function_names *names = self->names;
    return (!names->has_wanted ||
            matches(self, function, &names->wanted, self->request->function)) &&
           (!names->has_unwanted ||
            !matches(self, function, &names->unwanted, self->request->no_function));
}

static mpd_status keep_wanted(mpd_sample_profile **profile, const sample_merge_request *request,
                              const function_names *names, mpd_error *err) {
    if (!names->has_wanted && !names->has_unwanted)
        return MPD_OK;
    if ((*profile)->kinds & MPD_SAMPLE_HASHED)
        note("some names are known only by their hashes, which match only a whole name");
    filter self = {.request = request, .names = names};
    mpd_sample_profile *result;
    mpd_status status = mpd_sample_filter(&result, *profile, is_wanted, &self, err);
    free(self.context.items);
    MPD_TRY(status);
    size_t before = (*profile)->function_count;
    (before && !result->function_count ? warn : note)(
        "the choice of functions keeps %s of %s record%s", human_count(result->function_count).text,
        human_count(before).text, plural(before));
    replace(profile, result);
    return self.context.failed || self.out_of_memory ? mpd_out_of_memory(err) : MPD_OK;
}

int reshape_samples(mpd_sample_profile **profile, const sample_merge_request *request,
                    const function_names *names) {
    mpd_error err;
    if (trim(profile, request->settings, &err) != MPD_OK ||
        change_layout(profile, request->settings, &err) != MPD_OK ||
        keep_wanted(profile, request, names, &err) != MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}
