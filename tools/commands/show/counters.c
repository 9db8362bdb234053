#include "tools/commands/show/counters.h"

#include "base/arithmetic.h"
#include "tools/cli/terminal.h"

#include <inttypes.h>

#define FIELD(name) offsetof(counter_view, name)

static const option options[] = {
    {"instr", OPTION_FLAG, FIELD(instr), NULL,
     "show the counters of a file that also has heap data; the options below imply it"},
    {"all-functions", OPTION_FLAG, FIELD(all_functions), NULL,
     "list every function; --function lists those whose names contain NAME"},
    {"counts", OPTION_FLAG, FIELD(counts), NULL, "give the counts of the listed functions"},
    {"ic-targets", OPTION_FLAG, FIELD(values[MPD_PGO_CALL_TARGETS]), NULL,
     "give the targets of their indirect calls"},
    {"memop-sizes", OPTION_FLAG, FIELD(values[MPD_PGO_MEMORY_SIZES]), NULL,
     "give the sizes of their calls to memcpy and its like"},
    {"show-vtables", OPTION_FLAG, FIELD(values[MPD_PGO_VTABLE_TARGETS]), NULL,
     "give the vtables of their virtual calls"},
    {"text", OPTION_FLAG, FIELD(as_text), NULL,
     "print only the listed functions, in the text format"},
    {"covered", OPTION_FLAG, FIELD(covered), NULL,
     "print only the names of the functions that ran"},
    {"value-cutoff", OPTION_NUMBER, FIELD(value_cutoff), "N",
     "hide the functions whose counts are all below N"},
    {"list-below-cutoff", OPTION_FLAG, FIELD(list_below_cutoff), NULL,
     "name those functions, and hide the others"},
    {"detailed-summary", OPTION_FLAG, FIELD(detailed_summary), NULL,
     "show how many blocks make up each share of the total count"},
    {"detailed-summary-cutoffs", OPTION_LIST, FIELD(cutoffs), "N,N", "those shares, in millionths"},
    {"showcs", OPTION_FLAG, FIELD(context_sensitive), NULL,
     "show the context-sensitive records instead of the others"},
    {"binary-ids", OPTION_FLAG, FIELD(binary_ids), NULL,
     "list the build ids of the programs that ran"},
    {"profile-version", OPTION_FLAG, FIELD(version), NULL, "give the version of the file's format"},
    {"temporal-profile-traces", OPTION_FLAG, FIELD(traces), NULL,
     "list each run's functions in the order of their first calls"},
};

const option_group counter_view_options = {"PGO and coverage counters", options, COUNT_OF(options)};

enum {
    MOST_VALUES_OF_A_SITE = 255,
    FIRST_KIND_BIT = 55
};

/* In the order in which they are printed. */
static const struct {
    mpd_pgo_value_kind kind;
    const char *sites, *results, *statistics;
} labels[] = {
    {MPD_PGO_CALL_TARGETS, "Indirect Call Site Count", "Indirect Target Results",
     "indirect call sites"},
    {MPD_PGO_VTABLE_TARGETS, "Number of instrumented vtables", "VTable Results", "vtable"},
    {MPD_PGO_MEMORY_SIZES, "Number of Memory Intrinsics Calls", "Memory Intrinsic Size Results",
     "memory intrinsic calls sizes"},
};

static void print_name(FILE *out, const char *before, const char *name, const char *after) {
    fputs(before, out);
    print_escaped(out, name ? name : "");
    fputs(after, out);
}

static void print_site(FILE *out, const mpd_pgo *pgo, const mpd_pgo_record *record,
                       mpd_pgo_value_kind kind, size_t index) {
    const mpd_pgo_site *site = &record->sites[kind][index];
    uint64_t total = 0;
    for (size_t i = 0; i < site->value_count; i++)
        total = mpd_add_saturating(total, site->values[i].count);
    for (size_t i = 0; i < site->value_count; i++) {
        const mpd_pgo_value *value = &site->values[i];
        fprintf(out, "\t[ %2zu, ", index);
        if (kind == MPD_PGO_MEMORY_SIZES)
            fprintf(out, "%4" PRIu64, value->value);
        else
            print_name(out, "", mpd_pgo_name(pgo, value->value), "");
        fprintf(out, ", %10" PRIu64 " ] (%.2f%%)\n", value->count,
                (double)value->count * 100 / (double)MPD_MAX(total, 1));
    }
}

static bool shows_sites(const counter_view *view, const mpd_pgo_record *record,
                        mpd_pgo_value_kind kind) {
    return view->values[kind] && (kind != MPD_PGO_MEMORY_SIZES || record->site_counts[kind]);
}

