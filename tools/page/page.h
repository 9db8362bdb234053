/* The HTML report: the files of html/ with a profile inside. */
#ifndef MPDATA_TOOLS_PAGE_PAGE_H
#define MPDATA_TOOLS_PAGE_PAGE_H

#include "tools/view/view.h"

typedef struct page_options {
    const char *title;
    size_t max_contexts;
    bool is_filtered;
} page_options;

/* The view must rank contexts by bytes, without a limit. Returns an exit status. */
int write_page(FILE *stream, const view *from, const page_options *options);

#endif
