/* Collecting leaves and unattributed bytes. Text and types are interned, so a row is known by its
 * bytes. */
#include "format/builder.h"

#include <string.h>

static bool own_text(mpd_builder *builder, const char **text) {
    *text = mpd_intern_text(&builder->strings, *text);
    return *text != NULL;
}

static void join_traits(mpd_member_traits *traits, const mpd_member_traits *other) {
    traits->alignment = MPD_MAX(traits->alignment, other->alignment);
    traits->struct_alignment = MPD_MAX(traits->struct_alignment, other->struct_alignment);
    traits->declaration = MPD_MAX(traits->declaration, other->declaration);
    traits->library_levels |= other->library_levels;
    traits->is_opaque |= other->is_opaque;
}

/* The key is the type without its traits, which collect in a copy. */
static const mpd_type *own_type(mpd_builder *builder, const mpd_type *type) {
    size_t size = mpd_type_bytes(type->member_count);
    mpd_type *copy = malloc(size);
    if (!copy)
        return NULL;
    memcpy(copy, type, size);
    bool done = own_text(builder, &copy->name);
    for (size_t i = 0; done && i < copy->member_count; i++) {
        copy->members[i].traits = (mpd_member_traits){0};
        done = own_text(builder, &copy->members[i].name);
    }
    done = done && mpd_vec_reserve(&builder->kept_types, 1);
    uint32_t number = done ? mpd_intern_add(&builder->types, copy, size) : MPD_NONE;
    if (number == builder->kept_types.count)
        builder->kept_types.items[builder->kept_types.count++] =
            mpd_arena_copy(&builder->tables.storage, copy, size);
    free(copy);
    mpd_type *kept = number == MPD_NONE ? NULL : builder->kept_types.items[number];
    for (size_t i = 0; kept && i < kept->member_count; i++)
        join_traits(&kept->members[i].traits, &type->members[i].traits);
    return kept;
}

/* Most rows have the texts of the row before, and comparing is quicker than a search. */
static bool own_text_like(mpd_builder *builder, const char **text, const char *likely) {
    if (!likely || strcmp(*text, likely) != 0)
        return own_text(builder, text);
    *text = likely;
    return true;
}

bool mpd_builder_leaf(mpd_builder *builder, mpd_leaf_row row) {
    mpd_leaves *leaves = &builder->tables.leaves;
    size_t count = leaves->rows.count;
    mpd_leaf_row last = count ? leaves->rows.items[count - 1] : (mpd_leaf_row){0};
    if (!own_text_like(builder, &row.allocator, last.allocator) ||
        !own_text_like(builder, &row.module, last.module) ||
        !own_text_like(builder, &row.symbol, last.symbol) ||
        (row.type && !(row.type = own_type(builder, row.type))))
        return false;
    if (count == 0 && !mpd_vec_reserve(&leaves->rows, builder->tables.chains.count))
        return false;
    while (builder->first_leaf_by_chain.count <= row.chain) {
        if (!mpd_vec_push(&builder->first_leaf_by_chain, 0))
            return false;
    }
    uint32_t *first = &builder->first_leaf_by_chain.items[row.chain];
    if (!*first) {
        *first = (uint32_t)count + 1;
    } else if (memcmp(&leaves->rows.items[*first - 1], &row, sizeof row) == 0) {
        return true;
    } else {
        size_t known = builder->further_leaves.keys.count;
        uint32_t number = mpd_intern_add(&builder->further_leaves, &row, sizeof row);
        if (number != known)
            return number != MPD_NONE;
    }
    return count < MPD_NONE - 1 && mpd_vec_push(&leaves->rows, row);
}

bool mpd_builder_cut(mpd_builder *builder, uint32_t last_chain, uint32_t chain_count) {
    uint64_t cut = mpd_pair(last_chain, chain_count);
    uint32_t *seen = mpd_map_at(&builder->cuts, cut);
    if (!seen || *seen != MPD_NONE)
        return seen != NULL;
    *seen = 0;
    return mpd_vec_push(&builder->tables.leaves.cuts, cut);
}

bool mpd_builder_missing_frames(mpd_builder *builder, mpd_missing_row row) {
    mpd_leaves *leaves = &builder->tables.leaves;
    if (!own_text(builder, &row.code.module) || !own_text(builder, &row.code.symbol))
        return false;
    uint32_t number = mpd_intern_add(&builder->missing_frames, &row, sizeof row);
    return number != MPD_NONE &&
           (number < leaves->missing.count || mpd_vec_push(&leaves->missing, row));
}

bool mpd_builder_unattributed(mpd_builder *builder, mpd_unattributed row, uint64_t weight) {
    mpd_unattributed_rows *rows = &builder->tables.unattributed;
    if (!own_text(builder, &row.module) || !own_text(builder, &row.symbol))
        return false;
    const char *key[] = {row.module, row.symbol};
    uint32_t number = mpd_intern_add(&builder->unattributed, key, sizeof key);
    if (number == MPD_NONE ||
        (number == rows->count &&
         !mpd_vec_push(rows, (mpd_unattributed){row.module, row.symbol, 0, 0})))
        return false;
    mpd_unattributed *sum = &rows->items[number];
    sum->allocations = mpd_add_copies(sum->allocations, row.allocations, weight);
    sum->bytes = mpd_add_copies(sum->bytes, row.bytes, weight);
    return true;
}
