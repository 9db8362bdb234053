#include "format/canonical.h"

#include "base/error.h"
#include "base/parallel.h"

#include <string.h>

enum {
    ROWS_WORTH_A_THREAD = 4096
};

mpd_keyed_row mpd_location_key(const mpd_location *location, uint32_t index) {
    return (mpd_keyed_row){mpd_pair(location->function, location->line_offset),
                           mpd_pair(location->column, location->is_inline), index};
}

int mpd_location_compare(const mpd_location *a, const mpd_location *b) {
    mpd_keyed_row keys[2] = {mpd_location_key(a, 0), mpd_location_key(b, 0)};
    return keys[0].high != keys[1].high ? MPD_ORDER(keys[0].high, keys[1].high)
                                        : MPD_ORDER(keys[0].low, keys[1].low);
}

/* Sorts `rows` by their `keys`, which it frees. Returns the new index of each row. */
static uint32_t *reorder(void *rows, size_t count, size_t row_size, mpd_keyed_row *keys) {
    uint32_t *new_index = mpd_new_array(uint32_t, count);
    char *sorted = calloc(count + 1, row_size);
    if (keys && new_index && sorted && mpd_sort_keyed_rows(keys, count)) {
        for (uint32_t i = 0; i < count; i++) {
            memcpy(sorted + i * row_size, (char *)rows + keys[i].index * row_size, row_size);
            new_index[keys[i].index] = i;
        }
        if (count)
            memcpy(rows, sorted, count * row_size);
    } else {
        free(new_index);
        new_index = NULL;
    }
    free(keys);
    free(sorted);
    return new_index;
}

/* Rewrites interned sequences in place, which leaves their table good only for freeing. */
static void renumber_sequences(const mpd_intern *sequences, const uint32_t *new_index) {
    for (size_t i = 0; i < sequences->keys.count; i++) {
        uint32_t *items = sequences->keys.items[i].data;
        size_t count = sequences->keys.items[i].size / sizeof *items;
        for (size_t j = 0; j < count; j++)
            items[j] = new_index[items[j]];
    }
}

static bool sort_functions(mpd_tables *tables) {
    size_t count = tables->functions.count;
    mpd_keyed_row *keys = mpd_new_array(mpd_keyed_row, count);
    for (uint32_t i = 0; keys && i < count; i++)
        keys[i] = (mpd_keyed_row){mpd_guid_at(tables, i), 0, i};
    uint32_t *new_index = reorder(tables->functions.items, count, sizeof(mpd_function_row), keys);
    if (!new_index)
        return false;
    for (size_t i = 0; i < tables->locations.count; i++)
        tables->locations.items[i].function = new_index[tables->locations.items[i].function];
    for (size_t i = 0; i < tables->call_sites.count; i++)
        tables->call_sites.items[i].record_of = new_index[tables->call_sites.items[i].record_of];
    for (size_t i = 0; i < tables->entries.count; i++) {
        mpd_entry *entry = tables->entries.items[i];
        if (entry->record_of != MPD_USUAL_RECORDS)
            entry->record_of = new_index[entry->record_of];
    }
    free(new_index);
    return true;
}

static bool sort_locations(mpd_builder *builder) {
    mpd_location *locations = builder->tables.locations.items;
    size_t count = builder->tables.locations.count;
    mpd_keyed_row *keys = mpd_new_array(mpd_keyed_row, count);
    for (uint32_t i = 0; keys && i < count; i++)
        keys[i] = mpd_location_key(&locations[i], i);
    uint32_t *new_index = reorder(locations, count, sizeof *locations, keys);
    if (!new_index)
        return false;
    renumber_sequences(&builder->chains, new_index);
    mpd_places *places = &builder->tables.places;
    for (size_t i = 0; i < places->rows.count; i++)
        places->rows.items[i].location = new_index[places->rows.items[i].location];
    free(new_index);
    return true;
}