static void print_counts(FILE *out, const mpd_pgo_record *record, size_t first) {
    fputs("    Block counts: [", out);
    for (size_t i = first; i < record->counter_count; i++)
        fprintf(out, "%s%" PRIu64, i > first ? ", " : "", record->counts[i]);
    fputs("]\n", out);
}

static void print_record(FILE *out, const counter_figures *all, const mpd_pgo_record *record) {
    const bool is_ir = all->pgo->kinds & MPD_PGO_IR;
    print_name(out, "  ", record->name, ":\n");
    fprintf(out, "    Hash: 0x%016" PRIx64 "\n    Counters: %zu", record->hash,
            record->counter_count);
    if (is_pseudo(record)) {
        fprintf(out, "    <Pseudo%s>\n", record->counts[0] == MPD_PGO_PSEUDO_HOT ? "Hot" : "Warm");
        return;
    }
    fputc('\n', out);
    if (!is_ir)
        fprintf(out, "    Function count: %" PRIu64 "\n", record->counts[0]);
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (shows_sites(all->view, record, labels[i].kind))
            fprintf(out, "    %s: %zu\n", labels[i].sites, record->site_counts[labels[i].kind]);
    }
    if (all->view->counts)
        print_counts(out, record, !is_ir);
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (!shows_sites(all->view, record, labels[i].kind))
            continue;
        fprintf(out, "    %s:\n", labels[i].results);
        for (size_t site = 0; site < record->site_counts[labels[i].kind]; site++)
            print_site(out, all->pgo, record, labels[i].kind, site);
    }
}

static void print_value_statistics(FILE *out, const counter_figures *all, mpd_pgo_value_kind kind) {
    uint64_t sites_with[MOST_VALUES_OF_A_SITE + 1] = {0};
    uint64_t sites = 0;
    uint64_t values = 0;
    for (size_t i = 0; i < all->pgo->record_count; i++) {
        const mpd_pgo_record *record = all->pgo->records[i];
        if (!is_listed(all, record) || is_pseudo(record))
            continue;
        sites += record->site_counts[kind];
        for (size_t j = 0; j < record->site_counts[kind]; j++) {
            size_t count = record->sites[kind][j].value_count;
            sites_with[MPD_MIN(count, MOST_VALUES_OF_A_SITE)]++;
            values += count;
        }
    }
    fprintf(out,
            "  Total number of sites: %" PRIu64 "\n  Total number of sites with values: %" PRIu64
            "\n  Total number of profiled values: %" PRIu64
            "\n  Value sites histogram:\n\tNumTargets, SiteCount\n",
            sites, sites - sites_with[0], values);
    for (size_t count = 1; count < COUNT_OF(sites_with); count++) {
        if (sites_with[count])
            fprintf(out, "\t%zu, %" PRIu64 "\n", count, sites_with[count]);
    }
}

static void print_totals(FILE *out, const mpd_pgo_summary *summary) {
    fprintf(out,
            "Total functions: %" PRIu64 "\nMaximum function count: %" PRIu64
            "\nMaximum internal block count: %" PRIu64 "\nTotal number of blocks: %" PRIu64
            "\nTotal count: %" PRIu64 "\n",
            summary->functions, summary->max_function_count, summary->max_internal_count,
            summary->blocks, summary->total_count);
}

static void print_cutoffs(FILE *out, const counter_figures *all) {
    const mpd_pgo_summary *summary = &all->summary;
    fputs("Detailed summary:\n", out);
    for (size_t i = 0; i < all->cutoffs.count; i++) {
        const mpd_pgo_cutoff *row = &all->cutoffs.items[i];
        float share = summary->blocks ? 100.F * (float)row->blocks / (float)summary->blocks : 0;
        fprintf(out,
                "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
                " account for %g%% of the total counts.\n",
                row->blocks, (double)share, row->min_count, (double)row->cutoff / 10000);
    }
}

static void print_below_cutoff(FILE *out, const mpd_pgo_record *record) {
    uint64_t sum = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        sum = mpd_add_saturating(sum, record->counts[i]);
    print_name(out, "  ", record->name, ": ");
    fprintf(out, "(Max = %" PRIu64 " Sum = %" PRIu64 ")\n", largest_count(record), sum);
}

