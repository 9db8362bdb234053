/* Matching a profile to a program finds the hint that LLVM gives each allocation, and the reason
 * for it. spec/matching.md has the rules and defines the terms.
 *
 * There are two ways to match. A compiler asks an mpd_matcher about one call at a time, and
 * calls mpd_decision_inline whenever it inlines a call. A tool passes whole modules to
 * mpd_match_modules and gets an mpd_match. The profile must outlive the matcher or the match,
 * and only one thread at a time may use either. A profile without access counts cannot be
 * matched, and gives MPD_E_UNSUPPORTED. */
#ifndef MPDATA_MATCH_H
#define MPDATA_MATCH_H

#include <mpdata/module.h>
#include <mpdata/summary.h>

/* Receives each line that LLVM would print for -memprof-report-hinted-sizes, without its line
 * break. */
typedef void mpd_size_report_fn(void *user, const char *line);

/* The fields are named after LLVM's options. The four numbers are percentages, and a value of
 * 100 or more turns that option off. */
typedef struct mpd_match_options {
    size_t size;
    const mpd_thresholds *thresholds; /* NULL means LLVM's defaults */

    /* An allocation is hinted cold for all callers if at least this share of its bytes is cold. */
    uint32_t matching_cold_threshold;
    /* The not-cold entries that pass through a call are dropped if at least this share of the
     * bytes through that call is cold. */
    uint32_t callsite_cold_threshold;
    /* Below 100, each entry records the sizes of all its contexts. */
    uint32_t cloning_cold_threshold;
    /* Otherwise an entry records the sizes of only those cold contexts that have at least this
     * share of the bytes of the profile's largest cold context. */
    uint32_t min_percent_max_cold_size;
    bool keep_all_not_cold_contexts;
    bool match_hot_cold_new; /* also hint an operator new that already takes a hint */

    /* Only mpd_match_modules uses the next two fields. */
    bool salvage_stale_profile;
    bool inline_calls; /* after matching, inline the MPD_FUNCTION_ALWAYS_INLINE functions */

    mpd_size_report_fn *report_hinted_sizes; /* if set, all sizes are recorded too */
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
    MPD_HINT_CONTEXT = 4 /* the hint depends on the callers; see mpd_hint_entry */
} mpd_hint;

typedef enum mpd_reason {
    MPD_REASON_NOT_ALLOCATION = 0,
    MPD_REASON_NO_RECORD = 1,   /* the profile has no record of the function */
    MPD_REASON_NO_LOCATION = 2, /* the call has no debug location */
    MPD_REASON_NO_CONTEXT = 3,  /* no context in that record starts at this call */
    MPD_REASON_SINGLE = 4,      /* one hint suits all of the call's contexts */
    MPD_REASON_DOMINANT = 5,    /* the cold bytes reach matching_cold_threshold */
    MPD_REASON_AMBIGUOUS = 6,   /* some contexts are cold and some are not */
    MPD_REASON_INLINED = 7      /* no entry fits this inlined copy of the call */
} mpd_reason;

/* These return the keys used in JSON reports, such as "notcold" and "dominant", or NULL for an
 * unknown value. */
MPD_API const char *mpd_hint_name(mpd_hint hint);
MPD_API const char *mpd_reason_name(mpd_reason reason);

/* The bytes of one context, which LLVM passes on to the link. Its layout is final. */
typedef struct mpd_context_size {
    uint64_t context; /* as mpd_context_id gives it */
    uint64_t bytes;
} mpd_context_size;

/* When a hint depends on the callers, a decision has several entries. Each gives the hint for
 * the contexts whose stacks start with `stack`, and is one node of LLVM's !memprof metadata. Its
 * layout is final. */
typedef struct mpd_hint_entry {
    const uint64_t *stack; /* the stack id of each frame, innermost first */
    size_t stack_size;
    const mpd_context_size *sizes; /* ascending by context id */
    size_t size_count;
    mpd_hint hint; /* MPD_HINT_COLD or MPD_HINT_NOT_COLD */
} mpd_hint_entry;

