/* The calls of one module on their way through matching and inlining. */
#ifndef MPD_MATCHER_PROGRAM_MATCHED_MODULE_H
#define MPD_MATCHER_PROGRAM_MATCHED_MODULE_H

#include "matcher/match_call.h"

typedef struct mpd_matched_call {
    mpd_module_call source;
    uint32_t holder; /* a function of the module, or of the profile if there is no module */
    bool is_listed;  /* as an allocation */
    bool is_removed; /* by inlining */
    mpd_finding finding;
    mpd_range contexts; /* those of the finding's set that run through this copy */
    mpd_decision decision;
} mpd_matched_call;

typedef MPD_VEC(mpd_matched_call) mpd_matched_calls;

typedef struct mpd_matched_module {
    const mpd_module *module; /* NULL if the profile stands in for one */
    mpd_moves moves;
    mpd_matched_calls calls; /* not yet decided; only the listed ones unless they will be inlined */
} mpd_matched_module;

/* Inlines the module's always-inline functions among its decided calls, as LLVM's always-inline
 * pass does. Copies are appended, and borrow from `storage`. */
mpd_status mpd_inline_calls(mpd_matched_calls *calls, const mpd_module *module,
                            const mpd_rules *rules, mpd_arena *storage, mpd_error *err);

#endif
