/* Sections `leaves`, `members`, `missing` and `unattributed`. */
#include "reader/mpd/decoding.h"

/* Item 0 of each stands for none. */
typedef struct dictionary {
    const char **texts;
    mpd_type **types;
    size_t text_count, type_count;
} dictionary;

static mpd_status read_type(mpd_decoding *self, mpd_type **out) {
    mpd_cursor *in = &self->in;
    mpd_type head = {.name = mpd_cursor_text(in)};
    head.size = mpd_cursor_varint(in);
    head.alignment = mpd_cursor_varint(in);
    head.array_header = mpd_cursor_varint(in);
    head.member_count = mpd_cursor_fit(
        in, mpd_cursor_varint_below(in, MPD_MAX_MEMBERS + 1, "a count of members"), 3);
    mpd_type *type = mpd_arena_alloc(&self->tables->storage, 1, mpd_type_bytes(head.member_count));
    MPD_TRY_ALLOC(type, in->err);
    *type = head;
    *out = type;
    uint64_t offset = 0;
    for (size_t i = 0; i < head.member_count; i++) {
        mpd_member *member = &type->members[i];
        *member = (mpd_member){.name = mpd_cursor_text(in)};
        member->offset = offset = mpd_add_saturating(offset, mpd_cursor_varint(in));
        member->size = mpd_cursor_varint(in);
        if (!member->size || member->size > head.size || offset > head.size - member->size)
            return mpd_cursor_fail(in, "a member lies outside its type");
    }
    return in->status;
}

static mpd_status read_dictionary(mpd_decoding *self, dictionary *known) {
    mpd_cursor *in = &self->in;
    known->text_count = 1 + mpd_cursor_varint_count(in, 2);
    known->texts = mpd_arena_array(&self->tables->storage, const char *, known->text_count);
    MPD_TRY_ALLOC(known->texts, in->err);
    for (size_t i = 0; i < known->text_count; i++)
        known->texts[i] = i ? mpd_cursor_text(in) : "";
    known->type_count = 1 + mpd_cursor_varint_count(in, 5);
    known->types = mpd_arena_array(&self->tables->storage, mpd_type *, known->type_count);
    MPD_TRY_ALLOC(known->types, in->err);
    known->types[0] = NULL;
    for (size_t i = 1; i < known->type_count; i++)
        MPD_TRY(read_type(self, &known->types[i]));
    return in->status;
}

static const char *read_text(mpd_cursor *in, const dictionary *known) {
    return known->texts[mpd_cursor_varint_below(in, known->text_count, "a name's number")];
}

static uint32_t read_chain(mpd_decoding *self, uint32_t *chain) {
    return *chain += mpd_cursor_varint_below(&self->in, self->tables->chains.count - *chain,
                                             "the step to a chain");
}

mpd_status mpd_decode_leaves(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    mpd_leaves *leaves = &self->tables->leaves;
    dictionary known = {0};
    MPD_TRY(read_dictionary(self, &known));
    leaves->stored_types = known.types + 1;
    leaves->stored_type_count = known.type_count - 1;
    MPD_SIZE_TABLE(self, &leaves->rows, mpd_cursor_varint_count(in, 5));
    uint32_t chain = 0;
    for (size_t i = 0; i < leaves->rows.count; i++) {
        mpd_leaf_row *row = &leaves->rows.items[i];
        row->chain = read_chain(self, &chain);
        row->allocator = read_text(in, &known);
        row->module = read_text(in, &known);
        row->symbol = read_text(in, &known);
        row->type = known.types[mpd_cursor_varint_below(in, known.type_count, "a type's number")];
        if (i > 0 && mpd_leaf_row_compare(row - 1, row) >= 0)
            return mpd_cursor_fail(in, "its leaves are not in ascending order");
    }
    MPD_SIZE_TABLE(self, &leaves->cuts, mpd_cursor_varint_count(in, 2));
    uint64_t *cuts = leaves->cuts.items;
    chain = 0;
    for (size_t i = 0; i < leaves->cuts.count; i++) {
        read_chain(self, &chain);
        cuts[i] = mpd_pair(chain, mpd_cursor_varint_below(in, MPD_U32_LIMIT, "a stack's length"));
        if (i > 0 && cuts[i - 1] >= cuts[i])
            return mpd_cursor_fail(in, "its cuts are not in ascending order");
    }
    return MPD_OK;
}

static uint32_t read_alignment(mpd_cursor *in) {
    return (uint32_t)(((uint64_t)1 << mpd_cursor_varint_below(in, 33, "an alignment")) >> 1);
}

/* Section `leaves` has been decoded by now, as it comes first. */
mpd_status mpd_decode_members(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    const mpd_leaves *leaves = &self->tables->leaves;
    for (size_t i = 0; i < leaves->stored_type_count; i++) {
        mpd_type *type = leaves->stored_types[i];
        for (size_t j = 0; j < type->member_count; j++) {
            mpd_member_traits *traits = &type->members[j].traits;
            traits->alignment = read_alignment(in);
            traits->struct_alignment = read_alignment(in);
            traits->declaration = mpd_cursor_varint_below(in, MPD_U32_LIMIT, "a declaration");
            traits->library_levels =
                (uint16_t)mpd_cursor_varint_below(in, 1 << MPD_MEMBER_LEVELS, "a set of levels");
            traits->is_opaque = (uint16_t)mpd_cursor_varint_below(in, 2, "a flag");
        }
    }
    return MPD_OK;
}

mpd_status mpd_decode_missing(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    mpd_leaves *leaves = &self->tables->leaves;
    uint64_t limit = (uint64_t)self->tables->chains.count + 1;
    MPD_SIZE_TABLE(self, &leaves->missing, mpd_cursor_varint_count(in, 4));
    for (size_t i = 0; i < leaves->missing.count; i++) {
        mpd_missing_row *row = &leaves->missing.items[i];
        row->callee = mpd_cursor_varint_below(in, limit, "a chain's number") - 1;
        row->caller = mpd_cursor_varint_below(in, limit, "a chain's number") - 1;
        row->code.module = mpd_cursor_text(in);
        row->code.symbol = mpd_cursor_text(in);
        if (row->callee == MPD_NONE && row->caller == MPD_NONE)
            return mpd_cursor_fail(in, "a row names no chain");
        if (i > 0 && mpd_missing_row_compare(row - 1, row) >= 0)
            return mpd_cursor_fail(in, "its rows are not in ascending order");
    }
    return MPD_OK;
}

mpd_status mpd_decode_unattributed(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    mpd_unattributed_rows *table = &self->tables->unattributed;
    MPD_SIZE_TABLE(self, table, mpd_cursor_varint_count(in, 4));
    for (size_t i = 0; i < table->count; i++) {
        mpd_unattributed *row = &table->items[i];
        row->module = mpd_cursor_text(in);
        row->symbol = mpd_cursor_text(in);
        row->allocations = mpd_cursor_varint(in);
        row->bytes = mpd_cursor_varint(in);
        if (i > 0 && mpd_unattributed_compare(row - 1, row) >= 0)
            return mpd_cursor_fail(in, "its rows are not in ascending order");
    }
    return MPD_OK;
}
