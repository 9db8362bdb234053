/* Opening and merging profiles.
 *
 * The format of an input is recognised by its content. It may be a .mpd file, a raw or indexed
 * profile of LLVM, YAML, a dump of libmpdata-record, or PGO counters in raw or text form. Any of
 * them may be compressed with zstd. */
#ifndef MPDATA_READ_H
#define MPDATA_READ_H

#include <mpdata/profile.h>

typedef enum mpd_failure_mode {
    MPD_FAIL_IF_ANY = 0, /* one bad input fails the merge */
    MPD_FAIL_IF_ALL = 1, /* bad inputs are skipped, unless all are bad */
    MPD_FAIL_NEVER = 2   /* bad inputs are skipped */
} mpd_failure_mode;

typedef enum mpd_pgo_option {
    MPD_PGO_SPARSE = 1,            /* leave out functions that never ran */
    MPD_PGO_KEEP_VTABLE_NAMES = 2, /* the text format needs them to name vtable targets */
    MPD_PGO_AS_LISTED = 4,  /* keep the only input's records in its order, and do not sum them */
    MPD_PGO_ONLY_ALONE = 8, /* leave out, with a warning, counters that lie beside heap data */
    /* Skip an input that has no bytes, as a killed program leaves it, or that has only comments.
     * That gives a warning and works in every failure mode. If no input is left, the result is a
     * profile of counters without any function. */
    MPD_PGO_SKIP_EMPTY = 16,
    MPD_PGO_UNRANKED_VALUES = 32, /* with MPD_PGO_AS_LISTED: a site's values keep their order too */
    MPD_PGO_TRACE_LIMITS = 64     /* `pgo_max_traces` and `pgo_max_trace_length` are given */
} mpd_pgo_option;

/* A callback that returns the name under which a function's counters are kept, or NULL to leave
 * them out. The result must stay valid until the next call. The callback runs on the caller's
 * thread, once for each name in the summed inputs, in ascending order. Records that get the same
 * name are added up. The names of call targets and in traces are not changed. */
typedef const char *mpd_pgo_rename_fn(void *user, const char *name);

/* A callback that is told when the input with this index is done. `failure` is NULL if the input
 * was read. The calls come from any thread and in any order, but never two at a time. */
typedef void mpd_progress_fn(void *user, size_t index, const mpd_error *failure);

typedef struct mpd_read_options {
    size_t size;

    /* A raw profile holds only addresses, which the binaries turn into frames. `binaries` are the
     * programs and libraries that ran, or their debug files. `binary_dirs` are directories in which
     * to search for those by build id. `binaries` also give names to functions that other inputs
     * know only by GUID. A recording names its own binaries, so it needs these fields only if they
     * moved. */
    const char *const *binaries;
    size_t binary_count;
    const char *const *binary_dirs;
    size_t binary_dir_count;

    uint32_t threads; /* 0 uses every core */
    mpd_failure_mode failure_mode;

    /* If this is true, PGO and coverage counters are added up too (see <mpdata/pgo.h>). Otherwise
     * they are left out with a warning, and an input that holds nothing else is a bad input. */
    bool keep_pgo_counters;
    /* If this is true and the only input is a raw profile, its entries are also kept as the runtime
     * wrote them, for mpd_profile_write_raw_listing. */
    bool keep_raw_listing;
    /* If this is not 0, about half of the contexts are made cold and the others not. That is for
     * testing a compiler. */
    uint64_t random_hotness_seed;

    mpd_diagnostics diagnostics;
    mpd_progress_fn *progress; /* its first argument is diagnostics.user */

    /* If this is not 0, mpd_merge may keep the contexts of a large result outside memory, in an
     * unlinked file in TMPDIR, and read them again on each pass. Summaries, rankings and writing a
     * .mpd or LLVM file then take little memory. Any other use loads the contexts. The result may
     * also refer to the inputs, so they must not change until the profile is freed. */
    uint64_t borrow_inputs;

    uint64_t pgo_options; /* bits of mpd_pgo_option; they apply with keep_pgo_counters */

    mpd_pgo_rename_fn *pgo_rename; /* must be NULL with MPD_PGO_AS_LISTED */
    void *pgo_rename_user;

    /* A temporal trace lists the functions of one run in the order of their first calls. These
     * fields say how many traces to keep, and how many functions of each. Without
     * MPD_PGO_TRACE_LIMITS they must be 0, and the limits are 100 and 10,000. MPD_PGO_AS_LISTED
     * keeps everything. */
    uint64_t pgo_max_traces, pgo_max_trace_length;

    /* Some raw counters do not say which functions they belong to, because the program's debug info
     * or its unloaded sections do. This is the path of that program or debug file. If the counters
     * belong to another program, that one is sought by build id in `binaries` and `binary_dirs`. */
    const char *pgo_correlate_with;

    /* The libraries of a raw input are sought where the program's dynamic section points, and are
     * checked by their build ids. If this is not 0, their debug info gives frames, as if they were
     * in `binaries`. Otherwise they only give names to the code whose frames are missing. */
    uint64_t use_found_libraries;
    /* More directories to seek them in, separated by colons as in LD_LIBRARY_PATH; or NULL. */
    const char *library_path;
} mpd_read_options;

#define MPD_READ_OPTIONS_INIT                                                                      \
    {                                                                                              \
        sizeof(mpd_read_options), NULL, 0, NULL, 0, 0, MPD_FAIL_IF_ANY, false, false, 0,           \
            {NULL, NULL}, NULL, 0, 0, NULL, NULL, 0, 0, NULL, 0, NULL                              \
    }

/* One input of a merge. The layout of this struct is final. */
typedef struct mpd_input {
    const char *path; /* "-" is standard input. With `data`, the path only appears in messages. */
    const void *data; /* the bytes of the input, or NULL to read them from the path */
    size_t data_size;
    uint64_t weight; /* how many times the input counts; at least 1 */
} mpd_input;

/* Opens one profile. A .mpd file is mapped into memory instead of being loaded, so it must not be
 * cut short or written to while it is open. It is safe to replace the file by a rename, as mpdata
 * does. */
MPD_API mpd_status mpd_profile_open(mpd_profile **out, const char *path,
                                    const mpd_read_options *options, mpd_error *err);

/* Opens a profile from bytes in memory. The bytes must stay as they are until the profile is freed.
 */
MPD_API mpd_status mpd_profile_open_memory(mpd_profile **out, const void *data, size_t size,
                                           const mpd_read_options *options, mpd_error *err);

/* Reads all inputs and combines the contexts that have equal stacks, by the rules in
 * spec/data-model.md. The result does not depend on the order of the inputs or on the number of
 * threads.
 *
 * An input that is skipped contributes nothing. Each bad input is reported as a diagnostic, unless
 * it is the only input, in which case `err` describes it. The merge fails in every failure mode if
 * memory runs out or if a binary that it was given is damaged. */
MPD_API mpd_status mpd_merge(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                             const mpd_read_options *options, mpd_error *err);

#endif
