#include "tools/commands/audit/report.h"

#include "tools/cli/options.h"
#include "tools/text/units.h"
#include "tools/view/debug_frames.h"
#include "tools/view/losses.h"

/* The log says that cloning failed, but not why, and the profile shows neither of these causes. */
#define CHECK_CALLERS                                                                              \
    "if a caller has changed, profile again, and if it is in another binary, link statically; "    \
    "otherwise "

static const struct {
    const char *label, *cure;
} causes[] = {
    [MPD_AUDIT_UNEXPLAINED] = {"unexplained", CHECK_CALLERS
                               "merge with --tune, and compile and link each caller with the flags "
                               "of 'mpdata flags'"},
    [MPD_AUDIT_NOT_NEW] = {"not an operator new",
                           "clang hints no malloc; allocate with new, or from a pool of your own"},
    [MPD_AUDIT_OTHER_CODE] =
        {"allocated in other code",
         "build the library that it calls with 'mpdata flags', in both builds"},
    [MPD_AUDIT_UNMATCHED] =
        {"allocation not matched",
         "compile its file with the profile and with optimisation, and profile again if it has "
         "changed; the log must be of a full build"},
    [MPD_AUDIT_THRESHOLDS] = {"not cold for clang",
                              "give clang the file that 'mpdata merge --tune' writes"},
    [MPD_AUDIT_SHADOWED] = {"same stack as busy data",
                            "allocate the cold data on a line of its own; if the stack is cut "
                            "short, raise malloc_context_size in MEMPROF_OPTIONS"},
    [MPD_AUDIT_RECURSION] = {"perhaps recursion",
                             CHECK_CALLERS "copy what is kept outside the "
                                           "recursion, or give it a function of its own"},
    [MPD_AUDIT_INDIRECT] = {"perhaps an indirect call", CHECK_CALLERS
                            "merge with --tune for clang 21 or later, or call the target directly"},
    [MPD_AUDIT_NO_LINE] = {"call without a line",
                           "the optimiser merged calls; mark the callee [[clang::nomerge]], and "
                           "profile again"},
    [MPD_AUDIT_COROUTINE] = {"coroutine", "give clang the file that 'mpdata merge --tune' writes"},
    [MPD_AUDIT_NO_REPORT] =
        {"no report in the log",
         "these may have their hint; give --audit to 'mpdata flags compile' and 'mpdata flags "
         "link', log both streams of a full build, and for a parallel make add -O"},
    [MPD_AUDIT_DROPPED] =
        {"not in the final code",
         "see the plug-in's lines in the log with 'dropped' or 'no hint'; compile and link every "
         "part with 'mpdata flags', and log the links with an empty ThinLTO cache"},
};

static bool get_loss(const void *audit, size_t index, loss_row *row) {
    const mpd_audit_loss *loss = mpd_audit_get_loss(audit, index);
    if (loss)
        *row = (loss_row){loss->cause, loss->contexts, loss->bytes};
    return loss != NULL;
}

static int print_place(FILE *stream, const void *audit, size_t index) {
    const mpd_audit_loss *loss = mpd_audit_get_loss(audit, index);
    const mpd_user_frame *site = &loss->site, *obstacle = &loss->obstacle;
    int status = print_debug_frame(stream, &site->frame, site->function_guid);
    bool names_a_caller = loss->cause >= MPD_AUDIT_RECURSION && loss->cause <= MPD_AUDIT_COROUTINE;
    if (status != EXIT_OK || !names_a_caller || obstacle->function_guid == site->function_guid)
        return status;
    fputs(", at ", stream);
    return print_debug_frame(stream, &obstacle->frame, obstacle->function_guid);
}

static void print_cures(FILE *stream, const mpd_audit_totals *totals) {
    for (size_t cause = 0; cause < COUNT_OF(causes); cause++) {
        if (totals->cold_bytes_lost[cause])
            fprintf(stream, "%s: %s\n", causes[cause].label, causes[cause].cure);
    }
    fputc('\n', stream);
}

