/* Packs contexts for the HTML page, whose html/profile.js unpacks them.
 *
 * The result is a zlib stream. Numbers are base-128 varints and floats are 4 bytes, little-endian.
 * It starts with four tables, each the number of its rows and then the rows:
 * - texts: a size and escaped UTF-8
 * - functions: label and file (texts), distance from the program's code, and the CRC-32 of the
 *   linkage name, or 0 if that is the label
 * - frames: function, place as top spells it and with whole paths (texts), and flags: 1 for inlined
 *   and 2 for a place that is one known line
 * - calls: a number of frames, and the frames
 * Then come the contexts:
 * - their number, and the number of calls in all stacks together
 * - for each: how many calls it shares with the previous one at the leaf, how many follow, and how
 *   many it then shares at the root
 * - the calls that are not shared
 * - a column each of sites (frames), their depths, the flags of data.c, types (texts), and remarks
 *   on what lies beyond the stack (texts)
 * - for the new profile and then for any old one, a column each of the number of its contexts that
 *   this one stands for (0 if it lacks it), bytes, allocations, lifetimes and densities (floats)
 */
#ifndef MPDATA_TOOLS_PAGE_DATA_H
#define MPDATA_TOOLS_PAGE_DATA_H

#include "tools/page/entries.h"

typedef struct page_data {
    unsigned char *bytes;
    size_t size;
    size_t entry_count; /* the first entries, of which it holds those with a stack */
} page_data;

/* Packs as many of the first `limit` entries as keep the page small and quick. False if memory ran
 * out. Free `bytes` either way. */
bool pack_page_data(page_data *out, const page_entries *entries, size_t limit);

#endif
