#include "tools/commands/show/counters.h"

#include "base/sort.h"
#include "base/vec.h"

#include <inttypes.h>
#include <string.h>

typedef struct figures {
    mpd_pgo_summary summary;
    mpd_keyed_row *hottest; /* `high` is the complement of the largest count; `index` is a record */
    size_t hottest_count;
} figures;

static bool is_in_view(const mpd_pgo *pgo, const counter_view *view, const mpd_pgo_record *record) {
    return !(pgo->kinds & MPD_PGO_IR) ||
           mpd_pgo_is_context_sensitive(pgo, record) == view->context_sensitive;
}

static bool is_listed(const mpd_pgo *pgo, const counter_view *view, const mpd_pgo_record *record) {
    return is_in_view(pgo, view, record) &&
           (view->all_functions || (view->function && strstr(record->name, view->function)));
}

static bool is_pseudo(const mpd_pgo_record *record) {
    return record->counts[0] >= MPD_PGO_PSEUDO_WARM;
}

static int gather(figures *out, const mpd_pgo *pgo, const counter_view *view) {
    mpd_error err;
    *out = (figures){0};
    if (mpd_pgo_summarize(pgo, view->context_sensitive && pgo->kinds & MPD_PGO_IR, &out->summary,
                          &err) != MPD_OK)
        return fail_with(&err);
    if (out->summary.total_overflowed)
        warn("the total count has overflowed 64 bits, as it does in llvm-profdata");
    out->hottest = mpd_new_array(mpd_keyed_row, pgo->record_count);
    for (uint32_t i = 0; out->hottest && view->top_count && i < pgo->record_count; i++) {
        const mpd_pgo_record *record = pgo->records[i];
        uint64_t most = 0;
        for (size_t j = 0; j < record->counter_count; j++)
            most = record->counts[j] > most ? record->counts[j] : most;
        if (is_in_view(pgo, view, record) && !is_pseudo(record))
            out->hottest[out->hottest_count++] = (mpd_keyed_row){~most, i, i};
    }
    if (!out->hottest || !mpd_sort_keyed_rows(out->hottest, out->hottest_count))
        return fail_out_of_memory();
    if (out->hottest_count > view->top_count)
        out->hottest_count = view->top_count;
    return EXIT_OK;
}

static void print_record(FILE *out, const mpd_pgo_record *record, bool is_ir, bool with_counts) {
    fputs("  ", out);
    print_escaped(out, record->name);
    fprintf(out, ":\n    Hash: 0x%016" PRIx64 "\n    Counters: %zu", record->hash,
            record->counter_count);
    if (is_pseudo(record)) {
        fprintf(out, "    <Pseudo%s>\n", record->counts[0] == MPD_PGO_PSEUDO_HOT ? "Hot" : "Warm");
        return;
    }
    fputc('\n', out);
    if (!is_ir)
        fprintf(out, "    Function count: %" PRIu64 "\n", record->counts[0]);
    if (!with_counts)
        return;
    fputs("    Block counts: [", out);
    for (size_t first = !is_ir, i = first; i < record->counter_count; i++)
        fprintf(out, "%s%" PRIu64, i > first ? ", " : "", record->counts[i]);
    fputs("]\n", out);
}

static void print_totals(FILE *out, const mpd_pgo_summary *summary) {
    fprintf(out,
            "Total functions: %" PRIu64 "\nMaximum function count: %" PRIu64
            "\nMaximum internal block count: %" PRIu64 "\nTotal number of blocks: %" PRIu64
            "\nTotal count: %" PRIu64 "\n",
            summary->functions, summary->max_function_count, summary->max_internal_count,
            summary->blocks, summary->total_count);
}

static void print_cutoffs(FILE *out, const mpd_pgo_summary *summary) {
    fputs("Detailed summary:\n", out);
    for (size_t i = 0; i < MPD_PGO_CUTOFF_COUNT; i++) {
        const mpd_pgo_cutoff *row = &summary->cutoffs[i];
        float share = summary->blocks ? 100.F * (float)row->blocks / (float)summary->blocks : 0;
        fprintf(out,
                "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
                " account for %g%% of the total counts.\n",
                row->blocks, (double)share, row->min_count, (double)row->cutoff / 10000);
    }
}

