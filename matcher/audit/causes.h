/* Why a cold context got no hint, from what the logs say of it and from its stack. */
#ifndef MPD_MATCHER_AUDIT_CAUSES_H
#define MPD_MATCHER_AUDIT_CAUSES_H

#include "matcher/audit/reports.h"
#include "summary/cold_paths.h"

typedef struct mpd_evidence {
    const mpd_tables *tables;
    const mpd_audit_totals *totals;
    mpd_cold_paths paths;
    bool *is_reported;       /* by chain: the logs name a context that starts with it */
    bool *is_coroutine_part; /* by function */
    uint32_t *visit_of;      /* by function: the last walk that met it */
    uint32_t visit;
} mpd_evidence;

typedef struct mpd_diagnosis {
    mpd_audit_cause cause;
    uint32_t obstacle; /* a location, or MPD_NONE */
} mpd_diagnosis;

/* Loads the profile's tables. Free the evidence even if this fails. */
mpd_status mpd_evidence_start(mpd_evidence *evidence, const mpd_profile *profile,
                              const mpd_thresholds *thresholds, const mpd_audit_totals *totals,
                              mpd_error *err);
void mpd_evidence_free(mpd_evidence *evidence);

/* Marks each cold context of the allocation at hand up to its first frame that only cold contexts
 * have. A context that has no such frame stays unmarked. The diagnoses below need these marks. */
void mpd_mark_partings(mpd_evidence *evidence);

/* The first location whose function is also further in; MPD_NONE if there is none. */
uint32_t mpd_find_recursion(mpd_evidence *evidence, const mpd_stack *stack);

mpd_diagnosis mpd_diagnose(mpd_evidence *evidence, const mpd_path_entry *context, unsigned said);

/* These two need no log: whether every build loses a cold context, and whether some do. */
bool mpd_foresee_loss(const mpd_evidence *evidence, const mpd_path_entry *context,
                      mpd_diagnosis *out);
bool mpd_may_be_lost(mpd_evidence *evidence, const mpd_path_entry *context);

#endif
