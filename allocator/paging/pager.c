#include "allocator/paging/pager.h"

#include "allocator/lock.h"
#include "allocator/message.h"
#include "allocator/paging/pages.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* In seconds: how often the count of faults is read while pages are out, and during a scan. */
#define WATCH_STEP 0.02
#define SCAN_STEP 0.001
#define SCAN_PATIENCE 0.1
#define LONGEST_SLEEP 1.0

enum {
    CALLS_BEFORE_RETRY = 1024,
    LEAST_FAULTS_OF_A_SCAN = 2
};

static atomic_bool is_started;
static _Atomic double interval;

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

static double seconds_of(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double now(void) {
    return seconds_of(CLOCK_MONOTONIC);
}

static double least(double a, double b) {
    return a < b ? a : b;
}

static void sleep_for(double seconds) {
    struct timespec time = {.tv_sec = (time_t)seconds};
    time.tv_nsec = (long)((seconds - (double)time.tv_sec) * 1e9);
    if (seconds > 0)
        nanosleep(&time, NULL);
}

static long major_faults(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_majflt : 0;
}

typedef struct scan_watch {
    long faults;
    double last_scan;
} scan_watch;

/* The kernel reads around every fault or around none, so scans are found here: by a look at the
 * pages whenever the process has waited for the disk. Returns when to come again, which is late
 * enough for looks that find nothing to take a twentieth of a core. */
static double watch_for_scans(scan_watch *watch) {
    double rest = 0;
    long faults = major_faults();
    if (faults - watch->faults >= LEAST_FAULTS_OF_A_SCAN) {
        watch->faults = faults;
        double before = seconds_of(CLOCK_THREAD_CPUTIME_ID);
        if (mpd_pages_read_ahead())
            watch->last_scan = now();
        else
            rest = 20 * (seconds_of(CLOCK_THREAD_CPUTIME_ID) - before);
    }
    double step = now() - watch->last_scan < SCAN_PATIENCE ? SCAN_STEP : WATCH_STEP;
    return step > rest ? step : rest;
}

static void *run(void *unused) {
    pthread_setname_np(pthread_self(), "mpdata-alloc");
    mpd_pages_forget();
    scan_watch watch = {major_faults(), 0};
    bool has_pages_out = false;
    double next_pass = now() + interval;
    double next_count = 0;
    for (;;) {
        double step = has_pages_out ? watch_for_scans(&watch) : LONGEST_SLEEP;
        sleep_for(least(least(step, LONGEST_SLEEP), next_pass - now()));
        if (now() >= next_pass) {
            has_pages_out = mpd_pages_hand_back();
            next_pass = now() + interval;
        }
        if (now() >= next_count) {
            if (is_last_thread())
                return unused;
            next_count = now() + least(interval, LONGEST_SLEEP);
        }
    }
}

/* The thread inherits the mask: the program's signals are for its own threads. */
static void create_thread(void) {
    mpd_undisturbed before;
    mpd_undisturbed_begin(&before);
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, run, NULL);
    if (cause)
        mpd_alloc_complain(cause, "cold pages stay in memory until it can",
                           "cannot start a thread");
    else
        pthread_detach(thread);
    is_started = !cause;
    mpd_undisturbed_end(&before);
}

void mpd_pager_start(double seconds) {
    static atomic_uint calls;
    if (atomic_load_explicit(&is_started, memory_order_relaxed))
        return;
    interval = seconds;
    if (calls++ % CALLS_BEFORE_RETRY == 0 && !atomic_exchange(&is_started, true))
        create_thread();
}

void mpd_pager_restart_in_child(void) {
    if (interval > 0)
        create_thread();
}
