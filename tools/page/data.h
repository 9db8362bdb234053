/* Packs contexts for the HTML page, whose html/profile.js unpacks them.
 *
 * The result is a zlib stream. Numbers are base-128 varints and floats are 4 bytes, little-endian.
 * It starts with four tables, each the number of its rows and then the rows:
 * - texts: a size and escaped UTF-8
 * - functions: label (a text), distance from the program's code, and the CRC-32 of the linkage
 *   name, or 0 if that is the label
 * - frames: function, place as top spells it (a text), column, 1 if it is inlined, and a number of
 *   places, each a path (a text) and a line
 * - calls: a number of frames, and the frames
 * Then come the contexts:
 * - their number, and the number of calls in all stacks together
 * - for each: how many calls it shares with the previous one at the leaf, how many follow, and how
 *   many it then shares at the root
 * - the calls that are not shared
 * - a column each of sites (frames), their depths, the flags of data.c, the labels and the whole
 *   names of types (texts), and remarks on what lies beyond the stack (texts)
 * - for the new profile and then for any old one, a column for each page_sum (all 0 for a context
 *   that the profile lacks), and then lifetimes and densities (floats)
 * - for each, the gaps where its stack lacks frames, and then a 0; a gap is one more than the
 * number of calls beneath it, and a name (a text)
 */
#ifndef MPDATA_TOOLS_PAGE_DATA_H
#define MPDATA_TOOLS_PAGE_DATA_H

#include "tools/page/entries.h"

typedef struct page_data {
    unsigned char *bytes;
    size_t size;
} page_data;

/* Packs the entries, and folds as many of the smallest as it takes to keep the page small. Returns
 * false if memory ran out. Free `bytes` either way. */
bool pack_page_data(page_data *out, page_entries *entries);

#endif
