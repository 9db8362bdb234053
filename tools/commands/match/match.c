#include "tools/commands/match/report.h"

#include "tools/cli/output.h"
#include "tools/cli/reading.h"
#include "tools/cli/text_files.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/commands.h"
#include "tools/commands/match/modules.h"
#include "tools/text/units.h"
#include "tools/view/losses.h"

#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_TEXT,
    FORMAT_JSON
};

typedef struct match_settings {
    mpd_match_options options;
    bool report_hinted_sizes, sweep, shows_entries;
    float min_matched; /* negative if there is no gate */
    int format;
    uint32_t limit;
    const char *output;
    threshold_settings thresholds;
    input_settings input;
} match_settings;

#define FIELD(name) offsetof(match_settings, name)

static const option report_table[] = {
    {"format", OPTION_CHOICE, FIELD(format), "text|json", "the form of the report"},
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "write the report to FILE"},
    {"n|limit", OPTION_NUMBER, FIELD(limit), "N", "list at most N rows in each table of the text"},
    {"entries", OPTION_FLAG, FIELD(shows_entries), NULL,
     "for each hint that depends on the callers, list those callers"},
    {"sweep", OPTION_FLAG, FIELD(sweep), NULL,
     "show what other values of the matching and callsite thresholds would do"},
    {"min-matched", OPTION_REAL, FIELD(min_matched), "PERCENT",
     "exit with status 3 if the modules have less than PERCENT of the cold bytes"},
};

static const option matcher_table[] = {
    {"memprof-matching-cold-threshold", OPTION_NUMBER, FIELD(options.matching_cold_threshold),
     "PERCENT",
     "hint an allocation cold for all callers if at least PERCENT of its bytes are cold"},
    {"memprof-callsite-cold-threshold", OPTION_NUMBER, FIELD(options.callsite_cold_threshold),
     "PERCENT",
     "discard the not-cold contexts through a call if at least PERCENT of its bytes are cold"},
    {"memprof-keep-all-not-cold-contexts", OPTION_FLAG, FIELD(options.keep_all_not_cold_contexts),
     NULL, "keep the not-cold contexts that cloning does not need"},
    {"memprof-report-hinted-sizes", OPTION_FLAG, FIELD(report_hinted_sizes), NULL,
     "record the size of every context, and print LLVM's report lines on standard error"},
    {"memprof-cloning-cold-threshold", OPTION_NUMBER, FIELD(options.cloning_cold_threshold),
     "PERCENT",
     "if PERCENT is below 100, record the size of every context, which the link then needs"},
    {"memprof-min-percent-max-cold-size", OPTION_NUMBER, FIELD(options.min_percent_max_cold_size),
     "PERCENT",
     "record the size of each cold context that has at least PERCENT of the bytes of the largest"},
    {"memprof-salvage-stale-profile", OPTION_FLAG, FIELD(options.salvage_stale_profile), NULL,
     "move the profile's locations to where the calls are now"},
    {"memprof-match-hot-cold-new", OPTION_FLAG, FIELD(options.match_hot_cold_new), NULL,
     "also hint calls of an operator new that already takes a hint"},
    {"inline", OPTION_FLAG, FIELD(options.inline_calls), NULL,
     "after matching, inline the always-inline functions"},
};

static const option_group own_options = {"Report", report_table, COUNT_OF(report_table)};
static const option_group matcher_options = {"Matching", matcher_table, COUNT_OF(matcher_table)};

static const uint32_t sweep_percents[] = {100, 95, 90, 80, 70, 60, 50};

#define SWEEP_ROWS (COUNT_OF(sweep_percents) * COUNT_OF(sweep_percents))

static int sweep(mpd_match *match, sweep_row *rows) {
    for (size_t i = 0; i < SWEEP_ROWS; i++) {
        sweep_row *row = &rows[i];
        row->matching = sweep_percents[i / COUNT_OF(sweep_percents)];
        row->callsite = sweep_percents[i % COUNT_OF(sweep_percents)];
        const mpd_match_totals *totals;
        mpd_error err;
        if (mpd_match_try(match, row->matching, row->callsite, &totals, &err) != MPD_OK)
            return fail_with(&err);
        row->totals = *totals;
    }
    return EXIT_OK;
}

