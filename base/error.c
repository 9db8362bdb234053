#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *character_start(char *at) {
    for (int step = 0; step < 3 && ((unsigned char)*at & 0xc0) == 0x80; step++)
        at--;
    return at;
}

/* Puts "..." in place of all but the first `head` and the last `tail` of `size` bytes. */
static void cut_middle(char *text, size_t size, size_t head, size_t tail) {
    char *gap = character_start(text + head);
    char *rest = character_start(text + size - tail);
    memmove(gap + 3, rest, strlen(rest) + 1);
    memset(gap, '.', 3);
}

static void shorten_to(char *text, size_t size) {
    enum {
        HEAD = 60,
        TAIL = 120,
        SLACK = 16 /* for the dots, and for whole characters */
    };
    for (char *word = text; *word && strlen(text) >= size; word += strspn(word, " ")) {
        if (strcspn(word, " ") > HEAD + TAIL + SLACK)
            cut_middle(word, strcspn(word, " "), HEAD, TAIL);
        word += strcspn(word, " ");
    }
    if (strlen(text) >= size)
        cut_middle(text, strlen(text), HEAD, size - HEAD - SLACK);
}

void mpd_format_message(char *out, size_t size, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *whole = NULL;
    if ((size_t)vsnprintf(out, size, format, arguments) >= size &&
        vasprintf(&whole, format, again) >= 0) {
        shorten_to(whole, size);
        snprintf(out, size, "%s", whole);
        free(whole);
    }
    va_end(again);
}

MPD_PRINTF(2) static void set_message(mpd_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    mpd_format_message(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void mpd_error_set(mpd_error *err, mpd_status status, const char *format, ...) {
    if (!err)
        return;
    err->status = status;
    err->system_error = 0;
    va_list arguments;
    va_start(arguments, format);
    mpd_format_message(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void mpd_error_set_errno(mpd_error *err, const char *format, ...) {
    int cause = errno ? errno : EIO;
    if (!err)
        return;
    char what[sizeof err->message], text[128];
    va_list arguments;
    va_start(arguments, format);
    mpd_format_message(what, sizeof what, format, arguments);
    va_end(arguments);
    set_message(err, "%s: %s", what, strerror_r(cause, text, sizeof text));
    err->status = MPD_E_IO;
    err->system_error = cause;
}

void mpd_error_prefix(mpd_error *err, const char *format, ...) {
    if (!err)
        return;
    mpd_error inner = *err;
    char prefix[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    mpd_format_message(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    set_message(err, "%s%s", prefix, inner.message);
}

mpd_status mpd_error_forward(mpd_error *err, const mpd_error *kept) {
    if (err)
        *err = *kept;
    return kept->status;
}

void mpd_report(const mpd_diagnostics *diagnostics, mpd_severity severity, const char *format,
                ...) {
    if (!diagnostics->report)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    mpd_format_message(message, sizeof message, format, arguments);
    va_end(arguments);
    diagnostics->report(diagnostics->user, severity, message);
}
