/* mpdata audit: what a build did with a profile. */
#include "base/arithmetic.h"
#include "tools/cli/output.h"
#include "tools/cli/overwriting.h"
#include "tools/cli/reading.h"
#include "tools/cli/text_files.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/audit/report.h"
#include "tools/commands/commands.h"
#include "tools/text/units.h"
#include "tools/view/losses.h"

#include <string.h>

enum {
    FIRST_WARM_HINT = 128
};

typedef struct audit_settings {
    const char *run_report;
    float min_hinted; /* negative if there is no gate */
    uint32_t limit;
    bool forecast;
    report_settings report;
    threshold_settings thresholds;
    input_settings input;
} audit_settings;

/* "hint 1: 4096 bytes" */
static bool parse_tally_line(const char *line, uint64_t *hint, uint64_t *bytes) {
    char first[4], second[21];
    int size = 0;
    return sscanf(line, "hint %3[0-9]: %20[0-9] bytes%n", first, second, &size) == 2 && size &&
           !line[size] && parse_number(first, hint) && parse_number(second, bytes);
}

/* "in ordinary memory: 4096 bytes" */
static bool parse_misplaced_line(const char *line, uint64_t *bytes) {
    char number[21];
    return sscanf(line, "in ordinary memory: %20[0-9] bytes", number) == 1 &&
           parse_number(number, bytes);
}

/* The tallies of several processes may follow each other. */
static int read_tally(const char *path, uint64_t *cold_bytes, uint64_t *misplaced_bytes) {
    text_list owned = {0};
    char *text = NULL;
    int status = read_text_file(path, &owned, &text);
    size_t number = 1;
    for (const char *line; status == EXIT_OK && (line = next_line(&text)); number++) {
        uint64_t hint = 0, bytes = 0;
        if (parse_misplaced_line(line, &bytes)) {
            warn("%s: the run could not keep all cold blocks apart, and said why; %s", path, line);
            *misplaced_bytes = mpd_add_saturating(*misplaced_bytes, bytes);
            continue;
        }
        if (*line && !parse_tally_line(line, &hint, &bytes))
            status = fail("%s:%zu: expected 'hint N: B bytes'; give the file that a run with "
                          "MPDATA_ALLOC=report=FILE writes",
                          path, number);
        *cold_bytes = mpd_add_saturating(*cold_bytes, hint < FIRST_WARM_HINT ? bytes : 0);
    }
    free_owned(&owned);
    return status;
}

static void warn_of_logs(const mpd_audit_totals *totals) {
    bool lacks_some = totals->cold_bytes_lost[MPD_AUDIT_NO_REPORT] > 0;
    /* Not every build has reports of both steps. The plug-in tells whether both were logged. */
    bool is_whole = !lacks_some && totals->plugin_reports && !totals->unlinked_files;
    if (totals->hopeless_files)
        warn("no hint can arrive from %s file%s; the log's lines that start with 'mpdata plug-in' "
             "say why",
             human_count(totals->hopeless_files).text, plural(totals->hopeless_files));
    else if (!totals->compile_reports && !totals->link_reports && !totals->garbled_reports)
        warn("the log has no compile and no link reports; build from clean with --audit in both "
             "'mpdata flags compile' and 'mpdata flags link', and keep standard error");
    else if (!totals->compile_reports && !totals->garbled_reports && !is_whole)
        (lacks_some ? warn : note)("the log has no compile reports; a build from clean with "
                                   "'mpdata flags compile --audit' prints them");
    else if (!totals->link_reports && !is_whole)
        (lacks_some ? warn : note)("the log has no link reports; if any allocation needs cloning, "
                                   "a link with 'mpdata flags link --audit' prints them");
    if (totals->unlinked_files && totals->cold_bytes_hinted)
        warn("no link in the log passes on the cold hints of %s file%s, though they count as "
             "hinted; log the link of every library and program, with the flags of 'mpdata flags "
             "link' and an empty ThinLTO cache",
             human_count(totals->unlinked_files).text, plural(totals->unlinked_files));
    if (totals->foreign_reports)
        warn("%s report%s a context or a size that this profile lacks; was the build made with "
             "another one?",
             human_count(totals->foreign_reports).text,
             totals->foreign_reports == 1 ? " has" : "s have");
    if (totals->garbled_reports && lacks_some)
        warn("parallel jobs garbled %s report%s; give make -O",
             human_count(totals->garbled_reports).text, plural(totals->garbled_reports));
}

