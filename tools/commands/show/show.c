/* mpdata show: its options, and the choice of what to show. */
#include "tools/cli/output.h"
#include "tools/cli/overwriting.h"
#include "tools/cli/peek.h"
#include "tools/commands/commands.h"
#include "tools/commands/show/heap.h"
#include "tools/commands/show/probes.h"

#define FIELD(name) offsetof(show_settings, name)

static const option options[] = {
    {"summary", OPTION_FLAG, FIELD(summary), NULL, "print only the summary"},
    {"memory", OPTION_FLAG, FIELD(memory), NULL, "print everything, as llvm-profdata does"},
    {"function", OPTION_TEXT, FIELD(function), "NAME|GUID",
     "print one function's contexts and call sites; NAME may be mangled or not"},
    {"names", OPTION_FLAG, FIELD(use_names), NULL, "with --memory, print names in place of GUIDs"},
    {"topn", OPTION_NUMBER, FIELD(top_count), "N",
     "also list the N largest contexts, or hottest functions; 'mpdata top' has more choices"},
    {"format", OPTION_CHOICE, FIELD(format), "text|json", "how to print (default: text)"},
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "write to a file"},
    /* For scripts written for llvm-profdata. */
    {"show-format", OPTION_CHOICE, FIELD(format), "text|json|yaml", NULL},
    {"json", OPTION_FLAG, FIELD(json), NULL, NULL},
};

static const option_group own_group = {"Options", options, COUNT_OF(options)};

static bool asks_for_counters(const show_settings *settings) {
    const counter_view *wanted = &settings->counters;
    return !settings->memory && !settings->summary &&
           (console.is_llvm_profdata || wanted->instr || wanted->all_functions || wanted->counts ||
            wanted->detailed_summary || wanted->context_sensitive ||
            was_any_given(&counter_view_options,
                          "instr|all-functions|counts|detailed-summary|showcs"));
}

static int print_only_counters(FILE *out, const show_settings *settings,
                               const mpd_profile *profile) {
    counter_view wanted = counters_to_show(settings);
    if (settings->format != AS_JSON)
        return print_counters(out, profile, &wanted);
    json_writer json = {.stream = out};
    json_open_object(&json, NULL);
    json_text(&json, "format", mpd_format_name(mpd_profile_origin(profile)->format));
    int status = json_counters(&json, profile, &wanted);
    fputs("}\n", out);
    return status;
}

static int show_counters(const show_settings *settings, const mpd_profile *profile) {
    mpd_output *output = NULL;
    int status = open_output(&output, settings->output, false);
    if (status == EXIT_OK)
        status = print_only_counters(mpd_output_stream(output), settings, profile);
    return close_output(output, status);
}

static int show_as_samples(const show_settings *settings, const char *path) {
    static const char what[] = "sample profiles";
    if (settings->format == AS_YAML)
        return fail_usage("a sample profile is shown as text or JSON");
    warn_of_idle_options(&own_group, "function|topn|format|output|show-format|json|memory", what);
    warn_of_idle_options(&counter_view_options, "instr|all-functions|detailed-summary", what);
    warn_of_idle_options(&input_options, "num-threads", what);
    warn_of_idle_options(&threshold_options, NULL, what);
    warn_of_idle_options(&correlation_options, NULL, what);
    mpd_output *output = NULL;
    int status = protect_input(path);
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, false);
    if (status != EXIT_OK)
        return status;
    sample_show_request request = {.settings = &settings->samples,
                                   .input = &(mpd_input){.path = path, .weight = 1},
                                   .stream = mpd_output_stream(output),
                                   .function = settings->function,
                                   .json = settings->format == AS_JSON,
                                   .all_functions = settings->counters.all_functions,
                                   .counts = settings->counters.counts,
                                   .detailed_summary = settings->counters.detailed_summary,
                                   .top_count = settings->top_count};
    return close_output(output, show_samples(&request));
}

static int show_probes(const show_settings *settings, const char *path) {
    static const char what[] = "the functions of --debug-info";
    if (settings->format == AS_JSON)
        return fail_usage("%s are shown as text, or with --show-format=yaml", what);
    if (path)
        warn("%s is not read; with --debug-info, only that file's functions are shown", path);
    warn_of_idle_options(&own_group, "format|output|show-format", what);
    warn_of_idle_options(&counter_view_options, "instr|detailed-summary", what);
    warn_of_idle_options(&sample_show_options, "show-prof-sym-list", what);
    probe_view wanted = {.as_yaml = settings->format == AS_YAML,
                         .names = was_given("show-prof-sym-list"),
                         .section_size = settings->counters.detailed_summary};
    mpd_output *output = NULL;
    int status = open_output(&output, settings->output, false);
    if (status == EXIT_OK)
        status = print_probes(mpd_output_stream(output), settings->correlation.debug_info, wanted);
    return close_output(output, status);
}

static mpd_read_options reading_for(const show_settings *settings) {
    mpd_read_options reading = read_options_from(&settings->input);
    reading.keep_raw_listing =
        settings->memory && !settings->function && settings->format != AS_JSON;
    reading.use_found_libraries &= !reading.keep_raw_listing; /* it is llvm-profdata's listing */
    reading.keep_pgo_counters = !settings->memory && !settings->summary;
    reading.pgo_options = MPD_PGO_AS_LISTED | MPD_PGO_KEEP_VTABLE_NAMES |
                          (settings->format == AS_JSON ? 0U : MPD_PGO_UNRANKED_VALUES) |
                          (asks_for_counters(settings) ? 0U : MPD_PGO_ONLY_ALONE);
    reading.pgo_correlate_with = file_to_correlate_with(&settings->correlation);
    return reading;
}

