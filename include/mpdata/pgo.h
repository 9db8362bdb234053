/* The counters that clang uses for profile-guided optimization (PGO) and for coverage. A profile
 * has them if it was read with the option `keep_pgo_counters`, and it may have heap data as
 * well. mpd_profile_write writes them. spec/pgo.md describes the formats, and how counters are
 * added up. */
#ifndef MPDATA_PGO_H
#define MPDATA_PGO_H

#include <mpdata/profile.h>

#include <stdio.h>

/* Bits that say how the program was instrumented. MPD_PGO_IR means that the counters were added
 * to LLVM's IR. Without it, clang's front end added them. */
typedef enum mpd_pgo_kind {
    MPD_PGO_LOOP_ENTRIES = 1,
    MPD_PGO_IR = 2,
    MPD_PGO_CONTEXT_SENSITIVE = 4, /* some records depend on the calling context */
    MPD_PGO_ENTRY_FIRST = 8,
    MPD_PGO_SINGLE_BYTE = 32,
    MPD_PGO_ENTRY_ONLY = 64,
    MPD_PGO_TEMPORAL = 256 /* the runs recorded traces; see mpd_pgo_trace */
} mpd_pgo_kind;

/* Besides counting blocks, a program can record which values occur at a site, such as the
 * targets of an indirect call. These are the kinds of value. A target is stored as the
 * mpd_guid_verbatim of its name, or as 0 if it was not instrumented. */
typedef enum mpd_pgo_value_kind {
    MPD_PGO_CALL_TARGETS = 0,
    MPD_PGO_MEMORY_SIZES = 1,
    MPD_PGO_VTABLE_TARGETS = 2
} mpd_pgo_value_kind;

#define MPD_PGO_VALUE_KIND_COUNT 3

/* A value with the number of times that it occurred, and the values of one site. The layouts of
 * both structs are final. */
typedef struct mpd_pgo_value {
    uint64_t value, count;
} mpd_pgo_value;

typedef struct mpd_pgo_site {
    const mpd_pgo_value *values; /* the most frequent first */
    size_t value_count;
} mpd_pgo_site;

/* One of these in place of a record's first count means that the function has no real counts,
 * and that the compiler is to treat it as hot or as warm. */
#define MPD_PGO_PSEUDO_HOT UINT64_MAX
#define MPD_PGO_PSEUDO_WARM (UINT64_MAX - 1)

/* The counters of one version of one function. */
typedef struct mpd_pgo_record {
    const char *name;
    uint64_t guid; /* mpd_guid_verbatim of the name */
    uint64_t hash; /* a hash of the function's control flow */
    const uint64_t *counts;
    size_t counter_count;  /* at least 1 */
    const uint8_t *bitmap; /* for MC/DC coverage: the combinations of conditions seen */
    size_t bitmap_size;
    const mpd_pgo_site *sites[MPD_PGO_VALUE_KIND_COUNT]; /* indexed by mpd_pgo_value_kind */
    size_t site_counts[MPD_PGO_VALUE_KIND_COUNT];
} mpd_pgo_record;

/* The functions of one run, in the order of their first calls. Its layout is final. */
typedef struct mpd_pgo_trace {
    uint64_t weight;
    const uint64_t *functions; /* GUIDs */
    size_t function_count;
} mpd_pgo_trace;

/* All PGO data of a profile. If the profile was read with MPD_PGO_AS_LISTED, the records, binary
 * ids and traces are not sorted, but keep the order that they have in the file. */
typedef struct mpd_pgo {
    uint64_t kinds;                       /* bits of mpd_pgo_kind */
    const mpd_pgo_record *const *records; /* sorted by name, then by hash */
    size_t record_count;
    const char *const *binary_ids; /* in hex, ascending */
    size_t binary_id_count;
    const char *const *vtable_names; /* ascending */
    size_t vtable_name_count;
    uint64_t inputs_without_heap; /* how many of the merged inputs had counters and no heap data */
    const mpd_pgo_trace *traces;
    size_t trace_count;
    uint64_t traces_seen;  /* the number of traces from which these were sampled */
    uint64_t file_version; /* the highest version of a raw or indexed input; 0 if all were text */
} mpd_pgo;

