#include "allocator/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static void futex(mpd_lock *lock, int operation) {
    int saved = errno;
    syscall(SYS_futex, &lock->is_wanted, operation, 1, NULL);
    errno = saved;
}

bool mpd_lock_take(mpd_lock *lock) {
    const uintptr_t self = (uintptr_t)pthread_self();
    uintptr_t holder = 0;
    if (atomic_compare_exchange_strong(&lock->holder, &holder, self))
        return true;
    if (holder == self)
        return false;
    /* A thread that has slept leaves the flag set, for those that still sleep. */
    for (;;) {
        lock->is_wanted = 1;
        holder = 0;
        if (atomic_compare_exchange_strong(&lock->holder, &holder, self)) {
            lock->is_wanted = 1;
            return true;
        }
        futex(lock, FUTEX_WAIT_PRIVATE);
    }
}

void mpd_lock_release(mpd_lock *lock) {
    lock->holder = 0;
    if (lock->is_wanted && atomic_exchange(&lock->is_wanted, 0))
        futex(lock, FUTEX_WAKE_PRIVATE);
}

void mpd_undisturbed_begin(mpd_undisturbed *before) {
    sigset_t all;
    before->error = errno;
    sigfillset(&all);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before->cancel_state);
    pthread_sigmask(SIG_SETMASK, &all, &before->signals);
}

void mpd_undisturbed_end(const mpd_undisturbed *before) {
    const mpd_undisturbed copy = *before; /* a handler may run, and use it again */
    pthread_sigmask(SIG_SETMASK, &copy.signals, NULL);
    pthread_setcancelstate(copy.cancel_state, NULL);
    errno = copy.error;
}
