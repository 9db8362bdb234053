#include "allocator/heap/cold_stack.h"

#include "allocator/heap/heap.h"
#include "allocator/heap/mappings.h"
#include "allocator/heap/region.h"
#include "allocator/message.h"

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)

static struct {
    ucontext_t caller, worker;
    char stack[64 << 10];
    mpd_mappings mappings;
    char *start, *end;
} scratch;

void mpd_cold_stack_avoid(void (*work)(void)) {
    if (!mpd_region_holds(__builtin_frame_address(0))) {
        work();
        return;
    }
    getcontext(&scratch.worker);
    scratch.worker.uc_stack = (stack_t){.ss_sp = scratch.stack, .ss_size = sizeof scratch.stack};
    scratch.worker.uc_link = &scratch.caller;
    makecontext(&scratch.worker, work, 0);
    swapcontext(&scratch.caller, &scratch.worker);
}

static void replace_with_copy(char *start, size_t size) {
    void *copy = mmap(NULL, size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED || mremap(memcpy(copy, start, size), size, size,
                                     MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
        mpd_alloc_abort("there is no memory for a copy of the stack that fork was called on");
}

static bool is_writable(const char *page) {
    uint8_t traits;
    mpd_mappings_traits(&scratch.mappings, (uintptr_t)page, mpd_region.page_size, 1, &traits);
    return (traits & READ_WRITE) == READ_WRITE;
}

/* A guard page stays as it is. */
static void replace_writable_pages(void) {
    const size_t page_size = mpd_region.page_size;
    mpd_mappings_open(&scratch.mappings);
    for (char *first = scratch.start, *end; first < scratch.end; first = end + page_size) {
        for (end = first; end < scratch.end && is_writable(end);)
            end += page_size;
        if (end > first)
            replace_with_copy(first, (size_t)(end - first));
    }
    mpd_mappings_close(&scratch.mappings);
}

void mpd_cold_stack_make_private(void) {
    const void *frame = __builtin_frame_address(0);
    if (!mpd_region_holds(frame))
        return;
    size_t size;
    char *block = mpd_heap_block_around(frame, &size);
    scratch.start = block - (uintptr_t)block % mpd_region.page_size;
    scratch.end = block + size;
    mpd_cold_stack_avoid(replace_writable_pages);
}
