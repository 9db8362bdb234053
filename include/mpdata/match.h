/* Matching a profile to a program: the hint that LLVM gives each allocation, and why.
 * spec/matching.md has the rules.
 *
 * A compiler asks an mpd_matcher about one call at a time, and calls mpd_decision_inline when it
 * inlines. A tool hands whole modules to mpd_match_modules. Both borrow the profile, and each
 * matcher or match belongs to one thread at a time. */
#ifndef MPDATA_MATCH_H
#define MPDATA_MATCH_H

#include <mpdata/module.h>
#include <mpdata/summary.h>

/* Receives a line of LLVM's -memprof-report-hinted-sizes, without its line break. */
typedef void mpd_size_report_fn(void *user, const char *line);

/* Named after LLVM's options. A percentage of 100 or more turns its option off. */
typedef struct mpd_match_options {
    size_t size;
    const mpd_thresholds *thresholds; /* NULL means LLVM's defaults */

    uint32_t matching_cold_threshold;   /* the cold share that makes a whole allocation cold */
    uint32_t callsite_cold_threshold;   /* the cold share that discards not-cold entries */
    uint32_t cloning_cold_threshold;    /* on: record every size */
    uint32_t min_percent_max_cold_size; /* record cold sizes from this share of the largest */
    bool keep_all_not_cold_contexts;
    bool match_hot_cold_new; /* an operator new that takes a hint already is an allocation too */

    /* For mpd_match_modules only. */
    bool salvage_stale_profile;
    bool inline_calls; /* after matching, inline the MPD_FUNCTION_ALWAYS_INLINE functions */

    mpd_size_report_fn *report_hinted_sizes; /* not NULL: also record every size */
    void *user;
} mpd_match_options;

#define MPD_MATCH_OPTIONS_INIT                                                                     \
    { sizeof(mpd_match_options), NULL, 100, 100, 100, 100, false, false, false, false, NULL, NULL }

/* Decisions */

typedef enum mpd_hint {
    MPD_HINT_NONE = 0,
    MPD_HINT_COLD = 1,
    MPD_HINT_NOT_COLD = 2,
    MPD_HINT_HOT = 3,
    MPD_HINT_CONTEXT = 4 /* it depends on the caller; see the entries */
} mpd_hint;

typedef enum mpd_reason {
    MPD_REASON_NOT_ALLOCATION = 0,
    MPD_REASON_NO_RECORD = 1,   /* the profile has no record of the function */
    MPD_REASON_NO_LOCATION = 2, /* the call has no debug location */
    MPD_REASON_NO_CONTEXT = 3,  /* no context of the record starts at the call */
    MPD_REASON_SINGLE = 4,      /* the contexts agree */
    MPD_REASON_DOMINANT = 5,    /* matching_cold_threshold was reached */
    MPD_REASON_AMBIGUOUS = 6,   /* the contexts disagree */
    MPD_REASON_INLINED = 7      /* inlining left this copy no entry */
} mpd_reason;

/* Keys such as "notcold" and "dominant"; NULL past the last one. */
MPD_API const char *mpd_hint_name(mpd_hint hint);
MPD_API const char *mpd_reason_name(mpd_reason reason);

/* Its layout is final. */
typedef struct mpd_context_size {
    uint64_t context; /* the context id */
    uint64_t bytes;
} mpd_context_size;

/* The hint for the contexts that start with `stack`: one node of LLVM's !memprof. Its layout is
 * final. */
typedef struct mpd_hint_entry {
    const uint64_t *stack; /* stack ids, leaf first */
    size_t stack_size;
    const mpd_context_size *sizes; /* ascending by context id */
    size_t size_count;
    mpd_hint hint; /* MPD_HINT_COLD or MPD_HINT_NOT_COLD */
} mpd_hint_entry;

/* All that matching attaches to a call. A compiler that keeps this in its own form may fill one in
 * for mpd_decision_inline. */
typedef struct mpd_decision {
    size_t size;
    mpd_hint hint;
    mpd_reason reason;
    const uint64_t *tag; /* the stack ids of LLVM's !callsite */
    size_t tag_size;
    const mpd_hint_entry *entries; /* ascending by stack; only with MPD_HINT_CONTEXT */
    size_t entry_count;
} mpd_decision;

#define MPD_DECISION_INIT                                                                          \
    { sizeof(mpd_decision), MPD_HINT_NONE, MPD_REASON_NOT_ALLOCATION, NULL, 0, NULL, 0 }

/* The decision for the copy of `original` that is made by inlining the call `inlined`. It needs no
 * profile, keeps the sizes recorded earlier, and borrows nothing. Of the options it uses only
 * keep_all_not_cold_contexts and report_hinted_sizes. */
MPD_API mpd_status mpd_decision_inline(mpd_decision **out, const mpd_decision *original,
                                       const mpd_decision *inlined,
                                       const mpd_match_options *options, mpd_error *err);

/* For the results of mpd_decision_inline and mpd_matcher_decide. */
MPD_API void mpd_decision_free(mpd_decision *decision);

/* One call at a time */

typedef struct mpd_matcher mpd_matcher;

MPD_API mpd_status mpd_matcher_new(mpd_matcher **out, const mpd_profile *profile,
                                   const mpd_match_options *options, mpd_error *err);
