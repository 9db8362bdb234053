/* Every allocation of the program runs through here, so the usual path is a jump, after one
 * comparison for those that are given a block. Nothing uses thread-local storage, of which dlopen
 * has little to give and whose first use may call malloc. */
#include "allocator/entry/c_functions.h"

#include "allocator/cold.h"
#include "allocator/heap/heap.h"
#include "allocator/heap/region.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

/* The first call may come before any constructor. These find the next functions and try again. They
 * fail only if finding those calls them in turn. */
static bool find_next(void);
static mpd_c_functions next;

static void *first_malloc(size_t size) {
    return find_next() ? next.malloc(size) : NULL;
}

static void *first_aligned_alloc(size_t alignment, size_t size) {
    return find_next() ? next.aligned_alloc(alignment, size) : NULL;
}

static int first_posix_memalign(void **block, size_t alignment, size_t size) {
    return find_next() ? next.posix_memalign(block, alignment, size) : ENOMEM;
}

static void first_free(void *block) {
    if (find_next())
        next.free(block);
}

static void *first_realloc(void *block, size_t size) {
    return find_next() ? next.realloc(block, size) : NULL;
}

static size_t first_usable_size(void *block) {
    return find_next() ? next.malloc_usable_size(block) : 0;
}

static mpd_c_functions next = {first_malloc, first_aligned_alloc, first_posix_memalign,
                               first_free,   first_realloc,       first_usable_size};

/* The next malloc, unless some thread has a request open. */
static void *(*_Atomic malloc_route)(size_t) = first_malloc;
static _Atomic size_t open_requests;

static bool find_next(void) {
    static mpd_lock lock;
    static bool is_found;
    if (!mpd_lock_take(&lock))
        return false;
    if (!is_found) {
        int saved = errno;
        mpd_c_functions found;
        mpd_linkage_find_next(&found);
        next = found;
        malloc_route = next.malloc;
        is_found = true;
        errno = saved;
    }
    mpd_lock_release(&lock);
    return true;
}

const mpd_c_functions *mpd_next_c_functions(void) {
    find_next();
    return &next;
}

static void (*_Atomic free_behind_probe)(void *);
static atomic_bool probe_has_arrived;

static void note_probe(void *block) {
    probe_has_arrived = true;
    free_behind_probe(block);
}

bool mpd_leads_to_our_free(void (*function)(void *)) {
    free_behind_probe = mpd_next_c_functions()->free;
    next.free = note_probe;
    function(NULL);
    next.free = free_behind_probe;
    return probe_has_arrived;
}

/* A thread's value is the size that it has requested, plus one. */
static pthread_key_t request_key;
static mpd_lock request_lock;
static void *requested_malloc(size_t size);

static void set_open_requests(size_t count) {
    atomic_store_explicit(&open_requests, count, memory_order_relaxed);
    atomic_store_explicit(&malloc_route, count ? requested_malloc : next.malloc,
                          memory_order_relaxed);
}

static void count_request(bool opens) {
    bool is_taken = mpd_lock_take(&request_lock);
    set_open_requests(opens ? open_requests + 1 : open_requests - 1);
    if (is_taken)
        mpd_lock_release(&request_lock);
}

static void forget_other_threads(void) {
    request_lock.holder = 0;
    set_open_requests(pthread_getspecific(request_key) != NULL);
}

bool mpd_requests_start(void) {
    return pthread_key_create(&request_key, NULL) == 0 &&
           pthread_atfork(NULL, NULL, forget_other_threads) == 0;
}

void mpd_request_cold_block(size_t size) {
    mpd_end_request();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a key holds nothing else */
    if (size < SIZE_MAX && pthread_setspecific(request_key, (void *)(size + 1)) == 0)
        count_request(true);
}

static size_t take_request(void) {
    size_t request = (size_t)pthread_getspecific(request_key);
    if (request) {
        pthread_setspecific(request_key, NULL);
        count_request(false);
    }
    return request;
}

void mpd_end_request(void) {
    take_request();
}

/* A new may add a header or padding. What is larger still is a pool, for busy blocks too. */
static void *requested_block(size_t size, size_t alignment) {
    enum {
        MOST_ADDED = 128
    };
    size_t request = take_request();
    bool is_it = request && size >= request - 1 && size - (request - 1) <= MOST_ADDED + alignment;
    return is_it ? mpd_cold_allocate(size, alignment) : NULL;
}

static void *requested_malloc(size_t size) {
    void *block = requested_block(size, 0);
    return block ? block : next.malloc(size);
}

static void *our_malloc(size_t size) {
    return atomic_load_explicit(&malloc_route, memory_order_relaxed)(size);
}

static void *our_aligned_alloc(size_t alignment, size_t size) {
    void *block = atomic_load_explicit(&open_requests, memory_order_relaxed)
                      ? requested_block(size, alignment)
                      : NULL;
    return block ? block : next.aligned_alloc(alignment, size);
}

/* The aligned new of libstdc++ 14 and of libc++ calls this one. */
static int our_posix_memalign(void **block, size_t alignment, size_t size) {
    bool may_be_cold = atomic_load_explicit(&open_requests, memory_order_relaxed) &&
                       alignment >= sizeof(void *) && !(alignment & (alignment - 1));
    void *cold = may_be_cold ? requested_block(size, alignment) : NULL;
    if (!cold)
        return next.posix_memalign(block, alignment, size);
    *block = cold;
    return 0;
}

static void our_free(void *block) {
    if (mpd_region_holds(block))
        mpd_heap_free(block);
    else
        next.free(block);
}

/* A block that grows is in use, so it moves to ordinary memory. */
__attribute__((noinline)) static void *resize_cold(void *block, size_t size) {
    size_t room = mpd_heap_size_of(block);
    if (size <= room && size > room / 2)
        return block;
    void *moved = size ? next.malloc(size) : NULL;
    if (moved)
        memcpy(moved, block, size < room ? size : room);
    if (moved || !size)
        mpd_heap_free(block);
    return moved;
}

static void *our_realloc(void *block, size_t size) {
    return mpd_region_holds(block) ? resize_cold(block, size) : next.realloc(block, size);
}

static size_t our_malloc_usable_size(void *block) {
    return mpd_region_holds(block) ? mpd_heap_size_of(block) : next.malloc_usable_size(block);
}

const mpd_c_functions mpd_our_c_functions = {our_malloc, our_aligned_alloc, our_posix_memalign,
                                             our_free,   our_realloc,       our_malloc_usable_size};

/* A static program cannot have two of each, so there the linker's --wrap sends the calls here. */
#ifdef MPD_STATIC
#define PUBLISH(name)                                                                              \
    extern __typeof__(our_##name) __wrap_##name __attribute__((weak, alias("our_" #name)))
#else
#define PUBLISH(name)                                                                              \
    extern __typeof__(our_##name) published_##name __asm__(#name)                                  \
        __attribute__((visibility("default"), alias("our_" #name)))
#endif

PUBLISH(malloc);
PUBLISH(aligned_alloc);
PUBLISH(posix_memalign);
PUBLISH(free);
PUBLISH(realloc);
PUBLISH(malloc_usable_size);
