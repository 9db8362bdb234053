/* The report of `mpdata match` for people. The totals come last, where a terminal leaves them. */
#include "tools/cli/options.h"
#include "tools/commands/match/report.h"
#include "tools/text/units.h"
#include "tools/view/debug_frames.h"
#include "tools/view/losses.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const cause_labels[] = {
    [MPD_LOSS_STALE] = "stale location",
    [MPD_LOSS_NOT_NEW] = "not an operator new call",
    [MPD_LOSS_SHADOWED] = "pruned or shadowed",
    [MPD_LOSS_ABSENT] = "function not in these modules",
    [MPD_LOSS_INLINED] = "inlining",
    [MPD_LOSS_NO_LINE] = "no line in the profile",
    [MPD_LOSS_COROUTINE] = "coroutine; merge with --tune",
};

/* Puts the user's frame in front of a library's. */
static int print_site(FILE *stream, const mpd_user_frame *site, const mpd_debug_frame *frame,
                      uint64_t guid) {
    mpd_function function = {guid, frame->function, frame->file, 0};
    if (!site->function_guid || site->function_guid == guid ||
        !mpd_mark_provenance(NULL, &function))
        return EXIT_OK;
    int status = print_debug_frame(stream, &site->frame, site->function_guid);
    fputs(" via ", stream);
    return status;
}

static size_t rows_shown(const match_report *report, size_t count) {
    return report->limit && report->limit < count ? report->limit : count;
}

static const char *reason_for(const mpd_allocation *allocation, char *text, size_t size) {
    const mpd_decision *decision = allocation->decision;
    switch (decision->reason) {
    case MPD_REASON_NO_RECORD:
        return "function not profiled";
    case MPD_REASON_NO_LOCATION:
        return "no debug location";
    case MPD_REASON_NO_CONTEXT:
        return "location not profiled";
    case MPD_REASON_INLINED:
        return "no entry after inlining";
    case MPD_REASON_NOT_ALLOCATION:
        return "not an operator new";
    case MPD_REASON_DOMINANT:
        return "cold bytes dominate";
    default:
        snprintf(text, size, "%s of %s context%s cold", human_count(allocation->cold_contexts).text,
                 human_count(allocation->contexts).text, plural(allocation->contexts));
        return text;
    }
}

static int print_entry(FILE *stream, const mpd_match *match, const mpd_hint_entry *entry) {
    int status = EXIT_OK;
    for (size_t i = 1; status == EXIT_OK && i < entry->stack_size; i++) {
        mpd_debug_frame frame;
        uint64_t guid;
        mpd_error err;
        if (mpd_match_describe(match, entry->stack[i], &guid, &frame, &err) != MPD_OK)
            return fail_with(&err);
        fprintf(stream, "  %-7s from ", i == 1 ? mpd_hint_name(entry->hint) : "");
        status = print_debug_frame(stream, &frame, guid);
        fputc('\n', stream);
    }
    return status;
}

static int print_location(FILE *stream, const mpd_allocation *allocation) {
    if (allocation->frame_count == 0)
        return print_function(stream, allocation->function, allocation->function_guid);
    const mpd_debug_frame *outermost = &allocation->frames[allocation->frame_count - 1];
    int status = print_site(stream, &allocation->site, outermost, allocation->function_guid);
    if (status == EXIT_OK)
        status = print_debug_frame(stream, outermost, allocation->function_guid);
    if (status != EXIT_OK || allocation->frame_count == 1)
        return status;
    fputs(", inlined from ", stream);
    return print_debug_frame(stream, allocation->frames, 0);
}

static int print_allocation(FILE *stream, const match_report *report,
                            const mpd_allocation *allocation) {
    const mpd_decision *decision = allocation->decision;
    char reason[3 * sizeof(short_text)];
    fprintf(stream, "%-7s %10s %10s  %-28s ", mpd_hint_name(decision->hint),
            human_bytes(allocation->cold_bytes).text, human_bytes(allocation->bytes).text,
            reason_for(allocation, reason, sizeof reason));
    int status = print_location(stream, allocation);
    fputc('\n', stream);
    for (size_t i = 0; report->shows_entries && status == EXIT_OK && i < decision->entry_count; i++)
        status = print_entry(stream, report->match, &decision->entries[i]);
    return status;
}

typedef struct ranked_allocation {
    const mpd_allocation *allocation;
    size_t index;
} ranked_allocation;

