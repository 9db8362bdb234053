/* Filling in errors and sending diagnostics. */
#ifndef MPD_BASE_ERROR_H
#define MPD_BASE_ERROR_H

#include <mpdata/base.h>

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

#define MPD_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MPD_VPRINTF(format_index) __attribute__((format(printf, format_index, 0)))

/* Returns from the calling function if `call` fails. */
#define MPD_TRY(call)                                                                              \
    do {                                                                                           \
        mpd_status tried_status = (call);                                                          \
        if (tried_status != MPD_OK)                                                                \
            return tried_status;                                                                   \
    } while (0)

/* Returns MPD_E_NOMEM from the calling function unless `allocated` holds. */
#define MPD_TRY_ALLOC(allocated, err)                                                              \
    do {                                                                                           \
        if (!(allocated))                                                                          \
            return mpd_out_of_memory(err);                                                         \
    } while (0)

/* Macros, so that static analysis can see which status comes back. */
#define mpd_fail(err, status, ...) (mpd_error_set(err, status, __VA_ARGS__), (mpd_status)(status))
#define mpd_out_of_memory(err) mpd_fail(err, MPD_E_NOMEM, "out of memory")
/* Appends the text for errno. */
#define mpd_fail_errno(err, ...) (mpd_error_set_errno(err, __VA_ARGS__), (mpd_status)MPD_E_IO)

void mpd_error_set(mpd_error *err, mpd_status status, const char *format, ...) MPD_PRINTF(3);
void mpd_error_set_errno(mpd_error *err, const char *format, ...) MPD_PRINTF(2);

/* Puts a file name or a position in front of the message. */
void mpd_error_prefix(mpd_error *err, const char *format, ...) MPD_PRINTF(2);

static inline mpd_status mpd_check_path(const char *path, mpd_error *err) {
    return path ? MPD_OK : mpd_fail(err, MPD_E_MISUSE, "the path is NULL");
}

/* Like vsnprintf, for a `size` of at least 512, but text that does not fit loses the middle of its
 * longest words, which are paths and names, and not its end, which gives the cause. */
void mpd_format_message(char *out, size_t size, const char *format, va_list arguments)
    MPD_VPRINTF(3);

/* Memory or descriptors ran out, which says nothing about the file that was being read. */
static inline bool mpd_is_shortage(const mpd_error *err) {
    return err->status == MPD_E_NOMEM || err->system_error == ENOMEM ||
           err->system_error == EMFILE || err->system_error == ENFILE;
}

/* Hands an error that was kept aside to the caller, and returns its status. */
mpd_status mpd_error_forward(mpd_error *err, const mpd_error *kept);

void mpd_report(const mpd_diagnostics *diagnostics, mpd_severity severity, const char *format, ...)
    MPD_PRINTF(3);

static inline const char *mpd_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
