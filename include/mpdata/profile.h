/* Looking at a profile: its contexts, and the record of each function.
 *
 * A profile never changes. Any number of threads may pass one profile to any function that takes
 * it as const. An mpd_record belongs to one thread at a time.
 *
 * A .mpd file is unpacked and checked piece by piece as these functions need it, which is why they
 * can fail. They never return data from a damaged piece.
 */
#ifndef MPDATA_PROFILE_H
#define MPDATA_PROFILE_H

#include <mpdata/base.h>

/* The counters of a context. Sizes are bytes and times are milliseconds. An access density is
 * accesses per 100 bytes; a lifetime access density is that per second. */
typedef enum mpd_counter {
    MPD_ALLOC_COUNT = 0,
    MPD_TOTAL_ACCESS_COUNT = 1,
    MPD_MIN_ACCESS_COUNT = 2,
    MPD_MAX_ACCESS_COUNT = 3,
    MPD_TOTAL_SIZE = 4,
    MPD_MIN_SIZE = 5,
    MPD_MAX_SIZE = 6,
    MPD_ALLOC_TIMESTAMP = 7,
    MPD_DEALLOC_TIMESTAMP = 8,
    MPD_TOTAL_LIFETIME = 9,
    MPD_MIN_LIFETIME = 10,
    MPD_MAX_LIFETIME = 11,
    MPD_ALLOC_CPU_ID = 12,
    MPD_DEALLOC_CPU_ID = 13,
    MPD_NUM_MIGRATED_CPU = 14,
    MPD_NUM_LIFETIME_OVERLAPS = 15,
    MPD_NUM_SAME_ALLOC_CPU = 16,
    MPD_NUM_SAME_DEALLOC_CPU = 17,
    MPD_DATA_TYPE_ID = 18,
    MPD_TOTAL_ACCESS_DENSITY = 19,
    MPD_MIN_ACCESS_DENSITY = 20,
    MPD_MAX_ACCESS_DENSITY = 21,
    MPD_TOTAL_LIFETIME_ACCESS_DENSITY = 22,
    MPD_MIN_LIFETIME_ACCESS_DENSITY = 23,
    MPD_MAX_LIFETIME_ACCESS_DENSITY = 24,
    MPD_ACCESS_HISTOGRAM_SIZE = 25,

    /* The three figures say how much memory a context occupied. LLVM does not have them, so they
     * have no bit in `present` and no name. mpd_profile_certainty says whether they are known. */
    MPD_PEAK_BYTES = 26, /* live when the process was at its peak */
    MPD_LIVE_BYTES = 27, /* live at the end of the run, or at the snapshot */
    MPD_HELD_BYTES = 28  /* live on average over the run */
} mpd_counter;

/* Returns LLVM's name for a counter, such as "TotalSize", or NULL past the last of LLVM's. */
MPD_API const char *mpd_counter_name(mpd_counter counter);

/* A call stack that allocated, and what became of its allocations. */
typedef struct mpd_context {
    const mpd_frame *frames; /* leaf first */
    size_t frame_count;
    const uint64_t *counters;  /* indexed by mpd_counter; 0 where absent */
    uint64_t present;          /* bit N is set if counter N was recorded */
    const uint64_t *histogram; /* accesses to each 8 bytes of the object */
    size_t histogram_size;
} mpd_context;

/* A call that lies on the way to an allocation. */
typedef struct mpd_call_site {
    const mpd_frame *frames; /* innermost first */
    size_t frame_count;
    const uint64_t *callees; /* GUIDs, ascending */
    size_t callee_count;
} mpd_call_site;

typedef struct mpd_function {
    uint64_t guid;
    const char *name; /* the linkage name; NULL if unknown */
    /* Where it is defined. NULL if unknown. Empty if several files define functions of this name,
     * as static ones may: they share one GUID, so profiles cannot tell them apart. */
    const char *file;
    uint32_t line; /* the line that its line offsets count from, if there is a file */
} mpd_function;

typedef enum mpd_access_kind {
    MPD_ACCESS_SAMPLED = 0,  /* `number` is the access count */
    MPD_ACCESS_LOCATION = 1, /* of sampled data: `file`, and `number` is the line */
    MPD_ACCESS_COLD = 2
} mpd_access_kind;

/* One fact of the data access profile, about a symbol or, if `symbol` is NULL, about the string
 * literal with this hash. */
