/* Large blocks in huge pages, which changes nothing but speed. Free them as any other. */
#ifndef MPD_BASE_PAGES_H
#define MPD_BASE_PAGES_H

#include <stddef.h>

/* For a block that is about to be filled: a fault for each small page costs more than filling it.
 * Returns `block`, which may be NULL. */
void *mpd_with_huge_pages(void *block, size_t size);

/* An array that is not cleared, for one that is about to be filled. A large one lies wholly in huge
 * pages. NULL only if memory ran out. */
#define mpd_array_to_fill(type, count) ((type *)mpd_block_to_fill(count, sizeof(type)))
void *mpd_block_to_fill(size_t count, size_t item_size);

/* The same, but cleared, for a table that is read as it is filled. A page from calloc faults twice
 * if it is read first. */
void *mpd_cleared_block(size_t count, size_t item_size);

/* mpd_vec_reserve of base/vec.h, for items that are about to be pushed, and after which few will
 * follow. */
#define mpd_vec_expect(vec, extra)                                                                 \
    ((vec)->capacity - (vec)->count >= (extra) ||                                                  \
     (mpd_vec_reserve(vec, extra) &&                                                               \
      mpd_with_huge_pages((vec)->items, (vec)->capacity * sizeof *(vec)->items)))

#endif
