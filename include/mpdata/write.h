/* Writing profiles. The same data and options always give the same bytes. */
#ifndef MPDATA_WRITE_H
#define MPDATA_WRITE_H

#include <mpdata/summary.h>

#include <stdio.h>

typedef struct mpd_write_options {
    size_t size;
    mpd_format format; /* MPD_FORMAT_MPD, _LLVM, _YAML or _PGO_TEXT */
    uint32_t threads;  /* 0 uses every core */

    /* The thresholds by which contexts are classified for the file's summary, which is computed
     * anew for each file. NULL means LLVM's defaults. */
    const mpd_thresholds *thresholds;

    /* The next three fields apply only to LLVM's format. */
    int32_t memprof_version; /* 0, 2, 3 or 4; -1 picks the newest that `for_clang` reads */
    /* The release of clang that must be able to read the file. It must be at least 16, or at
     * least 14 if the profile has only PGO counters. With 0, heap data is written for the newest
     * release, and PGO counters are written so that every release that could have produced them
     * can read them. */
    uint32_t for_clang;
    bool full_schema; /* write all counters, not only the four that the compiler uses */

    /* The next three fields apply only to YAML. */
    bool use_names;                /* print names instead of GUIDs, where known */
    const mpd_summary *summary;    /* if set, printed instead of a computed summary */
    const uint64_t *only_function; /* if set, only this GUID's record is printed */

    mpd_diagnostics diagnostics; /* is told about data that the format cannot hold */

    /* If this is not 0, the profile is tuned so that clang gives as many hints as it can (see
     * spec/tuning.md). With its default thresholds, clang then puts each context into the class
     * that `thresholds` give it. Only LLVM's format and YAML can be tuned. */
    uint64_t tune;

    mpd_summary *summary_out; /* if set, receives the summary by `thresholds` */
} mpd_write_options;

/* clang-format off */
#define MPD_WRITE_OPTIONS_INIT \
    {sizeof(mpd_write_options), MPD_FORMAT_MPD, 0, NULL, -1, 0, false, false, NULL, NULL, \
     {NULL, NULL}, 0, NULL}
/* clang-format on */

/* Writes to a stream, which need not be seekable, and flushes it. If `written` is not NULL, it
 * receives the number of bytes. */
MPD_API mpd_status mpd_profile_write(const mpd_profile *profile, FILE *stream,
                                     const mpd_write_options *options, uint64_t *written,
                                     mpd_error *err);

/* Writes to a path. It uses an mpd_output, so an existing file is replaced only on success. */
MPD_API mpd_status mpd_profile_save(const mpd_profile *profile, const char *path,
                                    const mpd_write_options *options, mpd_error *err);

/* Prints the entries of a raw profile as the runtime wrote them, without adding up equal ones,
 * in the layout of `llvm-profdata show --memory`. The profile must have been opened from a
 * single raw input with the option `keep_raw_listing`. */
MPD_API mpd_status mpd_profile_write_raw_listing(const mpd_profile *profile, FILE *stream,
                                                 const mpd_thresholds *thresholds, mpd_error *err);

/* An output file that is written under a temporary name, and replaces its destination only when
 * it is complete. Like cp, it follows a symbolic link, keeps the permissions of an existing
 * file, and writes directly to a device or a FIFO. The path "-" is standard output. */
typedef struct mpd_output mpd_output;

MPD_API mpd_status mpd_output_open(mpd_output **out, const char *path, mpd_error *err);
MPD_API FILE *mpd_output_stream(const mpd_output *output);

/* Returns the path of the temporary file, so that your signal handler can remove it. Returns
 * NULL if the output has no such file. */
MPD_API const char *mpd_output_temporary_path(const mpd_output *output);

/* Moves the file to its destination, unless a write to the stream has failed. With `durable`, it
 * first waits until the data is on disk. Use that when the destination holds the only copy of
 * its data. */
MPD_API mpd_status mpd_output_commit(mpd_output *output, bool durable, mpd_error *err);

/* Frees the output. If it was not committed, this removes the temporary file and leaves the
 * destination unchanged. */
MPD_API void mpd_output_free(mpd_output *output);

#endif
