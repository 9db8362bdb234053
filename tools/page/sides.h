/* The one profile of a page, or the two that it compares, and the figures that they know. */
#ifndef MPDATA_TOOLS_PAGE_SIDES_H
#define MPDATA_TOOLS_PAGE_SIDES_H

#include "tools/view/view.h"

enum {
    SIDE_NEW, /* the only one, without a comparison */
    SIDE_OLD,
    MAX_SIDES
};

/* What adds up over contexts. The reader chooses among those from SUM_BYTES on. */
typedef enum page_sum {
    SUM_CONTEXTS,
    SUM_ALLOCATIONS,
    SUM_BYTES,
    SUM_PEAK,
    SUM_LIVE,
    SUM_HELD,
    SUM_COUNT
} page_sum;

typedef struct page_sides {
    const view *views[MAX_SIDES];
    int count;
} page_sides;

/* The name that the page's scripts use. */
const char *sum_key(page_sum which);
uint64_t row_sum(const mpd_rank_row *row, page_sum which);
page_sum sum_of_figure(mpd_rank_order figure);
mpd_certainty sum_certainty(const view *side, page_sum which);

bool sides_know(const page_sides *self, page_sum which);
bool sides_have_classes(const page_sides *self);

#endif
