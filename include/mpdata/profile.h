/* Looking at a heap profile.
 *
 * A profile groups a program's allocations by call stack. One stack with its counters is called a
 * context. A profile also has a record for each function, which holds the contexts and call sites
 * that a compiler needs for that function. A function is known by its GUID, which is the hash of
 * its linkage name that mpd_guid computes. spec/data-model.md defines all of this in full.
 *
 * A profile never changes, so any number of threads may pass it to functions that take it as const.
 * An mpd_record must be used by one thread at a time.
 *
 * A .mpd file is unpacked and checked piece by piece, when a function first needs the piece. That
 * is why these functions can fail. They never return data from a damaged piece. */
#ifndef MPDATA_PROFILE_H
#define MPDATA_PROFILE_H

#include <mpdata/base.h>

/* The counters of a context. Sizes are in bytes and times are in milliseconds. The access density
 * of an allocation is its number of accesses for each 100 bytes. Its lifetime access density is the
 * access density divided by its lifetime in seconds. */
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

    /* The next three are called the figures, and they say how much memory a context occupied. LLVM
     * does not have them, so they have no name and no bit in `present`. The contexts that this
     * library hands out always have room for them, and mpd_profile_certainty says whether they are
     * known. */
    MPD_PEAK_BYTES = 26, /* live when the process was at its peak */
    MPD_LIVE_BYTES = 27, /* live at the end of the run, or at the snapshot */
    MPD_HELD_BYTES = 28  /* live on average over the run */
} mpd_counter;

/* Returns LLVM's name for a counter, such as "TotalSize", or NULL past the last of LLVM's. */
MPD_API const char *mpd_counter_name(mpd_counter counter);

/* A context is a call stack that allocated, with counters that describe its allocations. */
typedef struct mpd_context {
    const mpd_frame *frames; /* the caller of the allocator comes first */
    size_t frame_count;
    const uint64_t *counters;  /* indexed by mpd_counter; 0 where absent */
    uint64_t present;          /* bit N is set if counter N was recorded */
    const uint64_t *histogram; /* accesses to each 8 bytes of the object */
    size_t histogram_size;
} mpd_context;

/* A call site is a call that lies on the way to an allocation. */
typedef struct mpd_call_site {
    const mpd_frame *frames; /* several if the call was inlined; innermost first */
    size_t frame_count;
    const uint64_t *callees; /* the GUIDs of the called functions, in ascending order */
    size_t callee_count;
} mpd_call_site;

typedef struct mpd_function {
    uint64_t guid;
    const char *name; /* the linkage name; NULL if unknown */
    /* The source file that defines the function, or NULL if that is unknown. It is empty if several
     * files define a function of this name, as they may if it is static. Such functions share one
     * GUID, so a profile cannot tell them apart. For a recorded function without debug info, this
     * is the path of its program or library, and the GUID is ~mpd_guid(name). */
    const char *file;
    uint32_t line; /* its first line, from which line offsets count; 0 without a source file */
} mpd_function;

typedef enum mpd_access_kind {
    MPD_ACCESS_SAMPLED = 0,  /* `number` is the access count */
    MPD_ACCESS_LOCATION = 1, /* `file` and the line `number` locate the sampled data */
    MPD_ACCESS_COLD = 2
} mpd_access_kind;

/* A data access profile describes global data instead of the heap. This is one of its facts. The
 * fact is about `symbol` or, if that is NULL, about the string literal that has this `hash`. */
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
    MPD_FORMAT_RAW = 3,   /* what LLVM's profiling runtime writes */
    MPD_FORMAT_MIXED = 4, /* a merge of several formats, or of nothing */
    MPD_FORMAT_PGO_TEXT = 5,
    MPD_FORMAT_PGO_RAW = 6,
    MPD_FORMAT_RECORDING = 7 /* what libmpdata-record writes */
} mpd_format;

/* Returns a short name in lower case, such as "mpd", "llvm" or "mixed". */
MPD_API const char *mpd_format_name(mpd_format format);

/* Says where a profile came from. */
typedef struct mpd_origin {
    mpd_format format;
    /* The version of that format, or the highest if the inputs had several. For LLVM's indexed
     * format it is the MemProf version. */
    uint32_t version;
    uint64_t inputs_used;
    uint64_t inputs_skipped;
    /* These count the stacks of raw inputs that had no frame with debug info, and their bytes. */
    uint64_t dropped_contexts;
    uint64_t dropped_bytes;
} mpd_origin;

/* Counts the parts of a profile. */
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

/* Frees the profile, and with it everything that was borrowed from it. The caller must free its
 * records first. */
MPD_API void mpd_profile_free(mpd_profile *profile);

/* The results of the next three functions stay valid until the profile is freed. */
MPD_API const mpd_origin *mpd_profile_origin(const mpd_profile *profile);
MPD_API mpd_status mpd_profile_inventory(const mpd_profile *profile, const mpd_inventory **out,
                                         mpd_error *err);
/* Finds a function. It fails with MPD_E_NOT_FOUND if no frame or record has this GUID. */
MPD_API mpd_status mpd_profile_function(const mpd_profile *profile, uint64_t guid,
                                        const mpd_function **out, mpd_error *err);

/* A visitor may return false to stop the visit early. That does not count as a failure. */
typedef bool mpd_context_fn(void *user, const mpd_context *context);
typedef bool mpd_function_fn(void *user, const mpd_function *function);
typedef bool mpd_access_fn(void *user, const mpd_access_fact *fact);

/* Visits each context once, even if several records hold it. The contexts are sorted by their
 * frames, starting with the first. Each is valid only during its own visit. A .mpd file is read
 * block by block, so a visit takes little memory. */
MPD_API mpd_status mpd_profile_each_context(const mpd_profile *profile, mpd_context_fn *visit,
                                            void *user, mpd_error *err);

/* Visits each function in the order of the GUIDs. The functions stay valid until the profile is
 * freed. */
MPD_API mpd_status mpd_profile_each_function(const mpd_profile *profile, mpd_function_fn *visit,
                                             void *user, mpd_error *err);

/* Visits the facts of the data access profile. The facts about one symbol or string come together,
 * and its access count comes before its locations. */
MPD_API mpd_status mpd_profile_each_access(const mpd_profile *profile, mpd_access_fn *visit,
                                           void *user, mpd_error *err);

/* Gets the record of one function, or fails with MPD_E_NOT_FOUND if the function has none. The
 * record holds the call sites of the function and the contexts that allocate in it, also where it
 * was inlined. To look up a name, pass it through mpd_guid. Whatever a lookup unpacks is kept for
 * later lookups until the profile is freed. */
MPD_API mpd_status mpd_profile_lookup(const mpd_profile *profile, uint64_t guid, mpd_record **out,
                                      mpd_error *err);
MPD_API void mpd_record_free(mpd_record *record);

MPD_API size_t mpd_record_context_count(const mpd_record *record);
MPD_API size_t mpd_record_call_site_count(const mpd_record *record);

/* These two return NULL if the index is past the end. A result stays valid until either of them is
 * called again for the same record. */
MPD_API const mpd_context *mpd_record_context(mpd_record *record, size_t index);
MPD_API const mpd_call_site *mpd_record_call_site(mpd_record *record, size_t index);

#endif
