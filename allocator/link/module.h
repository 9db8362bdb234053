/* What passes between the library and module.cpp, which is linked into each program and shared
 * library. Those outlive a release, so nothing here may change. */
#ifndef MPD_ALLOCATOR_MODULE_H
#define MPD_ALLOCATOR_MODULE_H

#include <stddef.h>
#include <stdint.h>

/* A form of new or delete is a sum of these. */
enum {
    MPD_FORM_ARRAY = 1,
    MPD_FORM_ALIGNED = 2,
    MPD_FORM_NOTHROW = 4,
    MPD_FORM_SIZED = 8, /* delete only, and never with nothrow */
    MPD_NEW_FORMS = 8,
    MPD_DELETE_FORMS = 12
};

#if SIZE_MAX > UINT32_MAX
#define MPD_SIZE "m"
#else
#define MPD_SIZE "j"
#endif
#define MPD_ALIGNED "St11align_val_t"
#define MPD_NOTHROW "RKSt9nothrow_t"

/* X(form, symbol) */
#define MPD_EACH_NEW(X)                                                                            \
    X(0, "_Znw" MPD_SIZE)                                                                          \
    X(1, "_Zna" MPD_SIZE)                                                                          \
    X(2, "_Znw" MPD_SIZE MPD_ALIGNED)                                                              \
    X(3, "_Zna" MPD_SIZE MPD_ALIGNED)                                                              \
    X(4, "_Znw" MPD_SIZE MPD_NOTHROW)                                                              \
    X(5, "_Zna" MPD_SIZE MPD_NOTHROW)                                                              \
    X(6, "_Znw" MPD_SIZE MPD_ALIGNED MPD_NOTHROW)                                                  \
    X(7, "_Zna" MPD_SIZE MPD_ALIGNED MPD_NOTHROW)

#define MPD_EACH_DELETE(X)                                                                         \
    X(0, "_ZdlPv")                                                                                 \
    X(1, "_ZdaPv")                                                                                 \
    X(2, "_ZdlPv" MPD_ALIGNED)                                                                     \
    X(3, "_ZdaPv" MPD_ALIGNED)                                                                     \
    X(4, "_ZdlPv" MPD_NOTHROW)                                                                     \
    X(5, "_ZdaPv" MPD_NOTHROW)                                                                     \
    X(6, "_ZdlPv" MPD_ALIGNED MPD_NOTHROW)                                                         \
    X(7, "_ZdaPv" MPD_ALIGNED MPD_NOTHROW)                                                         \
    X(8, "_ZdlPv" MPD_SIZE)                                                                        \
    X(9, "_ZdaPv" MPD_SIZE)                                                                        \
    X(10, "_ZdlPv" MPD_SIZE MPD_ALIGNED)                                                           \
    X(11, "_ZdaPv" MPD_SIZE MPD_ALIGNED)

typedef void mpd_function(void);

typedef struct mpd_alloc_module {
    /* The operators as this module sees them. Null where it has linked none. */
    mpd_function *news[MPD_NEW_FORMS], *deletes[MPD_DELETE_FORMS];
    /* Makes a block as if there were no hint. */
    void *(*allocate_plainly)(unsigned form, size_t size, size_t alignment);

    /* The library sets the rest, atomically, on the module's first call. */
    uint16_t plain_hints[MPD_NEW_FORMS]; /* so many of the highest hints need no call */
    uint8_t missing_forms;               /* a bit for each new that the module has to make up */
    uint8_t route;
} mpd_alloc_module;

__attribute__((visibility("default"))) void *
mpd_alloc_new(mpd_alloc_module *module, unsigned form, size_t size, size_t alignment, uint8_t hint);

/* For a module without even the basic form of new. */
__attribute__((visibility("default"))) void *mpd_alloc_basic_new(unsigned form, size_t size,
                                                                 size_t alignment);

#endif
