/* Each thread lists the frames of a slice of the symbols. One sort of all those frames then gives
 * the functions and locations, and a second gives the chains. */
#include "reader/symbolize/frame_tables.h"

#include "base/error.h"
#include "base/pages.h"
#include "base/parallel.h"

#include <string.h>

enum {
    SLICE_SIZE = 2048,
    RECENT_BITS = 12,
    LOCATIONS_IN_A_KEY = 4
};

typedef struct listed_frame {
    mpd_symbol_frame frame;
    bool is_inline;
} listed_frame;

typedef struct slice {
    MPD_VEC(listed_frame) frames;
    size_t first_frame; /* among those of all slices */
    uint32_t *items;    /* of its chains: rows of `frames` at first, and then locations */
    mpd_local_ids local_ids;
    mpd_arena storage;
} slice;

typedef struct table_maker {
    mpd_builder *builder;
    const mpd_symbol *symbols;
    size_t count;
    unsigned threads;
    slice *slices;
    size_t slice_count;

    size_t frame_count;
    listed_frame *frames;
    uint32_t *location_by_frame;
    mpd_map file_by_pointer;

    mpd_chain *chains;   /* one for each symbol, which is its tag */
    mpd_keyed_row *keys; /* of the frames, and then of the chains */
} table_maker;

static bool is_same_frame(const listed_frame *a, const listed_frame *b) {
    return a->frame.function == b->frame.function && a->frame.file == b->frame.file &&
           a->frame.line_offset == b->frame.line_offset && a->frame.column == b->frame.column &&
           a->is_inline == b->is_inline;
}

/* The addresses of one compile unit are neighbours and share many inlined frames. `recent` finds
 * most of the repeats, and the sort finds the rest. */
static uint32_t list_frame(slice *part, uint32_t *recent, listed_frame frame) {
    uint64_t place = mpd_pair(frame.frame.line_offset << 16 ^ frame.frame.column, 0);
    uint32_t *row = &recent[mpd_scramble((uintptr_t)frame.frame.function, place | 0x9e3779b1U) >>
                            (64 - RECENT_BITS)];
    if (*row < part->frames.count && is_same_frame(&part->frames.items[*row], &frame))
        return *row;
    *row = (uint32_t)part->frames.count;
    return *row != MPD_NONE && mpd_vec_push(&part->frames, frame) ? *row : MPD_NONE;
}

static bool list_local_id(slice *part, const mpd_symbol *symbol) {
    if (!symbol->frame_count || !symbol->link_guid)
        return true;
    mpd_local_id id = {symbol->frames[symbol->frame_count - 1].function->guid, symbol->link_guid};
    mpd_local_ids *ids = &part->local_ids;
    return (ids->count && mpd_local_id_compare(&ids->items[ids->count - 1], &id) == 0) ||
           mpd_vec_push(ids, id);
}

static mpd_status list_frames(void *user, size_t first, size_t end, unsigned worker,
                              mpd_error *err) {
    (void)worker;
    const table_maker *self = user;
    slice *part = &self->slices[first / SLICE_SIZE];
    uint32_t recent[1 << RECENT_BITS] = {0};
    size_t total = 0;
    for (size_t i = first; i < end; i++)
        total += self->symbols[i].frame_count;
    uint32_t *item = part->items = mpd_arena_array(&part->storage, uint32_t, total);
    MPD_TRY_ALLOC(item && mpd_vec_reserve(&part->frames, total), err);
    for (size_t i = first; i < end; i++) {
        const mpd_symbol *symbol = &self->symbols[i];
        self->chains[i] = (mpd_chain){item, symbol->frame_count, (uint32_t)i};
        for (size_t depth = 0; depth < symbol->frame_count; depth++) {
            listed_frame frame = {symbol->frames[depth], depth + 1 < symbol->frame_count};
            MPD_TRY_ALLOC((*item++ = list_frame(part, recent, frame)) != MPD_NONE, err);
        }
        MPD_TRY_ALLOC(list_local_id(part, symbol), err);
    }
    return MPD_OK;
}

static mpd_status key_frames(void *user, size_t job, unsigned worker, mpd_error *err) {
    (void)worker, (void)err;
    const table_maker *self = user;
    slice *part = &self->slices[job];
    for (size_t i = 0; i < part->frames.count; i++) {
        const mpd_symbol_frame *frame = &part->frames.items[i].frame;
        uint32_t row = (uint32_t)(part->first_frame + i);
        self->frames[row] = part->frames.items[i];
        self->keys[row] = (mpd_keyed_row){frame->function->guid,
                                          mpd_pair(frame->line_offset, frame->column), row};
    }
    return MPD_OK;
}

