/* Opening and merging profiles. The format of an input is told by its content: .mpd, LLVM raw,
 * LLVM indexed, YAML, or raw or text PGO counters, each perhaps compressed with zstd. */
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
    MPD_PGO_KEEP_VTABLE_NAMES = 2, /* which the text format needs to name vtable targets */
    MPD_PGO_AS_LISTED = 4,  /* for looking at one input: its records, unsummed, in its order */
    MPD_PGO_ONLY_ALONE = 8, /* leave out, with a warning, counters that lie beside heap data */
    /* An input of no bytes, which a killed program leaves, or of nothing but comments, is skipped
     * with a warning in every failure mode. If no input is left, the profile has counters, but of
     * no function. */
    MPD_PGO_SKIP_EMPTY = 16,
    MPD_PGO_UNRANKED_VALUES = 32, /* with MPD_PGO_AS_LISTED: a site's values keep their order too */
    MPD_PGO_TRACE_LIMITS = 64     /* `pgo_max_traces` and `pgo_max_trace_length` are given */
} mpd_pgo_option;

/* Gives the name under which a function's counters are kept, or NULL to leave them out. The result
 * must stay valid until the next call. It is called once for each name of the summed inputs, in
 * ascending order and on the caller's thread. Records that get one name are added up; call targets
 * and traces stay as they are. */
typedef const char *mpd_pgo_rename_fn(void *user, const char *name);

/* Told that input number `index` is done: `failure` is NULL if it was read. Calls come from any
 * thread and in any order, but one at a time. */
typedef void mpd_progress_fn(void *user, size_t index, const mpd_error *failure);

typedef struct mpd_read_options {
    size_t size;

    /* For raw inputs: the executables and libraries that ran, or their debug files, and directories
     * to search for them by build id. `binaries` also give names to bare GUIDs in other inputs. */
    const char *const *binaries;
    size_t binary_count;
    const char *const *binary_dirs;
    size_t binary_dir_count;

    uint32_t threads; /* 0 uses every core */
    mpd_failure_mode failure_mode;

    /* Add up PGO and coverage counters too (<mpdata/pgo.h>). Otherwise they are left out with a
     * warning, and an input that holds nothing else is a bad input. */
    bool keep_pgo_counters;
    /* If the only input is raw, keep its blocks as they are, for mpd_profile_write_raw_listing. */
    bool keep_raw_listing;
    /* Not 0: make about half of the contexts cold and the rest not, to stress a compiler. */
    uint64_t random_hotness_seed;

    mpd_diagnostics diagnostics;
    mpd_progress_fn *progress; /* is given diagnostics.user */

    /* Not 0: mpd_merge may leave the contexts of large .mpd inputs, or the counters of a large raw
     * one, where they are, and combine them on each pass over the result. Summaries, rankings and
     * writing a .mpd file then take little memory; anything else loads the contexts. The inputs
     * must stay as they are until the profile is freed, as for mpd_profile_open. */
    uint64_t borrow_inputs;

    uint64_t pgo_options; /* bits of mpd_pgo_option, for keep_pgo_counters */

    mpd_pgo_rename_fn *pgo_rename; /* not with MPD_PGO_AS_LISTED */
    void *pgo_rename_user;

    /* How many temporal traces to keep, and how many functions of each. Without
     * MPD_PGO_TRACE_LIMITS they must be 0, and then 100 and 10,000 apply. MPD_PGO_AS_LISTED keeps
     * all. */
    uint64_t pgo_max_traces, pgo_max_trace_length;

    /* For raw counters that leave their functions to the program's debug info or to its unloaded
     * sections: that program or debug file. Others are sought by build id, in `binaries` and
     * `binary_dirs`. */
    const char *pgo_correlate_with;
} mpd_read_options;

#define MPD_READ_OPTIONS_INIT                                                                      \
    {                                                                                              \
        sizeof(mpd_read_options), NULL, 0, NULL, 0, 0, MPD_FAIL_IF_ANY, false, false, 0,           \
            {NULL, NULL}, NULL, 0, 0, NULL, NULL, 0, 0, NULL                                       \
    }

/* One input of a merge. Its layout is final. */
typedef struct mpd_input {
    const char *path; /* "-" is standard input. With `data`, it only labels messages. */
    const void *data; /* not NULL: the input's bytes */
    size_t data_size;
    uint64_t weight; /* count the input this many times; at least 1 */
} mpd_input;

/* Opens one profile. A .mpd file is mapped, not loaded, and must not be cut short or written to
 * while it is open; replacing it by a rename, as mpdata does, is safe. */
MPD_API mpd_status mpd_profile_open(mpd_profile **out, const char *path,
                                    const mpd_read_options *options, mpd_error *err);

/* The same for bytes in memory, which are borrowed until the profile is freed. */
MPD_API mpd_status mpd_profile_open_memory(mpd_profile **out, const void *data, size_t size,
                                           const mpd_read_options *options, mpd_error *err);

/* Reads all inputs and combines equal contexts (spec/data-model.md). The result does not depend on
 * the order of the inputs or the number of threads. A skipped input contributes nothing, and each
 * bad input is reported as a diagnostic, unless it is the only one and `err` describes it. Running
 * out of memory and damaged binaries fail the merge in every mode. */
MPD_API mpd_status mpd_merge(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                             const mpd_read_options *options, mpd_error *err);

#endif