static bool is_mangled(const char *name) {
    return strncmp(name, "_Z", 2) == 0;
}

/* Modules that were compiled without the right debug info match nothing, and say nothing why. */
static void warn_of_debug_info(const match_report *report) {
    size_t located = 0;
    size_t count = 0;
    const char *unlinked = NULL;
    for (const mpd_allocation *each; (each = mpd_match_get_allocation(report->match, count));
         count++) {
        located += each->frame_count > 0;
        if (report->module_count && each->frame_count && is_mangled(each->function) &&
            !is_mangled(each->frames[each->frame_count - 1].function))
            unlinked = report->module_paths[each->module];
    }
    if (count && !located)
        warn("no allocation has a debug location; compile with -gmlt -fdebug-info-for-profiling");
    if (unlinked)
        warn("%s: the debug info lacks linkage names; compile with -fdebug-info-for-profiling",
             unlinked);
}

/* A profile without cold bytes is judged by all of its bytes, or it could never fail. */
static int check_gate(const mpd_match_totals *totals, float percent) {
    bool by_cold = totals->cold_bytes > 0;
    uint64_t matched = by_cold ? totals->matched_cold_bytes : totals->matched_bytes;
    uint64_t whole = by_cold ? totals->cold_bytes : totals->bytes;
    if (reaches_percent(matched, whole, percent))
        return EXIT_OK;
    fail("only %s of the profile's %sbytes match these modules, less than --min-matched %g",
         human_percent(matched, whole).text, by_cold ? "cold " : "", (double)percent);
    return EXIT_GATE;
}

static int report_match(const match_settings *settings, mpd_match *match,
                        const text_list *operands) {
    sweep_row rows[SWEEP_ROWS];
    match_report report = {.match = match,
                           .module_paths = operands->count ? operands->items + 1 : NULL,
                           .module_count = operands->count ? operands->count - 1 : 0,
                           .sweep = rows,
                           .sweep_count = settings->sweep ? SWEEP_ROWS : 0,
                           .limit = settings->limit,
                           .shows_entries = settings->shows_entries};
    warn_of_debug_info(&report);
    mpd_output *output;
    int status = settings->sweep ? sweep(match, rows) : EXIT_OK;
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, false);
    if (status != EXIT_OK)
        return status;
    if (settings->format == FORMAT_JSON)
        print_match_json(mpd_output_stream(output), &report);
    else
        status = print_match_text(mpd_output_stream(output), &report);
    status = close_output(output, status);
    if (status == EXIT_OK && settings->min_matched >= 0)
        status = check_gate(mpd_match_get_totals(match), settings->min_matched);
    return status;
}

static void print_size_line(void *user, const char *line) {
    fprintf(user, "%s\n", line);
}

static int explain_no_cold_bytes(const mpd_profile *profile, const mpd_thresholds *thresholds) {
    mpd_summary summary;
    mpd_error err;
    if (mpd_profile_summary(profile, thresholds, &summary, &err) != MPD_OK)
        return fail_with(&err);
    explain_nothing_cold(&summary);
    return EXIT_OK;
}

static int match_profile(const match_settings *settings, const mpd_profile *profile,
                         mpd_module *const *modules, size_t count, const text_list *operands) {
    /* Like the compiler with a file that is not tuned, this starts from LLVM's thresholds. */
    mpd_thresholds thresholds;
    int status = settle_thresholds(profile, &settings->thresholds, THRESHOLDS_DEFAULT, &thresholds);
    if (status != EXIT_OK)
        return status;
    mpd_match_options options = settings->options;
    options.thresholds = &thresholds;
    options.report_hinted_sizes = settings->report_hinted_sizes ? print_size_line : NULL;
    options.user = stderr;
    mpd_match *match;
    mpd_error err;
    if (mpd_match_modules(&match, profile, (const mpd_module *const *)modules, count, &options,
                          &err) != MPD_OK)
        return fail_with(&err);
    if (mpd_match_get_totals(match)->cold_bytes == 0)
        status = explain_no_cold_bytes(profile, &thresholds);
    if (status == EXIT_OK)
        status = report_match(settings, match, operands);
    mpd_match_free(match);
    return status;
}