static bool sort_frames(table_maker *self) {
    if (mpd_parallel_slices(self->count, SLICE_SIZE, self->threads, list_frames, self, NULL))
        return false;
    for (size_t i = 0; i < self->slice_count; i++) {
        self->slices[i].first_frame = self->frame_count;
        self->frame_count += self->slices[i].frames.count;
    }
    self->frames = mpd_array_to_fill(listed_frame, self->frame_count);
    self->location_by_frame = mpd_array_to_fill(uint32_t, self->frame_count);
    self->keys = mpd_array_to_fill(mpd_keyed_row, MPD_MAX(self->frame_count, self->count));
    return self->frame_count < MPD_NONE && self->frames && self->location_by_frame && self->keys &&
           !mpd_parallel_for(self->slice_count, self->threads, key_frames, self, NULL) &&
           mpd_sort_keyed_rows(self->keys, self->frame_count);
}

/* Frames share the pointers to their files, which spares comparing paths. */
static bool add_place(table_maker *self, uint32_t location, const mpd_symbol_frame *frame) {
    if (!frame->file)
        return true;
    uint32_t *file = mpd_map_at(&self->file_by_pointer, (uintptr_t)frame->file);
    if (file && *file == MPD_NONE)
        *file = mpd_builder_file(self->builder, frame->file);
    return file && *file != MPD_NONE &&
           mpd_builder_place(self->builder, location, *file,
                             frame->function->line + frame->line_offset);
}

/* The `count` frames of `keys` have one function, line and column. Adds the location of those that
 * are inlined, or of those that are not. */
static bool add_location(table_maker *self, const mpd_keyed_row *keys, size_t count,
                         bool is_inline) {
    mpd_tables *tables = &self->builder->tables;
    uint32_t row = (uint32_t)tables->locations.count;
    for (size_t i = 0; i < count; i++) {
        const listed_frame *listed = &self->frames[keys[i].index];
        if (listed->is_inline != is_inline)
            continue;
        tables->locations.items[row] =
            (mpd_location){(uint32_t)tables->functions.count, listed->frame.line_offset,
                           listed->frame.column, is_inline};
        tables->locations.count = row + 1;
        self->location_by_frame[keys[i].index] = row;
        if (!add_place(self, row, &listed->frame))
            return false;
    }
    return true;
}

/* The `count` frames of `keys` have one GUID, which several compile units may describe. */
static bool add_function(table_maker *self, const mpd_keyed_row *keys, size_t count) {
    mpd_tables *tables = &self->builder->tables;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end].low == keys[first].low)
            end++;
        if (!add_location(self, keys + first, end - first, false) ||
            !add_location(self, keys + first, end - first, true))
            return false;
    }
    mpd_function_row row = {.about.guid = keys->high};
    const mpd_function *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const mpd_function *described = self->frames[keys[i].index].frame.function;
        if (described != last)
            mpd_function_learn(&row.about, last = described);
    }
    const char *name = row.about.name, *file = row.about.file;
    row.came_unnamed = !name;
    row.about.name = name ? mpd_arena_copy(&tables->storage, name, strlen(name)) : NULL;
    row.about.file = file ? mpd_builder_text(self->builder, file, strlen(file)) : NULL;
    return !name == !row.about.name && !file == !row.about.file &&
           mpd_vec_push(&tables->functions, row);
}

static bool add_functions(table_maker *self) {
    mpd_tables *tables = &self->builder->tables;
    const mpd_keyed_row *keys = self->keys;
    size_t count = self->frame_count;
    if (!mpd_vec_reserve(&tables->locations, count) ||
        !mpd_vec_reserve(&tables->places.rows, count))
        return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        /* Functions in the order of their GUIDs lie all over memory. */
        for (; end < count && keys[end].high == keys[first].high; end++) {
            if (end + 4 * MPD_PREFETCH_DISTANCE >= count)
                continue;
            const mpd_keyed_row *ahead = &keys[end + 2 * MPD_PREFETCH_DISTANCE];
            __builtin_prefetch(&self->frames[ahead[2 * MPD_PREFETCH_DISTANCE].index]);
            mpd_prefetch(self->frames[ahead->index].frame.function, 64);
        }
        if (!add_function(self, keys + first, end - first))
            return false;
    }
    return true;
}

