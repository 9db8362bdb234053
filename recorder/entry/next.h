/* The functions that the program would call without us. They are all looked up at start-up: later,
 * that would lose the program's dlerror, and could wait for a thread that is in dlopen. */
#ifndef MPD_RECORDER_NEXT_H
#define MPD_RECORDER_NEXT_H

#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

typedef void mpd_any_function(void);
typedef __typeof__(posix_spawn) mpd_spawner;

/* The forms of operator new are in the order of the dump's allocators. */
#define MPD_EACH_OPERATOR(NEW, DELETE)                                                             \
    NEW(0, "_Znwm")                                                                                \
    NEW(1, "_Znam")                                                                                \
    NEW(2, "_ZnwmRKSt9nothrow_t")                                                                  \
    NEW(3, "_ZnamRKSt9nothrow_t")                                                                  \
    NEW(4, "_ZnwmSt11align_val_t")                                                                 \
    NEW(5, "_ZnamSt11align_val_t")                                                                 \
    NEW(6, "_ZnwmSt11align_val_tRKSt9nothrow_t")                                                   \
    NEW(7, "_ZnamSt11align_val_tRKSt9nothrow_t")                                                   \
    DELETE(8, "_ZdlPv")                                                                            \
    DELETE(9, "_ZdaPv")                                                                            \
    DELETE(10, "_ZdlPvRKSt9nothrow_t")                                                             \
    DELETE(11, "_ZdaPvRKSt9nothrow_t")                                                             \
    DELETE(12, "_ZdlPvSt11align_val_t")                                                            \
    DELETE(13, "_ZdaPvSt11align_val_t")                                                            \
    DELETE(14, "_ZdlPvSt11align_val_tRKSt9nothrow_t")                                              \
    DELETE(15, "_ZdaPvSt11align_val_tRKSt9nothrow_t")                                              \
    DELETE(16, "_ZdlPvm")                                                                          \
    DELETE(17, "_ZdaPvm")                                                                          \
    DELETE(18, "_ZdlPvmSt11align_val_t")                                                           \
    DELETE(19, "_ZdaPvmSt11align_val_t")

enum {
    MPD_OPERATOR_NOTHROW = 2,
    MPD_OPERATOR_ALIGNED = 4,
    MPD_OPERATORS = 20
};

typedef struct mpd_next_operator {
    mpd_any_function *function; /* NULL if the program has no C++ runtime */
    bool is_watched;            /* it must be called, and its blocks do not come from malloc */
    bool is_plain; /* it only allocates or frees, so malloc and free can stand in for it */
} mpd_next_operator;

typedef struct mpd_next_functions {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*reallocarray)(void *block, size_t count, size_t size);
    void (*free)(void *block);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    void *(*pvalloc)(size_t size);
    size_t (*malloc_usable_size)(void *block);

    /* These stand in for functions that the allocator lacks. If the program defines malloc, they
     * are its own. */
    struct {
        void *(*memalign)(size_t alignment, size_t size);
        void (*free)(void *block);
        size_t (*malloc_usable_size)(void *block);
    } plain;

    /* These are NULL without jemalloc. */
    void *(*mallocx)(size_t size, int flags);
    void *(*rallocx)(void *block, size_t size, int flags);
    size_t (*xallocx)(void *block, size_t size, size_t extra, int flags);
    void (*dallocx)(void *block, int flags);
    void (*sdallocx)(void *block, size_t size, int flags);

    mpd_next_operator operators[MPD_OPERATORS];

    int (*execve)(const char *path, char *const *arguments, char *const *environment);
    int (*execvpe)(const char *name, char *const *arguments, char *const *environment);
    int (*fexecve)(int file, char *const *arguments, char *const *environment);
    mpd_spawner *posix_spawn, *posix_spawnp;

    int (*clock_gettime)(clockid_t clock, struct timespec *now); /* the C library's own */
    uintptr_t loader_start, loader_size;
    const char *own_path;
    bool is_bypassed; /* the program defines malloc itself */
} mpd_next_functions;

extern mpd_next_functions mpd_next;

void mpd_find_next(void);

#endif
