#include "tools/cli/inherited.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static bool was_closed[STDERR_FILENO + 1];
static sighandler_t on_closed_pipe, on_size_limit;

bool adjust_inherited_state(void) {
    /* A file that took the number of a closed stream would get its messages. The stand-ins are open
     * the wrong way round, so that using one still fails. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        was_closed[stream] = fcntl(stream, F_GETFD) < 0;
        if (was_closed[stream] &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            return false;
    }
    /* A closed pipe ends mpdata quietly, and a file size limit is an error like a full disk. */
    on_closed_pipe = signal(SIGPIPE, SIG_DFL);
    on_size_limit = signal(SIGXFSZ, SIG_IGN);
    return true;
}

void restore_inherited_state(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (was_closed[stream])
            close(stream);
    }
    signal(SIGPIPE, on_closed_pipe);
    signal(SIGXFSZ, on_size_limit);
}