static int check_usage(const match_settings *settings, const text_list *operands) {
    size_t piped = 0;
    for (size_t i = 0; i < operands->count; i++)
        piped += strcmp(operands->items[i], "-") == 0;
    if (piped > 1)
        return fail_usage("only one input can be standard input");
    if (settings->min_matched > 100)
        return fail_usage("--min-matched takes a percentage from 0 to 100");
    if (settings->min_matched >= 0 && operands->count < 2)
        return fail_usage("--min-matched needs a MODULE: without one, everything matches");
    const mpd_match_options *options = &settings->options;
    if (operands->count < 2 && (options->salvage_stale_profile || options->inline_calls))
        warn("--%s does nothing without a MODULE",
             options->inline_calls ? "inline" : "salvage-stale-profile");
    return EXIT_OK;
}

static int match_files(const match_settings *settings, const text_list *operands) {
    size_t count = operands->count ? operands->count - 1 : 0;
    mpd_module **modules = calloc(count + 1, sizeof(mpd_module *));
    if (!modules)
        return fail_out_of_memory();
    mpd_profile *profile = NULL;
    mpd_read_options read_options = read_options_from(&settings->input);
    int status = open_profile(&profile, operands->count ? operands->items[0] : NULL, &read_options);
    for (size_t i = 0; status == EXIT_OK && i < count; i++) {
        show_progress("reading module %zu of %zu", i + 1, count);
        status = read_module(&modules[i], operands->items[i + 1]);
    }
    clear_progress();
    if (status == EXIT_OK)
        status = match_profile(settings, profile, modules, count, operands);
    for (size_t i = 0; i < count; i++)
        mpd_module_free(modules[i]);
    free(modules);
    mpd_profile_free(profile);
    return status;
}

static int run_match(void *settings, const text_list *operands) {
    text_list files = {0}, owned = {0};
    int status = check_usage(settings, operands);
    if (status == EXIT_OK && operands->count && !text_list_add(&files, operands->items[0]))
        status = EXIT_FAILED;
    for (size_t i = 1; status == EXIT_OK && i < operands->count; i++)
        status = find_modules(operands->items[i], &files, &owned);
    if (status == EXIT_OK)
        status = match_files(settings, &files);
    free(files.items);
    free_owned(&owned);
    return status;
}

static const option_use uses[] = {
    {&own_options, 0},
    {&matcher_options, 0},
    {&threshold_options, FIELD(thresholds)},
    {&input_options, FIELD(input)},
};

static const match_settings defaults = {
    .options = MPD_MATCH_OPTIONS_INIT, .min_matched = -1, .thresholds = THRESHOLDS_UNSET};

const command match_command = {
    .name = "match",
    .operands = "PROFILE [MODULE...]",
    .summary = "show which allocations the compiler will hint, and why",
    .details = "match predicts the hint that LLVM 22 gives each call of operator new, and explains "
               "every cold byte that gets no hint.\n"
               "A MODULE is one translation unit, as LLVM IR (.ll, .bc or a ThinLTO object) or as "
               "a YAML list of call sites. It can also be a directory of those. Without a MODULE, "
               "match assumes that the program still has every allocation in the profile.\n"
               "To get the IR that clang matches, add '-mllvm -print-before=memprof-use -mllvm "
               "-ir-dump-directory=DIR' to a compile that has -fmemory-profile-use.",
    .examples = "mpdata match app.mpd --sweep\n"
                "mpdata match app.mpd ir/*.ll --callsite-cold-threshold 90\n"
                "mpdata match app.mpd ir/*.ll --min-matched 95",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof(match_settings),
    .defaults = &defaults,
    .run = run_match,
};
