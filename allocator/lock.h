/* A lock that knows its holder at every instruction, so that a signal handler which forks or
 * frees does not wait for its own thread. Zero is unlocked. */
#ifndef MPD_ALLOCATOR_LOCK_H
#define MPD_ALLOCATOR_LOCK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct mpd_lock {
    _Atomic uintptr_t holder;
    _Atomic uint32_t is_wanted;
} mpd_lock;

/* False, and nothing to release, if this thread holds it already. Neither changes errno. */
bool mpd_lock_take(mpd_lock *lock);
void mpd_lock_release(mpd_lock *lock);

/* Between these, the thread is not cancelled and runs no signal handler; errno is put back. */
typedef struct mpd_undisturbed {
    sigset_t signals;
    int cancel_state, error;
} mpd_undisturbed;

void mpd_undisturbed_begin(mpd_undisturbed *before);
void mpd_undisturbed_end(const mpd_undisturbed *before);

#endif
