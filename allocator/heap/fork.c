/* Files are mapped shared, so a child must take a copy. The parent's mappings stay as they are,
 * with their futexes, protections and locks, and its fork returns once the child has the copy.
 * They meet in a shared page and not over a pipe, as there may be no descriptor to spare. */
#include "allocator/heap/fork.h"

#include "allocator/heap/child_copy.h"
#include "allocator/heap/cold_stack.h"
#include "allocator/heap/heap.h"
#include "allocator/heap/region.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

typedef struct meeting {
    sem_t has_begun;
    pthread_mutex_t copying; /* robust, for a child that is killed meanwhile */
} meeting;

/* Guarded by the heap's lock. */
static struct {
    unsigned interruptions; /* forks in signal handlers, whose thread had the lock already */
    bool has_files;
    mpd_undisturbed before;
    meeting *meeting;
} current;

/* The kernel clears it in every child, and our handler sets it again. */
static bool *has_own_files;

void mpd_fork_expect_files(void) {
    bool *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return;
    madvise(page, 1, MADV_WIPEONFORK);
    *page = true;
    has_own_files = page;
}

bool mpd_fork_was_missed(void) {
    return has_own_files && !*has_own_files;
}

static bool has_files(void) {
    for (size_t index = 0; index < mpd_region.chunk_count; index++) {
        if (mpd_region.chunks[index].kind == MPD_CHUNK_FILE)
            return true;
    }
    return false;
}

static meeting *arrange_meeting(void) {
    meeting *made =
        mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (made == MAP_FAILED)
        return NULL;
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    if (pthread_mutex_init(&made->copying, &kind) != 0) {
        pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_STALLED);
        pthread_mutex_init(&made->copying, &kind);
    }
    pthread_mutexattr_destroy(&kind);
    sem_init(&made->has_begun, 1, 0);
    return made;
}

static void before_fork(void) {
    if (!mpd_lock_take(&mpd_heap_lock))
        current.interruptions++;
    current.has_files = has_files();
    if (!current.has_files)
        return;
    mpd_undisturbed_begin(&current.before);
    mpd_cold_stack_make_private();
    current.meeting = arrange_meeting();
    errno = 0;
}

/* Signals come last, as a handler may fork in its turn. */
static void finish(void) {
    const bool had_files = current.has_files;
    const mpd_undisturbed before = current.before;
    if (had_files && current.meeting)
        munmap(current.meeting, sizeof *current.meeting);
    if (current.interruptions)
        current.interruptions--;
    else
        mpd_lock_release(&mpd_heap_lock);
    if (had_files)
        mpd_undisturbed_end(&before);
}

static bool has_children(void) {
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 || errno != ECHILD;
}

/* A handler is not told whether there is a child, and one may be killed before it runs. So the wait
 * for it to begin has an end, which comes at once if errno shows that fork failed. */
static bool child_begins(meeting *place, bool seems_failed) {
    enum {
        STEP_NANOSECONDS = 20 * 1000 * 1000,
        MOST_STEPS = 500
    };
    for (int step = 0; step < (seems_failed ? 1 : MOST_STEPS); step++) {
        struct timespec end;
        clock_gettime(CLOCK_REALTIME, &end);
        end.tv_sec += (end.tv_nsec + STEP_NANOSECONDS) / 1000000000;
        end.tv_nsec = (end.tv_nsec + STEP_NANOSECONDS) % 1000000000;
        if (sem_timedwait(&place->has_begun, &end) == 0)
            return true;
        if (!has_children())
            break;
    }
    return false;
}

static void after_fork_in_parent(void) {
    int cause = errno;
    if (current.has_files && current.meeting &&
        child_begins(current.meeting, cause == EAGAIN || cause == ENOMEM)) {
        pthread_mutex_lock(&current.meeting->copying);
        pthread_mutex_unlock(&current.meeting->copying);
    }
    finish();
    if (cause)
        errno = cause;
}

static void after_fork_in_child(void) {
    meeting *place = current.has_files ? current.meeting : NULL;
    if (place) {
        pthread_mutex_lock(&place->copying);
        sem_post(&place->has_begun);
    }
    if (current.has_files)
        mpd_cold_stack_avoid(mpd_copy_files_for_child);
    if (place)
        pthread_mutex_unlock(&place->copying);
    if (has_own_files)
        *has_own_files = true;
    finish();
}

bool mpd_fork_watch(void) {
    static atomic_bool has_tried;
    static atomic_bool has_failed;
    if (!atomic_exchange(&has_tried, true))
        has_failed = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0;
    return !has_failed;
}
