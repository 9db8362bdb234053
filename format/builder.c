#include "format/builder.h"

void mpd_builder_clear(mpd_builder *builder) {
    mpd_tables_free(&builder->tables);
    mpd_map_free(&builder->function_by_guid);
    mpd_map_free(&builder->entry_by_record_and_stack);
    mpd_map_free(&builder->call_site_by_record_and_stack);
    mpd_intern_free(&builder->locations);
    mpd_intern_free(&builder->chains);
    mpd_intern_free(&builder->stacks);
    mpd_intern_free(&builder->callees);
    mpd_intern_free(&builder->strings);
    mpd_place_index_free(&builder->places);
    free(builder->first_leaf_by_chain.items);
    mpd_intern_free(&builder->further_leaves);
    mpd_intern_free(&builder->types);
    free(builder->kept_types.items);
    mpd_intern_free(&builder->unattributed);
    mpd_map_free(&builder->cuts);
    mpd_intern_free(&builder->missing_frames);
    free(builder->usual_entry_by_stack.items);
    free(builder->scratch.items);
    *builder = (mpd_builder){0};
}

/* Points `text`, unless it is NULL, at the builder's copy. */
static bool own_text(mpd_builder *builder, const char **text) {
    if (!*text)
        return true;
    *text = mpd_intern_text(&builder->strings, *text);
    return *text != NULL;
}

static uint32_t intern_stack(mpd_builder *builder, const uint32_t *chains, size_t count) {
    uint32_t index = mpd_intern_add(&builder->stacks, chains, count * sizeof *chains);
    if (index == builder->usual_entry_by_stack.count &&
        !mpd_vec_push(&builder->usual_entry_by_stack, MPD_NONE))
        return MPD_NONE;
    return index;
}

static bool set_row(mpd_map *map, uint64_t key, uint32_t row) {
    uint32_t *value = mpd_map_at(map, key);
    if (value)
        *value = row;
    return value != NULL;
}

/* The rows are distinct, so each keeps its index. */
static bool index_sorted_frames(mpd_builder *builder) {
    mpd_tables *tables = &builder->tables;
    builder->has_sorted_frames = false;
    for (uint32_t i = 0; i < tables->functions.count; i++) {
        if (!set_row(&builder->function_by_guid, mpd_guid_at(tables, i), i))
            return false;
    }
    for (size_t i = 0; i < tables->locations.count; i++) {
        if (mpd_intern_add(&builder->locations, &tables->locations.items[i],
                           sizeof(mpd_location)) != i)
            return false;
    }
    for (size_t i = 0; i < tables->chains.count; i++) {
        mpd_chain *chain = &tables->chains.items[i];
        if (mpd_intern_add(&builder->chains, chain->items, chain->count * sizeof(uint32_t)) != i)
            return false;
        chain->items = builder->chains.keys.items[i].data;
    }
    for (uint32_t i = 0; i < tables->call_sites.count; i++) {
        mpd_call_site_row *call = &tables->call_sites.items[i];
        uint32_t stack = intern_stack(builder, call->stack.items, call->stack.count);
        if (stack == MPD_NONE ||
            !set_row(&builder->call_site_by_record_and_stack, mpd_pair(call->record_of, stack), i))
            return false;
        call->stack = mpd_builder_stack_at(builder, stack);
    }
    return true;
}

/* Comes before any search for a function, location, chain or stack. */
static bool can_search(mpd_builder *builder) {
    return !builder->has_sorted_frames || index_sorted_frames(builder);
}

uint32_t mpd_builder_function(mpd_builder *builder, const mpd_function *about) {
    mpd_tables *tables = &builder->tables;
    uint32_t *index =
        can_search(builder) ? mpd_map_at(&builder->function_by_guid, about->guid) : NULL;
    if (!index)
        return MPD_NONE;
    if (*index == MPD_NONE) {
        if (!mpd_vec_push(&tables->functions, (mpd_function_row){.about.guid = about->guid}))
            return MPD_NONE;
        *index = (uint32_t)tables->functions.count - 1;
    }
    mpd_function_row *row = &tables->functions.items[*index];
    row->came_unnamed |= !about->name;
    if (!about->name && !about->file)
        return *index;
    mpd_function known = row->about;
    mpd_function_learn(&row->about, about);
    bool owned = (row->about.name == known.name || own_text(builder, &row->about.name)) &&
                 (row->about.file == known.file || own_text(builder, &row->about.file));
    return owned ? *index : MPD_NONE;
}

void mpd_builder_record(mpd_builder *builder, uint32_t function) {
    builder->tables.functions.items[function].has_record = true;
}

uint32_t mpd_builder_location(mpd_builder *builder, mpd_location location) {
    if (!can_search(builder))
        return MPD_NONE;
    uint32_t index = mpd_intern_add(&builder->locations, &location, sizeof location);
    if (index == builder->tables.locations.count &&
        !mpd_vec_push(&builder->tables.locations, location))
        return MPD_NONE;
    return index;
}

uint32_t mpd_builder_file(mpd_builder *builder, const char *path) {
    return mpd_places_add_file(&builder->tables.places, &builder->places, path,
                               &builder->tables.storage);
}

