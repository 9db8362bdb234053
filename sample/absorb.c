#include "sample/absorb.h"

#include "base/prefetch.h"

#include <string.h>

enum {
    BATCH_SIZE = 128,
    PREFETCHED_CELLS = 32
};

typedef struct absorber {
    mpd_sample_builder *builder;
    mpd_sample_listing *listing;
    mpd_sample_treatment treatment;
    /* What the builder has for each of the listing's. */
    uint32_t *names;
    mpd_sample_node **contexts, **functions;
} absorber;

static inline uint64_t weigh(absorber *self, uint64_t count) {
    if (!__builtin_mul_overflow(count, self->treatment.weight, &count))
        return count;
    self->builder->saturated = true;
    return UINT64_MAX;
}

static uint32_t find_name(const absorber *self, mpd_listed_name listed) {
    mpd_sample_builder *builder = self->builder;
    uint32_t name = listed.text ? mpd_sample_name_of_text(builder, listed.text, listed.size_or_guid)
                                : mpd_sample_name_of_guid(builder, listed.size_or_guid);
    if (name == MPD_NONE || !self->treatment.renames->count)
        return name;
    uint32_t rename = mpd_map_get(self->treatment.renames, builder->names.items[name].guid);
    if (rename == MPD_NONE)
        return name;
    const char *text = self->treatment.rename_list[rename].to;
    return mpd_sample_name_of_text(builder, text, strlen(text));
}

static void find_names(absorber *self) {
    const mpd_listed_name *listed = self->listing->names.items;
    size_t count = self->listing->names.count;
    for (size_t first = 0; first < count; first += MPD_INTERN_BATCH_SIZE) {
        size_t end = MPD_MIN(count, first + MPD_INTERN_BATCH_SIZE), texts = 0;
        mpd_interned batch[MPD_INTERN_BATCH_SIZE];
        for (size_t i = first; i < end; i++) {
            if (listed[i].text)
                batch[texts++] = (mpd_interned){(void *)listed[i].text, listed[i].size_or_guid};
            else
                mpd_map_prefetch(&self->builder->name_of_guid, listed[i].size_or_guid);
        }
        mpd_intern_prefetch(&self->builder->texts, batch, texts);
        for (size_t i = first; i < end; i++)
            self->names[i] = find_name(self, listed[i]);
    }
}

/* As in LLVM, the locations of a context keep all their bits. */
static mpd_sample_node *find_root(absorber *self, const mpd_listed_function *function) {
    if (!function->has_context) {
        mpd_sample_frame frame = {.name = self->names[function->name]};
        return mpd_sample_function_at(self->builder, &frame, 1);
    }
    if (!self->contexts[function->name] && !self->builder->failed) {
        mpd_listed_context context = self->listing->contexts.items[function->name];
        mpd_sample_frame *frames = &self->listing->frames.items[context.first_frame];
        for (size_t i = 0; i < context.frame_count; i++)
            frames[i].name = self->names[frames[i].name];
        self->contexts[function->name] =
            mpd_sample_function_at(self->builder, frames, context.frame_count);
    }
    return self->contexts[function->name];
}

static mpd_sample_node *find_node(absorber *self, const mpd_listed_function *function) {
    if (function->parent == MPD_NONE)
        return find_root(self, function);
    return mpd_sample_inlinee_at(self->builder, self->functions[function->parent],
                                 function->location & self->treatment.location_mask,
                                 self->names[function->name]);
}

static bool add_totals(absorber *self, size_t index, mpd_sample_node *found) {
    mpd_sample_builder *builder = self->builder;
    const mpd_listed_function *function = &self->listing->functions.items[index];
    mpd_sample_node *node = mpd_sample_version(builder, found, function->checksum);
    if (!node)
        return false;
    self->functions[index] = node;
    node->hint = 0;
    mpd_sample_add(builder, &node->total, weigh(self, function->total));
    mpd_sample_add(builder, &node->head, weigh(self, function->head));
    node->attributes |= function->attributes;
    for (size_t i = 0; i < MPD_MIN(node->cell_count, PREFETCHED_CELLS); i += 2)
        __builtin_prefetch(&node->cells[i]);
    return true;
}

/* Each step down a tree misses the cache twice. Going down many trees one level at a time lets
 * those waits overlap. Returns the index after the batch, or 0 if memory ran out. */
static size_t add_batch(absorber *self, size_t first) {
    const mpd_listed_function *functions = self->listing->functions.items;
    size_t end = MPD_MIN(first + BATCH_SIZE, self->listing->functions.count);
    uint32_t waiting[BATCH_SIZE], level[BATCH_SIZE];
    mpd_sample_node *found[BATCH_SIZE];
    for (size_t i = first; i < end; i++)
        waiting[i - first] = (uint32_t)i;
    for (size_t left = end - first; left;) {
        size_t ready = 0, kept = 0;
        for (size_t i = 0; i < left; i++) {
            const mpd_listed_function *function = &functions[waiting[i]];
            if (function->parent != MPD_NONE && !self->functions[function->parent]) {
                waiting[kept++] = waiting[i];
                continue;
            }
            found[ready] = find_node(self, function);
            mpd_prefetch(found[ready], sizeof(mpd_sample_node) - 1);
            level[ready++] = waiting[i];
        }
        for (size_t i = 0; i < ready; i++) {
            if (!add_totals(self, level[i], found[i]))
                return 0;
        }
        left = kept;
    }
    for (size_t i = first; i < end; i++)
        self->functions[i]->hint = 0;
    return end;
}

static void add_functions(absorber *self) {
    const mpd_sample_listing *listing = self->listing;
    const mpd_listed_count *count = listing->counts.items;
    size_t counts_left = listing->counts.count;
    for (size_t added = 0; added < listing->functions.count;) {
        added = add_batch(self, added);
        if (!added)
            return;
        for (; counts_left && count->function < added; count++, counts_left--) {
            mpd_sample_cell_kind kind = count->what >> MPD_LISTED_NAME_BITS;
            uint32_t name = count->what & ((1U << MPD_LISTED_NAME_BITS) - 1);
            mpd_sample_add_count(self->builder, self->functions[count->function],
                                 count->location & self->treatment.location_mask, kind,
                                 kind == MPD_CELL_LINE ? 0 : self->names[name],
                                 weigh(self, count->count));
        }
    }
}

void mpd_sample_absorb(mpd_sample_builder *builder, mpd_sample_listing *listing,
                       const mpd_sample_treatment *treatment) {
    absorber self = {.builder = builder,
                     .listing = listing,
                     .treatment = *treatment,
                     .names = mpd_new_array(uint32_t, listing->names.count),
                     .contexts = mpd_new_array(mpd_sample_node *, listing->contexts.count),
                     .functions = mpd_new_array(mpd_sample_node *, listing->functions.count)};
    builder->saturated |= listing->saturated;
    if (self.names && self.contexts && self.functions) {
        find_names(&self);
        add_functions(&self);
    } else {
        builder->failed = true;
    }
    for (size_t i = 0; !treatment->drop_symbols && i < listing->symbols.count; i++)
        mpd_sample_add_symbol(builder, listing->symbols.items[i].text,
                              listing->symbols.items[i].size_or_guid);
    free(self.names);
    free(self.contexts);
    free(self.functions);
}
