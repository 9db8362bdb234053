/* Classifying contexts, and the numbers that describe a whole profile.
 *
 * A context is cold if its allocations live long and are seldom accessed. The compiler can ask the
 * allocator to keep cold data apart from the rest. */
#ifndef MPDATA_SUMMARY_H
#define MPDATA_SUMMARY_H

#include <mpdata/profile.h>

typedef enum mpd_class {
    MPD_COLD = 0,
    MPD_WARM = 1, /* the compiler calls this "notcold" */
    MPD_HOT = 2
} mpd_class;

/* Returns "cold", "warm" or "hot". */
MPD_API const char *mpd_class_name(mpd_class which);

/* The thresholds that divide the classes. They have the same meaning as LLVM's. A density is the
 * number of accesses per byte per second, averaged over the allocations of a context. */
typedef struct mpd_thresholds {
    size_t size;
    float cold_density;     /* a cold context has a density below this... */
    uint32_t cold_lifetime; /* ...and lives at least this many seconds on average */
    uint32_t hot_density;   /* a hot context has a density above this... */
    uint32_t use_hot_hints; /* ...but nothing is hot unless this is 1 */
} mpd_thresholds;

#define MPD_THRESHOLDS_INIT                                                                        \
    { sizeof(mpd_thresholds), 0.05F, 200, 1000, 0 }

/* Compares two sets of thresholds. NULL stands for LLVM's defaults. */
MPD_API bool mpd_thresholds_equal(const mpd_thresholds *a, const mpd_thresholds *b);

/* Classifies a context exactly as LLVM does, in single precision. NULL thresholds stand for LLVM's
 * defaults. The class means something only if the profile has access counts, which
 * mpd_profile_certainty tells. */
MPD_API mpd_class mpd_classify(const mpd_context *context, const mpd_thresholds *thresholds);

/* These return the two averages that mpd_classify compares with the thresholds. The result is NaN
 * or infinite if the context has no allocations. */
MPD_API float mpd_context_density(const mpd_context *context);
MPD_API float mpd_context_lifetime_ms(const mpd_context *context);

/* The fields of a summary. The first six are those that LLVM stores too. Bytes are all that were
 * ever allocated, and the MAX fields give the bytes of the largest context of a class. A sum stops
 * at UINT64_MAX. */
typedef enum mpd_summary_field {
    MPD_SUMMARY_CONTEXTS = 0,
    MPD_SUMMARY_COLD_CONTEXTS = 1,
    MPD_SUMMARY_HOT_CONTEXTS = 2,
    MPD_SUMMARY_MAX_COLD_BYTES = 3,
    MPD_SUMMARY_MAX_WARM_BYTES = 4,
    MPD_SUMMARY_MAX_HOT_BYTES = 5,
    MPD_SUMMARY_TOTAL_BYTES = 6,
    MPD_SUMMARY_COLD_BYTES = 7,
    MPD_SUMMARY_WARM_BYTES = 8,
    MPD_SUMMARY_HOT_BYTES = 9,
    MPD_SUMMARY_ALLOCATIONS = 10,
    MPD_SUMMARY_LONGEST_LIFETIME_MS = 11, /* the greatest average lifetime of a context */
    /* The rest are the thresholds that were used. mpd_summary_thresholds decodes them. */
    MPD_SUMMARY_COLD_DENSITY_BITS = 12,
    MPD_SUMMARY_COLD_LIFETIME = 13,
    MPD_SUMMARY_HOT_DENSITY = 14,
    MPD_SUMMARY_USE_HOT_HINTS = 15
} mpd_summary_field;

/* The layout of this struct is final, as it has room for later fields. A profile without access
 * counts lacks all the fields that depend on classes. */
typedef struct mpd_summary {
    uint64_t present;    /* bit N is set if field N is known */
    uint64_t fields[63]; /* indexed by mpd_summary_field; 0 where absent */
} mpd_summary;

/* Summarizes a profile. If thresholds are given, the summary is always computed from the contexts.
 * With NULL thresholds, the result is the summary that the file stores, and nothing else of a .mpd
 * file is read. If none is stored, it is computed with LLVM's default thresholds. */
MPD_API mpd_status mpd_profile_summary(const mpd_profile *profile, const mpd_thresholds *thresholds,
                                       mpd_summary *out, mpd_error *err);

/* How well a profile knows a counter. */
typedef enum mpd_certainty {
    MPD_UNKNOWN = 0,
    MPD_PARTIAL = 1,   /* only some inputs of a merge had it, so sums cover only those inputs */
    MPD_ESTIMATED = 2, /* every input had it, but at least one only as an estimate */
    MPD_MEASURED = 3
} mpd_certainty;

/* Returns "unknown", "partial", "estimated" or "measured". */
MPD_API const char *mpd_certainty_name(mpd_certainty certainty);

/* Says how well the profile knows MPD_PEAK_BYTES, MPD_LIVE_BYTES or MPD_HELD_BYTES.
 *
 * With MPD_TOTAL_ACCESS_COUNT, or any other counter of accesses, it says whether accesses were
 * counted. They were, unless a program without instrumentation was recorded. If the answer is not
 * MPD_MEASURED, densities and classes mean nothing. Each context of such a run has UINT64_MAX as
 * its MPD_TOTAL_LIFETIME_ACCESS_DENSITY, so that mpd_classify never finds it cold. */
