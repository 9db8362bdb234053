/* Each thread lists the frames of a slice of the symbols. One sort of all those frames then gives
 * the locations, from which the chains, places and functions are made side by side. */
#include "reader/symbolize/frame_tables.h"

#include "base/error.h"
#include "base/pages.h"
#include "base/parallel.h"

#include <string.h>

enum {
    SLICE_SIZE = 2048,
    RECENT_BITS = 12
};

typedef struct listed_frame {
    mpd_symbol_frame frame;
    bool is_inline;
} listed_frame;

typedef struct slice {
    MPD_VEC(listed_frame) frames;
    size_t first_frame; /* among those of all slices */
    uint32_t *items;    /* of its chains: rows of `frames` at first, and then locations */
    size_t item_count;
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
    mpd_symbol_frame *frames;
    bool *is_inline;
    mpd_keyed_row *keys; /* of the frames, by function, line and column */
    uint32_t *location_by_frame;

    mpd_chain *chains; /* one for each symbol, which is its tag */
    uint32_t *chain_by_symbol;
    mpd_arena names; /* of the functions */
} table_maker;

static bool is_same_frame(const listed_frame *a, const listed_frame *b) {
    return a->frame.function == b->frame.function && a->frame.file == b->frame.file &&
           a->frame.line_offset == b->frame.line_offset && a->frame.column == b->frame.column &&
           a->is_inline == b->is_inline;
}

/* The addresses of one compile unit are neighbours and share many inlined frames. `recent` finds
 * most of the repeats, and the sort finds the rest. */
static uint32_t list_frame(slice *part, uint32_t *recent, listed_frame frame) {
    uint64_t key =
        (uintptr_t)frame.frame.function ^ mpd_pair(frame.frame.line_offset, frame.frame.column);
    uint32_t *row = &recent[mpd_scramble(key, 0xd6e8feb86659fd93U) >> (64 - RECENT_BITS)];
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
    for (size_t i = first; i < end; i++)
        part->item_count += self->symbols[i].frame_count;
    uint32_t *item = part->items = mpd_arena_array(&part->storage, uint32_t, part->item_count);
    MPD_TRY_ALLOC(item && mpd_vec_reserve(&part->frames, part->item_count), err);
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
        self->frames[row] = *frame;
        self->is_inline[row] = part->frames.items[i].is_inline;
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
    self->frames = mpd_array_to_fill(mpd_symbol_frame, self->frame_count);
    self->is_inline = mpd_array_to_fill(bool, self->frame_count);
    self->location_by_frame = mpd_array_to_fill(uint32_t, self->frame_count);
    self->keys = mpd_array_to_fill(mpd_keyed_row, self->frame_count);
    return self->frame_count < MPD_NONE && self->frames && self->is_inline &&
           self->location_by_frame && self->keys &&
           !mpd_parallel_for(self->slice_count, self->threads, key_frames, self, NULL) &&
           mpd_sort_keyed_rows_on(self->threads, self->keys, self->frame_count);
}

/* The frame of a sorted key. Those lie all over memory, so it starts to fetch later ones. */
static inline const mpd_symbol_frame *frame_in_turn(const table_maker *self, size_t index) {
    if (index + 4 * MPD_PREFETCH_DISTANCE < self->frame_count) {
        const mpd_keyed_row *ahead = &self->keys[index + 2 * MPD_PREFETCH_DISTANCE];
        __builtin_prefetch(&self->frames[ahead[2 * MPD_PREFETCH_DISTANCE].index]);
        mpd_prefetch(self->frames[ahead->index].function, sizeof(mpd_function));
    }
    return &self->frames[self->keys[index].index];
}

/* The frames of one key make two locations if only some of them are inlined. */
static bool add_locations(table_maker *self) {
    mpd_tables *tables = &self->builder->tables;
    const mpd_keyed_row *keys = self->keys;
    size_t count = self->frame_count;
    if (!mpd_vec_reserve(&tables->locations, count))
        return false;
    uint32_t function = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool has_kind[2] = {false, false};
        for (; end < count && mpd_same_key(&keys[end], &keys[first]); end++)
            has_kind[self->is_inline[keys[end].index]] = true;
        uint32_t row = (uint32_t)tables->locations.count;
        for (size_t i = first; i < end; i++)
            self->location_by_frame[keys[i].index] =
                row + (has_kind[0] && self->is_inline[keys[i].index]);
        function += first > 0 && keys[first].high != keys[first - 1].high;
        for (uint32_t is_inline = 0; is_inline < 2; is_inline++) {
            if (has_kind[is_inline])
                tables->locations.items[tables->locations.count++] =
                    (mpd_location){function, (uint32_t)(keys[first].low >> 32),
                                   (uint32_t)keys[first].low, is_inline};
        }
    }
    return true;
}

