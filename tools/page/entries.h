/* The contexts of a page: those of one profile, or those of two, paired. */
#ifndef MPDATA_TOOLS_PAGE_ENTRIES_H
#define MPDATA_TOOLS_PAGE_ENTRIES_H

#include "tools/view/view.h"

enum {
    SIDE_NEW, /* the only one, without a comparison */
    SIDE_OLD,
    MAX_SIDES
};

typedef struct page_entry {
    const mpd_rank_row *rows[MAX_SIDES]; /* NULL on a side that lacks it */
    int side;                            /* whose stack is shown: the new one if it has any */
    /* Where the site is in the new profile, even if the context vanished; NULL if it is not. */
    const mpd_frame *new_site;
    bool moved;
    size_t serial;
} page_entry;

typedef struct page_entries {
    const view *sides[MAX_SIDES];
    int side_count;
    mpd_diff *diff;
    MPD_VEC(page_entry) list; /* the largest first */
} page_entries;

/* `base` may be NULL. In a comparison, `classes` keeps the contexts that have one of them on either
 * side, as in mpd_rank_options. Returns an exit status; free the entries whatever it is. */
int page_entries_make(page_entries *self, const view *from, const view *base, uint32_t classes);
void page_entries_free(page_entries *self);

static inline const mpd_rank_row *shown_row(const page_entry *entry) {
    return entry->rows[entry->side];
}

#endif
