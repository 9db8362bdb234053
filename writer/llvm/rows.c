#include "writer/llvm/rows.h"

#include "base/pages.h"
#include "base/parallel.h"

typedef struct gatherer {
    mpd_llvm_rows *rows;
    const mpd_writing *writing;
    const mpd_schema *schema;
    uint32_t *chain_ranks;
    bool out_of_memory;
} gatherer;

static bool reverse_chains(const gatherer *self) {
    const mpd_tables *tables = self->writing->tables;
    mpd_chain *reversed = self->rows->chains;
    for (uint32_t i = 0; i < tables->chains.count; i++) {
        const mpd_chain *chain = &tables->chains.items[i];
        uint32_t *items = mpd_arena_array(&self->rows->stack_storage, uint32_t, chain->count);
        if (!items)
            return false;
        for (uint32_t j = 0; j < chain->count; j++)
            items[j] = chain->items[chain->count - 1 - j];
        reversed[i] = (mpd_chain){items, chain->count, i};
    }
    if (!mpd_sort_sequences(reversed, tables->chains.count, tables->locations.count,
                            mpd_thread_count(self->writing->options.threads)))
        return false;
    for (uint32_t i = 0; i < tables->chains.count; i++)
        self->chain_ranks[reversed[i].tag] = i;
    return true;
}

static bool add_stack(const gatherer *self, const mpd_stack *stack) {
    mpd_llvm_rows *rows = self->rows;
    uint32_t count = stack->count;
    uint32_t *items = mpd_arena_array(&rows->stack_storage, uint32_t, count);
    if (!items)
        return false;
    for (uint32_t i = 0; i < count; i++)
        items[i] = self->chain_ranks[stack->items[count - 1 - i]];
    rows->stacks[rows->stack_count] = (mpd_stack){items, count, (uint32_t)rows->stack_count};
    rows->stack_count++;
    return true;
}

static bool add_entry(void *user, const mpd_entry *entry) {
    gatherer *self = user;
    mpd_put_block(&self->rows->blocks, self->schema, &entry->counters, &self->writing->thresholds,
                  &self->rows->misfits);
    self->out_of_memory = !add_stack(self, &entry->stack);
    return !self->out_of_memory;
}

mpd_status mpd_llvm_rows_gather(mpd_llvm_rows *rows, const mpd_writing *writing,
                                const mpd_schema *schema) {
    const mpd_tables *tables = writing->tables;
    size_t count = tables->entries.count;
    if (count + tables->call_sites.count >= MPD_NONE)
        return mpd_fail(writing->err, MPD_E_LIMIT, "LLVM's format holds fewer than 2^32 stacks");
    mpd_arena *storage = &rows->stack_storage;
    gatherer self = {rows, writing, schema,
                     mpd_arena_array(storage, uint32_t, tables->chains.count), false};
    rows->chains = mpd_arena_array(storage, mpd_chain, tables->chains.count);
    rows->stacks = mpd_arena_array(storage, mpd_stack, count + tables->call_sites.count);
    MPD_TRY_ALLOC(self.chain_ranks && rows->chains && rows->stacks && reverse_chains(&self) &&
                      mpd_vec_expect(&rows->blocks, count * schema->block_size + sizeof(uint64_t)),
                  writing->err);
    if (writing->streams)
        MPD_TRY(mpd_profile_each_entry(writing->profile, add_entry, &self, writing->err));
    for (size_t row = 0; !writing->streams && !self.out_of_memory && row < count; row++)
        add_entry(&self, mpd_entry_and_stack_in_turn(tables->entries.items, count, row));
    MPD_TRY_ALLOC(!self.out_of_memory && !rows->blocks.failed, writing->err);
    for (size_t row = 0; row < tables->call_sites.count; row++)
        MPD_TRY_ALLOC(add_stack(&self, &tables->call_sites.items[row].stack), writing->err);
    return MPD_OK;
}

void mpd_llvm_rows_free(mpd_llvm_rows *rows) {
    free(rows->blocks.items);
    mpd_arena_free(&rows->stack_storage);
}
