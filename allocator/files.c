#include "allocator/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

enum {
    STANDARD_COUNT = 3
};

/* A daemon's thread may still write to an output that it has closed, and moving our file away
 * afterwards would not stop a write that is under way. So each gap is first filled with a
 * descriptor that refuses reads and writes, as a closed one does. */
static void fill_gaps(bool is_filled[STANDARD_COUNT]) {
    for (int number = 0; number < STANDARD_COUNT; number++) {
        int filler = fcntl(number, F_GETFD) < 0 ? open("/", O_PATH | O_CLOEXEC) : -1;
        if (filler >= STANDARD_COUNT)
            close(filler);
        else if (filler >= 0)
            is_filled[filler] = true;
    }
}

/* The program may have put a file of its own there meanwhile. */
static void reopen_gaps(const bool is_filled[STANDARD_COUNT]) {
    for (int number = 0; number < STANDARD_COUNT; number++) {
        int flags = is_filled[number] ? fcntl(number, F_GETFL) : -1;
        if (flags >= 0 && (flags & O_PATH))
            close(number);
    }
}

int mpd_open_above_standard(const char *path, int flags, mode_t mode) {
    bool is_filled[STANDARD_COUNT] = {false};
    fill_gaps(is_filled);
    int file = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
    int cause = errno;
    if (file >= 0 && file < STANDARD_COUNT) {
        close(file);
        file = -1;
        cause = EAGAIN;
    }
    reopen_gaps(is_filled);
    errno = cause;
    return file;
}

static void discard_signal(int number, const sigset_t *pending_before) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    if (!sigismember(pending_before, number))
        sigtimedwait(&one, NULL, &(struct timespec){0});
}

int mpd_write_quietly(int file, const char *text, size_t size) {
    sigset_t pending;
    sigpending(&pending);
    while (size) {
        ssize_t written = write(file, text, size);
        if (written <= 0) {
            int cause = written ? errno : EIO;
            if (cause == EPIPE || cause == EFBIG)
                discard_signal(cause == EPIPE ? SIGPIPE : SIGXFSZ, &pending);
            return cause;
        }
        text += written;
        size -= (size_t)written;
    }
    return 0;
}
