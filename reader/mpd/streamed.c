#include "reader/mpd/streamed.h"

#include "format/canonical.h"
#include "format/entry_stream.h"
#include "reader/mpd/k_way.h"
#include "reader/mpd/mapped.h"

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
    mpd_streamed_inputs inputs;
    mpd_k_way lists;
} streamed_merge;

static mpd_status each_entry(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err) {
    return mpd_k_way_each(&((const streamed_merge *)state)->lists, visit, user, err);
}

static void close_inputs(void *state) {
    streamed_merge *self = state;
    mpd_streamed_inputs_free(&self->inputs);
    free(self->lists.held);
    free(self);
}

static bool follow_sorted_chains(mpd_streamed_inputs *inputs, const mpd_tables *tables) {
    uint32_t *new_row = mpd_sorted_chain_rows(tables);
    if (!new_row)
        return false;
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
    *self = (streamed_merge){
        *inputs,
        {tables, inputs->items, inputs->count, tables->entries.items, tables->entries.count}};
    *inputs = (mpd_streamed_inputs){0};
    tables->entries.items = NULL;
    tables->entries.count = tables->entries.capacity = 0;
    return mpd_profile_take_stream(profile, (mpd_entry_stream){each_entry, close_inputs, self},
                                   err);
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
