#include "tools/commands/record/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 2000
};

/* Whoever picks mpdata by its name or its arguments, as pkill does, must not pick the witness too.
 */
static void drop_name(void) {
    char text[4096];
    size_t size = 0;
    const int file = open("/proc/self/cmdline", O_RDONLY);
    for (ssize_t got; (got = read(file, text, sizeof text)) > 0;)
        size += (size_t)got;
    close(file);
    memset(program_invocation_name, 0, size);
    prctl(PR_SET_NAME, "signal-witness");
}

static _Noreturn void answer(int line) {
    drop_name();
    close(STDERR_FILENO);
    for (int number; recv(line, &number, sizeof number, 0) > 0;) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);
        number = sigtimedwait(&one, NULL, &(struct timespec){0});
        send(line, &number, sizeof number, 0);
    }
    _exit(0);
}

witness start_witness(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (witness){0};
    const pid_t pid = fork();
    close(ends[pid != 0]);
    if (pid == 0)
        answer(ends[1]);
    if (pid < 0)
        close(ends[0]);
    return (witness){pid > 0 ? pid : 0, ends[0]};
}

bool has_witnessed(const witness *self, int number) {
    int seen;
    while (self->pid && recv(self->line, &seen, sizeof seen, MSG_DONTWAIT) > 0)
        continue; /* an answer that came too late */
    return self->pid && send(self->line, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           poll(&(struct pollfd){self->line, POLLIN, 0}, 1, PATIENCE_MS) > 0 &&
           recv(self->line, &seen, sizeof seen, 0) > 0 && seen == number;
}

void end_witness(witness *self) {
    if (!self->pid)
        return;
    close(self->line);
    /* If it has been reaped already, its pid may be another's. */
    if (waitpid(self->pid, NULL, WNOHANG) == 0) {
        kill(self->pid, SIGKILL);
        waitpid(self->pid, NULL, 0);
    }
    self->pid = 0;
}
