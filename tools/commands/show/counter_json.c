#include "tools/commands/show/counters.h"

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

static void json_totals(json_writer *json, const counter_figures *all) {
    const mpd_pgo_summary *summary = &all->summary;
    json_number(json, "function_count", summary->functions);
    json_number(json, "block_count", summary->blocks);
    json_number(json, "max_function_count", summary->max_function_count);
    json_number(json, "max_internal_count", summary->max_internal_count);
    json_number(json, "total_count", summary->total_count);
    json_open_array(json, "cutoffs");
    for (size_t i = 0; i < all->cutoffs.count; i++) {
        json_open_object(json, NULL);
        json_number(json, "cutoff", all->cutoffs.items[i].cutoff);
        json_number(json, "min_count", all->cutoffs.items[i].min_count);
        json_number(json, "blocks", all->cutoffs.items[i].blocks);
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

static void json_traces(json_writer *json, const mpd_pgo *pgo) {
    json_number(json, "traces_seen", pgo->traces_seen);
    json_open_array(json, "traces");
    for (size_t i = 0; i < pgo->trace_count; i++) {
        const mpd_pgo_trace *trace = &pgo->traces[i];
        json_open_object(json, NULL);
        json_number(json, "weight", trace->weight);
        json_open_array(json, "functions");
        for (size_t j = 0; j < trace->function_count; j++)
            json_text(json, NULL, mpd_pgo_name(pgo, trace->functions[j]));
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void json_figures(json_writer *json, const counter_figures *all) {
    const mpd_pgo *pgo = all->pgo;
    json_open_object(json, "pgo");
    json_kinds(json, pgo);
    json_totals(json, all);
    json_open_array(json, "functions");
    for (size_t i = 0; i < pgo->record_count; i++) {
        if (is_listed(all, pgo->records[i]))
            json_record(json, pgo->records[i]);
    }
    json_close_array(json);
    json_open_array(json, "top");
    for (size_t i = 0; i < all->hottest.count; i++) {
        json_open_object(json, NULL);
        json_text(json, "name", pgo->records[all->hottest.items[i].index]->name);
        json_number(json, "max_count", ~all->hottest.items[i].high);
        json_close_object(json);
    }
    json_close_array(json);
    if (all->view->traces)
        json_traces(json, pgo);
    json_close_object(json);
}

int json_counters(json_writer *json, const mpd_profile *profile, const counter_view *view) {
    counter_figures all;
    int status = gather_counter_figures(&all, profile, view);
    if (status == EXIT_OK)
        json_figures(json, &all);
    free_counter_figures(&all);
    return status;
}
