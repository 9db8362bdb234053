#include "merge/result.h"

#include "base/parallel.h"
#include "format/canonical.h"
#include "merge/chain_ranks.h"
#include "merge/packed.h"
#include "merge/random_hotness.h"
#include "merge/ranges.h"

/* Where one range of the last sum goes. */
typedef struct destination {
    const mpd_tables *tables;
    mpd_packed_run *run; /* if it is NULL, the next two take the entries */
    MPD_VEC(mpd_entry *) entries;
    mpd_arena storage;
    char apart[64]; /* from the next thread's cache lines */
} destination;

static mpd_status keep_context(void *user, mpd_entry *sum, mpd_error *err) {
    destination *self = user;
    sum->frame_count = (uint32_t)mpd_stack_frame_count(self->tables, &sum->stack);
    if (self->run)
        return mpd_packed_run_add(self->run, sum, err);
    mpd_entry *copy = mpd_entry_copy(sum, &self->storage);
    MPD_TRY_ALLOC(copy && mpd_vec_push(&self->entries, copy), err);
    return MPD_OK;
}

static mpd_status sum_terms(destination *ranges, unsigned range_count, mpd_terms *terms,
                            unsigned threads, mpd_error *err) {
    void *users[MPD_MAX_THREADS];
    for (unsigned i = 0; i < range_count; i++)
        users[i] = &ranges[i];
    uint32_t *ranks = mpd_sorted_chain_rows(ranges->tables);
    MPD_TRY_ALLOC(ranks, err);
    mpd_status status = mpd_start_terms(terms->items, terms->count, ranks,
                                        ranges->tables->chains.count, threads, err);
    free(ranks);
    if (status == MPD_OK)
        status =
            mpd_sum_in_ranges(terms->items, terms->count, range_count, keep_context, users, err);
    mpd_terms_free(terms);
    return status;
}

static mpd_status hold_contexts(mpd_profile *profile, mpd_terms *terms, size_t most,
                                unsigned threads, mpd_error *err) {
    enum {
        TYPICAL_ENTRY_SIZE = sizeof(mpd_entry) + 128 /* with its stack */
    };
    mpd_tables *tables = &profile->tables;
    unsigned count = (unsigned)MPD_MAX(1, MPD_MIN(threads, most / terms->sizes->entries_a_thread));
    size_t expected = MPD_MIN(most, terms->sizes->held_contexts) / count * TYPICAL_ENTRY_SIZE;
    destination *ranges = mpd_new_array(destination, count);
    MPD_TRY_ALLOC(ranges, err);
    bool has_memory = true;
    for (unsigned i = 0; i < count; i++) {
        ranges[i].tables = tables;
        has_memory &= mpd_arena_expect(&ranges[i].storage, expected);
    }
    mpd_status status = has_memory ? sum_terms(ranges, count, terms, threads, err) : MPD_OK;
    for (destination *range = ranges; range < ranges + count; range++) {
        has_memory &= mpd_vec_append(&tables->entries, range->entries.items, range->entries.count);
        mpd_arena_adopt(&tables->storage, &range->storage);
        free(range->entries.items);
    }
    free(ranges);
    MPD_TRY(status);
    profile->inventory.contexts = tables->entries.count;
    mpd_record_index_free(&profile->index);
    MPD_TRY_ALLOC(has_memory && mpd_record_index_build(&profile->index, tables), err);
    mpd_profile_mark_records(profile);
    return MPD_OK;
}

static mpd_status pack_contexts(mpd_profile *profile, mpd_terms *terms, unsigned threads,
                                mpd_error *err) {
    mpd_packed_run *run =
        mpd_packed_run_new(profile->tables.chains.count, terms->sizes->spooled_bytes);
    MPD_TRY_ALLOC(run, err);
    mpd_status status =
        sum_terms(&(destination){.tables = &profile->tables, .run = run}, 1, terms, threads, err);
    terms->scratch_refusal = MPD_MAX(terms->scratch_refusal, run->bytes.refusal);
    if (status == MPD_OK)
        return mpd_profile_take_stream(profile, mpd_packed_run_to_stream(run), err);
    mpd_packed_run_free(run);
    return status;
}

typedef struct return_to_builder {
    mpd_builder *builder;
    uint32_t *chain_of_rank;
    mpd_u32s chains;
} return_to_builder;

static mpd_status add_to_builder(void *user, mpd_entry *sum, mpd_error *err) {
    return_to_builder *self = user;
    MPD_TRY_ALLOC(mpd_vec_reserve(&self->chains, sum->stack.count), err);
    for (uint32_t i = 0; i < sum->stack.count; i++)
        self->chains.items[i] = self->chain_of_rank[sum->stack.items[i]];
    uint32_t stack = mpd_builder_stack(self->builder, self->chains.items, sum->stack.count);
    MPD_TRY_ALLOC(stack != MPD_NONE &&
                      mpd_builder_entry(self->builder, stack, MPD_USUAL_RECORDS, &sum->counters, 1),
                  err);
    return MPD_OK;
}

static mpd_status sum_into_builder(mpd_builder *builder, mpd_terms *terms, mpd_error *err) {
    const mpd_tables *tables = mpd_builder_tables(builder);
    size_t chain_count = tables->chains.count;
    uint32_t *ranks = mpd_chain_ranks(tables);
    return_to_builder self = {builder, mpd_new_array(uint32_t, chain_count), {0}};
    mpd_status status = ranks && self.chain_of_rank ? MPD_OK : mpd_out_of_memory(err);
    for (uint32_t chain = 0; status == MPD_OK && chain < chain_count; chain++)
        self.chain_of_rank[ranks[chain]] = chain;
    if (status == MPD_OK)
        status = mpd_k_way(terms->items, terms->count, ranks, chain_count, builder->threads,
                           add_to_builder, &self, err);
    mpd_terms_free(terms);
    free(ranks);
    free(self.chain_of_rank);
    free(self.chains.items);
    return status;
}

mpd_status mpd_make_result(mpd_profile **out, mpd_builder *builder, mpd_terms *terms,
                           const mpd_read_options *options, mpd_error *err) {
    const mpd_tables *tables = mpd_builder_tables(builder);
    unsigned threads = builder->threads;
    /* Only the builder knows how a stack under single functions combines with the same stack in its
     * usual records, and random hotness has to reach both. */
    if (tables->entries.count || options->random_hotness_seed) {
        MPD_TRY(sum_into_builder(builder, terms, err));
        if (options->random_hotness_seed)
            mpd_randomize_hotness(tables, options->random_hotness_seed);
        return mpd_builder_to_profile(builder, out, err);
    }
    MPD_TRY(mpd_builder_to_profile(builder, out, err));
    mpd_builder_clear(builder);
    size_t most = 0;
    for (size_t i = 0; i < terms->count; i++)
        most += terms->items[i].cursor->count;
    return options->borrow_inputs && most > terms->sizes->held_contexts
               ? pack_contexts(*out, terms, threads, err)
               : hold_contexts(*out, terms, most, threads, err);
}
