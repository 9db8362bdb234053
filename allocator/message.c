#include "allocator/message.h"

#include "allocator/files.h"
#include "allocator/lock.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void say(const char *trouble, int cause, const char *consequence) {
    char reason[128];
    char line[1024];
    mpd_undisturbed before;
    mpd_undisturbed_begin(&before);
    snprintf(line, sizeof line, "mpdata-alloc: %s%s%s; %s\n", trouble, cause ? ": " : "",
             cause ? strerror_r(cause, reason, sizeof reason) : "", consequence);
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