/* Everything that matching attaches to one call. A compiler that stores this in a form of its
 * own can fill in this struct to call mpd_decision_inline. */
typedef struct mpd_decision {
    size_t size;
    mpd_hint hint;
    mpd_reason reason;
    const uint64_t *tag; /* the call's own stack ids, as in LLVM's !callsite */
    size_t tag_size;
    const mpd_hint_entry *entries; /* ascending by stack; only with MPD_HINT_CONTEXT */
    size_t entry_count;
} mpd_decision;

#define MPD_DECISION_INIT                                                                          \
    { sizeof(mpd_decision), MPD_HINT_NONE, MPD_REASON_NOT_ALLOCATION, NULL, 0, NULL, 0 }

/* When a call is inlined, the calls in its callee are copied. This makes the decision for one
 * such copy, from the decision of the call that is copied (`original`) and that of the call that
 * is inlined (`inlined`). It needs no profile. The result keeps the sizes that `original` has
 * recorded, and points into neither argument. Only the options keep_all_not_cold_contexts and
 * report_hinted_sizes are used. */
MPD_API mpd_status mpd_decision_inline(mpd_decision **out, const mpd_decision *original,
                                       const mpd_decision *inlined,
                                       const mpd_match_options *options, mpd_error *err);

/* Frees a result of mpd_decision_inline or mpd_matcher_decide. */
MPD_API void mpd_decision_free(mpd_decision *decision);

/* One call at a time */

typedef struct mpd_matcher mpd_matcher;

MPD_API mpd_status mpd_matcher_new(mpd_matcher **out, const mpd_profile *profile,
                                   const mpd_match_options *options, mpd_error *err);
MPD_API void mpd_matcher_free(mpd_matcher *matcher);

/* Adapts the matcher to source code that has changed since it was profiled. It pairs the
 * profile's locations with the calls in `module`, and later decisions use the calls' present
 * locations. Each call replaces the result of the previous one. A NULL module returns to the
 * profile's own locations. */
MPD_API mpd_status mpd_matcher_salvage(mpd_matcher *matcher, const mpd_module *module,
                                       mpd_error *err);

/* Decides the hint for a call in the function that has this linkage name. The matcher unpacks
 * only that function's record, and keeps it until you ask about another function, so ask about
 * one function's calls together. The decision stays valid until you free it. */
MPD_API mpd_status mpd_matcher_decide(mpd_matcher *matcher, const char *function,
                                      const mpd_module_call *call, mpd_decision **out,
                                      mpd_error *err);

/* Whole modules */

/* The innermost frame of a context that is in the program's own code rather than in a library.
 * mpd_mark_provenance tells the two apart. Its layout is final. */
typedef struct mpd_user_frame {
    uint64_t function_guid;
    mpd_debug_frame frame; /* its function is NULL if the name is unknown */
} mpd_user_frame;

/* An allocating call and its decision. In a match without modules, `function` and the name in
 * the frame are NULL if the profile does not have the name. */
typedef struct mpd_allocation {
    size_t module;        /* the module's index, or 0 without modules */
    const char *function; /* the function that makes the call */
    uint64_t function_guid;
    const char *callee; /* NULL if unknown */
    const mpd_debug_frame *frames;
    const uint64_t *location; /* the stack id of each frame */
    size_t frame_count;
    const mpd_decision *decision;
    /* These count the contexts that the call matched, and their bytes. */
    uint64_t contexts, cold_contexts, bytes, cold_bytes;
    /* The site of the largest cold context among them or, if none is cold, of the largest
     * context. It is zeroed if the call matched nothing. */
    mpd_user_frame site;
} mpd_allocation;