/* A run seldom repeats the profiled one exactly, so a difference of a twentieth gets no word. */
static void compare_tally(const mpd_audit_totals *totals, uint64_t arrived) {
    uint64_t least = totals->cold_bytes_hinted - totals->cold_bytes_unconfirmed;
    uint64_t most =
        mpd_add_saturating(totals->cold_bytes_hinted, totals->not_cold_bytes_hinted_cold);
    if (!arrived && least)
        warn("no cold hint arrived in the run; link with 'mpdata flags link', and without -O0");
    else if (arrived < least - least / 20 || arrived - arrived / 20 > most)
        note("%s arrived, where the log leads to expect %s to %s; they compare only if the run did "
             "the work of all the profiled ones",
             human_bytes(arrived).text, human_bytes(least).text, human_bytes(most).text);
}

/* What LLVM claims must be enough, and so must whatever has checked the claim. */
static int check_gate(const audit_report *report, float percent) {
    const mpd_audit_totals *totals = mpd_audit_get_totals(report->audit);
    uint64_t hinted = totals->cold_bytes_hinted, cold = totals->cold_bytes;
    uint64_t arrived = report->arrived ? *report->arrived : 0;
    uint64_t apart = arrived - MPD_MIN(arrived, report->misplaced_bytes);
    bool is_in_doubt =
        totals->unlinked_files || (totals->hopeless_files && !totals->plugin_reports);
    if (percent <= 0)
        return EXIT_OK;
    if (!cold)
        fail("nothing is cold, so --min-hinted %g is not met", (double)percent);
    else if (!reaches_percent(hinted, cold, percent))
        fail("only %s of the cold bytes %s hinted, less than --min-hinted %g",
             human_percent(hinted, cold).text, report->is_forecast ? "can be" : "are",
             (double)percent);
    else if (report->arrived && !reaches_percent(apart, cold, percent))
        fail(
            "only %s of the cold bytes %s in the run, less than --min-hinted %g; the tally must be "
            "of the same work as the profile",
            human_percent(apart, cold).text, apart < arrived ? "were kept apart" : "arrived",
            (double)percent);
    else if (!report->arrived && is_in_doubt)
        fail("the log does not show that the hints reached the program, so --min-hinted %g is not "
             "met; mend the build, or show with --run-report that they arrive",
             (double)percent);
    else
        return EXIT_OK;
    return EXIT_GATE;
}

static int report_audit(const audit_settings *settings, const audit_report *report) {
    const mpd_audit_totals *totals = mpd_audit_get_totals(report->audit);
    if (!report->is_forecast)
        warn_of_logs(totals);
    if (report->arrived)
        compare_tally(totals, *report->arrived);
    else if (!report->is_forecast && totals->cold_bytes_hinted && !totals->plugin_reports)
        note("the plug-in has not checked what LLVM claims in this log; --run-report shows what "
             "arrives");
    mpd_output *output;
    int status = open_output(&output, settings->report.output, false);
    if (status != EXIT_OK)
        return status;
    if (settings->report.format == REPORT_JSON)
        print_audit_json(mpd_output_stream(output), report);
    else
        status = print_audit_text(mpd_output_stream(output), report);
    status = close_output(output, status);
    return status == EXIT_OK ? check_gate(report, settings->min_hinted) : status;
}

