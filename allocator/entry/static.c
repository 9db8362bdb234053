/* The linkage of a program that was linked with -static. */
#include "allocator/entry/linkage.h"

#include "allocator/entry/c_functions.h"
#include "allocator/message.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/auxv.h>

#define WEAK __attribute__((weak))

/* Null without the linker's --wrap, when nothing calls them. */
WEAK void *__real_malloc(size_t size);
WEAK void *__real_aligned_alloc(size_t alignment, size_t size);
WEAK int __real_posix_memalign(void **block, size_t alignment, size_t size);
WEAK void __real_free(void *block);
WEAK void *__real_realloc(void *block, size_t size);
WEAK size_t __real_malloc_usable_size(void *block);

/* Only glibc's malloc brings both. */
WEAK void *__libc_malloc(size_t size);
#pragma weak malloc_info

typedef void new_handler(void);
WEAK new_handler *get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
WEAK void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

static const char *obstacle;

void mpd_linkage_find_next(mpd_c_functions *next) {
    *next = (mpd_c_functions){__real_malloc, __real_aligned_alloc, __real_posix_memalign,
                              __real_free,   __real_realloc,       __real_malloc_usable_size};
}

static bool is_wrapped(void) {
    const mpd_c_functions *ours = &mpd_our_c_functions;
    const volatile mpd_c_functions seen = {malloc, aligned_alloc, posix_memalign,
                                           free,   realloc,       malloc_usable_size};
    return seen.malloc == ours->malloc && seen.aligned_alloc == ours->aligned_alloc &&
           seen.posix_memalign == ours->posix_memalign && seen.free == ours->free &&
           seen.realloc == ours->realloc && seen.malloc_usable_size == ours->malloc_usable_size;
}

void mpd_linkage_wait_for_loader(void) {
}

void mpd_linkage_start(void) {
    const mpd_c_functions *next = mpd_next_c_functions();
    if (getauxval(AT_BASE))
        obstacle = "libmpdata-alloc is linked statically, but the C library is not";
    else if (!is_wrapped())
        obstacle = "this static program was linked without 'mpdata flags link --static'";
    else if (next->malloc != __libc_malloc || !malloc_info)
        obstacle = "this static program has a malloc other than the C library's";
}

mpd_route mpd_linkage_route(const mpd_alloc_module *module) {
    (void)module;
    return obstacle ? MPD_ROUTE_NONE : MPD_ROUTE_THROUGH_MALLOC;
}

bool mpd_linkage_is_missing(const mpd_alloc_module *module, unsigned form) {
    return !module->news[form];
}

const char *mpd_linkage_obstacle(void) {
    return obstacle ? obstacle : "no key for thread-specific data is left";
}

/* A nothrow form leaves the handler out, as what that throws could not be caught here. */
void *mpd_linkage_fail_new(unsigned form, size_t size, size_t alignment) {
    if (form & MPD_FORM_NOTHROW)
        return NULL;
    for (new_handler *handler; get_new_handler && (handler = get_new_handler());) {
        handler();
        void *block = mpd_alloc_basic_new(form | MPD_FORM_NOTHROW, size, alignment);
        if (block)
            return block;
    }
    if (throw_bad_alloc)
        throw_bad_alloc();
    mpd_alloc_abort("memory has run out, and the program has no std::bad_alloc to throw");
}
