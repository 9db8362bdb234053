#include "format/leaves.h"

#include "base/pages.h"
#include "base/search.h"

#include <string.h>

void mpd_leaves_free(mpd_leaves *leaves) {
    free(leaves->rows.items);
    free(leaves->cuts.items);
    free(leaves->missing.items);
}

int mpd_type_compare(const mpd_type *a, const mpd_type *b) {
    if (a == b || !a || !b)
        return MPD_ORDER(a != NULL, b != NULL);
    int order = strcmp(a->name, b->name);
    order = order ? order : MPD_ORDER(a->size, b->size);
    order = order ? order : MPD_ORDER(a->alignment, b->alignment);
    order = order ? order : MPD_ORDER(a->array_header, b->array_header);
    order = order ? order : MPD_ORDER(a->member_count, b->member_count);
    for (size_t i = 0; !order && i < a->member_count; i++) {
        const mpd_member *x = &a->members[i], *y = &b->members[i];
        order = x->offset != y->offset ? MPD_ORDER(x->offset, y->offset)
                : x->size != y->size   ? MPD_ORDER(x->size, y->size)
                                       : strcmp(x->name, y->name);
    }
    return order;
}

int mpd_leaf_row_compare(const void *left, const void *right) {
    const mpd_leaf_row *a = left, *b = right;
    int order = MPD_ORDER(a->chain, b->chain);
    order = order ? order : strcmp(a->allocator, b->allocator);
    order = order ? order : strcmp(a->module, b->module);
    order = order ? order : strcmp(a->symbol, b->symbol);
    return order ? order : mpd_type_compare(a->type, b->type);
}

/* MPD_NONE comes first. */
static uint64_t place_of(uint32_t callee, uint32_t caller) {
    return mpd_pair(callee + 1, caller + 1);
}

int mpd_missing_row_compare(const void *left, const void *right) {
    const mpd_missing_row *a = left, *b = right;
    int order = MPD_ORDER(place_of(a->callee, a->caller), place_of(b->callee, b->caller));
    order = order ? order : strcmp(a->code.module, b->code.module);
    return order ? order : strcmp(a->code.symbol, b->code.symbol);
}

int mpd_unattributed_compare(const void *left, const void *right) {
    const mpd_unattributed *a = left, *b = right;
    int order = strcmp(a->module, b->module);
    return order ? order : strcmp(a->symbol, b->symbol);
}

void mpd_leaves_renumber(mpd_leaves *leaves, const uint32_t *new_chain) {
    for (size_t i = 0; i < leaves->rows.count; i++)
        leaves->rows.items[i].chain = new_chain[leaves->rows.items[i].chain];
    uint64_t *cuts = leaves->cuts.items;
    for (size_t i = 0; i < leaves->cuts.count; i++)
        cuts[i] = mpd_pair(new_chain[cuts[i] >> 32], (uint32_t)cuts[i]);
    for (size_t i = 0; i < leaves->missing.count; i++) {
        mpd_missing_row *row = &leaves->missing.items[i];
        row->callee = mpd_renumbered_chain(new_chain, row->callee);
        row->caller = mpd_renumbered_chain(new_chain, row->caller);
    }
}

/* A counting sort by chain leaves little to compare, as most chains have one row. */
bool mpd_leaves_sort(mpd_leaves *leaves) {
    mpd_sort(leaves->cuts.items, leaves->cuts.count, sizeof(uint64_t), mpd_compare_u64);
    mpd_sort(leaves->missing.items, leaves->missing.count, sizeof(mpd_missing_row),
             mpd_missing_row_compare);
    const mpd_leaf_row *rows = leaves->rows.items;
    size_t count = leaves->rows.count, chain_count = 0;
    for (size_t i = 0; i < count; i++)
        chain_count = MPD_MAX(chain_count, rows[i].chain + 1);
    uint32_t *next = mpd_new_array(uint32_t, chain_count + 1);
    mpd_leaf_row *sorted = next ? mpd_array_to_fill(mpd_leaf_row, count) : NULL;
    if (sorted) {
        for (size_t i = 0; i < count; i++)
            next[rows[i].chain + 1]++;
        for (size_t chain = 1; chain < chain_count; chain++)
            next[chain] += next[chain - 1];
        for (size_t i = 0; i < count; i++)
            sorted[next[rows[i].chain]++] = rows[i];
        for (size_t chain = 0, first = 0; chain < chain_count; first = next[chain++])
            mpd_sort(sorted + first, next[chain] - first, sizeof *sorted, mpd_leaf_row_compare);
        free(leaves->rows.items);
        leaves->rows.items = sorted;
        leaves->rows.capacity = count;
    }
    free(next);
    return sorted != NULL;
}

const mpd_leaf_row *mpd_leaves_of_chain(const mpd_leaves *leaves, uint32_t chain, size_t *count) {
    const mpd_leaf_row *rows = leaves->rows.items;
    size_t first, end;
    MPD_SEARCH(first, 0, leaves->rows.count, rows[first].chain < chain);
    MPD_SEARCH(end, first, leaves->rows.count, rows[end].chain == chain);
    *count = end - first;
    return *count ? rows + first : NULL;
}

static const char *if_known(const char *text) {
    return *text ? text : NULL;
}

static const char *if_same(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0) ? a : NULL;
}

void mpd_leaf_combine(mpd_leaf *leaf, const mpd_leaf *other) {
    leaf->allocator = if_same(leaf->allocator, other->allocator);
    leaf->type = if_same(leaf->type, other->type);
    leaf->module = if_same(leaf->module, other->module);
    leaf->symbol = if_same(leaf->symbol, other->symbol);
    leaf->is_indirect |= other->is_indirect;
    leaf->is_cut |= other->is_cut;
}

mpd_leaf mpd_leaf_of_chain(const mpd_leaves *leaves, uint32_t chain) {
    size_t count;
    const mpd_leaf_row *rows = mpd_leaves_of_chain(leaves, chain, &count);
    mpd_leaf all = {0};
    for (size_t i = 0; i < count; i++) {
        mpd_leaf one = {.allocator = if_known(rows[i].allocator),
                        .type = rows[i].type ? rows[i].type->name : NULL,
                        .module = if_known(rows[i].module),
                        .symbol = if_known(rows[i].symbol),
                        .is_indirect = *rows[i].module != '\0'};
        if (i == 0)
            all = one;
        mpd_leaf_combine(&all, &one);
    }
    return all;
}

bool mpd_leaves_has_cut(const mpd_leaves *leaves, uint32_t last_chain, size_t chain_count) {
    uint64_t key = mpd_pair(last_chain, (uint32_t)chain_count);
    size_t at;
    MPD_SEARCH(at, 0, leaves->cuts.count, leaves->cuts.items[at] < key);
    return at < leaves->cuts.count && leaves->cuts.items[at] == key;
}

const mpd_missing_frames *mpd_leaves_missing_between(const mpd_leaves *leaves, uint32_t callee,
                                                     uint32_t caller) {
    const mpd_missing_row *rows = leaves->missing.items;
    size_t at;
    MPD_SEARCH(at, 0, leaves->missing.count,
               place_of(rows[at].callee, rows[at].caller) < place_of(callee, caller));
    return at < leaves->missing.count && rows[at].callee == callee && rows[at].caller == caller
               ? &rows[at].code
               : NULL;
}