static bool sort_chains(mpd_builder *builder) {
    mpd_chain *chains = builder->tables.chains.items;
    size_t count = builder->tables.chains.count;
    uint32_t *new_index = mpd_new_array(uint32_t, count);
    if (!new_index ||
        !mpd_sort_sequences(chains, count, builder->tables.locations.count, builder->threads)) {
        free(new_index);
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        new_index[chains[i].tag] = i;
    renumber_sequences(&builder->stacks, new_index);
    mpd_leaves_renumber(&builder->tables.leaves, new_index);
    free(new_index);
    return true;
}

/* The rank of each stack in dictionary order. */
static uint32_t *rank_stacks(const mpd_builder *builder) {
    size_t count = builder->stacks.keys.count;
    mpd_stack *stacks = mpd_new_array(mpd_stack, count);
    for (uint32_t i = 0; stacks && i < count; i++)
        stacks[i] = mpd_builder_stack_at(builder, i);
    bool is_sorted =
        stacks && mpd_sort_sequences(stacks, count, builder->tables.chains.count, builder->threads);
    uint32_t *rank = is_sorted ? mpd_new_array(uint32_t, count) : NULL;
    for (uint32_t i = 0; rank && i < count; i++)
        rank[stacks[i].tag] = i;
    free(stacks);
    return rank;
}

static int compare_callees(const void *left, const void *right) {
    const mpd_callee *a = left;
    const mpd_callee *b = right;
    return a->call != b->call ? MPD_ORDER(a->call, b->call) : MPD_ORDER(a->guid, b->guid);
}

static bool sort_calls(mpd_tables *tables, const uint32_t *stack_rank) {
    mpd_call_site_row *calls = tables->call_sites.items;
    mpd_callee *callees = tables->callees.items;
    mpd_keyed_row *keys = mpd_new_array(mpd_keyed_row, tables->call_sites.count);
    for (uint32_t i = 0; keys && i < tables->call_sites.count; i++)
        keys[i] = (mpd_keyed_row){calls[i].record_of, stack_rank[calls[i].stack.tag], i};
    uint32_t *new_index = reorder(calls, tables->call_sites.count, sizeof *calls, keys);
    if (!new_index)
        return false;
    for (size_t i = 0; i < tables->callees.count; i++)
        callees[i].call = new_index[callees[i].call];
    free(new_index);
    mpd_sort(callees, tables->callees.count, sizeof *callees, compare_callees);
    for (uint32_t i = 0; i < tables->callees.count; i++) {
        mpd_call_site_row *call = &calls[callees[i].call];
        if (call->callee_count++ == 0)
            call->first_callee = i;
    }
    return true;
}

static int compare_records(const void *left, const void *right) {
    return MPD_ORDER((*(mpd_entry *const *)left)->record_of,
                     (*(mpd_entry *const *)right)->record_of);
}

/* The entries of one stack, and their replacements. */
typedef struct record_pass {
    mpd_tables *tables;
    mpd_u32s leaf_functions;
    MPD_VEC(mpd_entry *) further_copies;
} record_pass;

static bool distinct_leaf_functions(const mpd_tables *tables, const mpd_stack *stack,
                                    mpd_u32s *functions) {
    if (!mpd_stack_leaf_functions(tables, stack, functions))
        return false;
    functions->count = mpd_sort_unique(functions->items, functions->count, sizeof *functions->items,
                                       mpd_compare_u32);
    return true;
}

/* A stack that has both a usual entry and entries under single functions gets only the latter. */
static bool split_mixed_records(mpd_builder *builder, mpd_u32s *record_functions) {
    mpd_tables *tables = &builder->tables;
    for (size_t i = 0, count = tables->entries.count; i < count; i++) {
        const mpd_entry *entry = tables->entries.items[i];
        if (!entry || entry->record_of == MPD_USUAL_RECORDS)
            continue;
        uint32_t *usual = &builder->usual_entry_by_stack.items[entry->stack.tag];
        if (*usual == MPD_NONE)
            continue;
        const mpd_counters *counters = &tables->entries.items[*usual]->counters;
        tables->entries.items[*usual] = NULL;
        *usual = MPD_NONE;
        if (!distinct_leaf_functions(tables, &entry->stack, record_functions))
            return false;
        for (size_t j = 0; j < record_functions->count; j++) {
            if (!mpd_builder_entry(builder, entry->stack.tag, record_functions->items[j], counters,
                                   1))
                return false;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < tables->entries.count; i++) {
        if (tables->entries.items[i])
            tables->entries.items[kept++] = tables->entries.items[i];
    }
    tables->entries.count = kept;
    return true;
}

/* Of the entries that file one stack under single functions, picks the one that stands for the
 * context, and keeps the others aside unless together they are the usual records. */
static mpd_entry *choose_context(record_pass *pass, mpd_entry **group, size_t count) {
    const mpd_u32s *leaf = &pass->leaf_functions;
    if (!distinct_leaf_functions(pass->tables, &group[0]->stack, &pass->leaf_functions))
        return NULL;
    mpd_sort(group, count, sizeof(mpd_entry *), compare_records);
    mpd_entry *largest = group[0];
    bool usual = count == leaf->count;
    for (size_t i = 0; i < count; i++) {
        int order = mpd_counters_compare(&group[i]->counters, &largest->counters);
        usual = usual && order == 0 && group[i]->record_of == leaf->items[i];
        if (order > 0)
            largest = group[i];
    }
    if (usual)
        largest->record_of = MPD_USUAL_RECORDS;
    for (size_t i = 0; !usual && i < count; i++) {
        if (group[i] != largest && !mpd_vec_push(&pass->further_copies, group[i]))
            return NULL;
    }
    return largest;
}

/* Leaves the contexts first, then the further copies. */
static bool separate_further_copies(record_pass *pass, uint64_t *context_count) {
    mpd_tables *tables = pass->tables;
    mpd_entry **entries = tables->entries.items;
    size_t count = tables->entries.count;
    size_t kept = 0;
    for (size_t first = 0, end = 1; first < count; end++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): sorting filled every slot */
        if (end < count && entries[end]->stack.tag == entries[first]->stack.tag)
            continue;
        mpd_entry *context = mpd_entry_and_stack_in_turn(entries, count, first);
        uint32_t frame_count = (uint32_t)mpd_stack_frame_count(tables, &context->stack);
        for (size_t i = first; i < end; i++)
            entries[i]->frame_count = frame_count;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): sorting filled every slot */
        if (context->record_of != MPD_USUAL_RECORDS)
            context = choose_context(pass, entries + first, end - first);
        if (!context)
            return false;
        entries[kept++] = context;
        first = end;
    }
    *context_count = tables->entries.count = kept;
    return mpd_vec_append(&tables->entries, pass->further_copies.items, pass->further_copies.count);
}