MPD_API void mpd_matcher_free(mpd_matcher *matcher);

/* Has later decisions see the profile's locations where `module` now has its calls. It undoes any
 * earlier salvage; NULL only does that. */
MPD_API mpd_status mpd_matcher_salvage(mpd_matcher *matcher, const mpd_module *module,
                                       mpd_error *err);

/* Decides a call in the function of this linkage name. Only that function's record is unpacked, and
 * it is kept at hand until another function is asked about. The result borrows nothing. */
MPD_API mpd_status mpd_matcher_decide(mpd_matcher *matcher, const char *function,
                                      const mpd_module_call *call, mpd_decision **out,
                                      mpd_error *err);

/* Whole modules */

/* A context's innermost frame in the program's own code, as mpd_mark_provenance tells it. Its
 * layout is final. */
typedef struct mpd_user_frame {
    uint64_t function_guid;
    mpd_debug_frame frame; /* its function is NULL if the name is unknown */
} mpd_user_frame;

/* Without modules, a function's name is NULL here and in its frame if the profile lacks it. */
typedef struct mpd_allocation {
    size_t module;        /* its index; 0 without modules */
    const char *function; /* that holds the call */
    uint64_t function_guid;
    const char *callee; /* NULL if unknown */
    const mpd_debug_frame *frames;
    const uint64_t *location; /* the stack id of each frame */
    size_t frame_count;
    const mpd_decision *decision;
    /* The contexts that the call matched. */
    uint64_t contexts, cold_contexts, bytes, cold_bytes;
    mpd_user_frame site; /* of the largest of them, cold ones first; zeroed if there is none */
} mpd_allocation;

/* Why cold bytes get no cold hint. */
typedef enum mpd_loss_cause {
    MPD_LOSS_STALE = 0,    /* the function has no call at a location that the hint depends on */
    MPD_LOSS_NOT_NEW = 1,  /* the call there is not of an operator new */
    MPD_LOSS_SHADOWED = 2, /* no entry can tell the context from one that is not cold */
    MPD_LOSS_ABSENT = 3,   /* the function is not in these modules */
    MPD_LOSS_INLINED = 4,  /* inlining hid the call from its record, or dropped its entry */
    MPD_LOSS_NO_LINE = 5,  /* the profile gives no line within the function */
    MPD_LOSS_COROUTINE = 6 /* the profile names a part that clang splits off only after matching */
} mpd_loss_cause;

/* Keys such as "stale"; NULL past the last one. */
MPD_API const char *mpd_loss_cause_name(mpd_loss_cause cause);

/* The cold bytes that one location of the profile loses for one cause. */
typedef struct mpd_loss {
    mpd_loss_cause cause;
    uint64_t function_guid;
    mpd_debug_frame frame; /* its function is NULL if the name is unknown */
    uint64_t contexts, bytes;
    mpd_user_frame site; /* of the largest context */
} mpd_loss;

/* Each context of the profile counts once, with the hint of the call that fits most of its stack.
 * Sums saturate. */
typedef struct mpd_match_totals {
    uint64_t bytes, cold_bytes;
    uint64_t matched_bytes, matched_cold_bytes; /* neither stale nor absent */
    uint64_t cold_bytes_hinted;
    uint64_t not_cold_bytes_hinted_cold;
    uint64_t cold_bytes_lost[16]; /* indexed by mpd_loss_cause */
    uint64_t entries;             /* of all allocations: what cloning has to work through */
    uint64_t locations_moved;     /* by salvage */
    /* The part of cold_bytes_hinted that arrives only if the link can clone the callers. */
    uint64_t cold_bytes_needing_cloning;
} mpd_match_totals;

typedef struct mpd_match mpd_match;

/* Matches each module alone, as the compiler does, and borrows them. With no modules, each location
 * at which a context starts is taken to be an allocation, unless the profile knows that it calls
 * no operator new. */
MPD_API mpd_status mpd_match_modules(mpd_match **out, const mpd_profile *profile,
                                     const mpd_module *const *modules, size_t module_count,
                                     const mpd_match_options *options, mpd_error *err);
MPD_API void mpd_match_free(mpd_match *match);

/* These lend their result until the match is freed, and give NULL past the end. Allocations are
 * sorted by function and location, and losses by bytes, largest first. */
MPD_API const mpd_match_totals *mpd_match_get_totals(const mpd_match *match);
MPD_API const mpd_allocation *mpd_match_get_allocation(const mpd_match *match, size_t index);
MPD_API const mpd_loss *mpd_match_get_loss(const mpd_match *match, size_t index);

/* The location of the profile that has this stack id, to put names to an entry's stack. Its
 * function is NULL if the name is unknown. MPD_E_NOT_FOUND if there is none. */
MPD_API mpd_status mpd_match_describe(const mpd_match *match, uint64_t stack_id,
                                      uint64_t *function_guid, mpd_debug_frame *frame,
                                      mpd_error *err);

/* The totals that two other cold thresholds would give, for a fraction of the cost of matching
 * again. They are valid until the next trial. Nothing else about the match changes. */
MPD_API mpd_status mpd_match_try(mpd_match *match, uint32_t matching_cold_threshold,
                                 uint32_t callsite_cold_threshold, const mpd_match_totals **out,
                                 mpd_error *err);

#endif
