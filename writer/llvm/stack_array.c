/* Stacks are sorted from the root, so each shares as much as it can with the one before. The array
 * is built root first and then reversed. Only what is not shared is ever expanded to frames. */
#include "base/parallel.h"
#include "writer/llvm/parts.h"

typedef struct array_builder {
    const mpd_tables *tables;
    mpd_arena storage;
    mpd_chain *chains; /* root first, in dictionary order; the tag is the chain's old index */
    mpd_stack *stacks; /* root first, of indexes into `chains`; the tag is the stack's number */
    size_t stack_count;
    uint32_t *rank; /* of each chain */
    unsigned threads;
    mpd_buffer *out;
    size_t start;
    mpd_u32s word_of_frame, frames_before_chain; /* of the previous stack */
} array_builder;

static bool reverse_chains(array_builder *self, uint32_t *rank) {
    const mpd_tables *tables = self->tables;
    for (uint32_t i = 0; i < tables->chains.count; i++) {
        const mpd_chain *chain = &tables->chains.items[i];
        uint32_t *items = mpd_arena_array(&self->storage, uint32_t, chain->count);
        if (!items)
            return false;
        for (uint32_t j = 0; j < chain->count; j++)
            items[j] = chain->items[chain->count - 1 - j];
        self->chains[i] = (mpd_chain){items, chain->count, i};
    }
    if (!mpd_sort_sequences(self->chains, tables->chains.count, tables->locations.count,
                            self->threads))
        return false;
    for (uint32_t i = 0; i < tables->chains.count; i++)
        rank[self->chains[i].tag] = i;
    return true;
}

static mpd_status reverse_stacks(void *user, size_t first, size_t end, unsigned worker,
                                 mpd_error *err) {
    (void)worker, (void)err;
    const array_builder *self = user;
    for (size_t i = first; i < end; i++) {
        const mpd_stack *stack = mpd_numbered_stack(self->tables, i);
        uint32_t *items = (uint32_t *)self->stacks[i].items;
        for (uint32_t j = 0; j < stack->count; j++)
            items[j] = self->rank[stack->items[stack->count - 1 - j]];
    }
    return MPD_OK;
}

static bool sort_from_root(array_builder *self) {
    enum {
        SLICE_SIZE = 4096
    };
    size_t chain_count = self->tables->chains.count, total = 0;
    self->rank = mpd_arena_array(&self->storage, uint32_t, chain_count);
    self->chains = mpd_arena_array(&self->storage, mpd_chain, chain_count);
    self->stacks = mpd_arena_array(&self->storage, mpd_stack, self->stack_count);
    if (!self->rank || !self->chains || !self->stacks || !reverse_chains(self, self->rank))
        return false;
    const mpd_tables *tables = self->tables;
    for (uint32_t i = 0; i < self->stack_count; i++) {
        size_t count = tables->entries.count;
        const mpd_stack *stack = i < count
                                     ? &mpd_entry_in_turn(tables->entries.items, count, i)->stack
                                     : mpd_numbered_stack(tables, i);
        self->stacks[i] = (mpd_stack){NULL, stack->count, i};
        total += stack->count;
    }
    uint32_t *items = mpd_arena_array(&self->storage, uint32_t, total);
    for (size_t i = 0; items && i < self->stack_count; items += self->stacks[i++].count)
        self->stacks[i].items = items;
    return items &&
           mpd_parallel_slices(self->stack_count, SLICE_SIZE, self->threads, reverse_stacks, self,
                               NULL) == MPD_OK &&
           mpd_sort_sequences(self->stacks, self->stack_count, chain_count, self->threads);
}

static uint32_t word_count(const array_builder *self) {
    return (uint32_t)((self->out->count - self->start) / 4);
}

static bool put_stack(array_builder *self, const mpd_stack *stack, const mpd_stack *previous) {
    mpd_u32s *words = &self->word_of_frame;
    uint32_t depth = previous ? mpd_sequence_shared(previous, stack) : 0;
    uint32_t within = 0;
    if (previous && depth < previous->count && depth < stack->count)
        within = mpd_sequence_shared(&self->chains[previous->items[depth]],
                                     &self->chains[stack->items[depth]]);
    self->frames_before_chain.count = depth + 1;
    words->count = self->frames_before_chain.items[depth] + within;
    if (words->count)
        mpd_put_u32(self->out, words->items[words->count - 1] - word_count(self));
    for (; depth < stack->count; depth++, within = 0) {
        const mpd_chain *chain = &self->chains[stack->items[depth]];
        for (uint32_t i = within; i < chain->count; i++) {
            if (!mpd_vec_push(words, word_count(self)))
                return false;
            mpd_put_u32(self->out, chain->items[i]);
        }
        if (!mpd_vec_push(&self->frames_before_chain, (uint32_t)words->count))
            return false;
    }
    mpd_put_u32(self->out, (uint32_t)words->count);
    return !self->out->failed;
}

static void reverse_words(uint8_t *first, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        uint8_t *front = first + 4 * i;
        uint8_t *back = first + 4 * (count - 1 - i);
        uint64_t kept = mpd_load(front, 4);
        mpd_store(front, mpd_load(back, 4), 4);
        mpd_store(back, kept, 4);
    }
}

static mpd_status build(array_builder *self, uint32_t *index_of_stack, mpd_error *err) {
    MPD_TRY_ALLOC(sort_from_root(self) && mpd_vec_push(&self->frames_before_chain, 0), err);
    for (size_t i = 0; i < self->stack_count; i++) {
        const mpd_stack *stack = &self->stacks[i];
        if (i + MPD_PREFETCH_DISTANCE < self->stack_count)
            mpd_prefetch_sequence(stack + MPD_PREFETCH_DISTANCE);
        if (i == 0 || mpd_sequence_compare(stack - 1, stack) != 0)
            MPD_TRY_ALLOC(put_stack(self, stack, i ? stack - 1 : NULL), err);
        if (word_count(self) > INT32_MAX)
            return mpd_fail(err, MPD_E_LIMIT,
                            "the call stacks pass the 8 GiB that LLVM's format holds");
        index_of_stack[stack->tag] = word_count(self);
    }
    for (size_t i = 0; i < self->stack_count; i++)
        index_of_stack[i] = word_count(self) - index_of_stack[i];
    reverse_words(self->out->items + self->start, word_count(self));
    return MPD_OK;
}

mpd_status mpd_put_stack_array(mpd_buffer *out, const mpd_tables *tables, uint32_t *index_of_stack,
                               unsigned threads, mpd_error *err) {
    array_builder self = {.tables = tables,
                          .threads = threads,
                          .stack_count = tables->entries.count + tables->call_sites.count,
                          .out = out,
                          .start = out->count};
    mpd_status status = build(&self, index_of_stack, err);
    mpd_arena_free(&self.storage);
    free(self.word_of_frame.items);
    free(self.frames_before_chain.items);
    return status;
}