int print_counters(FILE *out, const mpd_pgo *pgo, const counter_view *view) {
    figures all;
    int status = gather(&all, pgo, view);
    if (status != EXIT_OK) {
        free(all.hottest);
        return status;
    }
    bool is_ir = pgo->kinds & MPD_PGO_IR;
    size_t shown = 0;
    for (size_t i = 0; i < pgo->record_count; i++) {
        if (!is_listed(pgo, view, pgo->records[i]))
            continue;
        fputs(shown++ ? "" : "Counters:\n", out);
        print_record(out, pgo->records[i], is_ir, view->counts);
    }
    if (is_ir)
        fprintf(out, "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                (pgo->kinds & MPD_PGO_ENTRY_FIRST) != 0, (pgo->kinds & MPD_PGO_LOOP_ENTRIES) != 0);
    else
        fputs("Instrumentation level: Front-end\n", out);
    if (view->all_functions || view->function)
        fprintf(out, "Functions shown: %zu\n", shown);
    print_totals(out, &all.summary);
    if (view->top_count)
        fprintf(out, "Top %" PRIu32 " functions with the largest internal block counts: \n",
                view->top_count);
    for (size_t i = 0; i < all.hottest_count; i++) {
        fputs("  ", out);
        print_escaped(out, pgo->records[all.hottest[i].index]->name);
        fprintf(out, ", max count = %" PRIu64 "\n", ~all.hottest[i].high);
    }
    if (view->detailed_summary)
        print_cutoffs(out, &all.summary);
    free(all.hottest);
    return EXIT_OK;
}

static void json_sites(json_writer *json, const mpd_pgo_record *record, size_t kind) {
    static const char *const keys[] = {"call_targets", "memory_sizes", "vtable_targets"};
    json_open_array(json, keys[kind]);
    for (size_t i = 0; i < record->site_counts[kind]; i++) {
        const mpd_pgo_site *site = &record->sites[kind][i];
        json_open_array(json, NULL);
        for (size_t j = 0; j < site->value_count; j++) {
            json_open_object(json, NULL);
            (kind == MPD_PGO_MEMORY_SIZES ? json_number : json_id)(json, "value",
                                                                   site->values[j].value);
            json_number(json, "count", site->values[j].count);
            json_close_object(json);
        }
        json_close_array(json);
    }
    json_close_array(json);
}

static void json_record(json_writer *json, const mpd_pgo_record *record) {
    json_open_object(json, NULL);
    json_text(json, "name", record->name);
    json_id(json, "guid", record->guid);
    json_id(json, "hash", record->hash);
    json_open_array(json, "counts");
    for (size_t i = 0; i < record->counter_count; i++)
        json_number(json, NULL, record->counts[i]);
    json_close_array(json);
    json_open_array(json, "bitmap");
    for (size_t i = 0; i < record->bitmap_size; i++)
        json_number(json, NULL, record->bitmap[i]);
    json_close_array(json);
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++)
        json_sites(json, record, kind);
    json_close_object(json);
}

static void json_totals(json_writer *json, const mpd_pgo_summary *summary) {
    json_number(json, "function_count", summary->functions);
    json_number(json, "block_count", summary->blocks);
    json_number(json, "max_function_count", summary->max_function_count);
    json_number(json, "max_internal_count", summary->max_internal_count);
    json_number(json, "total_count", summary->total_count);
    json_open_array(json, "cutoffs");
    for (size_t i = 0; i < MPD_PGO_CUTOFF_COUNT; i++) {
        json_open_object(json, NULL);
        json_number(json, "cutoff", summary->cutoffs[i].cutoff);
        json_number(json, "min_count", summary->cutoffs[i].min_count);
        json_number(json, "blocks", summary->cutoffs[i].blocks);
        json_close_object(json);
    }
    json_close_array(json);
}

static void json_kinds(json_writer *json, const mpd_pgo *pgo) {
    json_text(json, "level", pgo->kinds & MPD_PGO_IR ? "ir" : "front-end");
    json_bool(json, "context_sensitive", pgo->kinds & MPD_PGO_CONTEXT_SENSITIVE);
    json_bool(json, "entry_first", pgo->kinds & MPD_PGO_ENTRY_FIRST);
    json_bool(json, "loop_entries", pgo->kinds & MPD_PGO_LOOP_ENTRIES);
    json_bool(json, "single_byte", pgo->kinds & MPD_PGO_SINGLE_BYTE);
    json_bool(json, "entry_only", pgo->kinds & MPD_PGO_ENTRY_ONLY);
    json_open_array(json, "binary_ids");
    for (size_t i = 0; i < pgo->binary_id_count; i++)
        json_text(json, NULL, pgo->binary_ids[i]);
    json_close_array(json);
}

int json_counters(json_writer *json, const mpd_pgo *pgo, const counter_view *view) {
    figures all;
    int status = gather(&all, pgo, view);
    if (status == EXIT_OK) {
        json_open_object(json, "pgo");
        json_kinds(json, pgo);
        json_totals(json, &all.summary);
        json_open_array(json, "functions");
        for (size_t i = 0; i < pgo->record_count; i++) {
            if (is_listed(pgo, view, pgo->records[i]))
                json_record(json, pgo->records[i]);
        }
        json_close_array(json);
        json_open_array(json, "top");
        for (size_t i = 0; i < all.hottest_count; i++) {
            json_open_object(json, NULL);
            json_text(json, "name", pgo->records[all.hottest[i].index]->name);
            json_number(json, "max_count", ~all.hottest[i].high);
            json_close_object(json);
        }
        json_close_array(json);
        json_close_object(json);
    }
    free(all.hottest);
    return status;
}
