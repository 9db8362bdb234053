/* The JSON report of `mpdata match`. docs/matching.md lists its keys. */
#include "tools/commands/match/report.h"
#include "tools/view/debug_frames.h"

static void write_ids(json_writer *json, const char *key, const uint64_t *ids, size_t count) {
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_id(json, NULL, ids[i]);
    json_close_array(json);
}

static void write_entry(json_writer *json, const mpd_hint_entry *entry) {
    json_open_object(json, NULL);
    write_ids(json, "stack", entry->stack, entry->stack_size);
    json_text(json, "type", mpd_hint_name(entry->hint));
    json_open_array(json, "sizes");
    for (size_t i = 0; i < entry->size_count; i++) {
        json_open_object(json, NULL);
        json_id(json, "context", entry->sizes[i].context);
        json_number(json, "bytes", entry->sizes[i].bytes);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_allocation(json_writer *json, const match_report *report,
                             const mpd_allocation *allocation) {
    const mpd_decision *decision = allocation->decision;
    json_open_object(json, NULL);
    write_function(json, allocation->function, allocation->function_guid);
    write_ids(json, "location", allocation->location, allocation->frame_count);
    json_text(json, "hint", mpd_hint_name(decision->hint));
    json_open_array(json, "contexts");
    for (size_t i = 0; i < decision->entry_count; i++)
        write_entry(json, &decision->entries[i]);
    json_close_array(json);
    json_text(json, "reason", mpd_reason_name(decision->reason));
    json_text(json, "module",
              report->module_count ? report->module_paths[allocation->module] : NULL);
    json_text(json, "callee", allocation->callee);
    json_open_array(json, "frames");
    for (size_t i = 0; i < allocation->frame_count; i++) {
        json_open_object(json, NULL);
        write_frame_keys(json, &allocation->frames[i], allocation->function_guid);
        json_close_object(json);
    }
    json_close_array(json);
    write_user_frame(json, "site", &allocation->site);
    json_number(json, "matched_contexts", allocation->contexts);
    json_number(json, "matched_cold_contexts", allocation->cold_contexts);
    json_number(json, "matched_bytes", allocation->bytes);
    json_number(json, "matched_cold_bytes", allocation->cold_bytes);
    json_close_object(json);
}

static void write_outcome_keys(json_writer *json, const mpd_match_totals *totals) {
    json_number(json, "cold_bytes_hinted", totals->cold_bytes_hinted);
    json_number(json, "not_cold_bytes_hinted_cold", totals->not_cold_bytes_hinted_cold);
    json_number(json, "entries", totals->entries);
}

static void write_totals(json_writer *json, const mpd_match_totals *totals) {
    json_open_object(json, "totals");
    json_number(json, "bytes", totals->bytes);
    json_number(json, "cold_bytes", totals->cold_bytes);
    json_number(json, "matched_bytes", totals->matched_bytes);
    json_number(json, "matched_cold_bytes", totals->matched_cold_bytes);
    write_outcome_keys(json, totals);
    json_number(json, "cold_bytes_hinted_at_once",
                totals->cold_bytes_hinted - totals->cold_bytes_needing_cloning);
    json_number(json, "cold_bytes_needing_cloning", totals->cold_bytes_needing_cloning);
    json_open_object(json, "cold_bytes_lost");
    for (mpd_loss_cause cause = 0; mpd_loss_cause_name(cause); cause++)
        json_number(json, mpd_loss_cause_name(cause), totals->cold_bytes_lost[cause]);
    json_close_object(json);
    json_number(json, "locations_moved", totals->locations_moved);
    json_close_object(json);
}

static void write_losses(json_writer *json, const mpd_match *match) {
    json_open_array(json, "losses");
    const mpd_loss *loss;
    for (size_t i = 0; (loss = mpd_match_get_loss(match, i)); i++) {
        json_open_object(json, NULL);
        json_text(json, "cause", mpd_loss_cause_name(loss->cause));
        write_frame_keys(json, &loss->frame, loss->function_guid);
        write_user_frame(json, "site", &loss->site);
        json_number(json, "cold_contexts", loss->contexts);
        json_number(json, "cold_bytes", loss->bytes);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_sweep(json_writer *json, const match_report *report) {
    json_open_array(json, "sweep");
    for (size_t i = 0; i < report->sweep_count; i++) {
        const sweep_row *row = &report->sweep[i];
        json_open_object(json, NULL);
        json_number(json, "matching_cold_threshold", row->matching);
        json_number(json, "callsite_cold_threshold", row->callsite);
        json_number(json, "cold_bytes_gained", sweep_gain(report, row));
        write_outcome_keys(json, &row->totals);
        json_close_object(json);
    }
    json_close_array(json);
}

void print_match_json(FILE *stream, const match_report *report) {
    json_writer json = {.stream = stream};
    json_open_object(&json, NULL);
    json_open_array(&json, "allocations");
    const mpd_allocation *allocation;
    for (size_t i = 0; (allocation = mpd_match_get_allocation(report->match, i)); i++)
        write_allocation(&json, report, allocation);
    json_close_array(&json);
    write_totals(&json, mpd_match_get_totals(report->match));
    write_losses(&json, report->match);
    if (report->sweep_count)
        write_sweep(&json, report);
    json_close_object(&json);
    fputc('\n', stream);
}