typedef struct mpd_access_fact {
    mpd_access_kind kind;
    const char *symbol;
    uint64_t hash;
    const char *file;
    uint64_t number;
} mpd_access_fact;

typedef enum mpd_format {
    MPD_FORMAT_MPD = 0,
    MPD_FORMAT_LLVM = 1, /* LLVM's indexed format */
    MPD_FORMAT_YAML = 2,
    MPD_FORMAT_RAW = 3,   /* what the profiling runtime writes */
    MPD_FORMAT_MIXED = 4, /* a merge of several formats, or of nothing */
    MPD_FORMAT_PGO_TEXT = 5,
    MPD_FORMAT_PGO_RAW = 6,
    MPD_FORMAT_RECORDING = 7 /* what libmpdata-record writes */
} mpd_format;

/* A short lower-case name, such as "mpd", "llvm" or "mixed". */
MPD_API const char *mpd_format_name(mpd_format format);

/* Where a profile came from. */
typedef struct mpd_origin {
    mpd_format format;
    uint32_t version; /* of that format (the MemProf version for LLVM's); the highest if several */
    uint64_t inputs_used;
    uint64_t inputs_skipped;
    uint64_t dropped_contexts; /* raw call stacks without one frame that has debug info */
    uint64_t dropped_bytes;
} mpd_origin;

/* The sizes of a profile's parts. */
typedef struct mpd_inventory {
    uint64_t contexts;
    uint64_t functions; /* every function that a frame or a record names */
    uint64_t records;   /* functions that have a record */
    uint64_t call_sites;
    uint64_t data_accesses;       /* entries of the data access profile, sampled or known cold */
    const char *const *build_ids; /* of the binaries that were symbolized, in hex, ascending */
    size_t build_id_count;
} mpd_inventory;

typedef struct mpd_profile mpd_profile; /* made by <mpdata/read.h> */
typedef struct mpd_record mpd_record;

/* Ends the life of everything borrowed from the profile. Free its records first. */
MPD_API void mpd_profile_free(mpd_profile *profile);

/* These three lend their result until the profile is freed. */
MPD_API const mpd_origin *mpd_profile_origin(const mpd_profile *profile);
MPD_API mpd_status mpd_profile_inventory(const mpd_profile *profile, const mpd_inventory **out,
                                         mpd_error *err);
/* MPD_E_NOT_FOUND if no frame or record has this GUID. */
MPD_API mpd_status mpd_profile_function(const mpd_profile *profile, uint64_t guid,
                                        const mpd_function **out, mpd_error *err);

/* Visitors return false to stop early, which is no failure. */
typedef bool mpd_context_fn(void *user, const mpd_context *context);
typedef bool mpd_function_fn(void *user, const mpd_function *function);
typedef bool mpd_access_fn(void *user, const mpd_access_fact *fact);

/* Visits each context once, however many records hold it. Contexts come sorted by stack, leaf
 * first, and each is valid only during its visit. A .mpd file is streamed, not kept in memory. */
MPD_API mpd_status mpd_profile_each_context(const mpd_profile *profile, mpd_context_fn *visit,
                                            void *user, mpd_error *err);

/* Visits each function, in order of GUID. Functions stay valid until the profile is freed. */
MPD_API mpd_status mpd_profile_each_function(const mpd_profile *profile, mpd_function_fn *visit,
                                             void *user, mpd_error *err);

/* Visits the data access profile, subject by subject. A sample is followed by its locations. */
MPD_API mpd_status mpd_profile_each_access(const mpd_profile *profile, mpd_access_fn *visit,
                                           void *user, mpd_error *err);

/* Gets the record of one function: the contexts that allocate in it, inlined or not, and its call
 * sites. Use mpd_guid() to look up by name. MPD_E_NOT_FOUND if there is none. What a lookup unpacks
 * is kept for later ones until the profile is freed. */
MPD_API mpd_status mpd_profile_lookup(const mpd_profile *profile, uint64_t guid, mpd_record **out,
                                      mpd_error *err);
MPD_API void mpd_record_free(mpd_record *record);

MPD_API size_t mpd_record_context_count(const mpd_record *record);
MPD_API size_t mpd_record_call_site_count(const mpd_record *record);

/* NULL past the end. A result is valid until the next call of either function on this record. */
MPD_API const mpd_context *mpd_record_context(mpd_record *record, size_t index);
MPD_API const mpd_call_site *mpd_record_call_site(mpd_record *record, size_t index);

#endif