int print_audit_text(FILE *stream, const audit_report *report) {
    const mpd_audit_totals *totals = mpd_audit_get_totals(report->audit);
    uint64_t cold = totals->cold_bytes;
    const char *labels[COUNT_OF(causes)];
    for (size_t cause = 0; cause < COUNT_OF(causes); cause++)
        labels[cause] = causes[cause].label;
    loss_report losses = {.source = report->audit,
                          .get = get_loss,
                          .print_place = print_place,
                          .place_heading = "SITE",
                          .labels = labels,
                          .cause_count = COUNT_OF(labels)};
    int status = print_loss_table(stream, &losses, report->limit);
    if (mpd_audit_get_loss(report->audit, 0))
        print_cures(stream, totals);
    print_share(stream, 0, "Cold bytes", cold, cold);
    bool is_forecast = report->is_forecast;
    if (!is_forecast)
        print_share(stream, 2, "matched", totals->cold_bytes_matched, cold);
    print_share(stream, 2, is_forecast ? "can be hinted, at most" : "hinted cold",
                totals->cold_bytes_hinted, cold);
    if (totals->cold_bytes_unconfirmed)
        print_share(stream, 4,
                    is_forecast ? "in recursion or without a line" : "in recursion, may not arrive",
                    totals->cold_bytes_unconfirmed, cold);
    if (report->arrived)
        print_share(stream, 2, "arrived in the run", *report->arrived, cold);
    print_loss_shares(stream, &losses, is_forecast ? "lost in any build" : "lost in the build",
                      totals->cold_bytes_lost, totals->cold_bytes_hinted, cold);
    if (!is_forecast)
        print_share(stream, 0, "Not-cold bytes hinted cold", totals->not_cold_bytes_hinted_cold,
                    totals->bytes - cold);
    if (report->unattributed_bytes)
        fprintf(stream,
                "Another %s are unattributed, as their stacks have no debug info. They can get no "
                "hint.\n",
                human_bytes(report->unattributed_bytes).text);
    return status;
}

static void write_totals(json_writer *json, const audit_report *report) {
    const mpd_audit_totals *totals = mpd_audit_get_totals(report->audit);
    json_open_object(json, "totals");
    json_number(json, "bytes", totals->bytes);
    json_number(json, "unattributed_bytes", report->unattributed_bytes);
    json_number(json, "cold_bytes", totals->cold_bytes);
    json_number(json, "cold_bytes_matched", totals->cold_bytes_matched);
    json_number(json, "cold_bytes_hinted", totals->cold_bytes_hinted);
    json_number(json, "cold_bytes_unconfirmed", totals->cold_bytes_unconfirmed);
    if (report->arrived)
        json_number(json, "cold_bytes_arrived", *report->arrived);
    json_number(json, "not_cold_bytes_hinted_cold", totals->not_cold_bytes_hinted_cold);
    json_open_object(json, "cold_bytes_lost");
    for (size_t cause = 0; cause < COUNT_OF(causes); cause++)
        json_number(json, mpd_audit_cause_name((mpd_audit_cause)cause),
                    totals->cold_bytes_lost[cause]);
    json_close_object(json);
    json_close_object(json);
    json_open_object(json, "reports");
    json_number(json, "compile", totals->compile_reports);
    json_number(json, "link", totals->link_reports);
    json_number(json, "foreign", totals->foreign_reports);
    json_number(json, "garbled", totals->garbled_reports);
    json_number(json, "hopeless_files", totals->hopeless_files);
    json_number(json, "plugin", totals->plugin_reports);
    json_number(json, "unlinked_files", totals->unlinked_files);
    json_close_object(json);
}

void print_audit_json(FILE *stream, const audit_report *report) {
    json_writer json = {.stream = stream};
    json_open_object(&json, NULL);
    json_bool(&json, "is_forecast", report->is_forecast);
    write_totals(&json, report);
    json_open_array(&json, "losses");
    const mpd_audit_loss *loss;
    for (size_t i = 0; (loss = mpd_audit_get_loss(report->audit, i)); i++) {
        json_open_object(&json, NULL);
        json_text(&json, "cause", mpd_audit_cause_name(loss->cause));
        json_text(&json, "cure", causes[loss->cause].cure);
        json_number(&json, "contexts", loss->contexts);
        json_number(&json, "bytes", loss->bytes);
        write_user_frame(&json, "site", &loss->site);
        write_user_frame(&json, "obstacle", &loss->obstacle);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    fputc('\n', stream);
}
