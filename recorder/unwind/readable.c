#include "recorder/unwind/readable.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    LARGEST_GROWTH = 16 << 20 /* a stack pointer further below the known part is on another stack */
};

static mpd_address_range page_of(uintptr_t address) {
    const uintptr_t start = address & ~(uintptr_t)(SMALLEST_PAGE - 1);
    return (mpd_address_range){start, start + SMALLEST_PAGE};
}

/* The kernel reads the signal mask before it rejects the operation, so the error tells whether the
 * address is readable. A null mask would be accepted. */
static bool is_readable(uintptr_t address) {
    enum {
        NO_OPERATION = -1
    };
    return syscall(SYS_rt_sigprocmask, NO_OPERATION, address, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}

/* The kernel puts its random bytes at the top of the first stack. glibc puts the thread-local
 * storage of any later thread at the top of that thread's stack. */
static uintptr_t top_of_own_stack(const mpd_readable *readable, uintptr_t sp) {
    const uintptr_t first = getauxval(AT_RANDOM), later = (uintptr_t)readable;
    if (first - sp < LARGEST_GROWTH)
        return first;
    return later - sp < LARGEST_GROWTH && gettid() != getpid() ? later : 0;
}

/* Takes in the page if all pages between it and the known part can be read. */
static bool extend_own(mpd_readable *readable, uintptr_t page) {
    if (page <= readable->floor || readable->own.start - page > LARGEST_GROWTH)
        return false;
    for (uintptr_t at = page; at < readable->own.start; at += SMALLEST_PAGE) {
        if (!is_readable(at)) {
            readable->floor = at;
            return false;
        }
    }
    readable->own.start = page;
    return true;
}

void mpd_readable_enter_new(mpd_readable *readable, uintptr_t sp) {
    const mpd_address_range page = page_of(sp - 1);
    const uintptr_t top = readable->own.end ? 0 : top_of_own_stack(readable, sp);
    if (top)
        readable->own = page_of(top);
    const bool is_own = page.start < readable->own.end &&
                        (page.start >= readable->own.start || extend_own(readable, page.start));
    readable->near = is_own ? readable->own : page;
}

bool mpd_readable_probe(mpd_readable *readable, uintptr_t address) {
    const mpd_address_range page = page_of(address);
    if (address >= readable->own.start && address < readable->own.end)
        readable->near = readable->own;
    else if (!is_readable(address))
        return false;
    else if (page.start == readable->near.end)
        readable->near.end = page.end;
    else
        readable->near = page;
    return true;
}