/* Frames share the pointers to their files, which spares comparing paths. */
static bool add_places(const table_maker *self) {
    mpd_builder *builder = self->builder;
    mpd_map file_by_pointer = {0};
    bool done = mpd_vec_reserve(&builder->tables.places.rows, self->frame_count);
    for (size_t i = 0; done && i < self->frame_count; i++) {
        const mpd_symbol_frame *frame = frame_in_turn(self, i);
        if (!frame->file)
            continue;
        uint32_t *file = mpd_map_at(&file_by_pointer, (uintptr_t)frame->file);
        if (file && *file == MPD_NONE)
            *file = mpd_builder_file(builder, frame->file);
        done = file && *file != MPD_NONE &&
               mpd_builder_place(builder, self->location_by_frame[self->keys[i].index], *file,
                                 frame->function->line + frame->line_offset);
    }
    mpd_map_free(&file_by_pointer);
    return done;
}

static bool add_function(table_maker *self, mpd_function about) {
    const char *name = about.name, *file = about.file;
    about.name = name ? mpd_arena_copy(&self->names, name, strlen(name)) : NULL;
    about.file = file ? mpd_builder_text(self->builder, file, strlen(file)) : NULL;
    return !name == !about.name && !file == !about.file &&
           mpd_vec_push(&self->builder->tables.functions,
                        (mpd_function_row){.about = about, .came_unnamed = !name});
}

/* Several compile units may describe the function of one GUID. */
static bool add_functions(table_maker *self) {
    for (size_t i = 0; i < self->frame_count;) {
        mpd_function about = {.guid = self->keys[i].high};
        for (const mpd_function *last = NULL;
             i < self->frame_count && self->keys[i].high == about.guid; i++) {
            const mpd_function *described = frame_in_turn(self, i)->function;
            if (described != last)
                mpd_function_learn(&about, described);
            last = described;
        }
        if (!add_function(self, about))
            return false;
    }
    return true;
}

static bool add_chains(const table_maker *self) {
    for (size_t i = 0; i < self->slice_count; i++) {
        const slice *part = &self->slices[i];
        for (size_t j = 0; j < part->item_count; j++)
            part->items[j] = self->location_by_frame[part->first_frame + part->items[j]];
    }
    mpd_tables *tables = &self->builder->tables;
    if (!mpd_sort_sequences(self->chains, self->count, tables->locations.count, 1) ||
        !mpd_vec_reserve(&tables->chains, self->count))
        return false;
    uint32_t row = MPD_NONE; /* the empty chains come first */
    for (size_t i = 0; i < self->count; i++) {
        const mpd_chain *chain = &self->chains[i];
        mpd_prefetch_sequence(&self->chains[MPD_MIN(i + MPD_PREFETCH_DISTANCE, self->count - 1)]);
        if (chain->count && (i == 0 || mpd_sequence_compare(chain - 1, chain) != 0)) {
            row = (uint32_t)tables->chains.count++;
            tables->chains.items[row] = (mpd_chain){chain->items, chain->count, row};
        }
        self->chain_by_symbol[chain->tag] = row;
    }
    return true;
}

/* No two of these touch the same part of the builder. */
static mpd_status add_table(void *user, size_t job, unsigned worker, mpd_error *err) {
    (void)worker;
    MPD_TRY_ALLOC(job == 0   ? add_chains(user)
                  : job == 1 ? add_places(user)
                             : add_functions(user),
                  err);
    return MPD_OK;
}

static bool fill_empty_builder(mpd_builder *builder, const mpd_symbol *symbols, size_t count,
                               unsigned threads, uint32_t *chains) {
    table_maker self = {.builder = builder,
                        .symbols = symbols,
                        .count = count,
                        .threads = count > SLICE_SIZE ? threads : 1,
                        .slice_count = (count + SLICE_SIZE - 1) / SLICE_SIZE,
                        .chains = mpd_array_to_fill(mpd_chain, count)};
    self.chain_by_symbol = chains;
    self.slices = mpd_new_array(slice, self.slice_count);
    builder->has_sorted_frames = true;
    bool done = count < MPD_NONE && self.chains && self.slices && sort_frames(&self) &&
                add_locations(&self) && !mpd_parallel_for(3, self.threads, add_table, &self, NULL);
    mpd_arena_adopt(&builder->tables.storage, &self.names);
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
    free(self.is_inline);
    free(self.chains);
    free(self.keys);
    return done;
}

bool mpd_add_symbols(mpd_builder *builder, const mpd_symbol *symbols, size_t count,
                     unsigned threads, uint32_t *chains) {
    if (builder->tables.functions.count == 0 && builder->tables.entries.count == 0)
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
