/* The contexts of a page: those of one profile, or those of two, paired. Only the largest are kept,
 * and the others are folded into a few sums, so memory does not grow with the profile. */
#ifndef MPDATA_TOOLS_PAGE_ENTRIES_H
#define MPDATA_TOOLS_PAGE_ENTRIES_H

#include "tools/page/sides.h"

/* One context of one profile. All sums are 0 if the profile lacks the context. */
typedef struct entry_figures {
    uint64_t sums[SUM_COUNT];
    float lifetime_ms, density;
    mpd_class class;
} entry_figures;

typedef struct page_entry {
    entry_figures figures[MAX_SIDES];
    /* The stack, as calls of the ranking of `side`, which is the new one if that has the context.
     */
    uint32_t *calls;
    size_t call_count, frame_count, site_depth;
    mpd_frame site;
    mpd_leaf leaf;
    uint8_t side;
    uint8_t
        site_side; /* a vanished context is shown at its site in the new profile, if it has one */
    bool moved;
    double weight; /* its greatest share of any of the byte figures */
    size_t serial;
} page_entry;

/* The page counts in doubles. */
typedef struct folded_sums {
    double sums[SUM_COUNT];
} folded_sums;

enum {
    FOLDED_WITHOUT_CLASS = MPD_HOT + 1,
    FOLDED_GROUP_COUNT
};

typedef struct page_entries {
    const page_sides *sides;
    MPD_VEC(page_entry) list;                          /* the largest first */
    folded_sums folded[MAX_SIDES][FOLDED_GROUP_COUNT]; /* by class */
    uint64_t folded_count;
    double cold_overlap; /* of a comparison */
} page_entries;

/* Keeps at most `limit` contexts. In a comparison, `classes` admits the contexts that have one of
 * them on either side, as in mpd_rank_options. Returns an exit status; free the entries whatever it
 * is. */
int page_entries_make(page_entries *self, const page_sides *sides, uint32_t classes, size_t limit);

/* Folds all but the first `count` entries. */
void page_entries_fold(page_entries *self, size_t count);

void page_entries_free(page_entries *self);

#endif