static int audit_profile(const audit_settings *settings, const mpd_profile *profile,
                         const text_list *operands, audit_report *report) {
    mpd_thresholds thresholds;
    mpd_summary summary;
    int status = summarize(profile, &settings->thresholds, &thresholds, &summary);
    if (status != EXIT_OK)
        return status;
    explain_nothing_cold(&summary);
    const mpd_unattributed *rows;
    size_t count;
    mpd_audit *audit;
    mpd_error err;
    if (mpd_profile_unattributed(profile, &rows, &count, &err) != MPD_OK ||
        (report->is_forecast ? mpd_audit_forecast(&audit, profile, &thresholds, &err)
                             : mpd_audit_logs(&audit, profile, operands->items + 1,
                                              operands->count - 1, &thresholds, &err)) != MPD_OK)
        return fail_with(&err);
    /* A recording has contexts without any debug info, which no compiler sees. */
    uint64_t audited = mpd_audit_get_totals(audit)->bytes;
    report->unattributed_bytes =
        MPD_MAX(summary.fields[MPD_SUMMARY_TOTAL_BYTES], audited) - audited;
    for (size_t i = 0; i < count; i++)
        report->unattributed_bytes = mpd_add_saturating(report->unattributed_bytes, rows[i].bytes);
    report->audit = audit;
    status = report_audit(settings, report);
    mpd_audit_free(audit);
    return status;
}

static int run(void *untyped, const text_list *operands) {
    const audit_settings *settings = untyped;
    if (settings->forecast && (operands->count != 1 || settings->run_report))
        return fail_usage("--forecast takes a profile alone, with no log or tally");
    if (!settings->forecast && operands->count < 2)
        return fail_usage("give a profile, and the log of a build that used it or --forecast");
    if (settings->min_hinted > 100)
        return fail_usage("--min-hinted takes a percentage from 0 to 100");
    uint64_t arrived = 0;
    audit_report report = {.arrived = settings->run_report ? &arrived : NULL,
                           .is_forecast = settings->forecast,
                           .limit = settings->limit};
    int status = settings->run_report
                     ? read_tally(settings->run_report, &arrived, &report.misplaced_bytes)
                     : EXIT_OK;
    for (size_t i = 1; status == EXIT_OK && i < operands->count; i++)
        status = protect_input(operands->items[i]);
    mpd_profile *profile = NULL;
    mpd_read_options read_options = read_options_from(&settings->input);
    if (status == EXIT_OK)
        status = open_profile(&profile, operands->items[0], &read_options);
    if (status == EXIT_OK)
        status = audit_profile(settings, profile, operands, &report);
    mpd_profile_free(profile);
    return status;
}

#define FIELD(name) offsetof(audit_settings, name)

static const option options[] = {
    {"run-report", OPTION_TEXT, FIELD(run_report), "FILE",
     "also show the bytes that reached the allocator, from the tally that a run with "
     "MPDATA_ALLOC=report=FILE wrote"},
    {"min-hinted", OPTION_REAL, FIELD(min_hinted), "PERCENT",
     "exit with status 3 if less than PERCENT of the cold bytes were hinted, or arrived in the "
     "run"},
    {"forecast", OPTION_FLAG, FIELD(forecast), NULL,
     "read no log, and show which cold bytes no build could hint"},
    {"n|limit", OPTION_NUMBER, FIELD(limit), "N",
     "list at most N losses in the text; 0 lists all (default: 10)"},
};

static const option_group own_group = {"Options", options, COUNT_OF(options)};
static const option_use uses[] = {
    {&own_group, 0},
    {&report_options, FIELD(report)},
    {&threshold_options, FIELD(thresholds)},
    {&input_options, FIELD(input)},
};

static const audit_settings defaults = {
    .min_hinted = -1, .limit = 10, .thresholds = THRESHOLDS_UNSET};

const command audit_command = {
    .name = "audit",
    .operands = "PROFILE LOG...",
    .summary = "show how many cold bytes a build hinted, and why it lost the rest",
    .details =
        "audit reads the log of a build that used a profile. For the cold bytes that got no hint, "
        "it names the place, the cause and a cure.\n"
        "A LOG is the output of a full build, including its standard error. The build must use the "
        "flags that 'mpdata flags compile --audit' and 'mpdata flags link --audit' print. PROFILE "
        "is the file from which 'mpdata merge --tune' made the build's profile.",
    .examples = "mpdata audit app.mpd --forecast\n"
                "mpdata audit app.mpd build.log\n"
                "mpdata audit app.mpd build.log --run-report tally.txt --min-hinted 90",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