/* Returns the profile's PGO data, which stays valid until the profile is freed. Returns NULL if
 * the profile has none. */
MPD_API const mpd_pgo *mpd_profile_pgo(const mpd_profile *profile);

MPD_API bool mpd_pgo_is_context_sensitive(const mpd_pgo *pgo, const mpd_pgo_record *record);

/* Returns the name of the function or vtable that a value or a trace refers to, or NULL if the
 * name is unknown. The names of vtables are known only if the profile was read with
 * MPD_PGO_KEEP_VTABLE_NAMES. The names of functions that have no record are known only with
 * MPD_PGO_AS_LISTED. `pgo` must be the pointer that mpd_profile_pgo returned, not a copy. */
MPD_API const char *mpd_pgo_name(const mpd_pgo *pgo, uint64_t guid);

/* Prints one of the records of `pgo` in LLVM's text format. */
MPD_API mpd_status mpd_pgo_write_record(const mpd_pgo *pgo, const mpd_pgo_record *record,
                                        FILE *stream, mpd_error *err);

#define MPD_PGO_CUTOFF_COUNT 16

/* One row of a summary. It takes the `blocks` largest counts to make up `cutoff` millionths of
 * the sum of all counts, and the smallest of those is `min_count`. Its layout is final. */
typedef struct mpd_pgo_cutoff {
    uint64_t cutoff, min_count, blocks;
} mpd_pgo_cutoff;

/* LLVM's summary of the counters. Records that start with MPD_PGO_PSEUDO_HOT or
 * MPD_PGO_PSEUDO_WARM are left out of it. Its layout is final. */
typedef struct mpd_pgo_summary {
    uint64_t functions, blocks;
    uint64_t max_function_count; /* the largest first count of a record */
    uint64_t max_count;
    uint64_t max_internal_count; /* the largest count that is not a record's first */
    uint64_t total_count;        /* modulo 2^64, as in LLVM */
    mpd_pgo_cutoff cutoffs[MPD_PGO_CUTOFF_COUNT];
    bool total_overflowed;
} mpd_pgo_summary;

/* Summarizes either the context-sensitive records or all the others. */
MPD_API mpd_status mpd_pgo_summarize(const mpd_pgo *pgo, bool context_sensitive,
                                     mpd_pgo_summary *out, mpd_error *err);

/* Computes rows of that summary for cutoffs that you choose. Set `cutoff` in each row, in
 * ascending order, and the function fills in the other two fields. */
MPD_API mpd_status mpd_pgo_find_cutoffs(const mpd_pgo *pgo, bool context_sensitive,
                                        mpd_pgo_cutoff *cutoffs, size_t count, mpd_error *err);

/* A program can be built so that its raw profiles hold only counts, while its debug info says
 * which function they belong to. A probe is that description for one function. Its layout is
 * final. */
typedef struct mpd_pgo_probe {
    const char *name;         /* the name of the function's record */
    const char *linkage_name; /* this and `file` may be NULL, and `line` may be 0 */
    const char *file;
    uint64_t line;
    uint64_t hash;
    uint64_t counter_offset; /* in bytes, from the start of the counter section */
    uint64_t counter_count;
} mpd_pgo_probe;

typedef struct mpd_pgo_probes {
    const mpd_pgo_probe *items; /* in the order of the debug info */
    size_t count;
    uint64_t counter_section_size;
} mpd_pgo_probes;

/* Reads the probes from such a program, or from its separate debug file. `diagnostics` may be
 * NULL. */
MPD_API mpd_status mpd_pgo_probes_open(mpd_pgo_probes **out, const char *path,
                                       const mpd_diagnostics *diagnostics, mpd_error *err);
MPD_API void mpd_pgo_probes_free(mpd_pgo_probes *probes);

#endif
