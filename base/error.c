#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

MPD_VPRINTF(3)
static void set_message(mpd_error *err, mpd_status status, const char *format, va_list arguments) {
    err->status = status;
    err->system_error = 0;
    vsnprintf(err->message, sizeof err->message, format, arguments);
}

static void append(mpd_error *err, const char *text) {
    size_t used = strlen(err->message);
    size_t size = strnlen(text, sizeof err->message - used - 1);
    memcpy(err->message + used, text, size);
    err->message[used + size] = '\0';
}

void mpd_error_set(mpd_error *err, mpd_status status, const char *format, ...) {
    if (!err)
        return;
    va_list arguments;
    va_start(arguments, format);
    set_message(err, status, format, arguments);
    va_end(arguments);
}

void mpd_error_set_errno(mpd_error *err, const char *format, ...) {
    int cause = errno ? errno : EIO;
    if (!err)
        return;
    va_list arguments;
    va_start(arguments, format);
    set_message(err, MPD_E_IO, format, arguments);
    va_end(arguments);
    char text[128];
    append(err, ": ");
    append(err, strerror_r(cause, text, sizeof text));
    err->system_error = cause;
}

void mpd_error_prefix(mpd_error *err, const char *format, ...) {
    if (!err)
        return;
    mpd_error inner = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    append(err, inner.message);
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
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    diagnostics->report(diagnostics->user, severity, message);
}
