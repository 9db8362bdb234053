/* PGO and coverage counters. A profile that was read with `keep_pgo_counters` holds them beside its
 * heap data, or instead of it, and mpd_profile_write writes them. spec/pgo.md has the rules. */
#ifndef MPDATA_PGO_H
#define MPDATA_PGO_H

#include <mpdata/profile.h>

#include <stdio.h>

/* How the program was instrumented. Without MPD_PGO_IR, the front end did it. */
typedef enum mpd_pgo_kind {
    MPD_PGO_LOOP_ENTRIES = 1,
    MPD_PGO_IR = 2,
    MPD_PGO_CONTEXT_SENSITIVE = 4, /* some records are; see mpd_pgo_is_context_sensitive */
    MPD_PGO_ENTRY_FIRST = 8,
    MPD_PGO_SINGLE_BYTE = 32,
    MPD_PGO_ENTRY_ONLY = 64,
    MPD_PGO_TEMPORAL = 256 /* runs recorded traces */
} mpd_pgo_kind;

/* What the values of a site are. A target is the mpd_guid_verbatim of a name, or 0 for each one
 * that was not instrumented. */
typedef enum mpd_pgo_value_kind {
    MPD_PGO_CALL_TARGETS = 0,
    MPD_PGO_MEMORY_SIZES = 1,
    MPD_PGO_VTABLE_TARGETS = 2
} mpd_pgo_value_kind;

#define MPD_PGO_VALUE_KIND_COUNT 3

/* The layouts of these two are final. */
typedef struct mpd_pgo_value {
    uint64_t value, count;
} mpd_pgo_value;

typedef struct mpd_pgo_site {
    const mpd_pgo_value *values; /* the most frequent first */
    size_t value_count;
} mpd_pgo_site;

/* In place of the first count: the function was not counted, but is to be taken as hot or warm. */
#define MPD_PGO_PSEUDO_HOT UINT64_MAX
#define MPD_PGO_PSEUDO_WARM (UINT64_MAX - 1)

/* The counters of one version of one function. */
typedef struct mpd_pgo_record {
    const char *name;
    uint64_t guid; /* mpd_guid_verbatim of the name */
    uint64_t hash; /* of the function's control flow */
    const uint64_t *counts;
    size_t counter_count;  /* at least 1 */
    const uint8_t *bitmap; /* for MC/DC */
    size_t bitmap_size;
    const mpd_pgo_site *sites[MPD_PGO_VALUE_KIND_COUNT]; /* by mpd_pgo_value_kind */
    size_t site_counts[MPD_PGO_VALUE_KIND_COUNT];
} mpd_pgo_record;

/* The functions of one run, in the order of their first calls. Its layout is final. */
typedef struct mpd_pgo_trace {
    uint64_t weight;
    const uint64_t *functions; /* GUIDs */
    size_t function_count;
} mpd_pgo_trace;

/* With MPD_PGO_AS_LISTED, the records, binary ids and traces are in the order of their file. */
typedef struct mpd_pgo {
    uint64_t kinds;                       /* bits of mpd_pgo_kind */
    const mpd_pgo_record *const *records; /* by name, then by hash */
    size_t record_count;
    const char *const *binary_ids; /* in hex, ascending */
    size_t binary_id_count;
    const char *const *vtable_names; /* ascending */
    size_t vtable_name_count;
    uint64_t inputs_without_heap; /* how many of the origin's `inputs_used` held only counters */
    const mpd_pgo_trace *traces;
    size_t trace_count;
    uint64_t traces_seen;  /* the traces are a sample of this many */
    uint64_t file_version; /* the newest of a raw or indexed input; 0 if all were text */
} mpd_pgo;

/* Valid until the profile is freed. NULL if no counters were kept. */
MPD_API const mpd_pgo *mpd_profile_pgo(const mpd_profile *profile);

MPD_API bool mpd_pgo_is_context_sensitive(const mpd_pgo *pgo, const mpd_pgo_record *record);

/* The name of a function or vtable that a value or a trace refers to, or NULL if it is unknown.
 * Vtables have names only with MPD_PGO_KEEP_VTABLE_NAMES, and functions without a record only with
 * MPD_PGO_AS_LISTED. `pgo` must be what mpd_profile_pgo gave. */
MPD_API const char *mpd_pgo_name(const mpd_pgo *pgo, uint64_t guid);

/* Prints one of the records of `pgo` as the text format has it. */
MPD_API mpd_status mpd_pgo_write_record(const mpd_pgo *pgo, const mpd_pgo_record *record,
                                        FILE *stream, mpd_error *err);

#define MPD_PGO_CUTOFF_COUNT 16

/* The `blocks` largest counts, each at least `min_count`, make up `cutoff` millionths of the total.
 * Its layout is final. */
typedef struct mpd_pgo_cutoff {
    uint64_t cutoff, min_count, blocks;
} mpd_pgo_cutoff;

/* LLVM's profile summary, which leaves out records with a pseudo count. Its layout is final. */
typedef struct mpd_pgo_summary {
    uint64_t functions, blocks;
    uint64_t max_function_count; /* of first counts */
    uint64_t max_count;
    uint64_t max_internal_count; /* of the others */
    uint64_t total_count;        /* modulo 2^64, as in LLVM */
    mpd_pgo_cutoff cutoffs[MPD_PGO_CUTOFF_COUNT];
    bool total_overflowed;
} mpd_pgo_summary;

/* Summarizes the records that are context-sensitive, or those that are not. */
MPD_API mpd_status mpd_pgo_summarize(const mpd_pgo *pgo, bool context_sensitive,
                                     mpd_pgo_summary *out, mpd_error *err);

/* The same for cutoffs of the caller's: given each `cutoff`, ascending, it fills in the rest. */
MPD_API mpd_status mpd_pgo_find_cutoffs(const mpd_pgo *pgo, bool context_sensitive,
                                        mpd_pgo_cutoff *cutoffs, size_t count, mpd_error *err);

/* What debug info says of one function's counters. Its layout is final. */
typedef struct mpd_pgo_probe {
    const char *name;         /* of its record */
    const char *linkage_name; /* this and `file` may be NULL, and `line` 0 */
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

/* Reads them from a program that was built for correlation by debug info, or its debug file.
 * `diagnostics` may be NULL. */
MPD_API mpd_status mpd_pgo_probes_open(mpd_pgo_probes **out, const char *path,
                                       const mpd_diagnostics *diagnostics, mpd_error *err);
MPD_API void mpd_pgo_probes_free(mpd_pgo_probes *probes);

#endif
