/* The HTML report: the files of html/ with a profile inside. */
#ifndef MPDATA_TOOLS_PAGE_PAGE_H
#define MPDATA_TOOLS_PAGE_PAGE_H

#include "tools/page/options.h"

/* The views must rank contexts. The page reads them all again, so a limit of 1 is enough. Returns
 * an exit status. */
int write_page(FILE *stream, const view *from, const page_options *options);

#endif
