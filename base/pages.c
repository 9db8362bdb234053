#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((uintptr_t)2 << 20)

void *mpd_with_huge_pages(void *block, size_t size) {
    size_t skipped = (0 - (uintptr_t)block) % HUGE_PAGE_SIZE;
    if (block && size >= skipped + HUGE_PAGE_SIZE)
        madvise((char *)block + skipped, (size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
                MADV_HUGEPAGE);
    return block;
}
