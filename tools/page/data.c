#include "tools/page/data.h"

#include "base/sort.h"
#include "tools/page/dictionary.h"

#include <zlib.h>

enum {
    MAX_PACKED_SIZE = 3500000 /* with base64 and the page around it, under 5 MB */
};

enum {
    CONTEXT_MOVED = 1,
    CONTEXT_SITE_IS_GONE = 2 /* its site's place is one of the old profile */
};

typedef const page_entry *entry_pointer;

typedef struct packer {
    dictionary words;
    entry_pointer *entries; /* by stack, so that neighbours share much */
    size_t count;
    mpd_buffer contexts;
} packer;

static size_t shared_at_leaf(const page_entry *a, const page_entry *b) {
    size_t shared = 0;
    while (shared < a->call_count && shared < b->call_count && a->calls[shared] == b->calls[shared])
        shared++;
    return shared;
}

static int compare_stacks(const void *left, const void *right) {
    const page_entry *a = *(const entry_pointer *)left, *b = *(const entry_pointer *)right;
    if (a->side != b->side)
        return MPD_ORDER(a->side, b->side);
    size_t shared = shared_at_leaf(a, b);
    if (shared < a->call_count && shared < b->call_count)
        return MPD_ORDER(a->calls[shared], b->calls[shared]);
    return a->call_count != b->call_count ? MPD_ORDER(a->call_count, b->call_count)
                                          : MPD_ORDER(a->serial, b->serial);
}

/* The part of a stack that the previous one does not supply. */
typedef struct stretch {
    size_t start, end;
} stretch;

static stretch unshared_calls(const packer *self, size_t index) {
    const page_entry *entry = self->entries[index];
    if (index == 0 || self->entries[index - 1]->side != entry->side)
        return (stretch){0, entry->call_count};
    const page_entry *previous = self->entries[index - 1];
    stretch own = {shared_at_leaf(previous, entry), entry->call_count};
    size_t other = previous->call_count;
    while (other > 0 && own.end > own.start &&
           previous->calls[--other] == entry->calls[own.end - 1])
        own.end--;
    return own;
}

static void put_stacks(packer *self) {
    mpd_buffer *out = &self->contexts;
    size_t call_total = 0;
    for (size_t i = 0; i < self->count; i++)
        call_total += self->entries[i]->call_count;
    mpd_put_varint(out, self->count);
    mpd_put_varint(out, call_total);
    for (size_t i = 0; i < self->count; i++) {
        stretch own = unshared_calls(self, i);
        mpd_put_varint(out, own.start);
        mpd_put_varint(out, own.end - own.start);
        mpd_put_varint(out, self->entries[i]->call_count - own.end);
    }
    for (size_t i = 0; i < self->count; i++) {
        const page_entry *entry = self->entries[i];
        for (stretch own = unshared_calls(self, i); own.start < own.end; own.start++)
            mpd_put_varint(out,
                           dictionary_call(&self->words, entry->side, entry->calls[own.start]));
    }
}

static void put_sites(packer *self) {
    mpd_buffer *out = &self->contexts;
    const entry_pointer *entries = self->entries;
    for (size_t i = 0; i < self->count; i++)
        mpd_put_varint(out,
                       dictionary_frame(&self->words, entries[i]->site_side, &entries[i]->site));
    for (size_t i = 0; i < self->count; i++)
        mpd_put_varint(out, entries[i]->site_depth);
    for (size_t i = 0; i < self->count; i++)
        mpd_put_varint(out, (entries[i]->moved ? CONTEXT_MOVED : 0U) |
                                (entries[i]->site_side == SIDE_OLD ? CONTEXT_SITE_IS_GONE : 0U));
}

static void put_text(packer *self, const char *text) {
    mpd_put_varint(&self->contexts, dictionary_text(&self->words, text ? text : ""));
}

static const mpd_ranking *ranking_at(const packer *self, size_t index) {
    return self->words.sides->views[self->entries[index]->side]->ranking;
}

/* As much of an entry's row as it takes to ask which frames are missing. */
static mpd_rank_row row_at(const packer *self, size_t index) {
    const page_entry *entry = self->entries[index];
    return (mpd_rank_row){
        .calls = entry->calls, .call_count = entry->call_count, .leaf = entry->leaf};
}

