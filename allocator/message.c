#include "allocator/message.h"

#include "allocator/files.h"
#include "allocator/lock.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat first_error_file;

void mpd_message_start(void) {
    fstat(STDERR_FILENO, &first_error_file);
}

/* A program that has closed its standard error gets that number for its next file or socket. */
static bool is_for_messages(void) {
    struct stat file;
    if (fstat(STDERR_FILENO, &file) != 0)
        return false;
    return (file.st_dev == first_error_file.st_dev && file.st_ino == first_error_file.st_ino) ||
           (fcntl(STDERR_FILENO, F_GETFL) & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND);
}

static void say(const char *trouble, int cause, const char *consequence) {
    char reason[128];
    char line[1024];
    mpd_undisturbed before;
    mpd_undisturbed_begin(&before);
    snprintf(line, sizeof line, "mpdata-alloc: %s%s%s; %s\n", trouble, cause ? ": " : "",
             cause ? strerror_r(cause, reason, sizeof reason) : "", consequence);
    if (is_for_messages())
        mpd_write_quietly(STDERR_FILENO, line, strlen(line));
    mpd_undisturbed_end(&before);
}

void mpd_alloc_complain(int cause, const char *consequence, const char *format, ...) {
    static atomic_bool has_spoken;
    if (has_spoken || atomic_exchange(&has_spoken, true))
        return;
    char trouble[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble, sizeof trouble, format, arguments);
    va_end(arguments);
    say(trouble, cause, consequence);
}

void mpd_alloc_abort(const char *reason) {
    say(reason, 0, "aborting");
    abort();
}