/* `shown` counts the records that are printed in full. */
static int print_records(FILE *out, const counter_figures *all, size_t *shown) {
    const counter_view *view = all->view;
    if (view->as_text && all->pgo->kinds & MPD_PGO_IR)
        fputs(":ir\n", out);
    if (view->list_below_cutoff && !view->as_text)
        fprintf(out, "The list of functions with the maximum counter less than %" PRIu32 ":\n",
                view->value_cutoff);
    for (size_t i = 0; i < all->pgo->record_count; i++) {
        const mpd_pgo_record *record = all->pgo->records[i];
        mpd_error err;
        if (view->as_text && is_asked_for(all, record)) {
            if (mpd_pgo_write_record(all->pgo, record, out, &err) != MPD_OK)
                return fail_with(&err);
        } else if (view->covered) {
            if (is_in_view(all, record) && largest_count(record))
                print_name(out, "", record->name, "\n");
        } else if (is_listed(all, record)) {
            fputs((*shown)++ ? "" : "Counters:\n", out);
            print_record(out, all, record);
        } else if (view->list_below_cutoff && is_below_cutoff(all, record)) {
            print_below_cutoff(out, record);
        }
    }
    return EXIT_OK;
}

static void print_summary(FILE *out, const counter_figures *all, size_t shown) {
    const counter_view *view = all->view;
    const uint64_t kinds = all->pgo->kinds;
    if (kinds & MPD_PGO_IR)
        fprintf(out, "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                (kinds & MPD_PGO_ENTRY_FIRST) != 0, (kinds & MPD_PGO_LOOP_ENTRIES) != 0);
    else
        fputs("Instrumentation level: Front-end\n", out);
    if (view->all_functions || view->function)
        fprintf(out, "Functions shown: %zu\n", shown);
    print_totals(out, &all->summary);
    if (view->value_cutoff)
        fprintf(out,
                "Number of functions with maximum count (< %" PRIu32 "): %" PRIu64
                "\nNumber of functions with maximum count (>= %" PRIu32 "): %" PRIu64 "\n",
                view->value_cutoff, all->below_cutoff, view->value_cutoff,
                all->summary.functions - all->below_cutoff);
    if (view->top_count)
        fprintf(out, "Top %" PRIu32 " functions with the largest internal block counts: \n",
                view->top_count);
    for (size_t i = 0; i < all->hottest.count; i++) {
        print_name(out, "  ", all->pgo->records[all->hottest.items[i].index]->name, ", ");
        fprintf(out, "max count = %" PRIu64 "\n", ~all->hottest.items[i].high);
    }
    for (size_t i = 0; shown && i < COUNT_OF(labels); i++) {
        if (!view->values[labels[i].kind])
            continue;
        fprintf(out, "Statistics for %s profile:\n", labels[i].statistics);
        print_value_statistics(out, all, labels[i].kind);
    }
    if (view->detailed_summary)
        print_cutoffs(out, all);
}

static void print_traces(FILE *out, const mpd_pgo *pgo) {
    fprintf(out, "Temporal Profile Traces (samples=%zu seen=%" PRIu64 "):\n", pgo->trace_count,
            pgo->traces_seen);
    for (size_t i = 0; i < pgo->trace_count; i++) {
        const mpd_pgo_trace *trace = &pgo->traces[i];
        fprintf(out, "  Temporal Profile Trace %zu (weight=%" PRIu64 " count=%zu):\n", i,
                trace->weight, trace->function_count);
        for (size_t j = 0; j < trace->function_count; j++)
            print_name(out, "    ", mpd_pgo_name(pgo, trace->functions[j]), "\n");
    }
}

/* Of a raw file, llvm-profdata prints the whole word, with the bits of the kinds. */
static uint64_t version_of(const mpd_origin *origin, const mpd_pgo *pgo) {
    return pgo->file_version |
           (origin->format == MPD_FORMAT_PGO_RAW ? pgo->kinds << FIRST_KIND_BIT : 0);
}

static void print_extras(FILE *out, const counter_figures *all, const mpd_origin *origin) {
    const mpd_pgo *pgo = all->pgo;
    if (all->view->binary_ids && (pgo->binary_id_count || origin->format == MPD_FORMAT_LLVM))
        fputs("Binary IDs: \n", out);
    for (size_t i = 0; all->view->binary_ids && i < pgo->binary_id_count; i++)
        print_name(out, "", pgo->binary_ids[i], "\n");
    if (all->view->version && all->has_counters)
        fprintf(out, "Profile version: %" PRIu64 "\n", version_of(origin, pgo));
    if (all->view->traces)
        print_traces(out, pgo);
}

int print_counters(FILE *out, const mpd_profile *profile, const counter_view *view) {
    counter_figures all;
    size_t shown = 0;
    int status = gather_counter_figures(&all, profile, view);
    terminal_guard guard = {.stream = out};
    if (status == EXIT_OK && view->as_text)
        status = guard_terminal(&guard, out);
    if (status == EXIT_OK)
        status = print_records(guard.stream, &all, &shown);
    status = release_terminal(&guard, status);
    if (status == EXIT_OK && !view->as_text && !view->covered) {
        print_summary(out, &all, shown);
        print_extras(out, &all, mpd_profile_origin(profile));
    }
    free_counter_figures(&all);
    return status;
}
