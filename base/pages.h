/* Advice to the kernel on large blocks. It changes nothing but speed. */
#ifndef MPD_BASE_PAGES_H
#define MPD_BASE_PAGES_H

#include "base/vec.h"

/* For a block that is about to be filled: a fault for each small page costs more than filling it.
 * Returns `block`, which may be NULL. */
void *mpd_with_huge_pages(void *block, size_t size);

/* mpd_vec_reserve for items that are about to be pushed, and after which few will follow. */
#define mpd_vec_expect(vec, extra)                                                                 \
    ((vec)->capacity - (vec)->count >= (extra) ||                                                  \
     (mpd_vec_reserve(vec, extra) &&                                                               \
      mpd_with_huge_pages((vec)->items, (vec)->capacity * sizeof *(vec)->items)))

#endif
