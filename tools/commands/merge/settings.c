#include "tools/commands/merge/settings.h"

#include "base/arithmetic.h"

#include <inttypes.h>

#define FIELD(name) offsetof(merge_settings, name)

static const option options[] = {
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "where to write; '-' is standard output"},
    {"format", OPTION_CHOICE, FIELD(format), "mpd|llvm|yaml|proftext",
     "the output's format (default: by its name)"},
    {"text", OPTION_FLAG, FIELD(text), NULL,
     "write YAML or, for PGO counters alone and for samples, their text format"},
    {"names", OPTION_FLAG, FIELD(use_names), NULL, "in YAML, write names in place of GUIDs"},
    {"f|input-files", OPTION_LIST, FIELD(lists), "FILE",
     "also merge the inputs in this list: PATH or WEIGHT,PATH on each line"},
    {"weighted-input", OPTION_LIST, FIELD(weighted), "WEIGHT,PATH",
     "also merge this input, counted WEIGHT times"},
    {"failure-mode", OPTION_CHOICE, FIELD(failure_mode), "any|all|warn",
     "fail if any input is bad (default), only if all are, or never; bad inputs are otherwise "
     "skipped"},
    {"dump-input-file-list", OPTION_FLAG, FIELD(dump_inputs), NULL,
     "only list the inputs and their weights"},
    {"memprof-random-hotness", OPTION_FLAG, FIELD(random_hotness), NULL,
     "make about half of the contexts cold, to stress a compiler"},
    {"memprof-random-hotness-seed", OPTION_WIDE, FIELD(seed), "N",
     "the seed for that (default: the time)"},
    /* For scripts written for llvm-profdata. */
    {"binary", OPTION_FLAG, FIELD(binary), NULL, NULL},
    {"extbinary", OPTION_FLAG, FIELD(extbinary), NULL, NULL},
    {"gcc", OPTION_FLAG, FIELD(gcc), NULL, NULL},
    {"instr", OPTION_FLAG, FIELD(instr), NULL, NULL},
    {"write-prev-version", OPTION_FLAG, FIELD(previous_version), NULL, NULL},
};

static const option llvm_options[] = {
    {"tune", OPTION_FLAG, FIELD(tune), NULL,
     "get the most hints out of clang: keep the input's classes under clang's default thresholds, "
     "and add the callees and call sites that cloning needs"},
    {"for-clang", OPTION_NUMBER, FIELD(for_clang), "N",
     "write the newest version that this clang release reads: from 16, or from 14 for counters "
     "alone"},
    {"memprof-version", OPTION_NUMBER, FIELD(memprof_version), "N",
     "write MemProf version 0, 2, 3 or 4 (default: 4, for clang 21 and later)"},
    {"memprof-full-schema", OPTION_FLAG, FIELD(full_schema), NULL,
     "write all counters, not only the four that clang uses"},
};

static const option function_options[] = {
    {"function", OPTION_TEXT, FIELD(function), "REGEX",
     "keep only the functions whose names match"},
    {"no-function", OPTION_TEXT, FIELD(no_function), "REGEX",
     "leave out the functions whose names match"},
    {"r|remapping-file", OPTION_TEXT, FIELD(remapping_file), "FILE",
     "first rename functions: OLD NEW on each line"},
};

static const option counter_options[] = {
    {"sparse", OPTION_FLAG, FIELD(sparse), NULL,
     "leave out the PGO counters of functions that never ran"},
    {"keep-vtable-symbols", OPTION_FLAG, FIELD(keep_vtable_names), NULL,
     "keep the names of vtables with the PGO counters"},
    {"temporal-profile-trace-reservoir-size", OPTION_WIDE, FIELD(max_traces), "N",
     "keep a sample of at most N temporal traces (default: 100)"},
    {"temporal-profile-max-trace-length", OPTION_WIDE, FIELD(max_trace_length), "N",
     "keep the first N functions of each trace (default: 10000)"},
    {"enable-name-compression", OPTION_FLAG, FIELD(compress_names), NULL, NULL},
};

static const option_group own_group = {"Options", options, COUNT_OF(options)};
static const option_group llvm_group = {"Output for clang", llvm_options, COUNT_OF(llvm_options)};
static const option_group function_group = {"Functions of counters and samples", function_options,
                                            COUNT_OF(function_options)};
