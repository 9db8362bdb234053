#include "tools/commands/record/supervise.h"

#include "base/arithmetic.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* How closely we know when a process ended that is not our child and did not call exit. */
enum {
    POLL_MS = 50
};

typedef struct supervisor {
    const record_settings *settings;
    mpd_session *session;
    run_facts *facts;
    pid_t program; /* 0 once it has ended */
    int wait_status;
    witness witness;
    bool has_children, was_asked_to_stop;
    pid_t snapshot_writer; /* or 0 */
    unsigned snapshots;
    bool wants_snapshot;
} supervisor;

/* app.mpd gives app.1.mpd. */
static int write_snapshot(const supervisor *self) {
    const char *output = self->settings->output, *dot = strrchr(output, '.');
    const int stem =
        (int)(dot && strcmp(dot, ".mpd") == 0 ? (size_t)(dot - output) : strlen(output));
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%.*s.%u%s", stem, output, self->snapshots, output + stem);
    run_facts facts = {.program = self->facts->program, .is_snapshot = true};
    bool keep_dumps;
    return write_recording(self->settings, self->session, &facts, path, &keep_dumps);
}

/* Another process writes it, so that signals reach the program without delay. */
static void start_snapshot(supervisor *self) {
    self->wants_snapshot = false;
    self->snapshots++;
    const pid_t writer = fork();
    if (writer == 0)
        _exit(write_snapshot(self));
    if (writer < 0)
        warn("cannot write snapshot %u: %s", self->snapshots, strerror(errno));
    self->snapshot_writer = MPD_MAX(writer, 0);
}

static bool is_job_control(int number) {
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* Whoever sends SIGSTOP to the program alone will also continue it alone, so we keep running. */
static void note_stop(supervisor *self, int number) {
    if (is_job_control(number) || self->was_asked_to_stop)
        stop_like_program(number);
    self->was_asked_to_stop = false;
}

static void reap_children(supervisor *self) {
    int status;
    struct rusage usage;
    pid_t child;
    while ((child = wait4(-1, &status, WNOHANG | WUNTRACED, &usage)) > 0) {
        if (WIFSTOPPED(status)) {
            if (child == self->program)
                note_stop(self, WSTOPSIG(status));
        } else if (child == self->snapshot_writer) {
            self->snapshot_writer = 0;
        } else {
            mpd_session_poll(self->session, child);
            if (child == self->program) {
                self->program = 0;
                self->wait_status = status;
                self->facts->resident_bytes = (uint64_t)usage.ru_maxrss * 1024;
                end_witness(&self->witness);
            }
        }
    }
    self->has_children = child == 0;
}

/* Under --wait, once the program has ended, our children are the daemons that it left. */
static void signal_orphans(int number) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/children", getpid());
    FILE *list = fopen(path, "re");
    for (char word[16]; list && fscanf(list, "%15s", word) == 1;)
        kill((pid_t)strtol(word, NULL, 10), number);
    if (list)
        fclose(list);
}

static void take_signal(supervisor *self, const struct signalfd_siginfo *info) {
    const int number = (int)info->ssi_signo;
    const pid_t sender = (pid_t)info->ssi_pid;
    if (number == SIGCHLD)
        return;
    const bool was_for_group = has_witnessed(&self->witness, number);
    self->was_asked_to_stop = is_job_control(number);
    if (number == SIGUSR1)
        self->wants_snapshot = true;
    else if (!self->program && is_job_control(number))
        stop_like_program(number);
    else if (!self->program && sender != getpid())
        signal_orphans(number);
    else if (self->program && sender != getpid() && sender != self->program &&
             !(was_for_group && getpgid(self->program) == getpgrp()))
        kill(self->program, number);
}

static bool is_done(const supervisor *self) {
    return !self->program && !self->snapshot_writer &&
           !(self->settings->wait && self->has_children);
}

int supervise(const record_settings *settings, mpd_session *session, run_facts *facts,
              const started_program *program) {
    supervisor self = {settings, session, facts, program->pid, .witness = program->witness};
    const double period_us = (double)settings->every * 1e6;
    double due_us = (double)mpd_session_clock_us() + period_us;
    while (!is_done(&self)) {
        struct pollfd sources[] = {{program->signals, POLLIN, 0}, {session->listener, POLLIN, 0}};
        const double left_ms = (due_us - (double)mpd_session_clock_us()) / 1000 + 1;
        poll(sources, COUNT_OF(sources),
             period_us > 0 && left_ms < (double)POLL_MS ? (int)MPD_MAX(left_ms, 0) : POLL_MS);
        for (struct signalfd_siginfo info; read(program->signals, &info, sizeof info) > 0;)
            take_signal(&self, &info);
        reap_children(&self);
        mpd_session_poll(session, self.program);
        const double now_us = (double)mpd_session_clock_us();
        if (period_us > 0 && now_us >= due_us) {
            self.wants_snapshot = true;
            due_us = due_us + period_us > now_us ? due_us + period_us : now_us + period_us;
        }
        /* The writer of a snapshot must not find a dump half settled. */
        if (self.snapshot_writer)
            continue;
        mpd_session_settle(session);
        if (self.wants_snapshot && !is_done(&self))
            start_snapshot(&self);
    }
    if (self.has_children)
        warn("%s has left processes running, and the profile ends here; to record a daemon until "
             "it ends, give --wait",
             facts->program);
    return self.wait_status;
}
