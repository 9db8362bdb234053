/* The plain forms of new and delete in the shared library. An allocator such as jemalloc has its
 * own, which call neither malloc nor free, so a cold block must be taken back before it gets there.
 */
#ifndef MPD_ALLOCATOR_OPERATORS_H
#define MPD_ALLOCATOR_OPERATORS_H

#include "allocator/link/module.h"

#include <stdbool.h>

typedef struct mpd_operators {
    mpd_function *news[MPD_NEW_FORMS], *deletes[MPD_DELETE_FORMS];
} mpd_operators;

extern const mpd_operators mpd_our_operators;

/* Has ours pass their calls to `next`. A null one is made up from the basic forms in `global`. */
void mpd_operators_pass_to(const mpd_operators *next, const mpd_operators *global);

/* Has every delete free cold blocks itself. Where the next ones would only call free, give that. */
void mpd_operators_take_cold_blocks(void (*shortcut)(void *));

/* Calls a new of any form. */
void *mpd_call_new(mpd_function *function, unsigned form, size_t size, size_t alignment);

/* The same, but NULL in place of an exception, if the program exports what catching one takes. */
void *mpd_call_new_or_null(mpd_function *function, unsigned form, size_t size, size_t alignment);

#endif
