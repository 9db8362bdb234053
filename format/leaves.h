/* What lies beyond the two ends of a profile's stacks. Merging takes the union. */
#ifndef MPD_FORMAT_LEAVES_H
#define MPD_FORMAT_LEAVES_H

#include "base/intern.h"
#include "base/sort.h"
#include "format/type.h"

#include <mpdata/leaf.h>

/* One way in which stacks that start with `chain` allocated. Text is empty if it is unknown, and
 * `module` is empty if the chain called the allocator itself. It has no padding. */
typedef struct mpd_leaf_row {
    uint64_t chain;
    const char *allocator, *module, *symbol;
    const mpd_type *type; /* or NULL */
} mpd_leaf_row;

/* Frames that are missing between two neighbouring chains of a stack. A chain is MPD_NONE at an end
 * of the stack. It has no padding. */
typedef struct mpd_missing_row {
    mpd_missing_frames code; /* first, so that a pointer to it is one to the row */
    uint32_t callee, caller;
} mpd_missing_row;

/* In a profile, all three lists ascend. */
typedef struct mpd_leaves {
    MPD_VEC(mpd_leaf_row) rows;
    mpd_u64s cuts; /* the last chain and the length of stacks that were cut, as by mpd_pair */
    MPD_VEC(mpd_missing_row) missing;
    /* Only if they were read from a file: its list of types, to which section `members` refers. */
    mpd_type **stored_types;
    size_t stored_type_count;
} mpd_leaves;

void mpd_leaves_free(mpd_leaves *leaves);
int mpd_leaf_row_compare(const void *left, const void *right);
int mpd_missing_row_compare(const void *left, const void *right);

static inline uint32_t mpd_renumbered_chain(const uint32_t *new_chain, uint32_t chain) {
    return chain == MPD_NONE ? MPD_NONE : new_chain[chain];
}

void mpd_leaves_renumber(mpd_leaves *leaves, const uint32_t *new_chain);

/* False if memory ran out. */
bool mpd_leaves_sort(mpd_leaves *leaves);

/* These need them sorted. */
const mpd_leaf_row *mpd_leaves_of_chain(const mpd_leaves *leaves, uint32_t chain, size_t *count);
mpd_leaf mpd_leaf_of_chain(const mpd_leaves *leaves, uint32_t chain);
bool mpd_leaves_has_cut(const mpd_leaves *leaves, uint32_t last_chain, size_t chain_count);
/* The first of several; NULL if there is none. */
const mpd_missing_frames *mpd_leaves_missing_between(const mpd_leaves *leaves, uint32_t callee,
                                                     uint32_t caller);

/* Keeps in `leaf` what `other` agrees with. */
void mpd_leaf_combine(mpd_leaf *leaf, const mpd_leaf *other);

/* A mapped profile reads these without its index, so they have storage of their own. */
typedef struct mpd_unattributed_rows {
    mpd_unattributed *items;
    size_t count, capacity;
    mpd_arena storage;
} mpd_unattributed_rows;

int mpd_unattributed_compare(const void *left, const void *right);

#endif
