/* A lock of 4 bytes for short tasks. It is odd while it is held, and counts up, so that a reader in
 * another process can tell whether it saw a steady state. */
#ifndef MPD_RECORDER_LOCK_H
#define MPD_RECORDER_LOCK_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/single_threaded.h>

typedef _Atomic uint32_t mpd_turn;

void mpd_turn_wait(mpd_turn *turn);

static inline void mpd_turn_take(mpd_turn *turn) {
    uint32_t seen = atomic_load_explicit(turn, memory_order_relaxed) & ~1U;
    if (__libc_single_threaded) {
        atomic_store_explicit(turn, seen + 1, memory_order_relaxed);
        atomic_thread_fence(memory_order_release);
    } else if (!atomic_compare_exchange_strong(turn, &seen, seen + 1)) {
        mpd_turn_wait(turn);
    }
}

static inline void mpd_turn_end(mpd_turn *turn) {
    atomic_store_explicit(turn, atomic_load_explicit(turn, memory_order_relaxed) + 1,
                          memory_order_release);
}

#endif
