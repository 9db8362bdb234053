/* Which memory a walk may read. Hand-written code, such as the start of a coroutine, often has a
 * wrong rule that leads off the stack, and that must not crash the program. */
#ifndef MPD_RECORDER_READABLE_H
#define MPD_RECORDER_READABLE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct mpd_address_range {
    uintptr_t start, end;
} mpd_address_range;

/* It starts out zeroed, and must lie in thread-local storage. */
typedef struct mpd_readable {
    mpd_address_range near; /* the part of a stack that the present walk is in */
    /* Only the thread's own stack is remembered between walks, as any other may be unmapped. */
    mpd_address_range own;
    uintptr_t floor; /* the thread's own stack lies above this */
} mpd_readable;

void mpd_readable_enter_new(mpd_readable *readable, uintptr_t sp);

/* Begins a walk at the stack pointer of a running function's caller. */
static inline void mpd_readable_enter(mpd_readable *readable, uintptr_t sp) {
    if (sp > readable->own.start && sp <= readable->own.end)
        readable->near = readable->own;
    else
        mpd_readable_enter_new(readable, sp);
}

/* Asks the kernel about an aligned word outside `near`, which then covers it. Changes errno. */
bool mpd_readable_probe(mpd_readable *readable, uintptr_t address);

static inline uintptr_t mpd_word_at(uintptr_t address) {
    return *(const uintptr_t *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* False if the word cannot be read. */
static inline bool mpd_readable_load(mpd_readable *readable, uintptr_t address, uintptr_t *value) {
    if (address % sizeof *value ||
        ((address < readable->near.start || address >= readable->near.end) &&
         !mpd_readable_probe(readable, address)))
        return false;
    *value = mpd_word_at(address);
    return true;
}

#endif