static const option_group counter_group = {"PGO and coverage counters", counter_options,
                                           COUNT_OF(counter_options)};

const option_use merge_uses[MERGE_USE_COUNT] = {
    {&own_group, 0},
    {&llvm_group, 0},
    {&input_options, FIELD(input)},
    {&threshold_options, FIELD(thresholds)},
    {&function_group, 0},
    {&counter_group, 0},
    {&correlation_options, FIELD(correlation)},
    {&sample_merge_options, FIELD(samples)},
};

const merge_settings merge_defaults = {.samples = SAMPLE_MERGE_DEFAULTS,
                                       .thresholds = THRESHOLDS_UNSET,
                                       .format = FORMAT_UNSET,
                                       .memprof_version = UINT32_MAX,
                                       .max_traces = 100,
                                       .max_trace_length = 10000};

enum {
    OLDEST_RELEASE = 14,
    OLDEST_WITH_THAT_CONTAINER = 12,
    RELEASE_OF_PREVIOUS_VERSION = 18
};

int settle_merge_options(merge_settings *settings) {
    if (console.is_llvm_profdata) {
        static const char encodings[] = "text|binary|extbinary|gcc";
        settings->text &= is_last_given("text", encodings);
        settings->binary &= is_last_given("binary", encodings);
        settings->extbinary &= is_last_given("extbinary", encodings);
        settings->gcc &= is_last_given("gcc", encodings);
    }
    settings->samples.sample &= is_last_given("sample", "instr|sample");
    settings->instr &= !settings->samples.sample;
    if (settings->memprof_version != UINT32_MAX &&
        (settings->memprof_version > 4 || settings->memprof_version == 1))
        return fail_usage("--memprof-version takes 0, 2, 3 or 4");
    if (was_given("enable-name-compression"))
        warn("--enable-name-compression has no effect; readers take names in either form");
    if (console.llvm_release && console.llvm_release < OLDEST_WITH_THAT_CONTAINER &&
        !settings->for_clang)
        warn("the output is written for clang %d, and clang %" PRIu32 " may not read it",
             OLDEST_RELEASE, console.llvm_release);
    return settle_correlation(&settings->correlation, &settings->input);
}

uint32_t release_to_write_for(const merge_settings *settings) {
    if (settings->for_clang)
        return settings->for_clang;
    uint32_t named = console.llvm_release ? MPD_MAX(console.llvm_release, OLDEST_RELEASE) : 0;
    if (settings->previous_version && (!named || named > RELEASE_OF_PREVIOUS_VERSION))
        return RELEASE_OF_PREVIOUS_VERSION;
    return named;
}

void warn_of_options_idle_for_samples(void) {
    static const char what[] = "sample profiles";
    warn_of_idle_options(
        &own_group,
        "output|format|text|input-files|weighted-input|failure-mode|binary|extbinary|gcc|instr",
        what);
    warn_of_idle_options(&llvm_group, "for-clang", what);
    warn_of_idle_options(&input_options, "num-threads", what);
    warn_of_idle_options(&threshold_options, NULL, what);
    warn_of_idle_options(&counter_group, NULL, what);
    warn_of_idle_options(&correlation_options, NULL, what);
}

void warn_of_options_idle_for(const mpd_profile *profile) {
    const bool has_counters = mpd_profile_pgo(profile);
    const char *what = has_counters ? "counters" : "heap data";
    if (!has_counters || !was_given("supplement-instr-with-sample"))
        warn_of_idle_options(&sample_merge_options, "sample", what);
    else
        warn_of_idle_options(&sample_merge_options,
                             "sample|supplement-instr-with-sample|suppl-min-size-threshold|zero-"
                             "counter-threshold|instr-prof-cold-threshold",
                             what);
    if (!has_only_counters(profile))
        warn_of_idle_options(&function_group, NULL, "heap data");
    if (has_only_counters(profile)) {
        warn_of_idle_options(&llvm_group, "for-clang|memprof-version|memprof-full-schema", what);
        warn_of_idle_options(&threshold_options, NULL, what);
        if (was_given("memprof-random-hotness"))
            warn("--memprof-random-hotness has no effect on %s", what);
    }
    if (has_counters)
        return;
    warn_of_idle_options(&counter_group, "sparse|keep-vtable-symbols", what);
    warn_of_idle_options(&correlation_options, "debug-file-directory|debuginfod", what);
}
