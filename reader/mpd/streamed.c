#include "reader/mpd/streamed.h"

#include "format/canonical.h"
#include "reader/mpd/k_way.h"
#include "reader/mpd/mapped.h"

#include <pthread.h>
#include <stdatomic.h>

bool mpd_streamed_inputs_add(mpd_streamed_inputs *inputs, mpd_builder *builder, mpd_profile *mapped,
                             uint64_t weight) {
    mpd_input_blocks added = {.source.descriptor = -1, .weight = weight};
    added.chain_rows = mpd_new_array(uint32_t, mapped->tables.chains.count);
    if (added.chain_rows &&
        mpd_builder_absorb_tables(builder, &mapped->tables, weight, added.chain_rows) &&
        mpd_mapped_give_blocks(mapped, &added) && mpd_vec_push(inputs, added))
        return true;
    mpd_input_blocks_free(&added);
    return false;
}

void mpd_streamed_inputs_free(mpd_streamed_inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        mpd_input_blocks_free(&inputs->items[i]);
    free(inputs->items);
    *inputs = (mpd_streamed_inputs){0};
}

typedef struct streamed_merge {
    mpd_loader loader;
    mpd_profile *profile;
    mpd_streamed_inputs inputs;
    mpd_k_way lists;
    pthread_mutex_t lock;
    atomic_bool has_entries; /* set under the lock, once the tables hold them all */
} streamed_merge;

static mpd_status stream(mpd_loader *loader, mpd_entry_fn *visit, void *user, mpd_error *err) {
    return mpd_k_way_each(&((streamed_merge *)loader)->lists, visit, user, err);
}

typedef struct entry_store {
    mpd_entry **next, **end;
    mpd_arena storage;
} entry_store;

static bool keep_entry(void *user, const mpd_entry *entry) {
    entry_store *store = user;
    if (store->next == store->end || !(*store->next = mpd_entry_copy(entry, &store->storage)))
        return false;
    store->next++;
    return true;
}

/* The k-way merge cannot seek, so whoever needs one entry in place gets them all. */
static mpd_status load_entries(streamed_merge *self, mpd_error *err) {
    mpd_tables *tables = &self->profile->tables;
    entry_store store = {.next = tables->entries.items,
                         .end = tables->entries.items + tables->entries.count};
    mpd_status status = mpd_k_way_each(&self->lists, keep_entry, &store, err);
    if (status == MPD_OK && store.next != store.end)
        status = mpd_out_of_memory(err);
    if (status == MPD_OK) {
        mpd_arena_adopt(&tables->storage, &store.storage);
        atomic_store(&self->has_entries, true);
    }
    mpd_arena_free(&store.storage);
    return status;
}

static mpd_status load(mpd_loader *loader, mpd_part part, mpd_range rows, mpd_error *err) {
    (void)rows;
    streamed_merge *self = (streamed_merge *)loader;
    if ((part != MPD_PART_ENTRIES && part != MPD_PART_EVERYTHING) ||
        atomic_load(&self->has_entries))
        return MPD_OK;
    pthread_mutex_lock(&self->lock);
    mpd_status status = atomic_load(&self->has_entries) ? MPD_OK : load_entries(self, err);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static void close_inputs(mpd_loader *loader) {
    streamed_merge *self = (streamed_merge *)loader;
    mpd_streamed_inputs_free(&self->inputs);
    free(self->lists.held);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* Sorting leaves in each chain's tag the row that it had in the builder. */
static bool follow_sorted_chains(mpd_streamed_inputs *inputs, const mpd_tables *tables) {
    uint32_t *new_row = mpd_new_array(uint32_t, tables->chains.count);
    if (!new_row)
        return false;
    for (uint32_t row = 0; row < tables->chains.count; row++)
        new_row[tables->chains.items[row].tag] = row;
    for (mpd_input_blocks *input = inputs->items; input < inputs->items + inputs->count; input++) {
        for (size_t i = 0; i < input->file.chain_count; i++)
            input->chain_rows[i] = new_row[input->chain_rows[i]];
    }
    free(new_row);
    return true;
}

static mpd_status attach(mpd_profile *profile, mpd_streamed_inputs *inputs, mpd_error *err) {
    mpd_tables *tables = &profile->tables;
    MPD_TRY_ALLOC(follow_sorted_chains(inputs, tables), err);
    streamed_merge *self = malloc(sizeof *self);
    MPD_TRY_ALLOC(self, err);
    *self = (streamed_merge){.loader = {.load = load, .stream = stream, .close = close_inputs},
                             .profile = profile,
                             .inputs = *inputs,
                             .lists = {tables, inputs->items, inputs->count, tables->entries.items,
                                       tables->entries.count},
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    *inputs = (mpd_streamed_inputs){0};
    tables->entries.items = NULL;
    tables->entries.count = tables->entries.capacity = 0;
    profile->loader = &self->loader;

    mpd_record_index_free(&profile->index);
    MPD_TRY(mpd_record_index_stream(&profile->index, profile, &profile->inventory.contexts, err));
    /* Until it is filled in, this is only address space. */
    MPD_TRY_ALLOC(mpd_vec_reserve(&tables->entries, profile->inventory.contexts), err);
    tables->entries.count = profile->inventory.contexts;
    mpd_profile_mark_records(profile);
    return MPD_OK;
}

typedef struct absorption {
    mpd_builder *builder;
    bool out_of_memory;
} absorption;

static bool absorb_entry(void *user, const mpd_entry *entry) {
    absorption *self = user;
    uint32_t stack = mpd_builder_stack(self->builder, entry->stack.items, entry->stack.count);
    self->out_of_memory =
        stack == MPD_NONE ||
        !mpd_builder_entry(self->builder, stack, MPD_USUAL_RECORDS, &entry->counters, 1);
    return !self->out_of_memory;
}

/* One at a time, because they are not sorted under the builder's numbering. */
static mpd_status absorb_inputs(const mpd_streamed_inputs *inputs, mpd_builder *builder,
                                mpd_error *err) {
    absorption self = {builder, false};
    for (size_t i = 0; i < inputs->count; i++) {
        mpd_k_way list = {
            .tables = mpd_builder_tables(builder), .inputs = &inputs->items[i], .input_count = 1};
        MPD_TRY(mpd_k_way_each(&list, absorb_entry, &self, err));
        MPD_TRY_ALLOC(!self.out_of_memory, err);
    }
    return MPD_OK;
}

static bool has_only_usual_records(const mpd_tables *tables) {
    for (size_t i = 0; i < tables->entries.count; i++) {
        if (tables->entries.items[i]->record_of != MPD_USUAL_RECORDS)
            return false;
    }
    return true;
}

mpd_status mpd_streamed_to_profile(mpd_streamed_inputs *inputs, mpd_builder *builder,
                                   mpd_profile **out, mpd_error *err) {
    /* How a stack in other records combines with the same in its usual ones is the builder's job.
     */
    bool streams = inputs->count && has_only_usual_records(mpd_builder_tables(builder));
    if (!streams)
        MPD_TRY(absorb_inputs(inputs, builder, err));
    MPD_TRY(mpd_builder_to_profile(builder, out, err));
    mpd_status status = streams ? attach(*out, inputs, err) : MPD_OK;
    if (status != MPD_OK) {
        mpd_profile_free(*out);
        *out = NULL;
    }
    return status;
}
