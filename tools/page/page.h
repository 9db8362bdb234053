/* The HTML report: the files of html/ with a profile inside. */
#ifndef MPDATA_TOOLS_PAGE_PAGE_H
#define MPDATA_TOOLS_PAGE_PAGE_H

#include "tools/view/view.h"

typedef struct page_options {
    const char *title;
    size_t max_contexts;
    bool is_filtered;

    /* For a comparison; `classes` are the class filters, which the rankings have not applied. */
    const view *base;
    const char *base_title;
    uint32_t classes;
} page_options;

/* The views must rank contexts by bytes, without a limit. Returns an exit status. */
int write_page(FILE *stream, const view *from, const page_options *options);

#endif