static void put_leaves(packer *self) {
    const glossary *names = self->words.sides->views[SIDE_NEW]->glossary;
    for (size_t i = 0; i < self->count; i++)
        put_text(self, glossary_type_label(names, self->entries[i]->leaf.type));
    for (size_t i = 0; i < self->count; i++)
        put_text(self, self->entries[i]->leaf.type);
    for (size_t i = 0; i < self->count; i++) {
        leaf_text remark;
        mpd_rank_row row = row_at(self, i);
        self->contexts.failed |= !spell_stack_remark(&remark, ranking_at(self, i), &row);
        put_text(self, remark.text);
    }
}

static void put_gap(packer *self, size_t position, const mpd_missing_frames *missing) {
    leaf_text code;
    char name[sizeof code.text + sizeof "[no debug info: ]"];
    self->contexts.failed |= !spell_missing_frames(&code, missing);
    snprintf(name, sizeof name, "[no debug info: %s]", code.text);
    mpd_put_varint(&self->contexts, position + 1);
    put_text(self, name);
}

static void put_gaps(packer *self) {
    for (size_t i = 0; i < self->count; i++) {
        mpd_rank_row row = row_at(self, i);
        for (size_t position = 0; position <= row.call_count; position++) {
            const mpd_missing_frames *missing =
                mpd_ranking_missing_frames(ranking_at(self, i), &row, position);
            if (missing)
                put_gap(self, position, missing);
        }
        mpd_put_varint(&self->contexts, 0);
    }
}

static void put_float(mpd_buffer *out, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    mpd_put_u32(out, bits);
}

static void put_figures(packer *self, int side) {
    mpd_buffer *out = &self->contexts;
    for (page_sum which = 0; which < SUM_COUNT; which++) {
        bool is_shown = sides_know(self->words.sides, which);
        for (size_t i = 0; i < self->count; i++)
            mpd_put_varint(out, is_shown ? self->entries[i]->figures[side].sums[which] : 0);
    }
    for (size_t i = 0; i < self->count; i++)
        put_float(out, self->entries[i]->figures[side].lifetime_ms);
    for (size_t i = 0; i < self->count; i++)
        put_float(out, self->entries[i]->figures[side].density);
}

static bool put_everything(mpd_buffer *out, const page_entries *entries) {
    packer self = {.words.sides = entries->sides, .count = entries->list.count};
    self.entries = mpd_new_array(entry_pointer, self.count);
    if (!self.entries)
        return false;
    for (size_t i = 0; i < self.count; i++)
        self.entries[i] = &entries->list.items[i];
    mpd_sort((void *)self.entries, self.count, sizeof(entry_pointer), compare_stacks);
    put_stacks(&self);
    put_sites(&self);
    put_leaves(&self);
    for (int side = 0; side < entries->sides->count; side++)
        put_figures(&self, side);
    put_gaps(&self);
    bool done = !self.contexts.failed && dictionary_pack(&self.words, out);
    mpd_put(out, self.contexts.items, self.contexts.count);
    dictionary_free(&self.words);
    free((void *)self.entries);
    free(self.contexts.items);
    return done && !out->failed;
}

static bool pack_entries(page_data *out, const page_entries *entries) {
    mpd_buffer plain = {0};
    bool done = put_everything(&plain, entries);
    uLongf size = compressBound(plain.count);
    free(out->bytes);
    out->bytes = done ? malloc(size) : NULL;
    done = out->bytes && compress(out->bytes, &size, plain.items, plain.count) == Z_OK;
    out->size = size;
    free(plain.items);
    return done;
}

bool pack_page_data(page_data *out, page_entries *entries) {
    *out = (page_data){0};
    while (pack_entries(out, entries)) {
        if (out->size <= MAX_PACKED_SIZE)
            return true;
        /* Aim a tenth low: fewer contexts have less to share. */
        page_entries_fold(entries, entries->list.count * (MAX_PACKED_SIZE / 10 * 9) / out->size);
    }
    return false;
}