/* A counting sort by the rank of the stack. */
static bool sort_entries(mpd_tables *tables, const uint32_t *stack_rank, size_t stack_count) {
    size_t count = tables->entries.count;
    uint32_t *next_place = mpd_new_array(uint32_t, stack_count + 1);
    mpd_entry **sorted = next_place ? mpd_new_array(mpd_entry *, count) : NULL;
    if (sorted) {
        mpd_entry **entries = tables->entries.items;
        for (size_t i = 0; i < count; i++)
            next_place[stack_rank[entries[i]->stack.tag] + 1]++;
        for (size_t rank = 1; rank < stack_count; rank++)
            next_place[rank] += next_place[rank - 1];
        for (size_t i = 0; i < count; i++)
            sorted[next_place[stack_rank[entries[i]->stack.tag]]++] = entries[i];
        free(entries);
        tables->entries.items = sorted;
        tables->entries.capacity = count;
    }
    free(next_place);
    return sorted != NULL;
}

static bool sort_frames_and_entries(mpd_builder *builder, uint64_t *context_count) {
    mpd_tables *tables = &builder->tables;
    record_pass pass = {.tables = tables};
    bool done = split_mixed_records(builder, &pass.leaf_functions) && sort_functions(tables) &&
                sort_locations(builder) && sort_chains(builder);
    uint32_t *stack_rank = done ? rank_stacks(builder) : NULL;
    done = stack_rank && sort_calls(tables, stack_rank) &&
           sort_entries(tables, stack_rank, builder->stacks.keys.count) &&
           separate_further_copies(&pass, context_count);
    free(stack_rank);
    free(pass.leaf_functions.items);
    free(pass.further_copies.items);
    return done;
}

static mpd_status sort_leaves_or_places(void *user, size_t job, unsigned worker, mpd_error *err) {
    (void)worker;
    mpd_tables *tables = user;
    MPD_TRY_ALLOC(job ? mpd_places_sort(&tables->places) : mpd_leaves_sort(&tables->leaves), err);
    return MPD_OK;
}

/* An entry needs a search for its stack, so a builder with sorted frames has none. */
static bool sort_tables(mpd_builder *builder, uint64_t *context_count) {
    mpd_tables *tables = &builder->tables;
    unsigned threads = tables->leaves.rows.count < ROWS_WORTH_A_THREAD ? 1 : builder->threads;
    bool done = (builder->has_sorted_frames || sort_frames_and_entries(builder, context_count)) &&
                mpd_parallel_for(2, threads, sort_leaves_or_places, tables, NULL) == MPD_OK;
    mpd_local_ids_sort(&tables->local_ids);
    mpd_access_combine(&tables->accesses);
    mpd_sort(tables->unattributed.items, tables->unattributed.count, sizeof(mpd_unattributed),
             mpd_unattributed_compare);
    tables->build_ids.count = mpd_sort_unique(tables->build_ids.items, tables->build_ids.count,
                                              sizeof *tables->build_ids.items, mpd_compare_text);
    return done;
}

mpd_status mpd_builder_to_profile(mpd_builder *builder, mpd_profile **out, mpd_error *err) {
    *out = NULL;
    mpd_profile *profile = mpd_new_array(mpd_profile, 1);
    if (!profile || !sort_tables(builder, &profile->inventory.contexts) ||
        !mpd_record_index_build(&profile->index, &builder->tables)) {
        mpd_profile_free(profile);
        return mpd_out_of_memory(err);
    }
    mpd_tables *tables = &profile->tables;
    *tables = builder->tables;
    builder->tables = (mpd_tables){0};
    mpd_arena_adopt(&tables->storage, &builder->chains.storage);
    mpd_arena_adopt(&tables->storage, &builder->stacks.storage);
    mpd_arena_adopt(&tables->storage, &builder->strings.storage);
    mpd_arena_adopt(&tables->storage, &builder->types.storage);
    mpd_profile_mark_records(profile);
    *out = profile;
    return MPD_OK;
}

uint32_t *mpd_sorted_chain_rows(const mpd_tables *tables) {
    uint32_t *new_row = mpd_new_array(uint32_t, tables->chains.count);
    for (uint32_t row = 0; new_row && row < tables->chains.count; row++)
        new_row[tables->chains.items[row].tag] = row;
    return new_row;
}
