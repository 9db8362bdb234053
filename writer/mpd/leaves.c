/* Sections `leaves`, `members`, `missing` and `unattributed`. */
#include "base/search.h"
#include "writer/mpd/encoding.h"

typedef struct dictionary {
    mpd_strings texts;
    MPD_VEC(const mpd_type *) types;
} dictionary;

static int compare_types(const void *left, const void *right) {
    return mpd_type_compare(*(const mpd_type *const *)left, *(const mpd_type *const *)right);
}

static int compare_pointers(const void *left, const void *right) {
    return MPD_ORDER((uintptr_t) * (const void *const *)left,
                     (uintptr_t) * (const void *const *)right);
}

/* Most rows repeat a few interned pointers, which are quicker to sort than what they point at. */
static size_t sort_distinct(void *pointers, size_t count,
                            int (*compare)(const void *, const void *)) {
    if (!pointers)
        return 0;
    count = mpd_sort_unique(pointers, count, sizeof(void *), compare_pointers);
    return mpd_sort_unique(pointers, count, sizeof(void *), compare);
}

static bool add_text(dictionary *self, const char *text) {
    return !*text || mpd_vec_push(&self->texts, text);
}

static bool collect(dictionary *self, const mpd_leaves *leaves) {
    for (size_t i = 0; i < leaves->rows.count; i++) {
        const mpd_leaf_row *row = &leaves->rows.items[i];
        bool repeats = i > 0 && row->allocator == row[-1].allocator;
        if (!(repeats || add_text(self, row->allocator)) || !add_text(self, row->module) ||
            !add_text(self, row->symbol) || (row->type && !mpd_vec_push(&self->types, row->type)))
            return false;
    }
    self->texts.count = sort_distinct(self->texts.items, self->texts.count, mpd_compare_text);
    self->types.count = sort_distinct(self->types.items, self->types.count, compare_types);
    return true;
}

/* References count from 1; 0 means none. */
static void put_text(mpd_buffer *out, const dictionary *self, const char *text) {
    size_t at;
    MPD_SEARCH(at, 0, self->texts.count, strcmp(self->texts.items[at], text) <= 0);
    mpd_put_varint(out, at);
}

static void put_type(mpd_buffer *out, const mpd_type *type) {
    mpd_encode_strings(out, &type->name, 1);
    mpd_put_varint(out, type->size);
    mpd_put_varint(out, type->alignment);
    mpd_put_varint(out, type->array_header);
    mpd_put_varint(out, type->member_count);
    for (size_t i = 0; i < type->member_count; i++) {
        mpd_encode_strings(out, &type->members[i].name, 1);
        mpd_put_varint(out, type->members[i].offset - (i ? type->members[i - 1].offset : 0));
        mpd_put_varint(out, type->members[i].size);
    }
}

static void put_leaves(mpd_buffer *out, const dictionary *self, const mpd_leaves *leaves) {
    mpd_put_varint(out, self->texts.count);
    mpd_encode_strings(out, self->texts.items, self->texts.count);
    mpd_put_varint(out, self->types.count);
    for (size_t i = 0; i < self->types.count; i++)
        put_type(out, self->types.items[i]);
    const mpd_leaf_row *rows = leaves->rows.items;
    mpd_put_varint(out, leaves->rows.count);
    for (size_t i = 0; i < leaves->rows.count; i++) {
        mpd_put_varint(out, rows[i].chain - (i ? rows[i - 1].chain : 0));
        put_text(out, self, rows[i].allocator);
        put_text(out, self, rows[i].module);
        put_text(out, self, rows[i].symbol);
        size_t type;
        MPD_SEARCH(type, 0, self->types.count,
                   mpd_type_compare(self->types.items[type], rows[i].type) <= 0);
        mpd_put_varint(out, type);
    }
    const uint64_t *cuts = leaves->cuts.items;
    mpd_put_varint(out, leaves->cuts.count);
    for (size_t i = 0; i < leaves->cuts.count; i++) {
        mpd_put_varint(out, (cuts[i] >> 32) - (i ? cuts[i - 1] >> 32 : 0));
        mpd_put_varint(out, (uint32_t)cuts[i]);
    }
}

void mpd_encode_leaves(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_leaves *leaves = &from->tables->leaves;
    dictionary self = {0};
    if (!collect(&self, leaves))
        out->failed = true;
    else if (leaves->rows.count || leaves->cuts.count)
        put_leaves(out, &self, leaves);
    free(self.texts.items);
    free(self.types.items);
}

static void put_traits(mpd_buffer *out, const mpd_member_traits *traits) {
    mpd_put_varint(out, (unsigned)__builtin_ffsll(traits->alignment));
    mpd_put_varint(out, (unsigned)__builtin_ffsll(traits->struct_alignment));
    mpd_put_varint(out, traits->declaration);
    mpd_put_varint(out, traits->library_levels);
    mpd_put_varint(out, traits->is_opaque);
}

void mpd_encode_members(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_leaves *leaves = &from->tables->leaves;
    bool has_traits = false;
    for (size_t i = 0; i < leaves->rows.count; i++) {
        const mpd_type *type = leaves->rows.items[i].type;
        has_traits |= type && type->member_count && type->members[0].traits.alignment;
    }
    dictionary self = {0};
    out->failed |= has_traits && !collect(&self, leaves);
    for (size_t i = 0; !out->failed && i < self.types.count; i++) {
        for (size_t j = 0; j < self.types.items[i]->member_count; j++)
            put_traits(out, &self.types.items[i]->members[j].traits);
    }
    free(self.texts.items);
    free(self.types.items);
}

void mpd_encode_missing(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_leaves *leaves = &from->tables->leaves;
    if (leaves->missing.count)
        mpd_put_varint(out, leaves->missing.count);
    for (size_t i = 0; i < leaves->missing.count; i++) {
        const mpd_missing_row *row = &leaves->missing.items[i];
        mpd_put_varint(out, (uint32_t)(row->callee + 1));
        mpd_put_varint(out, (uint32_t)(row->caller + 1));
        mpd_encode_strings(out, (const char *const[]){row->code.module, row->code.symbol}, 2);
    }
}

void mpd_encode_unattributed(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_unattributed_rows *rows = &from->tables->unattributed;
    if (rows->count)
        mpd_put_varint(out, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        const mpd_unattributed *row = &rows->items[i];
        mpd_encode_strings(out, (const char *const[]){row->module, row->symbol}, 2);
        mpd_put_varint(out, row->allocations);
        mpd_put_varint(out, row->bytes);
    }
}
