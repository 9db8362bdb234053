/* Stacks are sorted from the root, so each shares as much as it can with the one before. The array
 * is built root first and then reversed. Only what is not shared is ever expanded to frames. */
#include "writer/llvm/parts.h"

typedef struct array_builder {
    const mpd_chain *chains;
    const mpd_stack *stacks;
    size_t stack_count;
    mpd_buffer *out;
    size_t start;
    mpd_u32s word_of_frame, frames_before_chain; /* of the previous stack */
} array_builder;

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
    MPD_TRY_ALLOC(mpd_vec_push(&self->frames_before_chain, 0), err);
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

mpd_status mpd_put_stack_array(mpd_buffer *out, mpd_llvm_rows *rows, size_t chain_count,
                               uint32_t *index_of_stack, unsigned threads, mpd_error *err) {
    MPD_TRY_ALLOC(mpd_sort_sequences(rows->stacks, rows->stack_count, chain_count, threads), err);
    array_builder self = {.chains = rows->chains,
                          .stacks = rows->stacks,
                          .stack_count = rows->stack_count,
                          .out = out,
                          .start = out->count};
    mpd_status status = build(&self, index_of_stack, err);
    free(self.word_of_frame.items);
    free(self.frames_before_chain.items);
    return status;
}
