#include "recorder/shared/counts.h"

#include <sys/mman.h>
#include <unistd.h>

/* Even reading a page of shared memory allocates it, so the untouched pages of a large block's
 * counts are left alone. */
enum {
    LARGE_RANGE = 128 << 10,
    PAGES_AT_ONCE = 256
};

static uint64_t sum_range(const mpd_counts *counts, const uint8_t *at, const uint8_t *end) {
    uint64_t sum = 0;
    if (counts->has_histograms) {
        for (; at < end; at++)
            sum += *at;
    } else {
        for (; at < end; at += sizeof(uint64_t))
            sum += *(const uint64_t *)at;
    }
    return sum;
}

static uint8_t *page_start(uint8_t *at, size_t page) {
    return at - (uintptr_t)at % page;
}

uint64_t mpd_counts_sum(const mpd_counts *counts, uintptr_t address, size_t size) {
    uint8_t *at = mpd_counts_at(counts, address), *end = mpd_counts_end(counts, address, size);
    if (end - at < LARGE_RANGE || !counts->is_shared)
        return sum_range(counts, at, end);
    const size_t page = (size_t)getpagesize();
    uint8_t *whole = page_start(at + page, page);
    uint64_t sum = sum_range(counts, at, whole);
    for (size_t pages; (pages = (size_t)(end - whole) / page) != 0;) {
        unsigned char is_resident[PAGES_AT_ONCE];
        pages = pages < PAGES_AT_ONCE ? pages : PAGES_AT_ONCE;
        const bool is_known = mincore(whole, pages * page, is_resident) == 0;
        for (size_t i = 0; i < pages; i++, whole += page) {
            if (!is_known || is_resident[i] & 1)
                sum += sum_range(counts, whole, whole + page);
        }
    }
    return sum + sum_range(counts, whole, end);
}

/* The volatile keeps these loops from becoming calls of memset, which would count as accesses. */
static void clear_range(uint8_t *at, const uint8_t *end) {
    for (; at < end && (uintptr_t)at % sizeof(uint64_t); at++)
        *(volatile uint8_t *)at = 0;
    for (; at + sizeof(uint64_t) <= end; at += sizeof(uint64_t))
        *(volatile uint64_t *)at = 0;
    for (; at < end; at++)
        *(volatile uint8_t *)at = 0;
}

void mpd_counts_clear(const mpd_counts *counts, uintptr_t address, size_t size) {
    uint8_t *at = mpd_counts_at(counts, address), *end = mpd_counts_end(counts, address, size);
    if (end - at >= LARGE_RANGE) {
        const size_t page = (size_t)getpagesize();
        uint8_t *first = page_start(at + page, page), *last = page_start(end, page);
        const int advice = counts->is_shared ? MADV_REMOVE : MADV_DONTNEED;
        if (madvise(first, (size_t)(last - first), advice) == 0) {
            clear_range(at, first);
            at = last;
        }
    }
    clear_range(at, end);
}
