#include "allocator/pager.h"

#include "allocator/settings.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static atomic_bool is_started;
static struct timespec interval;
static void (*task)(void);

/* A program whose main thread calls pthread_exit ends with its last thread, which must not be this
 * one. The main thread then stays listed, but has no executable. */
static bool is_last_thread(void) {
    enum {
        LINKS_WITH_TWO_THREADS = 4
    };
    struct stat tasks;
    char first;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink <= LINKS_WITH_TWO_THREADS &&
           readlink("/proc/self/exe", &first, 1) < 0 && errno == ENOENT;
}

static void *run(void *unused) {
    pthread_setname_np(pthread_self(), "mpdata-alloc");
    do {
        nanosleep(&interval, NULL);
        task();
    } while (!is_last_thread());
    return unused;
}

void mpd_pager_start(double seconds, void (*work)(void)) {
    if (atomic_load_explicit(&is_started, memory_order_relaxed) ||
        atomic_exchange(&is_started, true))
        return;
    interval.tv_sec = (time_t)seconds;
    interval.tv_nsec = (long)((seconds - (double)interval.tv_sec) * 1e9);
    task = work;
    /* The program's signals are for its own threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause)
        mpd_alloc_complain(cause, "cold pages stay in memory", "cannot start a thread");
    else
        pthread_detach(thread);
}

void mpd_pager_forget(void) {
    is_started = false;
}
