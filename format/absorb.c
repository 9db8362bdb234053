/* Adding one profile's tables to a builder. */
#include "format/bare_frames.h"
#include "format/builder.h"

typedef enum scope {
    EVERYTHING,
    TABLES,
    COMPILED_TABLES
} scope;

typedef struct absorption {
    mpd_builder *builder;
    const mpd_tables *from;
    bool drops_bare_frames;
    /* From the indexes of `from` to the builder's; MPD_NONE for what is dropped. */
    uint32_t *functions, *locations, *chains, *calls;
    mpd_u32s translated; /* only its room is used */
} absorption;

static void renumber(const mpd_sequence *sequence, const uint32_t *new_index, uint32_t *out) {
    for (size_t i = 0, count = sequence->count; i < count; i++)
        out[i] = new_index[sequence->items[i]];
}

static bool translate(absorption *self, const mpd_sequence *sequence, const uint32_t *new_index) {
    if (!mpd_vec_reserve(&self->translated, sequence->count))
        return false;
    renumber(sequence, new_index, self->translated.items);
    return true;
}

static bool is_dropped(const absorption *self, const mpd_sequence *sequence,
                       const uint32_t *new_index) {
    for (size_t i = 0; self->drops_bare_frames && i < sequence->count; i++) {
        if (new_index[sequence->items[i]] == MPD_NONE)
            return true;
    }
    return false;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it loses track of the arrays that translate is given */
static uint32_t absorb_stack(absorption *self, const mpd_stack *stack) {
    if (!translate(self, stack, self->chains))
        return MPD_NONE;
    return mpd_builder_stack(self->builder, self->translated.items, stack->count);
}

static bool absorb_chains(absorption *self) {
    const mpd_tables *from = self->from;
    for (size_t i = 0; i < from->functions.count; i++) {
        self->functions[i] = MPD_NONE;
        if (self->drops_bare_frames && mpd_function_is_bare(&from->functions.items[i].about))
            continue;
        self->functions[i] = mpd_builder_function(self->builder, &from->functions.items[i].about);
        if (self->functions[i] == MPD_NONE)
            return false;
        mpd_function_row *row = &self->builder->tables.functions.items[self->functions[i]];
        row->has_record |= from->functions.items[i].has_record;
        row->came_unnamed |= from->functions.items[i].came_unnamed;
    }
    for (size_t i = 0; i < from->locations.count; i++) {
        mpd_location location = from->locations.items[i];
        self->locations[i] = location.function = self->functions[location.function];
        if (location.function == MPD_NONE)
            continue;
        self->locations[i] = mpd_builder_location(self->builder, location);
        if (self->locations[i] == MPD_NONE)
            return false;
    }
    for (size_t i = 0; i < from->chains.count; i++) {
        const mpd_chain *chain = &from->chains.items[i];
        self->chains[i] = MPD_NONE;
        if (is_dropped(self, chain, self->locations))
            continue;
        if (!translate(self, chain, self->locations))
            return false;
        self->chains[i] = mpd_builder_chain(self->builder, self->translated.items, chain->count);
        if (self->chains[i] == MPD_NONE)
            return false;
    }
    return true;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static bool absorb_stacks(absorption *self, mpd_entry *const *entries, size_t count,
                          uint32_t *stacks) {
    size_t total = 1; /* so that even empty stacks have an address */
    for (size_t i = 0; i < count; i++)
        total += entries[i]->stack.count;
    if (!mpd_vec_reserve(&self->translated, total))
        return false;
    mpd_interned keys[MPD_INTERN_BATCH_SIZE] = {{0}};
    uint32_t *chains = self->translated.items;
    for (size_t i = 0; i < count; i++) {
        const mpd_stack *stack = &entries[i]->stack;
        renumber(stack, self->chains, chains);
        keys[i] = (mpd_interned){chains, stack->count * sizeof *chains};
        chains += stack->count;
    }
    return mpd_builder_stacks(self->builder, keys, count, stacks);
}

/* The builder is too large for the cache, so entries join it in batches whose waits overlap. */
static bool absorb_batch(absorption *self, mpd_entry *const *entries, size_t count,
                         uint64_t weight) {
    mpd_builder *builder = self->builder;
    uint32_t stacks[MPD_INTERN_BATCH_SIZE];
    if (!absorb_stacks(self, entries, count, stacks))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t record_of = entries[i]->record_of;
        if (record_of != MPD_USUAL_RECORDS)
            record_of = self->functions[record_of];
        if (!mpd_builder_entry(builder, stacks[i], record_of, &entries[i]->counters, weight))
            return false;
    }
    return true;
}

static bool absorb_entries(absorption *self, uint64_t weight) {
    size_t count = self->from->entries.count;
    for (size_t first = 0; first < count; first += MPD_INTERN_BATCH_SIZE) {
        if (!absorb_batch(self, self->from->entries.items + first,
                          MPD_MIN(count - first, MPD_INTERN_BATCH_SIZE), weight))
            return false;
    }
    return true;
}

static bool absorb_calls(absorption *self) {
    const mpd_tables *from = self->from;
    for (size_t i = 0; i < from->call_sites.count; i++) {
        const mpd_call_site_row *call = &from->call_sites.items[i];
        self->calls[i] = MPD_NONE;
        if (self->functions[call->record_of] == MPD_NONE ||
            is_dropped(self, &call->stack, self->chains))
            continue;
        uint32_t stack = absorb_stack(self, &call->stack);
        if (stack == MPD_NONE)
            return false;
        self->calls[i] =
            mpd_builder_call_site(self->builder, stack, self->functions[call->record_of]);
        if (self->calls[i] == MPD_NONE)
            return false;
    }
    for (size_t i = 0; i < from->callees.count; i++) {
        const mpd_callee *callee = &from->callees.items[i];
        uint32_t call = self->calls[callee->call];
        if (call != MPD_NONE && !mpd_builder_callee(self->builder, call, callee->guid))
            return false;
    }
    return true;
}

static bool absorb_leaves(absorption *self, uint64_t weight) {
    const mpd_tables *from = self->from;
    bool done = true;
    for (size_t i = 0; done && i < from->leaves.rows.count; i++) {
        mpd_leaf_row row = from->leaves.rows.items[i];
        row.chain = self->chains[row.chain];
        done = row.chain == MPD_NONE || mpd_builder_leaf(self->builder, row);
    }
    for (size_t i = 0; done && i < from->leaves.cuts.count; i++) {
        uint64_t cut = from->leaves.cuts.items[i];
        uint32_t chain = self->chains[cut >> 32];
        done = chain == MPD_NONE || mpd_builder_cut(self->builder, chain, (uint32_t)cut);
    }
    for (size_t i = 0; done && i < from->leaves.missing.count; i++) {
        mpd_missing_row old = from->leaves.missing.items[i];
        mpd_missing_row row = {old.code, mpd_renumbered_chain(self->chains, old.callee),
                               mpd_renumbered_chain(self->chains, old.caller)};
        bool is_left_out = (row.callee == MPD_NONE) != (old.callee == MPD_NONE) ||
                           (row.caller == MPD_NONE) != (old.caller == MPD_NONE);
        done = is_left_out || mpd_builder_missing_frames(self->builder, row);
    }
    for (size_t i = 0; done && i < from->unattributed.count; i++)
        done = mpd_builder_unattributed(self->builder, from->unattributed.items[i], weight);
    return done;
}

/* These tables have no hash index, so repeats are dropped after each input. */
static bool absorb_extras(mpd_builder *builder, const mpd_tables *from, uint64_t weight) {
    mpd_tables *tables = &builder->tables;
    mpd_runs_add(&tables->runs, &from->runs, weight);
    for (size_t i = 0; i < from->build_ids.count; i++) {
        if (!mpd_builder_build_id(builder, from->build_ids.items[i]))
            return false;
    }
    tables->build_ids.count = mpd_sort_unique(tables->build_ids.items, tables->build_ids.count,
                                              sizeof *tables->build_ids.items, mpd_compare_text);
    if (!mpd_vec_append(&tables->local_ids, from->local_ids.items, from->local_ids.count))
        return false;
    mpd_local_ids_sort(&tables->local_ids);
    for (size_t i = 0; i < from->accesses.count; i++) {
        mpd_access_fact fact = from->accesses.items[i];
        if (fact.kind == MPD_ACCESS_SAMPLED)
            fact.number = mpd_multiply_saturating(fact.number, weight);
        if (!mpd_builder_access(builder, fact))
            return false;
    }
    if (from->accesses.count)
        mpd_access_combine(&tables->accesses);
    return true;
}

static bool absorb(mpd_builder *builder, const mpd_tables *from, uint64_t weight,
                   uint32_t *chain_rows, scope wanted) {
    absorption self = {.builder = builder,
                       .from = from,
                       .drops_bare_frames = wanted == COMPILED_TABLES,
                       .functions = mpd_new_array(uint32_t, from->functions.count),
                       .locations = mpd_new_array(uint32_t, from->locations.count),
                       .calls = mpd_new_array(uint32_t, from->call_sites.count)};
    self.chains = chain_rows;
    bool done = self.functions && self.locations && self.chains && self.calls &&
                absorb_chains(&self) && (wanted != EVERYTHING || absorb_entries(&self, weight)) &&
                absorb_calls(&self) && absorb_leaves(&self, weight) &&
                mpd_places_absorb(&builder->tables.places, &builder->places, &from->places,
                                  self.locations, &builder->tables.storage) &&
                absorb_extras(builder, from, weight);
    free(self.functions);
    free(self.locations);
    free(self.calls);
    free(self.translated.items);
    return done;
}

bool mpd_builder_absorb(mpd_builder *builder, const mpd_tables *from, uint64_t weight) {
    uint32_t *chain_rows = mpd_new_array(uint32_t, from->chains.count);
    bool done = absorb(builder, from, weight, chain_rows, EVERYTHING);
    free(chain_rows);
    return done;
}

bool mpd_builder_absorb_noting_chains(mpd_builder *builder, const mpd_tables *from, uint64_t weight,
                                      uint32_t *chain_rows) {
    return absorb(builder, from, weight, chain_rows, EVERYTHING);
}

bool mpd_builder_absorb_tables(mpd_builder *builder, const mpd_tables *from, uint64_t weight,
                               uint32_t *chain_rows) {
    return absorb(builder, from, weight, chain_rows, TABLES);
}

bool mpd_builder_absorb_compiled_tables(mpd_builder *builder, const mpd_tables *from,
                                        uint32_t *chain_rows) {
    return absorb(builder, from, 1, chain_rows, COMPILED_TABLES);
}