/* Its key is its first locations, each plus one, so that a shorter chain comes first. */
static mpd_status key_chains(void *user, size_t first, size_t end, unsigned worker,
                             mpd_error *err) {
    (void)worker, (void)err;
    const table_maker *self = user;
    const slice *part = &self->slices[first / SLICE_SIZE];
    uint32_t *item = part->items;
    for (size_t i = first; i < end; i++) {
        uint32_t key[LOCATIONS_IN_A_KEY] = {0};
        for (size_t depth = 0; depth < self->chains[i].count; depth++, item++) {
            *item = self->location_by_frame[part->first_frame + *item];
            if (depth < LOCATIONS_IN_A_KEY)
                key[depth] = *item + 1;
        }
        self->keys[i] =
            (mpd_keyed_row){mpd_pair(key[0], key[1]), mpd_pair(key[2], key[3]), (uint32_t)i};
    }
    return MPD_OK;
}

/* The `count` chains of `keys` have one key, and may differ after it. */
static bool add_tied_chains(const table_maker *self, const mpd_keyed_row *keys, size_t count,
                            uint32_t *chain_by_symbol) {
    mpd_tables *tables = &self->builder->tables;
    mpd_chain *all = tables->chains.items, *tied = all + tables->chains.count;
    for (size_t i = 0; i < count; i++)
        tied[i] = self->chains[keys[i].index];
    if ((uint32_t)keys->low && !mpd_sort_sequences(tied, count, tables->locations.count, 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        mpd_chain chain = tied[i];
        uint32_t next = (uint32_t)tables->chains.count;
        if (i == 0 || mpd_sequence_compare(&all[next - 1], &chain) != 0)
            all[tables->chains.count++] = (mpd_chain){chain.items, chain.count, next};
        chain_by_symbol[chain.tag] = (uint32_t)tables->chains.count - 1;
    }
    return true;
}

static bool add_chains(table_maker *self, uint32_t *chain_by_symbol) {
    const mpd_keyed_row *keys = self->keys;
    if (mpd_parallel_slices(self->count, SLICE_SIZE, self->threads, key_chains, self, NULL) ||
        !mpd_sort_keyed_rows(self->keys, self->count) ||
        !mpd_vec_reserve(&self->builder->tables.chains, self->count))
        return false;
    size_t end = 0;
    while (end < self->count && keys[end].high == 0)
        chain_by_symbol[keys[end++].index] = MPD_NONE;
    for (size_t first = end; first < self->count; first = end) {
        while (end < self->count && keys[end].high == keys[first].high &&
               keys[end].low == keys[first].low)
            end++;
        if (!add_tied_chains(self, keys + first, end - first, chain_by_symbol))
            return false;
    }
    return true;
}

static bool fill_empty_builder(mpd_builder *builder, const mpd_symbol *symbols, size_t count,
                               unsigned threads, uint32_t *chains) {
    table_maker self = {.builder = builder,
                        .symbols = symbols,
                        .count = count,
                        .threads = threads,
                        .slice_count = (count + SLICE_SIZE - 1) / SLICE_SIZE,
                        .chains = mpd_array_to_fill(mpd_chain, count)};
    self.slices = mpd_new_array(slice, self.slice_count);
    builder->has_sorted_frames = true;
    bool done = count < MPD_NONE && self.chains && self.slices && sort_frames(&self) &&
                add_functions(&self) && add_chains(&self, chains);
    for (size_t i = 0; self.slices && i < self.slice_count; i++) {
        slice *part = &self.slices[i];
        done = done && mpd_vec_append(&builder->tables.local_ids, part->local_ids.items,
                                      part->local_ids.count);
        mpd_arena_adopt(&builder->tables.storage, &part->storage);
        free(part->frames.items);
        free(part->local_ids.items);
    }
    free(self.slices);
    free(self.frames);
    free(self.location_by_frame);
    mpd_map_free(&self.file_by_pointer);
    free(self.chains);
    free(self.keys);
    return done;
}

bool mpd_add_symbols(mpd_builder *builder, const mpd_symbol *symbols, size_t count,
                     unsigned threads, uint32_t *chains) {
    if (builder->tables.functions.count == 0)
        return fill_empty_builder(builder, symbols, count, threads, chains);
    mpd_builder apart = {0};
    uint32_t *new_chain = mpd_new_array(uint32_t, count);
    bool done = new_chain && fill_empty_builder(&apart, symbols, count, threads, chains) &&
                mpd_builder_absorb_tables(builder, &apart.tables, 1, new_chain);
    for (size_t i = 0; done && i < count; i++)
        chains[i] = chains[i] == MPD_NONE ? MPD_NONE : new_chain[chains[i]];
    mpd_builder_clear(&apart);
    free(new_chain);
    return done;
}
