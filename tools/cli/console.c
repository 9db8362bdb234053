#include "tools/cli/console.h"

#include "base/error.h"
#include "tools/cli/advice.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    COLOR_AUTO,
    COLOR_ALWAYS
};

console_settings console;
static bool is_showing_progress;

static bool is_capable_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool wants_color(FILE *stream) {
    const char *no_color = getenv("NO_COLOR");
    if (console.color != COLOR_AUTO)
        return console.color == COLOR_ALWAYS;
    return !(no_color && *no_color) && is_capable_terminal(stream);
}

size_t stream_width(FILE *stream) {
    const char *columns = getenv("COLUMNS");
    unsigned long asked = columns ? strtoul(columns, NULL, 10) : 0;
    struct winsize size;
    if (asked > 0 && asked <= UINT16_MAX)
        return asked;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void print_escaped(FILE *stream, const char *text) {
    while (*text) {
        const char *start = text;
        const char *end = text;
        while (*text && mpd_is_displayable(mpd_next_character(&text)))
            end = text;
        fwrite(start, 1, (size_t)(end - start), stream);
        while (end < text)
            fprintf(stream, "\\x%02x", (unsigned char)*end++);
    }
}

void clear_progress(void) {
    if (is_showing_progress)
        fputs("\r\033[K", stderr);
    is_showing_progress = false;
}

__attribute__((format(printf, 3, 0))) static void
print_message(const char *label, const char *color, const char *format, va_list arguments) {
    char message[4096];
    char escaped[4 * sizeof message];
    mpd_format_message(message, sizeof message, format, arguments);
    mpd_escape(escaped, sizeof escaped, message);
    clear_progress();
    bool is_colored = *label && wants_color(stderr);
    fprintf(stderr, "mpdata: %s%s%s%s\n", is_colored ? color : "", label,
            is_colored ? "\033[0m" : "", escaped);
}

#define PRINT_MESSAGE(label, color, format)                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        print_message(label, color, format, arguments);                                            \
        va_end(arguments);                                                                         \
    } while (0)

int fail(const char *format, ...) {
    PRINT_MESSAGE("error: ", "\033[1;31m", format);
    return EXIT_FAILED;
}

int fail_with(const mpd_error *err) {
    return err->status == MPD_E_MISUSE ? fail_usage("%s", err->message)
                                       : fail("%s%s", err->message, advice_for(err->message));
}

int fail_out_of_memory(void) {
    return fail("out of memory");
}

int fail_usage(const char *format, ...) {
    PRINT_MESSAGE("error: ", "\033[1;31m", format);
    fprintf(stderr, "Try 'mpdata %s%s--help'.\n", console.command ? console.command : "",
            console.command ? " " : "");
    return EXIT_USAGE;
}

void warn(const char *format, ...) {
    PRINT_MESSAGE("warning: ", "\033[1;35m", format);
}

static bool is_silent(void) {
    return console.quiet || console.is_llvm_profdata;
}

void note(const char *format, ...) {
    if (!is_silent())
        PRINT_MESSAGE("note: ", "\033[1m", format);
}

void tell(const char *format, ...) {
    if (!is_silent())
        PRINT_MESSAGE("", "", format);
}

void show_progress(const char *format, ...) {
    if (is_silent() || !is_capable_terminal(stderr))
        return;
    char line[72];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\rmpdata: %s\033[K", line);
    is_showing_progress = true;
}

static void print_diagnostic(void *user, mpd_severity severity, const char *message) {
    (void)user;
    char *readable = with_readable_name(message);
    message = readable ? readable : message;
    if (severity == MPD_NOTE)
        note("%s%s", message, advice_for(message));
    else if (severity == MPD_WARNING)
        warn("%s%s", message, advice_for(message));
    else
        fail("%s%s", message, advice_for(message));
    free(readable);
}

mpd_diagnostics console_diagnostics(void) {
    return (mpd_diagnostics){print_diagnostic, NULL};
}
