/* PGO and coverage counters. A profile that was read with `keep_pgo_counters` holds them beside its
 * heap data, or instead of it, and mpd_profile_write writes them. spec/pgo.md has the rules. */
#ifndef MPDATA_PGO_H
#define MPDATA_PGO_H

#include <mpdata/profile.h>

/* How the program was instrumented. Without MPD_PGO_IR, the front end did it. */
typedef enum mpd_pgo_kind {
    MPD_PGO_LOOP_ENTRIES = 1,
    MPD_PGO_IR = 2,
    MPD_PGO_CONTEXT_SENSITIVE = 4, /* some records are; see mpd_pgo_is_context_sensitive */
    MPD_PGO_ENTRY_FIRST = 8,
    MPD_PGO_SINGLE_BYTE = 32,
    MPD_PGO_ENTRY_ONLY = 64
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

typedef struct mpd_pgo {
    uint64_t kinds;                       /* bits of mpd_pgo_kind */
    const mpd_pgo_record *const *records; /* by name, then by hash */
    size_t record_count;
    const char *const *binary_ids; /* in hex, ascending */
    size_t binary_id_count;
    const char *const *vtable_names; /* ascending */
    size_t vtable_name_count;
    uint64_t inputs_without_heap; /* how many of the origin's `inputs_used` held only counters */
} mpd_pgo;

/* Valid until the profile is freed. NULL if no counters were kept. */
MPD_API const mpd_pgo *mpd_profile_pgo(const mpd_profile *profile);

MPD_API bool mpd_pgo_is_context_sensitive(const mpd_pgo *pgo, const mpd_pgo_record *record);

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

#endif
