#include "tools/commands/record/program.h"

#include "recorder/shared/notice.h"
#include "tools/cli/console.h"
#include "tools/cli/inherited.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128
};

/* Ours comes first, so that another preloaded allocator lies beneath it. */
static bool set_environment(const char *library, const char *directory) {
    const char *others = getenv("LD_PRELOAD");
    char *preload;
    if (asprintf(&preload, "%s%s%s", library, others ? ":" : "", others ? others : "") < 0)
        return false;
    const bool done =
        setenv("LD_PRELOAD", preload, 1) == 0 && setenv(MPD_DIRECTORY_VARIABLE, directory, 1) == 0;
    free(preload);
    return done;
}

/* Each recorded process costs us two descriptors while it runs. */
static void allow_many_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Closes what we inherited, but for standard error, so that a pipe ends when the program closes it.
 * Our own descriptors are the ones that close on exec. */
static void let_go_of_streams(void) {
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    DIR *list = nothing >= 0 ? opendir("/proc/self/fd") : NULL;
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        const int file = (int)strtol(entry->d_name, NULL, 10);
        if (file != STDERR_FILENO && fcntl(file, F_GETFD) == 0)
            dup2(nothing, file);
    }
    if (list)
        closedir(list);
    close(nothing);
}

/* Waits for a word on `line`, and answers only if the program cannot be run. */
static _Noreturn void become_program(char **arguments, const char *library, const char *directory,
                                     int line) {
    int error = 0;
    if (recv(line, &error, sizeof error, 0) > 0 && set_environment(library, directory))
        execvp(arguments[0], arguments);
    error = errno;
    send(line, &error, sizeof error, MSG_NOSIGNAL);
    _exit(EXIT_CANNOT_RUN);
}

/* The witness must be there before the program can take a signal. Returns an errno, or 0. */
static int release_program(started_program *program, int line) {
    int error = 0;
    let_go_of_streams();
    allow_many_descriptors();
    program->witness = start_witness();
    send(line, &error, sizeof error, MSG_NOSIGNAL);
    if (recv(line, &error, sizeof error, 0) > 0) {
        waitpid(program->pid, NULL, 0);
        end_witness(&program->witness);
    }
    return error;
}

int start_program(const text_list *arguments, const char *library, const char *directory,
                  started_program *program) {
    char **list = mpd_new_array(char *, arguments->count + 1);
    if (!list)
        return fail_out_of_memory();
    memcpy(list, arguments->items, arguments->count * sizeof *list);
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    const sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    /* Orphans become our children, so we can tell whether a daemon is left. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int ends[2] = {-1, -1};
    program->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    const bool is_ready =
        program->signals >= 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    program->pid = is_ready ? fork() : -1;
    int error = errno;
    close(ends[program->pid != 0]);
    if (program->pid == 0) {
        restore_inherited_state();
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        become_program(list, library, directory, ends[1]);
    }
    free(list);
    if (program->pid > 0)
        error = release_program(program, ends[0]);
    close(ends[0]);
    if (program->pid > 0 && !error)
        return EXIT_OK;
    fail("%s: cannot run: %s", arguments->items[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static void take_default_action(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

void stop_like_program(int number) {
    take_default_action(number);
}

int end_like_program(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the program's */
    take_default_action(WTERMSIG(wait_status));
    return EXIT_BY_SIGNAL + WTERMSIG(wait_status);
}
