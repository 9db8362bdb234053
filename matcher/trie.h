/* The trie of an allocation's call stacks, and which of its leaves become entries.
 *
 * The shape of a trie follows from how much each stack shares with the one before it, so nothing
 * here reads a frame. It ends where all stacks agree, and skips levels that neither branch nor end
 * a stack, since no filter acts there. */
#ifndef MPD_MATCHER_TRIE_H
#define MPD_MATCHER_TRIE_H

#include "format/profile.h"

/* One of a list of distinct stacks in ascending order. */
typedef struct mpd_trie_item {
    uint64_t bytes;
    uint32_t length;
    uint32_t shared; /* ids in common with the item before */
    bool is_cold;
    uint32_t node; /* set by building: the leaf that covers it, or the inner node where it ends */
} mpd_trie_item;

typedef struct mpd_trie_node {
    mpd_range items, children;
    uint32_t parent;
    uint32_t length;      /* of the shortest stack that leads here */
    uint64_t total, cold; /* the bytes of the leaves at or below it */
    bool is_cold;         /* a leaf of cold items */

    /* Set by filtering. */
    bool is_pruned;
    bool keeps_not_cold; /* an inner node that passes a not-cold entry up */
    uint32_t discarder;  /* the nearest node from here up that discards, or MPD_NONE */
} mpd_trie_node;

typedef struct mpd_trie {
    mpd_trie_item *items;
    mpd_trie_node *nodes; /* parents come before their children */
    uint32_t item_count, node_count;
} mpd_trie;

/* Whether `part` is at least `percent` of `whole`. Never, from 100 up. */
static inline bool mpd_reaches_percent(uint64_t part, uint64_t whole, uint32_t percent) {
    return percent < 100 && (mpd_u128)part * 100 >= (mpd_u128)whole * percent;
}

/* Makes the nodes for the trie's items, of which there is at least one. False if memory ran out. */
bool mpd_trie_build(mpd_trie *trie, mpd_arena *storage);

/* Prunes and discards leaves, and returns how many are kept. It can be run again. */
size_t mpd_trie_filter(mpd_trie *trie, uint32_t callsite_cold_threshold, bool keep_all_not_cold);

static inline bool mpd_is_leaf(const mpd_trie_node *node) {
    return node->children.count == 0;
}

static inline bool mpd_leaf_is_kept(const mpd_trie_node *leaf) {
    return leaf->is_cold || (!leaf->is_pruned && leaf->discarder == MPD_NONE);
}

/* The leaf after `leaf` in order of stack; the first after NULL, and NULL after the last. */
mpd_trie_node *mpd_trie_next_leaf(const mpd_trie *trie, const mpd_trie_node *leaf);

#endif
