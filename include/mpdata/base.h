/* What every part of libmpdata shares: versions, errors, diagnostics and ids.
 *
 * These conventions hold in all headers.
 * - The library never prints, exits, handles signals or keeps global state. Two libraries that
 *   it uses can abort when memory runs out; docs/limits.md says where.
 * - A function that can fail returns an mpd_status and takes an mpd_error as its last argument.
 *   That argument may be NULL, and its content has a meaning only after a failure. After a
 *   failure, every pointer that the function was to return is NULL, and there is nothing to
 *   free.
 * - Functions that free an object accept NULL. Passing NULL as a path gives MPD_E_MISUSE.
 * - An options struct starts with its own size, so that later releases can add fields.
 *   Initialize it with its *_INIT macro, or pass NULL for the defaults. A call fails if the
 *   struct has fields that this release does not know and they are not zero.
 * - Later releases may add fields at the end of a struct that the library returns by pointer,
 *   and may add values to enums. A struct whose comment says that its layout is final never
 *   changes, so it can be used in arrays.
 * - Names and messages can contain any byte that a profile contains. Escape them with mpd_escape
 *   before you show them. */
#ifndef MPDATA_BASE_H
#define MPDATA_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MPD_VERSION_MAJOR 1
#define MPD_VERSION_MINOR 2
#define MPD_VERSION_PATCH 0

/* The version of the .mpd format that this release writes. */
#define MPD_FILE_VERSION 1

#ifdef __cplusplus
#define MPD_API extern "C" __attribute__((visibility("default")))
#else
#define MPD_API __attribute__((visibility("default")))
#endif

typedef enum mpd_status {
    MPD_OK = 0,
    MPD_E_IO = 1,          /* a system call failed; see system_error */
    MPD_E_NOMEM = 2,       /* out of memory */
    MPD_E_CORRUPT = 3,     /* damaged or malformed input */
    MPD_E_UNSUPPORTED = 4, /* a kind of file, or a version, that this release does not handle */
    MPD_E_LIMIT = 5,       /* the input exceeds a limit in docs/limits.md */
    MPD_E_BINARY = 6,      /* a profiled binary is missing, mismatched or without debug info */
    MPD_E_NOT_FOUND = 7,   /* the profile has no such function */
    MPD_E_MISUSE = 8       /* an invalid argument */
} mpd_status;

typedef struct mpd_error {
    mpd_status status;
    int system_error;   /* errno for MPD_E_IO, otherwise 0 */
    char message[1024]; /* one line with the file, position, cause and what to do */
} mpd_error;

typedef enum mpd_severity {
    MPD_NOTE = 0,    /* something that is normal, but worth knowing */
    MPD_WARNING = 1, /* data was left out, or will not serve its purpose */
    MPD_ERROR = 2    /* one of the reasons why the call is going to fail */
} mpd_severity;

/* Receives the notes, warnings and errors that a library call reports while it runs. One library
 * call never runs this function from two threads at once. */
typedef void mpd_diagnostic_fn(void *user, mpd_severity severity, const char *message);

typedef struct mpd_diagnostics {
    mpd_diagnostic_fn *report; /* if NULL, the messages are dropped */
    void *user;
} mpd_diagnostics;

/* One level of a call stack: a position in a function. Its layout is final. */
typedef struct mpd_frame {
    uint64_t function;    /* the function's GUID; see mpd_guid */
    uint32_t line_offset; /* counted from the function's first line, modulo 2^32 */
    uint32_t column;
    bool is_inline; /* the function was inlined into the next frame's function */
} mpd_frame;

/* Returns the release of the library that is loaded, as "MAJOR.MINOR.PATCH". */
MPD_API const char *mpd_version(void);

/* Returns the GUID of a linkage name, which is the 64-bit hash by which profiles identify a
 * function. Like LLVM, it first removes a final ".llvm.N" from the name, and then a final
 * ".part.N". */
MPD_API uint64_t mpd_guid(const char *name);

/* Returns the GUID of a name without removing any suffix. The compiler looks a function up in a
 * profile by this GUID. */
MPD_API uint64_t mpd_guid_verbatim(const char *name);

/* Returns the hash by which LLVM identifies a context with these frames, given innermost first.
 * LLVM calls the hash of a single frame that frame's stack id. */
MPD_API uint64_t mpd_context_id(const mpd_frame *frames, size_t count);

#endif
