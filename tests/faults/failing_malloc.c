/* Linked with the mpdata command, this fails allocation number $FAIL_ALLOCATION of the process,
 * whichever library asks for it. It reports on standard error, in lines that start with "@". */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef UNDER_ASAN
#define REAL(name) __asm__("__interceptor_" #name)
#else
#define REAL(name) __asm__("__libc_" #name)
#endif
#define EXPORTED __attribute__((visibility("default")))

void *real_malloc(size_t size) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *block, size_t size) REAL(realloc);
void *real_memalign(size_t alignment, size_t size) REAL(memalign);
void real_free(void *block) REAL(free);
void free_what_libc_keeps(void) __asm__("__libc_freeres");

static atomic_long requests, live_blocks;
static long doomed_request = -1;

static void report(const char *what, const char *text, long number) {
    char line[512];
    int size = snprintf(line, sizeof line, "@%s %s %ld\n", what, text, number);
    if (write(STDERR_FILENO, line, (size_t)size) != size)
        abort();
}

__attribute__((constructor)) static void start(void) {
    const char *number = getenv("FAIL_ALLOCATION");
    doomed_request = number ? strtol(number, NULL, 10) : 0;
}

__attribute__((destructor)) static void finish(void) {
    report("made", "allocations", requests);
#ifndef UNDER_ASAN /* which finds leaks itself */
    free_what_libc_keeps();
    if (live_blocks)
        report("leaked", "blocks", live_blocks);
#endif
}

static bool must_fail(const void *caller) {
    if (doomed_request < 0 || ++requests != doomed_request)
        return false;
    Dl_info object;
    const char *slash = dladdr(caller, &object) ? strrchr(object.dli_fname, '/') : NULL;
    report("failed", slash ? slash + 1 : "unknown", doomed_request);
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

EXPORTED void *malloc(size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : counted(real_malloc(size));
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : counted(real_calloc(nmemb, size));
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : counted(real_memalign(alignment, size));
}

EXPORTED void *realloc(void *ptr, size_t size) {
    if (must_fail(__builtin_return_address(0)))
        return NULL;
    return ptr ? real_realloc(ptr, size) : counted(real_malloc(size));
}

EXPORTED void free(void *ptr) {
    live_blocks -= ptr != NULL;
    real_free(ptr);
}
