#include "allocator/cold_heap.h"

#include "allocator/pager.h"
#include "allocator/region.h"
#include "allocator/settings.h"

#include <errno.h>
#include <jemalloc/jemalloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define ORDINARY "cold blocks go to ordinary memory"

static struct {
    int flags; /* a thread's cache would hand a freed block to any caller */
    char purge_command[32];
    size_t largest_block;
    double interval;
    _Atomic size_t freed; /* since the last purge */
} heap;

/* jemalloc's hooks return true for failure. */

/* NOLINTBEGIN(readability-non-const-parameter): jemalloc sets the type */
static void *extend(extent_hooks_t *hooks, void *wanted, size_t size, size_t alignment, bool *zero,
                    bool *commit, unsigned arena) {
    (void)hooks, (void)arena;
    void *start = wanted ? NULL : mpd_region_extend(size, alignment);
    *zero = true;
    return start && (!*commit || mpd_region_commit(start, size)) ? start : NULL;
}
/* NOLINTEND(readability-non-const-parameter) */

static bool commit_pages(extent_hooks_t *hooks, void *start, size_t size, size_t offset,
                         size_t length, unsigned arena) {
    (void)hooks, (void)size, (void)arena;
    return !mpd_region_commit((char *)start + offset, length);
}

/* jemalloc takes such pages to be zero later, which they need not be; but `new` never asks that. */
static bool decommit_pages(extent_hooks_t *hooks, void *start, size_t size, size_t offset,
                           size_t length, unsigned arena) {
    (void)hooks, (void)size, (void)arena;
    mpd_region_decommit((char *)start + offset, length);
    return false;
}

static bool allow_split(extent_hooks_t *hooks, void *start, size_t size, size_t first,
                        size_t second, bool committed, unsigned arena) {
    (void)hooks, (void)start, (void)size, (void)first, (void)second, (void)committed, (void)arena;
    return false;
}

static bool allow_merge(extent_hooks_t *hooks, void *first, size_t first_size, void *second,
                        size_t second_size, bool committed, unsigned arena) {
    (void)hooks, (void)first, (void)first_size, (void)second, (void)second_size, (void)committed,
        (void)arena;
    return false;
}

static extent_hooks_t region_hooks = {.alloc = extend,
                                      .commit = commit_pages,
                                      .decommit = decommit_pages,
                                      .split = allow_split,
                                      .merge = allow_merge};

/* jemalloc's own fork handlers miss an arena that is made meanwhile, and the lock of its index of
 * addresses, which a child then waits on for ever. So a fork first waits for cold allocations. They
 * never wait for it, as their caller may hold a lock that another fork handler wants. */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

bool mpd_cold_heap_enter(void) {
    return pthread_rwlock_tryrdlock(&fork_gate) == 0;
}

void mpd_cold_heap_leave(void) {
    pthread_rwlock_unlock(&fork_gate);
}

static void before_fork(void) {
    pthread_rwlock_wrlock(&fork_gate);
    mpd_region_before_fork();
}

static void after_fork_in_parent(void) {
    pthread_rwlock_unlock(&fork_gate);
}

static void after_fork_in_child(void) {
    fork_gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    mpd_region_after_fork_in_child();
    mpd_pager_forget();
}

/* Without the handlers, a fork would share the files. */
static atomic_bool sees_forks;

/* Any call starts jemalloc, whose handlers must be the older ones to run after ours. */
void mpd_cold_heap_watch_forks(void) {
    sees_forks = nallocx(1, 0) &&
                 pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

/* Returns an errno. The hooks come second, so that the arena's own tables stay out of the region.
 */
static int make_arena(void) {
    unsigned arena;
    size_t size = sizeof arena;
    int cause = mallctl("arenas.create", &arena, &size, NULL, 0);
    if (cause)
        return cause;
    heap.flags = MALLOCX_ARENA(arena) | MALLOCX_TCACHE_NONE;
    snprintf(heap.purge_command, sizeof heap.purge_command, "arena.%u.purge", arena);
    char name[40];
    snprintf(name, sizeof name, "arena.%u.extent_hooks", arena);
    extent_hooks_t *hooks = &region_hooks;
    return mallctl(name, NULL, NULL, &hooks, sizeof(extent_hooks_t *));
}

void *mpd_cold_heap_start(size_t *size) {
    const mpd_alloc_settings *settings = mpd_alloc_get_settings();
    int saved = errno;
    heap.interval = settings->interval;
    /* Whether more than the machine's memory can be had is for the ordinary allocator to say. */
    heap.largest_block = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    int cause = sees_forks ? make_arena() : ENOMEM;
    void *start = cause ? NULL : mpd_region_start(settings->backing, size);
    if (!start)
        mpd_alloc_complain(cause ? cause : errno, ORDINARY, "cannot set up the cold heap");
    errno = saved;
    return start;
}

static void purge(void) {
    heap.freed = 0;
    mallctl(heap.purge_command, NULL, NULL, NULL, 0);
}

static void hand_pages_back(void) {
    purge();
    mpd_region_page_out();
}

void *mpd_cold_heap_allocate(size_t size, size_t alignment) {
    if (size > heap.largest_block || alignment > heap.largest_block ||
        (alignment & (alignment - 1)))
        return NULL;
    int saved = errno;
    if (heap.interval > 0)
        mpd_pager_start(heap.interval, hand_pages_back);
    void *block = mallocx(size ? size : 1, heap.flags | (alignment ? MALLOCX_ALIGN(alignment) : 0));
    if (!block)
        mpd_alloc_complain(0, "blocks that do not fit go to ordinary memory",
                           "the cold heap has no room for %zu bytes", size);
    errno = saved;
    return block;
}

/* jemalloc returns memory only while an arena is in use, which this one seldom is. A small block
 * counts as a page, because freeing it may empty one. */
void mpd_cold_heap_free(void *block) {
    enum {
        LEAST_WEIGHT = 4 << 10,
        PURGE_AFTER = 4 << 20
    };
    int saved = errno;
    size_t size = sallocx(block, 0);
    sdallocx(block, size, heap.flags);
    size_t weight = size < LEAST_WEIGHT ? LEAST_WEIGHT : size;
    if (atomic_fetch_add_explicit(&heap.freed, weight, memory_order_relaxed) + weight >=
        PURGE_AFTER)
        purge();
    errno = saved;
}
