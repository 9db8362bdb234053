#include "matcher/trie.h"

static void add_node(mpd_trie *trie, uint32_t parent, mpd_range items, uint32_t length) {
    trie->nodes[trie->node_count++] =
        (mpd_trie_node){.items = items, .parent = parent, .length = length};
}

static void make_leaf(mpd_trie *trie, uint32_t index) {
    mpd_trie_node *leaf = &trie->nodes[index];
    mpd_trie_item *items = trie->items + leaf->items.first;
    for (size_t i = 0; i < leaf->items.count; i++) {
        items[i].node = index;
        leaf->total = mpd_add_saturating(leaf->total, items[i].bytes);
    }
    leaf->is_cold = items->is_cold;
    leaf->cold = leaf->is_cold ? leaf->total : 0;
}

/* Gives the node a child for each id that follows the `shared` ones. */
static void branch(mpd_trie *trie, uint32_t index, uint32_t shared) {
    mpd_trie_node *node = &trie->nodes[index];
    uint32_t first = node->items.first;
    uint32_t end = first + node->items.count;
    if (trie->items[first].length == shared)
        trie->items[first++].node = index;
    node->children.first = trie->node_count;
    for (uint32_t next = first + 1; next <= end; next++) {
        if (next < end && trie->items[next].shared > shared)
            continue;
        add_node(trie, index, (mpd_range){first, next - first}, shared + 1);
        node->children.count++;
        first = next;
    }
}

static void expand(mpd_trie *trie, uint32_t index) {
    mpd_range run = trie->nodes[index].items;
    const mpd_trie_item *items = trie->items + run.first;
    uint32_t shared = UINT32_MAX;
    bool is_mixed = false;
    for (size_t i = 1; i < run.count; i++) {
        shared = MPD_MIN(shared, items[i].shared);
        is_mixed |= items[i].is_cold != items->is_cold;
    }
    if (is_mixed)
        branch(trie, index, shared);
    else
        make_leaf(trie, index);
}

bool mpd_trie_build(mpd_trie *trie, mpd_arena *storage) {
    /* Each inner node branches or ends an item, so there are fewer of them than items. */
    trie->nodes = mpd_arena_array(storage, mpd_trie_node, 2 * (size_t)trie->item_count);
    if (!trie->nodes)
        return false;
    trie->node_count = 0;
    add_node(trie, MPD_NONE, (mpd_range){0, trie->item_count}, 1);
    for (uint32_t index = 0; index < trie->node_count; index++)
        expand(trie, index);
    for (uint32_t index = trie->node_count - 1; index > 0; index--) {
        const mpd_trie_node *node = &trie->nodes[index];
        mpd_trie_node *parent = &trie->nodes[node->parent];
        parent->total = mpd_add_saturating(parent->total, node->total);
        parent->cold = mpd_add_saturating(parent->cold, node->cold);
    }
    return true;
}

/* One not-cold entry below a node is enough to show how deep cloning must go. */
static void prune_children(mpd_trie *trie, mpd_trie_node *node, bool may_prune) {
    mpd_trie_node *children = trie->nodes + node->children.first;
    bool has_not_cold = false;
    for (size_t i = 0; i < node->children.count; i++)
        has_not_cold |= children[i].keeps_not_cold;
    for (size_t i = 0; i < node->children.count; i++) {
        if (!mpd_is_leaf(&children[i]) || children[i].is_cold)
            continue;
        children[i].is_pruned = may_prune && has_not_cold;
        has_not_cold = true;
    }
    node->keeps_not_cold = has_not_cold && node->discarder == MPD_NONE;
}

size_t mpd_trie_filter(mpd_trie *trie, uint32_t callsite_cold_threshold, bool keep_all_not_cold) {
    for (uint32_t index = trie->node_count; index-- > 0;) {
        mpd_trie_node *node = &trie->nodes[index];
        bool discards = !mpd_is_leaf(node) && node->cold > 0 &&
                        mpd_reaches_percent(node->cold, node->total, callsite_cold_threshold);
        node->discarder = discards ? index : MPD_NONE;
        prune_children(trie, node, !discards && !keep_all_not_cold);
    }
    size_t kept = 0;
    for (uint32_t index = 0; index < trie->node_count; index++) {
        mpd_trie_node *node = &trie->nodes[index];
        if (index > 0 && node->discarder == MPD_NONE)
            node->discarder = trie->nodes[node->parent].discarder;
        kept += mpd_is_leaf(node) && mpd_leaf_is_kept(node);
    }
    return kept;
}

mpd_trie_node *mpd_trie_next_leaf(const mpd_trie *trie, const mpd_trie_node *leaf) {
    for (size_t i = leaf ? leaf->items.first + leaf->items.count : 0; i < trie->item_count; i++) {
        mpd_trie_node *node = &trie->nodes[trie->items[i].node];
        if (mpd_is_leaf(node))
            return node;
    }
    return NULL;
}
