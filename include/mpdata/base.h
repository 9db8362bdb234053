/* What every part of libmpdata shares: versions, errors, diagnostics and ids.
 *
 * Conventions
 * - The library never prints, exits, takes signals or keeps global state. Two of its dependencies
 *   can abort when memory runs out; docs/limits.md says where.
 * - A call that can fail returns an mpd_status and takes an mpd_error last. The error may be NULL
 *   and is meaningful only after a failure, when every result pointer is NULL and nothing is held.
 * - Functions that free accept NULL. A NULL path is MPD_E_MISUSE.
 * - An options struct starts with its size, so that it can grow. Start from its *_INIT macro, or
 *   pass NULL for the defaults. Non-zero fields that this release does not know are refused.
 * - Structs that the library hands out by pointer may gain fields at their end, and enums may gain
 *   values.
 * - Names and messages can hold any byte of a profile. Escape them before showing them.
 */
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
    MPD_E_LIMIT = 5,       /* past one of the limits in docs/limits.md */
    MPD_E_BINARY = 6,      /* a profiled binary is missing, mismatched or without debug info */
    MPD_E_NOT_FOUND = 7,   /* the profile has no such function */
    MPD_E_MISUSE = 8       /* an invalid argument */
} mpd_status;

typedef struct mpd_error {
    mpd_status status;
    int system_error;   /* errno for MPD_E_IO, otherwise 0 */
    char message[1024]; /* one line: file, position, cause and what to do */
} mpd_error;

typedef enum mpd_severity {
    MPD_NOTE = 0,    /* expected in ordinary use, but worth knowing */
    MPD_WARNING = 1, /* data was left out, or will not serve its purpose */
    MPD_ERROR = 2    /* one of the causes of a failure that the call goes on to return */
} mpd_severity;

/* Receives what a call has to say besides its result. One library call never runs it from two
 * threads at once. */
typedef void mpd_diagnostic_fn(void *user, mpd_severity severity, const char *message);

typedef struct mpd_diagnostics {
    mpd_diagnostic_fn *report; /* NULL ignores them */
    void *user;
} mpd_diagnostics;

/* One level of a call stack. Its layout is final. */
typedef struct mpd_frame {
    uint64_t function;    /* GUID */
    uint32_t line_offset; /* lines below the function's first, modulo 2^32 */
    uint32_t column;
    bool is_inline; /* the function was inlined into that of the next frame */
} mpd_frame;

/* The release in use at run time, as "MAJOR.MINOR.PATCH". */
MPD_API const char *mpd_version(void);

/* The GUID under which profiles file a linkage name. Like LLVM, it ignores a final ".llvm.N" and
 * then a final ".part.N". */
MPD_API uint64_t mpd_guid(const char *name);

/* The GUID of a name exactly as given, which is what the compiler looks up. */
MPD_API uint64_t mpd_guid_verbatim(const char *name);

/* LLVM's context id of `count` frames, leaf first. For one frame this is its stack id. */
MPD_API uint64_t mpd_context_id(const mpd_frame *frames, size_t count);

#endif