MPD_API mpd_certainty mpd_profile_certainty(const mpd_profile *profile, mpd_counter counter);

/* The sums of peak, live and held bytes over all contexts. A sum is 0 if its figure is unknown. The
 * layout of this struct is final. */
typedef struct mpd_figures {
    uint64_t peak_bytes, live_bytes, held_bytes;
    uint64_t cold_held_bytes; /* the part of held_bytes in cold contexts; 0 without classes */
} mpd_figures;

/* Sums the figures. With NULL thresholds, a .mpd file gives the sums that it stores and reads
 * nothing else, and any other profile is classified with LLVM's defaults. */
MPD_API mpd_status mpd_profile_figures(const mpd_profile *profile, const mpd_thresholds *thresholds,
                                       mpd_figures *out, mpd_error *err);

/* Live bytes over time. The runs of a merge are added up as if they had started together. The
 * layout of this struct is final. */
typedef struct mpd_series {
    const uint64_t *live_bytes; /* the most bytes that were live during each step */
    size_t count;               /* at most 256, and 0 if no input was recorded */
    uint64_t step_ms;
    uint64_t duration_ms; /* of the longest run; it ends within the last step */
} mpd_series;

/* The points stay valid until the profile is freed. They are as certain as MPD_PEAK_BYTES is. */
MPD_API mpd_series mpd_profile_series(const mpd_profile *profile);

/* Copies the thresholds that a summary was made with into `thresholds`, which must be initialized.
 * A field keeps its value if the summary does not have it. */
MPD_API void mpd_summary_thresholds(const mpd_summary *summary, mpd_thresholds *thresholds);

/* Counts the different sets of thresholds that the profile's file stores, or that the inputs of its
 * merge store. LLVM's defaults are not counted. The result is 0, 1, or 2 for several. If it is 1,
 * that set is copied into `thresholds`, which must be initialized. */
MPD_API uint32_t mpd_profile_chosen_thresholds(const mpd_profile *profile,
                                               mpd_thresholds *thresholds);

/* Sets the two cold thresholds of an initialized `thresholds` to suit the profiled run, as
 * `--thresholds auto` does; later releases may choose better. `run_ms` may be NULL, and gets the
 * estimated length of the run. A profile without access counts gives MPD_E_UNSUPPORTED. */
MPD_API mpd_status mpd_profile_fit_thresholds(const mpd_profile *profile,
                                              mpd_thresholds *thresholds, uint64_t *run_ms,
                                              mpd_error *err);

/* Where mpd_profile_choose_thresholds starts from. */
typedef enum mpd_threshold_source {
    MPD_THRESHOLDS_FITTED = 0, /* what mpd_profile_fit_thresholds gives */
    MPD_THRESHOLDS_STORED = 1, /* what the profile stores, or else LLVM's defaults */
    MPD_THRESHOLDS_DEFAULT = 2 /* LLVM's defaults */
} mpd_threshold_source;

/* Bits for the fields of mpd_thresholds that the caller has already decided. */
typedef enum mpd_fixed_threshold {
    MPD_FIXED_COLD_DENSITY = 1,
    MPD_FIXED_COLD_LIFETIME = 2,
    MPD_FIXED_HOT_DENSITY = 4,
    MPD_FIXED_USE_HOT_HINTS = 8
} mpd_fixed_threshold;

/* Chooses thresholds for a profile as the mpdata command does. `thresholds` must be initialized.
 * `fixed` has bits of mpd_fixed_threshold for the fields that keep the caller's values, and the
 * other fields are set from `source`.
 *
 * If the inputs of a merge store different thresholds, none of them wins. MPD_THRESHOLDS_STORED
 * then fails with MPD_E_MISUSE, unless both cold thresholds are fixed. `run_ms` may be NULL. It
 * gets the length of the run if the source is MPD_THRESHOLDS_FITTED, and otherwise 0. */
MPD_API mpd_status mpd_profile_choose_thresholds(const mpd_profile *profile,
                                                 mpd_threshold_source source, uint32_t fixed,
                                                 mpd_thresholds *thresholds, uint64_t *run_ms,
                                                 mpd_error *err);

/* Tells how much of the cold data is only just cold. `cold_bytes` gets all cold bytes, and
 * `narrow_bytes` gets those that would not be cold if the run had been a quarter shorter. NULL
 * thresholds are LLVM's defaults. */
MPD_API mpd_status mpd_profile_cold_margin(const mpd_profile *profile,
                                           const mpd_thresholds *thresholds, uint64_t *cold_bytes,
                                           uint64_t *narrow_bytes, mpd_error *err);

/* These return the key of a field, such as "cold_contexts", and its label for people. They return
 * NULL past the last field. */
MPD_API const char *mpd_summary_field_key(mpd_summary_field field);
MPD_API const char *mpd_summary_field_label(mpd_summary_field field);

/* Checks a .mpd file in full. That covers every checksum, the order of its tables and the
 * references between them. The stored summary and sums are also compared with newly computed ones.
 * A profile of any other format passes at once, because it was checked when it was opened. */
MPD_API mpd_status mpd_profile_verify(const mpd_profile *profile, mpd_error *err);

#endif
