#include "recorder/tables/lock.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SPINS = 1000,
    NAP_NS = 50000
};

/* A holder that takes longer has lost its CPU. Sleeping lets it run, whatever its priority. */
void mpd_turn_wait(mpd_turn *turn) {
    for (unsigned attempt = 1;; attempt++) {
        uint32_t seen = atomic_load_explicit(turn, memory_order_relaxed);
        if (!(seen & 1) && atomic_compare_exchange_weak(turn, &seen, seen + 1))
            return;
        if (attempt % SPINS == 0)
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
}