bool mpd_builder_place(mpd_builder *builder, uint32_t location, uint32_t file, uint32_t line) {
    return mpd_places_add(&builder->tables.places, &builder->places,
                          (mpd_place_row){location, file, line});
}

uint32_t mpd_builder_chain(mpd_builder *builder, const uint32_t *locations, size_t count) {
    if (!can_search(builder))
        return MPD_NONE;
    uint32_t index = mpd_intern_add(&builder->chains, locations, count * sizeof *locations);
    if (index != builder->tables.chains.count)
        return index;
    mpd_chain chain = {builder->chains.keys.items[index].data, (uint32_t)count, index};
    return mpd_vec_push(&builder->tables.chains, chain) ? index : MPD_NONE;
}

uint32_t mpd_builder_stack(mpd_builder *builder, const uint32_t *chains, size_t count) {
    return can_search(builder) ? intern_stack(builder, chains, count) : MPD_NONE;
}

bool mpd_builder_stacks(mpd_builder *builder, const mpd_interned *chains, size_t count,
                        uint32_t *stacks) {
    mpd_intern_prefetch(&builder->stacks, chains, count);
    for (size_t i = 0; i < count; i++) {
        stacks[i] = mpd_builder_stack(builder, chains[i].data, chains[i].size / sizeof(uint32_t));
        if (stacks[i] == MPD_NONE)
            return false;
        __builtin_prefetch(&builder->usual_entry_by_stack.items[stacks[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t known = builder->usual_entry_by_stack.items[stacks[i]];
        if (known != MPD_NONE)
            mpd_prefetch(builder->tables.entries.items[known], sizeof(mpd_entry));
    }
    return true;
}

uint32_t mpd_builder_stack_of_locations(mpd_builder *builder, const uint32_t *locations,
                                        size_t count) {
    mpd_u32s *chains = &builder->scratch;
    chains->count = 0;
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end < count && builder->tables.locations.items[locations[end - 1]].is_inline)
            continue;
        uint32_t chain = mpd_builder_chain(builder, locations + start, end - start);
        if (chain == MPD_NONE || !mpd_vec_push(chains, chain))
            return MPD_NONE;
        start = end;
    }
    return mpd_builder_stack(builder, chains->items, chains->count);
}

bool mpd_builder_entry(mpd_builder *builder, uint32_t stack, uint32_t record_of,
                       const mpd_counters *counters, uint64_t weight) {
    mpd_tables *tables = &builder->tables;
    uint32_t *index =
        record_of == MPD_USUAL_RECORDS
            ? &builder->usual_entry_by_stack.items[stack]
            : mpd_map_at(&builder->entry_by_record_and_stack, mpd_pair(record_of, stack));
    if (!index)
        return false;
    if (*index == MPD_NONE) {
        mpd_entry *fresh = mpd_arena_array(&tables->storage, mpd_entry, 1);
        if (!fresh || tables->entries.count >= MPD_NONE || !mpd_vec_push(&tables->entries, fresh))
            return false;
        *fresh = (mpd_entry){.stack = mpd_builder_stack_at(builder, stack), .record_of = record_of};
        *index = (uint32_t)tables->entries.count - 1;
    }
    return mpd_counters_grow_and_add(&tables->entries.items[*index]->counters, counters, weight,
                                     &tables->storage);
}

uint32_t mpd_builder_call_site(mpd_builder *builder, uint32_t stack, uint32_t record_of) {
    uint32_t *index =
        mpd_map_at(&builder->call_site_by_record_and_stack, mpd_pair(record_of, stack));
    if (!index)
        return MPD_NONE;
    if (*index == MPD_NONE) {
        mpd_call_site_row call = {.stack = mpd_builder_stack_at(builder, stack),
                                  .record_of = record_of};
        if (!mpd_vec_push(&builder->tables.call_sites, call))
            return MPD_NONE;
        *index = (uint32_t)builder->tables.call_sites.count - 1;
    }
    return *index;
}

bool mpd_builder_callee(mpd_builder *builder, uint32_t call, uint64_t guid) {
    const uint64_t key[2] = {call, guid};
    uint32_t index = mpd_intern_add(&builder->callees, key, sizeof key);
    if (index == builder->tables.callees.count)
        return mpd_vec_push(&builder->tables.callees, (mpd_callee){guid, call});
    return index != MPD_NONE;
}

bool mpd_builder_build_id(mpd_builder *builder, const char *hex) {
    return own_text(builder, &hex) && mpd_vec_push(&builder->tables.build_ids, hex);
}

const char *mpd_builder_text(mpd_builder *builder, const void *text, size_t size) {
    uint32_t number = mpd_intern_add(&builder->strings, text, size);
    return number == MPD_NONE ? NULL : builder->strings.keys.items[number].data;
}

bool mpd_builder_own_access(mpd_builder *builder, mpd_access_fact fact) {
    return mpd_vec_push(&builder->tables.accesses, fact);
}

bool mpd_builder_access(mpd_builder *builder, mpd_access_fact fact) {
    return own_text(builder, &fact.symbol) && own_text(builder, &fact.file) &&
           mpd_builder_own_access(builder, fact);
}
