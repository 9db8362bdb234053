/* Clang splits a coroutine into parts after it has matched the profile, so a profile has their
 * names where the compiler has the coroutine's own. */
#ifndef MPD_FORMAT_COROUTINES_H
#define MPD_FORMAT_COROUTINES_H

#include <stddef.h>

enum {
    MPD_COROUTINE_PARTS = 3
};

extern const char *const mpd_coroutine_suffixes[MPD_COROUTINE_PARTS];

/* The size of the coroutine's name if this is that of a part, and else 0. `name` may be NULL. */
size_t mpd_coroutine_name_size(const char *name);

#endif
