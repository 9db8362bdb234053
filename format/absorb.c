/* Adding one profile's tables to a builder. */
#include "format/builder.h"

typedef struct absorption {
    mpd_builder *builder;
    const mpd_tables *from;
    /* From the indexes of `from` to the builder's. */
    uint32_t *functions, *locations, *chains, *calls;
    mpd_u32s translated;
} absorption;

static bool translate(absorption *self, const mpd_sequence *sequence, const uint32_t *new_index) {
    self->translated.count = 0;
    if (!mpd_vec_reserve(&self->translated, sequence->count))
        return false;
    for (size_t i = 0; i < sequence->count; i++)
        self->translated.items[i] = new_index[sequence->items[i]];
    return true;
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
        self->functions[i] = mpd_builder_function(self->builder, &from->functions.items[i].about);
        if (self->functions[i] == MPD_NONE)
            return false;
        mpd_function_row *row = &self->builder->tables.functions.items[self->functions[i]];
        row->has_record |= from->functions.items[i].has_record;
    }
    for (size_t i = 0; i < from->locations.count; i++) {
        mpd_location location = from->locations.items[i];
        location.function = self->functions[location.function];
        self->locations[i] = mpd_builder_location(self->builder, location);
        if (self->locations[i] == MPD_NONE)
            return false;
    }
    for (size_t i = 0; i < from->chains.count; i++) {
        const mpd_chain *chain = &from->chains.items[i];
        if (!translate(self, chain, self->locations))
            return false;
        self->chains[i] = mpd_builder_chain(self->builder, self->translated.items, chain->count);
        if (self->chains[i] == MPD_NONE)
            return false;
    }
    return true;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static bool absorb_entries(absorption *self, uint64_t weight) {
    for (size_t i = 0; i < self->from->entries.count; i++) {
        const mpd_entry *entry = self->from->entries.items[i];
        uint32_t stack = absorb_stack(self, &entry->stack);
        uint32_t owner =
            entry->owner == MPD_USUAL_OWNERS ? MPD_USUAL_OWNERS : self->functions[entry->owner];
        if (stack == MPD_NONE ||
            !mpd_builder_entry(self->builder, stack, owner, &entry->counters, weight))
            return false;
    }
    return true;
}

static bool absorb_calls(absorption *self) {
    const mpd_tables *from = self->from;
    for (size_t i = 0; i < from->calls.count; i++) {
        const mpd_call *call = &from->calls.items[i];
        uint32_t stack = absorb_stack(self, &call->stack);
        if (stack == MPD_NONE)
            return false;
        self->calls[i] = mpd_builder_call(self->builder, stack, self->functions[call->owner]);
        if (self->calls[i] == MPD_NONE)
            return false;
    }
    for (size_t i = 0; i < from->callees.count; i++) {
        const mpd_callee *callee = &from->callees.items[i];
        if (!mpd_builder_callee(self->builder, self->calls[callee->call], callee->guid))
            return false;
    }
    return true;
}

/* These tables have no hash index, so repeats are dropped after each input. */
static bool absorb_extras(mpd_builder *builder, const mpd_tables *from, uint64_t weight) {
    mpd_tables *tables = &builder->tables;
    for (size_t i = 0; i < from->build_ids.count; i++) {
        if (!mpd_builder_build_id(builder, from->build_ids.items[i]))
            return false;
    }
    tables->build_ids.count = mpd_sort_unique(tables->build_ids.items, tables->build_ids.count,
                                              sizeof *tables->build_ids.items, mpd_compare_text);
    for (size_t i = 0; i < from->accesses.count; i++) {
        mpd_access_fact fact = from->accesses.items[i];
        if (fact.kind == MPD_ACCESS_SAMPLED)
            fact.number = mpd_multiply_saturating(fact.number, weight);
        if (!mpd_builder_access(builder, fact))
            return false;
    }
    if (from->accesses.count)
        mpd_access_combine(&tables->accesses);
    return !from->pgo.head || mpd_builder_pgo(builder, &from->pgo);
}

bool mpd_builder_absorb(mpd_builder *builder, const mpd_tables *from, uint64_t weight) {
    absorption self = {.builder = builder,
                       .from = from,
                       .functions = mpd_new_array(uint32_t, from->functions.count),
                       .locations = mpd_new_array(uint32_t, from->locations.count),
                       .chains = mpd_new_array(uint32_t, from->chains.count),
                       .calls = mpd_new_array(uint32_t, from->calls.count)};
    bool done = self.functions && self.locations && self.chains && self.calls &&
                absorb_chains(&self) && absorb_entries(&self, weight) && absorb_calls(&self) &&
                absorb_extras(builder, from, weight);
    free(self.functions);
    free(self.locations);
    free(self.chains);
    free(self.calls);
    free(self.translated.items);
    return done;
}