static bool shows_only_counters(const show_settings *settings, const mpd_profile *profile) {
    if (console.is_llvm_profdata && asks_for_counters(settings))
        return true;
    return mpd_profile_pgo(profile) && (has_only_counters(profile) || settings->format != AS_JSON);
}

static void warn_of_what_is_not_shown(const show_settings *settings, const mpd_profile *profile,
                                      bool is_of_counters) {
    const bool has_counters = mpd_profile_pgo(profile);
    warn_of_idle_options(&sample_show_options, "sample", is_of_counters ? "counters" : "heap data");
    if (!is_of_counters && settings->format == AS_YAML && !settings->memory)
        warn("--show-format=yaml has no effect without --memory");
    if (is_of_counters && !has_counters)
        warn("the profile has no counters; --memory shows its heap data");
    else if (!has_counters)
        warn_of_idle_options(&counter_view_options, "instr", "heap data");
    else if (settings->format == AS_YAML)
        warn("counters have no YAML, and are shown as text");
    else if (settings->format != AS_JSON && settings->counters.cutoffs.count &&
             !settings->counters.detailed_summary)
        warn("--detailed-summary-cutoffs has no effect without --detailed-summary");
}

static int show_profile(const show_settings *settings, const char *path) {
    mpd_read_options reading = reading_for(settings);
    mpd_profile *profile = NULL;
    int status = open_profile(&profile, path, &reading);
    if (status != EXIT_OK)
        return status;
    bool is_of_counters = shows_only_counters(settings, profile);
    warn_of_what_is_not_shown(settings, profile, is_of_counters);
    status =
        is_of_counters ? show_counters(settings, profile) : show_heap_data(settings, path, profile);
    mpd_profile_free(profile);
    return status;
}

static int settle_options(show_settings *settings) {
    static const char kinds[] = "instr|sample|memory";
    counter_view *counters = &settings->counters;
    settings->samples.sample &= is_last_given("sample", kinds);
    counters->instr &= is_last_given("instr", "sample");
    settings->memory &= is_last_given("memory", console.is_llvm_profdata ? kinds : "sample");
    if (console.is_llvm_profdata && settings->function && !*settings->function)
        settings->function = NULL;
    if (settings->json)
        settings->format = AS_JSON;
    if (settings->summary && settings->memory)
        return fail_usage("choose --summary or --memory, which starts with the summary");
    if (settings->top_count && settings->memory && console.is_llvm_profdata) {
        warn("--topn has no effect with --memory, which prints every context");
        settings->top_count = 0;
    }
    if (settings->top_count && settings->memory)
        return fail_usage("choose --topn or --memory, which prints every context");
    if (settings->format == AS_JSON && (counters->as_text || counters->covered ||
                                        counters->list_below_cutoff || counters->version))
        return fail_usage(
            "--text, --covered, --list-below-cutoff and --profile-version have no JSON");
    return settle_correlation(&settings->correlation, &settings->input);
}

static int run(void *user, const text_list *operands) {
    show_settings *settings = user;
    if (operands->count > 1)
        return fail_usage("show takes one profile; merge several first");
    int status = settle_options(settings);
    if (status != EXIT_OK)
        return status;
    const char *path = operands->count ? operands->items[0] : NULL;
    const char *debug_info = settings->correlation.debug_info;
    if (debug_info && *debug_info && (!path || console.is_llvm_profdata))
        return show_probes(settings, path);
    if (settings->samples.sample || (!settings->counters.instr && !settings->memory &&
                                     peek_at(path ? path : "-", is_sample_profile)))
        return show_as_samples(settings, path ? path : "-");
    return show_profile(settings, path);
}

static const option_use uses[] = {{&own_group, 0},
                                  {&counter_view_options, FIELD(counters)},
                                  {&correlation_options, FIELD(correlation)},
                                  {&sample_show_options, FIELD(samples)},
                                  {&input_options, FIELD(input)},
                                  {&threshold_options, FIELD(thresholds)}};
static const show_settings defaults = {.samples = SAMPLE_SHOW_DEFAULTS,
                                       .thresholds = THRESHOLDS_UNSET};

const command show_command = {
    .name = "show",
    .operands = "[FILE]",
    .summary = "print a profile's overview, its summary, one function or all of it",
    .details =
        "Prints an overview of a profile, or the part of it that an option asks for. FILE may be a "
        "heap profile, PGO counters or a sample profile. Without FILE, the profile is read from "
        "standard input.\n"
        "The overview of a heap profile shows how many bytes were live at the peak, at the end and "
        "on average, as far as the profile knows. It also shows how much of the data is cold, "
        "which means long-lived and seldom accessed. A .mpd file stores the thresholds for cold "
        "that it was written with, and `show` uses those unless an option changes them.",
    .examples = "mpdata show app.mpd\n"
                "mpdata show app.mpd --function makeBuffer\n"
                "mpdata show app.mpd --summary --format json",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
