/* Writing profiles. The same data always gives the same bytes. */
#ifndef MPDATA_WRITE_H
#define MPDATA_WRITE_H

#include <mpdata/summary.h>

#include <stdio.h>

typedef struct mpd_write_options {
    size_t size;
    mpd_format format; /* MPD_FORMAT_MPD, _LLVM, _YAML or _PGO_TEXT */
    uint32_t threads;  /* 0 uses every core */

    /* For the summary, which is always recomputed. NULL means LLVM's defaults. */
    const mpd_thresholds *thresholds;

    /* LLVM format only. */
    int32_t memprof_version; /* 0, 2, 3 or 4; -1 is the newest that `for_clang` reads */
    /* The release that must read the file: from 16, or from 14 for counters alone. 0 is the newest
     * for heap data, and for counters every release that could have made them. */
    uint32_t for_clang;
    bool full_schema; /* all counters, not only the four that the compiler uses */

    /* YAML only. */
    bool use_names;                /* names in place of GUIDs, where they are known */
    const mpd_summary *summary;    /* not NULL: print this summary instead of recomputing one */
    const uint64_t *only_function; /* not NULL: print just the record of this GUID */

    mpd_diagnostics diagnostics; /* told of whatever the format cannot hold */

    /* LLVM format and YAML. Not 0: write the profile that gets the most hints out of clang, whose
     * default thresholds then give the classes that `thresholds` give here (spec/tuning.md). */
    uint64_t tune;

    mpd_summary *summary_out; /* not NULL: receives the profile's summary under `thresholds` */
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

/* Writes to a path, through an mpd_output. */
MPD_API mpd_status mpd_profile_save(const mpd_profile *profile, const char *path,
                                    const mpd_write_options *options, mpd_error *err);

/* Lists the blocks of a raw profile, uncombined, in the layout of `llvm-profdata show --memory`.
 * The profile must have been opened from one raw input with `keep_raw_listing`. */
MPD_API mpd_status mpd_profile_write_raw_listing(const mpd_profile *profile, FILE *stream,
                                                 const mpd_thresholds *thresholds, mpd_error *err);

/* A file that replaces its destination only when it is complete. Like cp, it follows a symbolic
 * link, keeps the permissions of an existing file, and writes straight into a device or a FIFO.
 * "-" is standard output. */
typedef struct mpd_output mpd_output;

MPD_API mpd_status mpd_output_open(mpd_output **out, const char *path, mpd_error *err);
MPD_API FILE *mpd_output_stream(const mpd_output *output);

/* The file that a signal handler should unlink, or NULL if there is none. */
MPD_API const char *mpd_output_temporary_path(const mpd_output *output);

/* Puts the file in place, unless a write to the stream has failed. `durable` first waits for the
 * disk, which matters when the destination holds the only copy of its data. */
MPD_API mpd_status mpd_output_commit(mpd_output *output, bool durable, mpd_error *err);

/* Unless the output was committed, removes the temporary file and leaves the destination alone. */
MPD_API void mpd_output_free(mpd_output *output);

#endif
