#include "merge/terms.h"

#include "merge/chain_ranks.h"
#include "merge/packed.h"

void mpd_terms_free(mpd_terms *terms) {
    for (size_t i = 0; i < terms->count; i++) {
        terms->items[i].cursor->free(terms->items[i].cursor);
        free(terms->items[i].chain_rows);
    }
    free(terms->items);
    terms->items = NULL;
    terms->count = terms->capacity = 0;
}

bool mpd_terms_add(mpd_terms *terms, mpd_entry_cursor *cursor, size_t chain_count) {
    mpd_term term = {cursor, 1, mpd_new_array(uint32_t, chain_count), chain_count, 0};
    if (!term.chain_rows || !mpd_vec_push(terms, term)) {
        cursor->free(cursor);
        free(term.chain_rows);
        return false;
    }
    for (uint32_t i = 0; i < chain_count; i++)
        term.chain_rows[i] = i;
    return true;
}

bool mpd_terms_take(mpd_terms *terms, mpd_terms *from, const uint32_t *chain_rows,
                    uint64_t weight) {
    if (!mpd_vec_reserve(terms, from->count))
        return false;
    while (from->count) {
        mpd_term term = from->items[--from->count];
        term.weight = mpd_multiply_saturating(term.weight, weight);
        for (size_t i = 0; chain_rows && i < term.chain_count; i++)
            term.chain_rows[i] = chain_rows[term.chain_rows[i]];
        terms->items[terms->count++] = term;
    }
    terms->scratch_refusal = MPD_MAX(terms->scratch_refusal, from->scratch_refusal);
    return true;
}

/* The lowest level whose terms are too many or too large; MPD_NONE if there is none. */
static unsigned overfull_level(const mpd_terms *terms) {
    for (size_t level = 0, seen = 0; seen < terms->count; level++) {
        size_t count = 0, memory = 0;
        for (const mpd_term *term = terms->items; term < terms->items + terms->count; term++) {
            count += term->level == level;
            memory += term->level == level ? term->cursor->memory : 0;
        }
        if (count >= terms->sizes->fan_in || memory > terms->sizes->waiting_bytes)
            return (unsigned)level;
        seen += count;
    }
    return MPD_NONE;
}

/* The terms of one level, on their way to becoming one. */
typedef struct condensation {
    mpd_terms terms;
    unsigned level;
    uint32_t *ranks;
    size_t chain_count;
} condensation;

/* Takes nothing if no level is overfull. False if memory ran out. */
static bool take_overfull(condensation *self, mpd_terms *from, const mpd_tables *tables) {
    *self = (condensation){.terms.sizes = from->sizes,
                           .level = overfull_level(from),
                           .chain_count = tables->chains.count};
    if (self->level == MPD_NONE)
        return true;
    self->ranks = mpd_chain_ranks(tables);
    if (!self->ranks || !mpd_vec_reserve(&self->terms, from->count))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < from->count; i++) {
        if (from->items[i].level == self->level)
            self->terms.items[self->terms.count++] = from->items[i];
        else
            from->items[kept++] = from->items[i];
    }
    from->count = kept;
    return true;
}

static mpd_status pack_entry(void *run, mpd_entry *sum, mpd_error *err) {
    return mpd_packed_run_add(run, sum, err);
}

/* Replaces the terms with their sum. */
static mpd_status pack(condensation *self, unsigned threads, mpd_error *err) {
    mpd_terms *terms = &self->terms;
    mpd_packed_run *run = mpd_packed_run_new(self->chain_count, terms->sizes->run_bytes);
    MPD_TRY_ALLOC(run, err);
    mpd_status status = mpd_k_way(terms->items, terms->count, self->ranks, self->chain_count,
                                  threads, pack_entry, run, err);
    mpd_terms_free(terms);
    if (status == MPD_OK)
        status = mpd_bins_rest(&run->bytes, err);
    if (status != MPD_OK) {
        mpd_packed_run_free(run);
        return status;
    }
    terms->scratch_refusal = run->bytes.refusal;
    mpd_entry_cursor *cursor = mpd_packed_run_to_cursor(run);
    MPD_TRY_ALLOC(cursor && mpd_terms_add(terms, cursor, self->chain_count), err);
    terms->items->level = self->level + 1;
    for (uint32_t chain = 0; chain < self->chain_count; chain++)
        terms->items->chain_rows[self->ranks[chain]] = chain;
    return MPD_OK;
}

mpd_status mpd_terms_condense(mpd_terms *terms, const mpd_tables *tables, pthread_mutex_t *lock,
                              unsigned threads, mpd_error *err) {
    condensation next = {0};
    mpd_status status;
    do {
        if (lock)
            pthread_mutex_lock(lock);
        bool has_memory = mpd_terms_take(terms, &next.terms, NULL, 1);
        mpd_terms_free(&next.terms);
        free(next.ranks);
        next.ranks = NULL;
        has_memory = has_memory && take_overfull(&next, terms, tables);
        if (lock)
            pthread_mutex_unlock(lock);
        status = has_memory ? MPD_OK : mpd_out_of_memory(err);
        if (status == MPD_OK && next.terms.count)
            status = pack(&next, threads, err);
    } while (status == MPD_OK && next.terms.count);
    mpd_terms_free(&next.terms);
    free(next.ranks);
    return status;
}