/* Why cold bytes get no cold hint. */
typedef enum mpd_loss_cause {
    MPD_LOSS_STALE = 0,    /* a call that the hint depends on has moved or is gone */
    MPD_LOSS_NOT_NEW = 1,  /* the allocation does not call an operator new */
    MPD_LOSS_SHADOWED = 2, /* LLVM cannot tell the context from one that is not cold */
    MPD_LOSS_ABSENT = 3,   /* the function is not in these modules */
    MPD_LOSS_INLINED = 4,  /* the call is inlined otherwise than it was when profiled */
    MPD_LOSS_NO_LINE = 5,  /* the profile has no line number for a frame */
    /* A frame is in a part of a coroutine, and clang creates those parts only after matching. */
    MPD_LOSS_COROUTINE = 6
} mpd_loss_cause;

/* Returns the cause's key in JSON reports, such as "stale", or NULL for an unknown cause. */
MPD_API const char *mpd_loss_cause_name(mpd_loss_cause cause);

/* The cold bytes that one location of the profile loses for one cause. */
typedef struct mpd_loss {
    mpd_loss_cause cause;
    uint64_t function_guid;
    mpd_debug_frame frame; /* its function is NULL if the name is unknown */
    uint64_t contexts, bytes;
    mpd_user_frame site; /* the site of the largest of these contexts */
} mpd_loss;

/* Each context of the profile counts once. If several calls match it, it counts with the hint of
 * the call that matches the most frames of its stack. A sum stops at UINT64_MAX. */
typedef struct mpd_match_totals {
    uint64_t bytes, cold_bytes;
    uint64_t matched_bytes, matched_cold_bytes; /* not lost as MPD_LOSS_STALE or MPD_LOSS_ABSENT */
    uint64_t cold_bytes_hinted;
    uint64_t not_cold_bytes_hinted_cold;
    uint64_t cold_bytes_lost[16]; /* indexed by mpd_loss_cause */
    uint64_t entries;             /* in all decisions; each is work for the link */
    uint64_t locations_moved;     /* by salvage_stale_profile */
    /* The part of cold_bytes_hinted whose hints depend on the callers. These hints take effect
     * only if the link can clone those callers. */
    uint64_t cold_bytes_needing_cloning;
} mpd_match_totals;

typedef struct mpd_match mpd_match;

/* Matches each module separately, as the compiler does. The modules must outlive the match. With
 * no modules, every location at which a context starts is taken to be a call of operator new,
 * unless the profile records that it calls another allocator. */
MPD_API mpd_status mpd_match_modules(mpd_match **out, const mpd_profile *profile,
                                     const mpd_module *const *modules, size_t module_count,
                                     const mpd_match_options *options, mpd_error *err);
MPD_API void mpd_match_free(mpd_match *match);

/* The results of these three stay valid until the match is freed. An index past the end gives
 * NULL. Allocations are sorted by function and then by location. Losses are sorted with the
 * largest first. */
MPD_API const mpd_match_totals *mpd_match_get_totals(const mpd_match *match);
MPD_API const mpd_allocation *mpd_match_get_allocation(const mpd_match *match, size_t index);
MPD_API const mpd_loss *mpd_match_get_loss(const mpd_match *match, size_t index);

/* Finds the profile's location that has this stack id, so that you can show an entry's stack
 * with names. The frame's function is NULL if its name is unknown. If no location has the id,
 * the result is MPD_E_NOT_FOUND. */
MPD_API mpd_status mpd_match_describe(const mpd_match *match, uint64_t stack_id,
                                      uint64_t *function_guid, mpd_debug_frame *frame,
                                      mpd_error *err);

/* Computes the totals that the match would have with other values of these two options. This is
 * much faster than matching again, and the match itself does not change. The totals stay valid
 * until the next call of this function. */
MPD_API mpd_status mpd_match_try(mpd_match *match, uint32_t matching_cold_threshold,
                                 uint32_t callsite_cold_threshold, const mpd_match_totals **out,
                                 mpd_error *err);

#endif
