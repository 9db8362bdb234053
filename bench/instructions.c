/* Prints how many instructions a program runs between its first two SIGSTOPs. It steps through
 * them, as a virtual machine often has no counters, and valgrind moves a program's memory. */
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* The signal that stopped the child next, or 0 if it has ended. */
static int next_stop(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
}

int main(int argc, char **argv) {
    pid_t child = argc > 1 ? fork() : -1;
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(1);
    }
    if (child < 0 || next_stop(child) != SIGTRAP || ptrace(PTRACE_CONT, child, NULL, NULL) != 0 ||
        next_stop(child) != SIGSTOP)
        return 1;
    long count = 0;
    int stop = 0;
    while (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0 &&
           (stop = next_stop(child)) == SIGTRAP)
        count++;
    if (stop)
        kill(child, SIGKILL);
    printf("%ld\n", count);
    return stop != SIGSTOP;
}
