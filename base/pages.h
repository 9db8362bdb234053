/* Advice to the kernel on large blocks. It changes nothing but speed. */
#ifndef MPD_BASE_PAGES_H
#define MPD_BASE_PAGES_H

#include <stddef.h>

/* For a block that is about to be filled: a fault for each small page costs more than filling it.
 * Returns `block`, which may be NULL. */
void *mpd_with_huge_pages(void *block, size_t size);

#endif
