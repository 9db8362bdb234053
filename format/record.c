/* Looking up one function's record. */
#include "format/profile.h"

/* Its buffers are sized at lookup, so that reading from it cannot fail. */
struct mpd_record {
    const mpd_tables *tables;
    mpd_range call_sites;
    mpd_frame *frames;
    uint64_t *callees;
    mpd_context context;
    mpd_call_site call_site;
    size_t entry_count;
    const mpd_entry *entries[];
};

mpd_status mpd_profile_need_record(const mpd_profile *profile, uint32_t function, mpd_error *err) {
    mpd_range ranges = profile->index.records[function].ranges;
    for (size_t i = 0; i < ranges.count; i++) {
        mpd_range entries = profile->index.ranges.items[ranges.first + i];
        MPD_TRY(mpd_profile_need(profile, MPD_PART_ENTRIES, entries, err));
    }
    return MPD_OK;
}

static bool allocate_buffers(mpd_record *record) {
    const mpd_tables *tables = record->tables;
    size_t most_frames = 1;
    size_t most_callees = 1;
    for (size_t i = 0; i < record->entry_count; i++)
        most_frames = MPD_MAX(most_frames, record->entries[i]->frame_count);
    for (size_t i = 0; i < record->call_sites.count; i++) {
        const mpd_call_site_row *call = &tables->call_sites.items[record->call_sites.first + i];
        size_t frame_count = mpd_stack_frame_count(tables, &call->stack);
        most_frames = MPD_MAX(most_frames, frame_count);
        most_callees = MPD_MAX(most_callees, call->callee_count);
    }
    record->frames = malloc(most_frames * sizeof *record->frames);
    record->callees = malloc(most_callees * sizeof *record->callees);
    return record->frames && record->callees;
}

mpd_status mpd_profile_lookup(const mpd_profile *profile, uint64_t guid, mpd_record **out,
                              mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_profile_need_index(profile, err));
    uint32_t function = mpd_profile_find_function(profile, guid);
    if (function == MPD_NONE || !profile->tables.functions.items[function].has_record)
        return mpd_fail(err, MPD_E_NOT_FOUND, "the profile has no record of function 0x%" PRIx64,
                        guid);
    MPD_TRY(mpd_profile_need_record(profile, function, err));

    size_t entry_count = mpd_record_entry_count(profile, function);
    mpd_record *record = malloc(sizeof *record + entry_count * sizeof(const mpd_entry *));
    MPD_TRY_ALLOC(record, err);
    *record = (mpd_record){.tables = &profile->tables,
                           .call_sites = profile->index.records[function].call_sites,
                           .entry_count = entry_count};
    mpd_entry_walk walk = mpd_walk_record(profile, function);
    for (size_t i = 0; i < entry_count; i++)
        record->entries[i] = profile->tables.entries.items[mpd_walk_next(&walk)];
    if (!allocate_buffers(record)) {
        mpd_record_free(record);
        return mpd_out_of_memory(err);
    }
    *out = record;
    return MPD_OK;
}

void mpd_record_free(mpd_record *record) {
    if (!record)
        return;
    free(record->frames);
    free(record->callees);
    free(record);
}

size_t mpd_record_context_count(const mpd_record *record) {
    return record->entry_count;
}

size_t mpd_record_call_site_count(const mpd_record *record) {
    return record->call_sites.count;
}

const mpd_context *mpd_record_context(mpd_record *record, size_t index) {
    if (index >= record->entry_count)
        return NULL;
    const mpd_entry *entry = record->entries[index];
    record->context = mpd_counters_view(&entry->counters);
    record->context.frames = record->frames;
    record->context.frame_count = mpd_stack_expand(record->tables, &entry->stack, record->frames);
    return &record->context;
}

const mpd_call_site *mpd_record_call_site(mpd_record *record, size_t index) {
    if (index >= record->call_sites.count)
        return NULL;
    const mpd_call_site_row *call =
        &record->tables->call_sites.items[record->call_sites.first + index];
    for (size_t i = 0; i < call->callee_count; i++)
        record->callees[i] = record->tables->callees.items[call->first_callee + i].guid;
    record->call_site = (mpd_call_site){
        .frames = record->frames,
        .frame_count = mpd_stack_expand(record->tables, &call->stack, record->frames),
        .callees = record->callees,
        .callee_count = call->callee_count};
    return &record->call_site;
}
