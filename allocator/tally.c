#include "allocator/tally.h"

#include "allocator/files.h"
#include "allocator/lock.h"
#include "allocator/message.h"
#include "allocator/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HINT_COUNT = UINT8_MAX + 1,
    LONGEST_LINE = 48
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

static size_t format_tally(char *text) {
    char *end = text;
    for (int hint = 0; hint < HINT_COUNT; hint++) {
        uint64_t sum = bytes[hint];
        if (sum)
            end += snprintf(end, LONGEST_LINE, "hint %d: %" PRIu64 " bytes\n", hint, sum);
    }
    uint64_t misplaced = misplaced_bytes;
    if (misplaced)
        end += snprintf(end, LONGEST_LINE, "in ordinary memory: %" PRIu64 " bytes\n", misplaced);
    return (size_t)(end - text);
}

/* The standard output or error if that is the file, and else -1. */
static int stream_of(const struct stat *file) {
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat about;
        if (fstat(stream, &about) == 0 && about.st_dev == file->st_dev &&
            about.st_ino == file->st_ino)
            return stream;
    }
    return -1;
}

static bool holds_a_tally(const char *path) {
    char start[5];
    int file = mpd_open_above_standard(path, O_RDONLY, 0);
    if (file < 0)
        return false;
    bool is_tally = read(file, start, sizeof start) == sizeof start &&
                    memcmp(start, "hint ", sizeof start) == 0;
    close(file);
    return is_tally;
}

/* Returns an errno. Only an earlier tally is replaced: any other file may be somebody's log. */
static int write_report(const char *path) {
    static char text[(HINT_COUNT + 1) * LONGEST_LINE];
    size_t size = format_tally(text);
    struct stat about;
    bool exists = stat(path, &about) == 0;
    int stream = exists ? stream_of(&about) : -1;
    if (stream >= 0)
        return mpd_write_quietly(stream, text, size);
    bool replaces = exists && S_ISREG(about.st_mode) && holds_a_tally(path);
    int file = mpd_open_above_standard(
        path, O_WRONLY | O_CREAT | O_NONBLOCK | (replaces ? O_TRUNC : O_APPEND), 0666);
    if (file < 0)
        return errno;
    int cause = mpd_write_quietly(file, text, size);
    return close(file) == 0 || cause ? cause : errno;
}

/* This runs after the program's destructors, which may still allocate. A forked child writes only
 * if it has a name of its own. */
__attribute__((destructor(101))) static void report(void) {
    if (!first_process)
        return;
    const char *name = mpd_alloc_get_settings()->report;
    const char *mark = strstr(name, "%p");
    char path[PATH_MAX + 32];
    if (mark)
        snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - name), name, getpid(), mark + 2);
    else if (getpid() != first_process)
        return;
    mpd_undisturbed before;
    mpd_undisturbed_begin(&before);
    int cause = write_report(mark ? path : name);
    mpd_undisturbed_end(&before);
    if (cause)
        mpd_alloc_complain(cause, "there is no report", "cannot write %s", mark ? path : name);
}
