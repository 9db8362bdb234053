#include "matcher/lookup.h"

#include "format/module.h"

static bool add_start(mpd_lookup *lookup, mpd_map *heads, mpd_stack_walk walk, uint32_t row) {
    mpd_stack_walk peek = walk;
    uint32_t location = mpd_next_location(&peek);
    if (location == MPD_NONE)
        return true;
    const mpd_hashed_frame *hashed = &lookup->hashed_frames->items[location];
    lookup->has_columns |= hashed->frame.column != 0;
    uint32_t *head = mpd_map_at(heads, hashed->id);
    if (!head || lookup->starts.count == MPD_NONE ||
        !mpd_vec_push(&lookup->starts, (mpd_start){walk, row, *head}))
        return false;
    *head = (uint32_t)lookup->starts.count - 1;
    return true;
}

bool mpd_lookup_add_context(mpd_lookup *lookup, uint32_t row) {
    const mpd_tables *tables = lookup->hashed_frames->tables;
    mpd_stack_walk walk = mpd_walk_stack(tables, &tables->entries.items[row]->stack);
    return add_start(lookup, &lookup->contexts, walk, row);
}

/* A tail starts at each frame up to the first that belongs to the record's function. */
static bool add_tails(mpd_lookup *lookup, const mpd_call_site_row *call) {
    const mpd_tables *tables = lookup->hashed_frames->tables;
    mpd_stack_walk walk = mpd_walk_stack(tables, &call->stack);
    for (;;) {
        if (!add_start(lookup, &lookup->tails, walk, MPD_NONE))
            return false;
        uint32_t location = mpd_next_location(&walk);
        if (location == MPD_NONE || tables->locations.items[location].function == call->record_of)
            return true;
    }
}

mpd_status mpd_lookup_load(mpd_lookup *lookup, const mpd_profile *profile, uint64_t guid,
                           mpd_error *err) {
    mpd_lookup_free(lookup);
    uint32_t function = mpd_profile_find_function(profile, guid);
    if (function == MPD_NONE || !profile->tables.functions.items[function].has_record)
        return MPD_OK;
    MPD_TRY(mpd_profile_need_record(profile, function, err));
    lookup->has_record = true;
    mpd_entry_walk walk = mpd_walk_record(profile, function);
    for (uint32_t row; (row = mpd_walk_next(&walk)) != MPD_NONE;)
        MPD_TRY_ALLOC(mpd_lookup_add_context(lookup, row), err);
    mpd_range calls = profile->index.records[function].call_sites;
    for (size_t i = 0; i < calls.count; i++)
        MPD_TRY_ALLOC(add_tails(lookup, &profile->tables.call_sites.items[calls.first + i]), err);
    return MPD_OK;
}

void mpd_lookup_free(mpd_lookup *lookup) {
    mpd_map_free(&lookup->contexts);
    mpd_map_free(&lookup->tails);
    free(lookup->starts.items);
    *lookup = (mpd_lookup){.hashed_frames = lookup->hashed_frames};
}

bool mpd_lookup_key(const mpd_lookup *lookup, const mpd_module_call *call, mpd_ids *key,
                    mpd_arena *storage) {
    uint64_t *ids = NULL;
    size_t count = 0;
    for (size_t i = 0; lookup->has_record && i < call->frame_count; i++) {
        mpd_frame frame = mpd_frame_of(&call->frames[i]);
        if (!lookup->has_columns)
            frame.column = 0;
        uint64_t id = mpd_context_id(&frame, 1);
        if (!ids && mpd_map_get(&lookup->contexts, id) == MPD_NONE &&
            mpd_map_get(&lookup->tails, id) == MPD_NONE)
            continue;
        if (!ids)
            ids = mpd_arena_array(storage, uint64_t, call->frame_count - i);
        if (!ids)
            return false;
        ids[count++] = id;
    }
    *key = (mpd_ids){ids, count};
    return true;
}

/* The first of a list, from `index` on, that starts with the key. */
static uint32_t next_fit(const mpd_lookup *lookup, uint32_t index, mpd_ids key) {
    while (index != MPD_NONE &&
           mpd_compare_with_key(lookup->hashed_frames, lookup->starts.items[index].walk, key) != 0)
        index = lookup->starts.items[index].next;
    return index;
}

bool mpd_lookup_contexts(const mpd_lookup *lookup, mpd_ids key, mpd_u32s *rows) {
    rows->count = 0;
    uint32_t index = mpd_map_get(&lookup->contexts, key.items[0]);
    while ((index = next_fit(lookup, index, key)) != MPD_NONE) {
        if (!mpd_vec_push(rows, lookup->starts.items[index].row))
            return false;
        index = lookup->starts.items[index].next;
    }
    return true;
}

bool mpd_lookup_has_tail(const mpd_lookup *lookup, mpd_ids key) {
    return next_fit(lookup, mpd_map_get(&lookup->tails, key.items[0]), key) != MPD_NONE;
}
