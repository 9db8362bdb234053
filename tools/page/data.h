/* Packs contexts for the HTML page, whose html/profile.js unpacks them.
 *
 * The result is a zlib stream. Numbers are base-128 varints, floats are 4 bytes, little-endian, and
 * text is a size and escaped UTF-8. In order:
 * - the number of contexts
 * - the number of functions; for each its label, file, line and distance from the program's code
 * - the number of calls; for each its number of frames, and their function, line offset and
 *   inline flag
 * - the number of calls in all stacks together
 * - for each context: how many calls it shares with the previous one at the leaf, how many follow,
 *   and how many it then shares at the root
 * - the calls that are not shared
 * - a column each of bytes, allocations, lifetimes (floats) and densities (floats)
 */
#ifndef MPDATA_TOOLS_PAGE_DATA_H
#define MPDATA_TOOLS_PAGE_DATA_H

#include "tools/view/view.h"

typedef struct page_data {
    unsigned char *bytes;
    size_t size;
    size_t row_count; /* the first rows of the ranking that it covers */
} page_data;

/* Packs as many of the first `limit` rows as keep the page small and quick. False if memory ran
 * out. Free `bytes` either way. */
bool pack_page_data(page_data *out, const view *from, size_t limit);

#endif
