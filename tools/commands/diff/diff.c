/* mpdata diff: its options, and the choice of what to compare. */
#include "tools/cli/output.h"
#include "tools/cli/overwriting.h"
#include "tools/cli/peek.h"
#include "tools/commands/commands.h"
#include "tools/commands/diff/heap.h"
#include "tools/view/comparison.h"

static const diff_settings defaults = {.max_growth = -1,
                                       .table = {.limit = 5, .grouping = -1},
                                       .view = VIEW_DEFAULTS,
                                       .samples = SAMPLE_OVERLAP_DEFAULTS,
                                       .counters = OVERLAP_DEFAULTS};

static const option gate_option_list[] = {
    {"by", OPTION_CHOICE, offsetof(diff_settings, by), SUMMED_FIGURE_WORDS,
     "the figure to compare; bytes by default. 'mpdata top --help' explains them"},
    {"max-growth", OPTION_REAL, offsetof(diff_settings, max_growth), "PERCENT",
     "list the lines that grew, and exit with status 3 if the figure's total grew by more"},
    {"min-overlap", OPTION_REAL, offsetof(diff_settings, min_overlap), "PERCENT",
     "exit with status 3 if the cold overlap, or the overlap of counters, is lower"},
};

static const option_group gate_options = {"Comparison", gate_option_list,
                                          COUNT_OF(gate_option_list)};

/* For profiles that are not of a heap. */
static int check_options_for(const diff_settings *settings, const char *what) {
    if (settings->table.format == TABLE_JSON)
        return fail_usage("the overlap of %s has no JSON", what);
    if (settings->max_growth >= 0)
        return fail_usage("--max-growth is for heap profiles, not for %s", what);
    warn_of_idle_options(&gate_options, "min-overlap", what);
    warn_of_idle_options(&table_options, "format|output", what);
    warn_of_idle_options(&filter_options, NULL, what);
    warn_of_idle_options(&frame_options, NULL, what);
    warn_of_idle_options(&threshold_options, NULL, what);
    return EXIT_OK;
}

static int compare_samples(const diff_settings *settings, const text_list *operands) {
    if (was_given("min-overlap"))
        return fail_usage("--min-overlap is for heap profiles and counters");
    if (check_options_for(settings, "sample profiles") != EXIT_OK)
        return EXIT_USAGE;
    warn_of_idle_options(&overlap_options, "instr|function|value-cutoff", "sample profiles");
    mpd_input inputs[] = {{.path = operands->items[0], .weight = 1},
                          {.path = operands->items[1], .weight = 1}};
    mpd_output *output = NULL;
    if (protect_input(inputs[0].path) != EXIT_OK || protect_input(inputs[1].path) != EXIT_OK ||
        open_output(&output, settings->table.output, false) != EXIT_OK)
        return EXIT_FAILED;
    sample_overlap_request request = {&settings->samples,
                                      &inputs[0],
                                      &inputs[1],
                                      mpd_output_stream(output),
                                      settings->counters.function,
                                      settings->counters.value_cutoff};
    return close_output(output, overlap_samples(&request));
}

static int report_counters(const diff_settings *settings, overlap_side base, overlap_side test) {
    mpd_output *output = NULL;
    double share = 0;
    int status = open_output(&output, settings->table.output, false);
    if (status == EXIT_OK)
        status = print_counter_overlap(mpd_output_stream(output), base, test, &settings->counters,
                                       &share);
    status = close_output(output, status);
    if (status != EXIT_OK || (float)(share * 100) >= settings->min_overlap)
        return status;
    fail("the overlap of %.3f%% is below --min-overlap %g", share * 100,
         (double)settings->min_overlap);
    return EXIT_GATE;
}

/* Frees `base`. */
static int compare_counters(const diff_settings *settings, const text_list *paths,
                            mpd_profile *base) {
    mpd_read_options reading = read_options_from(&settings->view.input);
    reading.keep_pgo_counters = true;
    reading.pgo_options = MPD_PGO_AS_LISTED;
    mpd_profile *test = NULL;
    warn_of_idle_options(&sample_overlap_options, "sample", "counters");
    int status = check_options_for(settings, "counters");
    if (status == EXIT_OK)
        status = open_profile(&test, paths->items[1], &reading);
    if (status == EXIT_OK && !console.is_llvm_profdata &&
        !(mpd_profile_pgo(base) && mpd_profile_pgo(test)))
        status = fail("%s has no counters to compare", paths->items[mpd_profile_pgo(base) != NULL]);
    if (status == EXIT_OK)
        status = report_counters(settings, (overlap_side){paths->items[0], counters_or_none(base)},
                                 (overlap_side){paths->items[1], counters_or_none(test)});
    mpd_profile_free(test);
    mpd_profile_free(base);
    return status;
}

static int run_diff(void *given, const text_list *operands) {
    diff_settings *settings = given;
    if (operands->count != 2)
        return fail_usage("diff takes two profiles: OLD and NEW");
    if (check_compared_paths(operands->items[0], operands->items[1]) != EXIT_OK)
        return EXIT_USAGE;
    if (settings->min_overlap > 100)
        return fail_usage("--min-overlap is a percentage, from 0 to 100");
    int status = settle_grouping(&settings->table, MPD_GROUP_CONTEXTS);
    if (status != EXIT_OK)
        return status;
    if ((settings->samples.sample && is_last_given("sample", "instr")) ||
        (!settings->counters.instr && peek_at(operands->items[0], is_sample_profile)))
        return compare_samples(settings, operands);
    bool wants_counters = console.is_llvm_profdata || was_any_given(&overlap_options, NULL);
    mpd_read_options reading = read_options_from(&settings->view.input);
    reading.keep_pgo_counters = true;
    reading.pgo_options = wants_counters ? 0 : MPD_PGO_ONLY_ALONE;
    mpd_profile *first = NULL;
    status = open_profile(&first, operands->items[0], &reading);
    if (status != EXIT_OK)
        return status;
    return wants_counters || has_only_counters(first) ? compare_counters(settings, operands, first)
                                                      : compare_heaps(settings, operands, first);
}

static const option_use uses[] = {
    {&gate_options, 0},
    {&table_options, offsetof(diff_settings, table)},
    VIEW_OPTION_USES(diff_settings),
    {&overlap_options, offsetof(diff_settings, counters)},
    {&sample_overlap_options, offsetof(diff_settings, samples)},
};

const command diff_command = {
    .name = "diff",
    .alias = "overlap",
    .operands = "OLD NEW",
    .summary = "compare two profiles",
    .details =
        "For heap profiles, diff prints the totals of both, and lists the contexts (call "
        "stacks that allocated) that changed class, appeared, vanished or changed in size.\n"
        "The cold overlap says whether the old profile still gives the compiler the right "
        "hints. It is 100% if both profiles spread their cold bytes over the same contexts "
        "in the same proportions, however long each ran, and 0% if they share none.\n"
        "If an edit only moved a context by some lines, the text pairs the old context with "
        "the new one. The compiler sees two different contexts, and so do the cold overlap "
        "and the lists in the JSON.\n"
        "For PGO counters and sample profiles, diff prints what `llvm-profdata overlap` does.",
    .examples = "mpdata diff early.mpd late.mpd --by live\n"
                "mpdata diff main.mpd branch.mpd --by peak --max-growth 5\n"
                "mpdata diff monday.mpd friday.mpd --cold\n"
                "mpdata diff shipped.mpd fresh.mpd --min-overlap 90",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run_diff,
};
