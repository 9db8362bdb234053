/* What the export command asks of a page. */
#ifndef MPDATA_TOOLS_PAGE_OPTIONS_H
#define MPDATA_TOOLS_PAGE_OPTIONS_H

#include "tools/view/view.h"

typedef struct page_options {
    const char *title;
    size_t max_contexts;
    bool is_filtered;
    bool has_chosen_figure; /* the page opens on the view's figure, and not on one of its choice */

    /* For a comparison; `classes` are the class filters, which the rankings have not applied. */
    const view *base;
    const char *base_title;
    uint32_t classes;
} page_options;

#endif
