#include "base/pages.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((uintptr_t)2 << 20)

void *mpd_with_huge_pages(void *block, size_t size) {
    size_t skipped = (0 - (uintptr_t)block) % HUGE_PAGE_SIZE;
    if (block && size >= skipped + HUGE_PAGE_SIZE)
        madvise((char *)block + skipped, (size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
                MADV_HUGEPAGE);
    return block;
}

void *mpd_block_to_fill(size_t count, size_t item_size) {
    uint64_t size = mpd_multiply_saturating(count, item_size);
    if (size > PTRDIFF_MAX / 2)
        return NULL;
    if (size < HUGE_PAGE_SIZE / 2)
        return malloc(size ? size : 1);
    size = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    return mpd_with_huge_pages(aligned_alloc(HUGE_PAGE_SIZE, size), size);
}

void *mpd_cleared_block(size_t count, size_t item_size) {
    void *block = mpd_block_to_fill(count, item_size);
    return block ? memset(block, 0, count * item_size) : NULL;
}
