#include "tools/cli/output.h"

#include "tools/cli/overwriting.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const option report_table[] = {
    {"format", OPTION_CHOICE, offsetof(report_settings, format), "text|json",
     "the form of the output"},
    {"o|output", OPTION_TEXT, offsetof(report_settings, output), "FILE",
     "write here, not to standard output"},
};

const option_group report_options = {"Output", report_table, COUNT_OF(report_table)};

static const int fatal_signals[] = {SIGHUP,  SIGINT, SIGQUIT, SIGPIPE, SIGTERM,
                                    SIGXCPU, SIGBUS, SIGSEGV, SIGABRT};

/* Written only while those signals are blocked and no other thread runs. */
static char temporary[PATH_MAX + 32];

static void remove_temporary(int number) {
    unlink(temporary);
    raise(number);
}

static void catch_signals(void) {
    struct sigaction action = {.sa_handler = remove_temporary, .sa_flags = (int)SA_RESETHAND};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction before;
        if (sigaction(fatal_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

/* Opening a FIFO waits for a reader, and must stay interruptible; it has no temporary anyway. */
static bool may_block(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && !S_ISREG(about.st_mode);
}

int open_output(mpd_output **out, const char *path, bool is_binary) {
    *out = NULL;
    if (claim_output(path ? path : "-") != EXIT_OK)
        return EXIT_FAILED;
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    for (size_t i = 0; path && !may_block(path) && i < COUNT_OF(fatal_signals); i++)
        sigaddset(&blocked, fatal_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    mpd_error err;
    mpd_status status = mpd_output_open(out, path ? path : "-", &err);
    if (status == MPD_OK && mpd_output_temporary_path(*out)) {
        snprintf(temporary, sizeof temporary, "%s", mpd_output_temporary_path(*out));
        catch_signals();
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (status != MPD_OK)
        return fail_with(&err);
    if (is_binary && mpd_output_stream(*out) == stdout && isatty(STDOUT_FILENO)) {
        mpd_output_free(*out);
        *out = NULL;
        return fail_usage(
            "not writing binary data to a terminal; name a file with -o, or use a pipe");
    }
    return EXIT_OK;
}

int fail_to_write(const char *path, const mpd_error *err) {
    if (err->status != MPD_E_IO)
        return fail_with(err);
    return fail("%s: %s", path && strcmp(path, "-") != 0 ? path : "<stdout>", err->message);
}

static int close_as_asked(mpd_output *output, int status, bool durable) {
    mpd_error err;
    if (output && (status == EXIT_OK || status == EXIT_GATE) &&
        mpd_output_commit(output, durable, &err) != MPD_OK)
        status = fail_with(&err);
    mpd_output_free(output);
    return status;
}

int close_output(mpd_output *output, int status) {
    return close_as_asked(output, status, false);
}

int close_output_durably(mpd_output *output, int status) {
    return close_as_asked(output, status, true);
}
