#include "tools/page/data.h"

#include "base/sort.h"
#include "tools/page/dictionary.h"

#include <math.h>
#include <zlib.h>

enum {
    MAX_PACKED_SIZE = 3500000, /* with base64 and the page around it, under 5 MB */
    MAX_CONTEXTS = 200000,     /* these two bound the browser's time and memory */
    MAX_FRAMES = 24000000
};

enum {
    CONTEXT_MOVED = 1,
    CONTEXT_SITE_IS_GONE = 2 /* its site's place is one of the old profile */
};

typedef struct packer {
    dictionary words;
    MPD_VEC(page_entry) entries; /* by stack, so that neighbours share much */
    mpd_buffer contexts;
} packer;

static size_t shared_at_leaf(const mpd_rank_row *a, const mpd_rank_row *b) {
    size_t shared = 0;
    while (shared < a->call_count && shared < b->call_count && a->calls[shared] == b->calls[shared])
        shared++;
    return shared;
}

static int compare_stacks(const void *left, const void *right) {
    const page_entry *first = left, *second = right;
    if (first->side != second->side)
        return MPD_ORDER(first->side, second->side);
    const mpd_rank_row *a = shown_row(first), *b = shown_row(second);
    size_t shared = shared_at_leaf(a, b);
    if (shared < a->call_count && shared < b->call_count)
        return MPD_ORDER(a->calls[shared], b->calls[shared]);
    return a->call_count != b->call_count ? MPD_ORDER(a->call_count, b->call_count)
                                          : MPD_ORDER(first->serial, second->serial);
}

/* The part of a stack that the previous one does not supply. */
typedef struct stretch {
    size_t start, end;
} stretch;

static stretch unshared_calls(const packer *self, size_t index) {
    const page_entry *entry = &self->entries.items[index];
    const mpd_rank_row *row = shown_row(entry);
    if (index == 0 || entry[-1].side != entry->side)
        return (stretch){0, row->call_count};
    const mpd_rank_row *previous = shown_row(&entry[-1]);
    stretch own = {shared_at_leaf(previous, row), row->call_count};
    for (size_t other = previous->call_count;
         other > 0 && own.end > own.start && previous->calls[other - 1] == row->calls[own.end - 1];
         other--)
        own.end--;
    return own;
}

static void put_stacks(packer *self) {
    mpd_buffer *out = &self->contexts;
    const page_entry *entries = self->entries.items;
    size_t count = self->entries.count, call_total = 0;
    for (size_t i = 0; i < count; i++)
        call_total += shown_row(&entries[i])->call_count;
    mpd_put_varint(out, count);
    mpd_put_varint(out, call_total);
    for (size_t i = 0; i < count; i++) {
        stretch own = unshared_calls(self, i);
        mpd_put_varint(out, own.start);
        mpd_put_varint(out, own.end - own.start);
        mpd_put_varint(out, shown_row(&entries[i])->call_count - own.end);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t *calls = shown_row(&entries[i])->calls;
        for (stretch own = unshared_calls(self, i); own.start < own.end; own.start++)
            mpd_put_varint(out, dictionary_call(&self->words, entries[i].side, calls[own.start]));
    }
}

static void put_sites(packer *self) {
    mpd_buffer *out = &self->contexts;
    const page_entry *entries = self->entries.items;
    size_t count = self->entries.count;
    for (size_t i = 0; i < count; i++) {
        const mpd_frame *site = entries[i].new_site;
        mpd_put_varint(
            out, site ? dictionary_frame(&self->words, SIDE_NEW, site)
                      : dictionary_frame(&self->words, SIDE_OLD, &shown_row(&entries[i])->site));
    }
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, shown_row(&entries[i])->site_depth);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, (entries[i].moved ? CONTEXT_MOVED : 0U) |
                                (entries[i].new_site ? 0U : CONTEXT_SITE_IS_GONE));
    for (size_t i = 0; i < count; i++) {
        const char *type = shown_row(&entries[i])->leaf.type;
        mpd_put_varint(out, dictionary_text(&self->words, type ? type : ""));
    }
    for (size_t i = 0; i < count; i++) {
        leaf_text remark;
        out->failed |= !spell_leaf(&remark, &shown_row(&entries[i])->leaf, true);
        mpd_put_varint(out, dictionary_text(&self->words, remark.text));
    }
}

static const mpd_rank_row *figures_at(const packer *self, size_t index, int side) {
    static const mpd_rank_row absent = {.lifetime_ms = NAN, .density = NAN};
    const mpd_rank_row *row = self->entries.items[index].rows[side];
    return row ? row : &absent;
}

static void put_float(mpd_buffer *out, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    mpd_put_u32(out, bits);
}

static void put_figures(packer *self, int side) {
    mpd_buffer *out = &self->contexts;
    size_t count = self->entries.count;
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, figures_at(self, i, side)->contexts);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, figures_at(self, i, side)->bytes);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, figures_at(self, i, side)->allocations);
    for (size_t i = 0; i < count; i++)
        put_float(out, figures_at(self, i, side)->lifetime_ms);
    for (size_t i = 0; i < count; i++)
        put_float(out, figures_at(self, i, side)->density);
}

static bool put_everything(mpd_buffer *out, const page_entries *entries, size_t count) {
    packer self = {.words.entries = entries};
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        const page_entry *entry = &entries->list.items[i];
        done = !shown_row(entry)->call_count || mpd_vec_push(&self.entries, *entry);
    }
    mpd_sort(self.entries.items, self.entries.count, sizeof(page_entry), compare_stacks);
    put_stacks(&self);
    put_sites(&self);
    for (int side = 0; side < entries->side_count; side++)
        put_figures(&self, side);
    done = done && !self.contexts.failed && dictionary_pack(&self.words, out);
    mpd_put(out, self.contexts.items, self.contexts.count);
    dictionary_free(&self.words);
    free(self.entries.items);
    free(self.contexts.items);
    return done && !out->failed;
}

static bool pack_entries(page_data *out, const page_entries *entries) {
    mpd_buffer plain = {0};
    bool done = put_everything(&plain, entries, out->entry_count);
    uLongf size = compressBound(plain.count);
    free(out->bytes);
    out->bytes = done ? malloc(size) : NULL;
    done = out->bytes && compress(out->bytes, &size, plain.items, plain.count) == Z_OK;
    out->size = size;
    free(plain.items);
    return done;
}

static size_t entries_within_limits(const page_entries *entries, size_t limit) {
    size_t count = 0, frames = 0;
    for (; count < MPD_MIN(entries->list.count, MPD_MIN(limit, MAX_CONTEXTS)); count++) {
        const page_entry *entry = &entries->list.items[count];
        const mpd_rank_row *row = shown_row(entry);
        for (size_t i = 0, frame_count; i < row->call_count; i++) {
            mpd_ranking_call(entries->sides[entry->side]->ranking, row->calls[i], &frame_count);
            frames += frame_count;
        }
        if (frames > MAX_FRAMES)
            break;
    }
    return count;
}

bool pack_page_data(page_data *out, const page_entries *entries, size_t limit) {
    *out = (page_data){.entry_count = entries_within_limits(entries, limit)};
    while (pack_entries(out, entries)) {
        if (out->size <= MAX_PACKED_SIZE)
            return true;
        /* Aim a tenth low: fewer contexts have less to share. */
        out->entry_count = out->entry_count * (MAX_PACKED_SIZE / 10 * 9) / out->size;
    }
    return false;
}
