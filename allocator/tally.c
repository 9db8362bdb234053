#include "allocator/tally.h"

#include "allocator/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    HINT_COUNT = UINT8_MAX + 1,
    LONGEST_LINE = 40
};

static _Atomic uint64_t bytes[HINT_COUNT], misplaced_bytes;
static pid_t first_process;

void mpd_tally_add(uint8_t hint, size_t size) {
    atomic_fetch_add_explicit(&bytes[hint], size, memory_order_relaxed);
}

void mpd_tally_add_misplaced(size_t size) {
    atomic_fetch_add_explicit(&misplaced_bytes, size, memory_order_relaxed);
}

static void forget_parent(void) {
    misplaced_bytes = 0;
    for (int hint = 0; hint < HINT_COUNT; hint++)
        bytes[hint] = 0;
}

void mpd_tally_start(void) {
    first_process = getpid();
    pthread_atfork(NULL, NULL, forget_parent);
}

/* Returns an errno. */
static int write_report(const char *path) {
    if (!mpd_alloc_may_write((size_t)HINT_COUNT * LONGEST_LINE))
        return EFBIG;
    FILE *file = fopen(path, "we");
    if (!file)
        return errno;
    for (int hint = 0; hint < HINT_COUNT; hint++) {
        uint64_t sum = bytes[hint];
        if (sum)
            fprintf(file, "hint %d: %" PRIu64 " bytes\n", hint, sum);
    }
    if (misplaced_bytes)
        fprintf(file, "in ordinary memory: %" PRIu64 " bytes\n", (uint64_t)misplaced_bytes);
    return fclose(file) == 0 ? 0 : errno;
}

/* A library's destructors run after those of the program, which may still allocate. A forked child
 * writes only if it has a name of its own. */
__attribute__((destructor)) static void report(void) {
    if (!first_process)
        return;
    const char *name = mpd_alloc_get_settings()->report;
    const char *mark = strstr(name, "%p");
    char path[PATH_MAX + 32];
    if (mark)
        snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - name), name, getpid(), mark + 2);
    else if (getpid() != first_process)
        return;
    int cause = write_report(mark ? path : name);
    if (cause)
        mpd_alloc_complain(cause, "there is no report", "cannot write %s", mark ? path : name);
}