static int compare_ranks(const void *left, const void *right) {
    const ranked_allocation *a = left;
    const ranked_allocation *b = right;
    if (a->allocation->cold_bytes != b->allocation->cold_bytes)
        return a->allocation->cold_bytes > b->allocation->cold_bytes ? -1 : 1;
    if (a->allocation->bytes != b->allocation->bytes)
        return a->allocation->bytes > b->allocation->bytes ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static int print_allocations(FILE *stream, const match_report *report, size_t count) {
    if (count == 0)
        return EXIT_OK;
    ranked_allocation *ranks = calloc(count, sizeof *ranks);
    if (!ranks)
        return fail_out_of_memory();
    for (size_t i = 0; i < count; i++)
        ranks[i] = (ranked_allocation){mpd_match_get_allocation(report->match, i), i};
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    fprintf(stream, "%-7s %10s %10s  %-28s %s\n", "HINT", "COLD", "TOTAL", "REASON", "ALLOCATION");
    int status = EXIT_OK;
    size_t shown = rows_shown(report, count);
    for (size_t i = 0; status == EXIT_OK && i < shown; i++)
        status = print_allocation(stream, report, ranks[i].allocation);
    end_table(stream, count - shown);
    free(ranks);
    return status;
}

static bool get_loss(const void *match, size_t index, loss_row *row) {
    const mpd_loss *loss = mpd_match_get_loss(match, index);
    if (loss)
        *row = (loss_row){loss->cause, loss->contexts, loss->bytes};
    return loss != NULL;
}

static int print_place(FILE *stream, const void *match, size_t index) {
    const mpd_loss *loss = mpd_match_get_loss(match, index);
    int status = print_site(stream, &loss->site, &loss->frame, loss->function_guid);
    return status == EXIT_OK ? print_debug_frame(stream, &loss->frame, loss->function_guid)
                             : status;
}

static loss_report losses_of(const match_report *report) {
    return (loss_report){.source = report->match,
                         .get = get_loss,
                         .print_place = print_place,
                         .place_heading = "LOCATION IN THE PROFILE",
                         .labels = cause_labels,
                         .cause_count = COUNT_OF(cause_labels)};
}

static void print_sweep(FILE *stream, const match_report *report) {
    static const char layout[] = "%8s %8s  %11s %11s  %20s %9s\n";
    fprintf(stream, layout, "MATCHING", "CALLSITE", "COLD HINTED", "GAINED", "NOT COLD HINTED COLD",
            "ENTRIES");
    for (size_t i = 0; i < report->sweep_count; i++) {
        const sweep_row *row = &report->sweep[i];
        fprintf(stream, layout, human_count(row->matching).text, human_count(row->callsite).text,
                human_bytes(row->totals.cold_bytes_hinted).text,
                human_bytes(sweep_gain(report, row)).text,
                human_bytes(row->totals.not_cold_bytes_hinted_cold).text,
                human_count(row->totals.entries).text);
    }
    fputc('\n', stream);
}

static void print_totals(FILE *stream, const match_report *report) {
    const mpd_match_totals *totals = mpd_match_get_totals(report->match);
    uint64_t cold = totals->cold_bytes;
    print_share(stream, 0, "Cold bytes", cold, cold);
    print_share(stream, 2, "hinted cold", totals->cold_bytes_hinted, cold);
    uint64_t cloned = totals->cold_bytes_needing_cloning;
    if (totals->cold_bytes_hinted) {
        print_share(stream, 4, "at once", totals->cold_bytes_hinted - cloned, cold);
        print_share(stream, 4, "only if the link clones", cloned, cold);
    }
    loss_report losses = losses_of(report);
    print_loss_shares(stream, &losses, "lost", totals->cold_bytes_lost, totals->cold_bytes_hinted,
                      cold);
    print_share(stream, 0, "Not-cold bytes hinted cold", totals->not_cold_bytes_hinted_cold,
                totals->bytes - cold);
}

static void print_summary(FILE *stream, const match_report *report, size_t count) {
    const mpd_match_totals *totals = mpd_match_get_totals(report->match);
    uint64_t hints[MPD_HINT_CONTEXT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        hints[mpd_match_get_allocation(report->match, i)->decision->hint]++;
    fprintf(stream, "%s allocation%s", human_count(count).text, plural(count));
    const char *separator = ": ";
    for (size_t i = 1; i <= COUNT_OF(hints); i++) {
        mpd_hint hint = (mpd_hint)(i % COUNT_OF(hints));
        if (!hints[hint])
            continue;
        fprintf(stream, "%s%s %s", separator, human_count(hints[hint]).text, mpd_hint_name(hint));
        separator = ", ";
    }
    fprintf(stream, "; %s context entr%s\n", human_count(totals->entries).text,
            totals->entries == 1 ? "y" : "ies");
    if (totals->locations_moved)
        fprintf(stream, "Salvage moved %s location%s\n", human_count(totals->locations_moved).text,
                plural(totals->locations_moved));
    print_totals(stream, report);
    if (report->module_count)
        print_share(stream, 0, "Cold bytes found in the modules", totals->matched_cold_bytes,
                    totals->cold_bytes);
    if (totals->cold_bytes_needing_cloning)
        fputs("Cloning can fail; 'mpdata audit' tells from a build's log what became of it.\n",
              stream);
}

int print_match_text(FILE *stream, const match_report *report) {
    size_t count = 0;
    while (mpd_match_get_allocation(report->match, count))
        count++;
    loss_report losses = losses_of(report);
    int status = EXIT_OK;
    if (report->sweep_count)
        print_sweep(stream, report);
    else if ((status = print_allocations(stream, report, count)) == EXIT_OK)
        status = print_loss_table(stream, &losses, report->limit);
    if (status == EXIT_OK)
        print_summary(stream, report, count);
    return status;
}
