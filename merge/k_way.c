/* A tree of losers with offset-value codes. Each waiting stack has a code that says where it first
 * differs from a lesser one and what it has there, so most matches compare two numbers, however
 * long a prefix the stacks share. */
#include "merge/k_way.h"

#include "base/parallel.h"

#include <string.h>

#define SAME_STACK 0
#define NO_STACK UINT64_MAX

typedef struct player {
    uint64_t code; /* against the stack that it last lost to, or else the last one summed */
    size_t term;
} player;

typedef struct pass {
    const mpd_term *terms;
    size_t count;
    const mpd_stack *from, *until;
    const mpd_entry **heads; /* of each term */
    player *losers;          /* node n has the children 2n and 2n + 1; term t is node count + t */
    mpd_u32s chains;         /* of the entry being summed */
    mpd_arena histogram;
} pass;

typedef struct starter {
    const mpd_term *terms;
    const uint32_t *ranks;
    size_t chain_count;
    unsigned threads_each;
} starter;

static mpd_status start_term(void *user, size_t index, unsigned worker, mpd_error *err) {
    (void)worker;
    const starter *self = user;
    const mpd_term *term = &self->terms[index];
    for (size_t i = 0; i < term->chain_count; i++)
        term->chain_rows[i] = self->ranks[term->chain_rows[i]];
    return term->cursor->start(term->cursor, term->chain_rows, self->chain_count,
                               self->threads_each, err);
}

mpd_status mpd_start_terms(const mpd_term *terms, size_t count, const uint32_t *ranks,
                           size_t chain_count, unsigned threads, mpd_error *err) {
    starter self = {terms, ranks, chain_count,
                    count && count < threads ? threads / (unsigned)count : 1};
    return mpd_parallel_for(count, threads, start_term, &self, err);
}

/* Against a stack that is not greater, and with which it shares `depth` chains. */
static uint64_t code_of(const mpd_stack *stack, uint32_t depth) {
    return depth == stack->count ? SAME_STACK : mpd_pair(UINT32_MAX - depth, stack->items[depth]);
}

/* Returns the winner, and leaves the loser in `other`. */
static player play(const pass *self, player one, player *other) {
    bool one_wins = one.code <= other->code;
    uint64_t losing_code = MPD_MAX(one.code, other->code);
    if (one.code == other->code && one.code != SAME_STACK && one.code != NO_STACK) {
        const mpd_stack *a = &self->heads[one.term]->stack, *b = &self->heads[other->term]->stack;
        uint32_t depth = mpd_sequence_shared_from(a, b, UINT32_MAX - (uint32_t)(one.code >> 32));
        one_wins = depth == a->count || (depth < b->count && a->items[depth] < b->items[depth]);
        losing_code = code_of(one_wins ? b : a, depth);
    }
    player winner = one_wins ? one : *other;
    *other = (player){losing_code, one_wins ? other->term : one.term};
    return winner;
}

/* Moves a term to its next entry, which then plays its way up from the term's leaf. While the tree
 * is being filled, a player waits at the first node that is still empty. */
static mpd_status advance(const pass *self, size_t term, const mpd_stack *last, player *winner,
                          mpd_error *err) {
    mpd_entry_cursor *cursor = self->terms[term].cursor;
    MPD_TRY(cursor->next(cursor, &self->heads[term], err));
    const mpd_entry *head = self->heads[term];
    player rising = {head ? code_of(&head->stack, mpd_sequence_shared_from(&head->stack, last, 0))
                          : NO_STACK,
                     term};
    for (size_t node = (self->count + term) / 2; node > 0; node /= 2) {
        if (self->losers[node].term == self->count) {
            self->losers[node] = rising;
            return MPD_OK;
        }
        rising = play(self, rising, &self->losers[node]);
    }
    *winner = rising;
    return MPD_OK;
}

/* Sums the entries with the least stack, and moves past them. */
static mpd_status take_least(pass *self, player *least, mpd_entry *sum, mpd_error *err) {
    const mpd_stack *stack = &self->heads[least->term]->stack;
    self->chains.count = 0;
    if (self->histogram.chunks)
        mpd_arena_free(&self->histogram);
    MPD_TRY_ALLOC(mpd_vec_append(&self->chains, stack->items, stack->count), err);
    *sum =
        (mpd_entry){.stack = {self->chains.items, stack->count, 0}, .record_of = MPD_USUAL_RECORDS};
    do {
        MPD_TRY_ALLOC(mpd_counters_grow_and_add(&sum->counters, &self->heads[least->term]->counters,
                                                self->terms[least->term].weight, &self->histogram),
                      err);
        MPD_TRY(advance(self, least->term, &sum->stack, least, err));
    } while (least->code == SAME_STACK);
    return MPD_OK;
}

static mpd_status sum_terms(pass *self, mpd_sum_fn *visit, void *user, mpd_error *err) {
    MPD_TRY_ALLOC(self->heads && self->losers, err);
    player least = {NO_STACK, 0};
    for (size_t node = 0; node < self->count; node++)
        self->losers[node].term = self->count;
    for (size_t term = 0; term < self->count; term++)
        MPD_TRY(advance(self, term, &(mpd_stack){0}, &least, err));
    while (least.code != NO_STACK) {
        mpd_entry sum;
        MPD_TRY(take_least(self, &least, &sum, err));
        if (self->until && mpd_sequence_compare(&sum.stack, self->until) >= 0)
            break;
        if (self->from && mpd_sequence_compare(&sum.stack, self->from) < 0)
            continue;
        self->from = NULL;
        MPD_TRY(visit(user, &sum, err));
    }
    return MPD_OK;
}

mpd_status mpd_sum_between(const mpd_term *terms, size_t count, const mpd_stack *from,
                           const mpd_stack *until, mpd_sum_fn *visit, void *user, mpd_error *err) {
    pass self = {.terms = terms,
                 .count = count,
                 .from = from,
                 .until = until,
                 .heads = mpd_new_array(const mpd_entry *, count),
                 .losers = mpd_new_array(player, count)};
    mpd_status status = sum_terms(&self, visit, user, err);
    free((void *)self.heads);
    free(self.losers);
    free(self.chains.items);
    mpd_arena_free(&self.histogram);
    return status;
}

mpd_status mpd_k_way(const mpd_term *terms, size_t count, const uint32_t *ranks, size_t chain_count,
                     unsigned threads, mpd_sum_fn *visit, void *user, mpd_error *err) {
    MPD_TRY(mpd_start_terms(terms, count, ranks, chain_count, threads, err));
    return mpd_sum_between(terms, count, NULL, NULL, visit, user, err);
}
