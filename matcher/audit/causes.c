#include "matcher/audit/causes.h"

#include "format/coroutines.h"
#include "format/stack_walk.h"
#include "matcher/rules.h"

/* What lies on the part of a stack that its hint depends on. Each is a location or MPD_NONE. */
typedef struct obstacles {
    uint32_t no_line, coroutine, indirect;
    bool needs_cloning, is_shadowed;
} obstacles;

const char *mpd_audit_cause_name(mpd_audit_cause cause) {
    static const char *const names[] = {"unexplained", "not_new",   "other_code", "unmatched",
                                        "thresholds",  "shadowed",  "recursion",  "indirect",
                                        "no_line",     "coroutine", "no_report",  "dropped"};
    return (size_t)cause < MPD_COUNT_OF(names) ? names[cause] : NULL;
}

mpd_status mpd_evidence_start(mpd_evidence *evidence, const mpd_profile *profile,
                              const mpd_thresholds *thresholds, const mpd_audit_totals *totals,
                              mpd_error *err) {
    const mpd_tables *tables = &profile->tables;
    *evidence = (mpd_evidence){.tables = tables, .totals = totals};
    MPD_TRY(mpd_cold_paths_start(&evidence->paths, profile, thresholds, err));
    evidence->is_reported = mpd_new_array(bool, tables->chains.count);
    evidence->visit_of = mpd_new_array(uint32_t, tables->functions.count);
    evidence->is_coroutine_part = mpd_new_array(bool, tables->functions.count);
    MPD_TRY_ALLOC(evidence->is_reported && evidence->visit_of && evidence->is_coroutine_part, err);
    for (size_t i = 0; i < tables->functions.count; i++)
        evidence->is_coroutine_part[i] =
            mpd_coroutine_name_size(tables->functions.items[i].about.name) > 0;
    return MPD_OK;
}

void mpd_evidence_free(mpd_evidence *evidence) {
    mpd_cold_paths_free(&evidence->paths);
    free(evidence->is_reported);
    free(evidence->visit_of);
    free(evidence->is_coroutine_part);
}

void mpd_mark_partings(mpd_evidence *evidence) {
    bool go_further = true;
    for (const mpd_path_step *step; (step = mpd_cold_paths_next(&evidence->paths, go_further));) {
        go_further = step->is_shared;
        if (!go_further)
            mpd_cold_paths_mark(&evidence->paths);
    }
}

uint32_t mpd_find_recursion(mpd_evidence *evidence, const mpd_stack *stack) {
    mpd_stack_walk walk = mpd_walk_stack(evidence->tables, stack);
    uint32_t location;
    evidence->visit++;
    while ((location = mpd_next_location(&walk)) != MPD_NONE) {
        uint32_t *last = &evidence->visit_of[evidence->tables->locations.items[location].function];
        if (*last == evidence->visit)
            break;
        *last = evidence->visit;
    }
    return location;
}

static void note_first(uint32_t *first, bool is_here, uint32_t location) {
    if (is_here && *first == MPD_NONE)
        *first = location;
}

/* A hint depends on the allocation's chain, and on callers up to the first that only cold contexts
 * have. */
static obstacles find_obstacles(const mpd_evidence *evidence, const mpd_path_entry *context) {
    const mpd_tables *tables = evidence->tables;
    obstacles found = {MPD_NONE, MPD_NONE, MPD_NONE, false, context->marked_frames == 0};
    mpd_stack_walk walk = mpd_walk_stack(tables, &context->stack);
    for (uint32_t location, seen = 0; (location = mpd_next_location(&walk)) != MPD_NONE; seen++) {
        const mpd_location *row = &tables->locations.items[location];
        bool is_caller = walk.chains_left + 1 < context->stack.count;
        if (is_caller && !found.is_shadowed && seen >= context->marked_frames)
            break;
        note_first(&found.no_line, row->line_offset > UINT16_MAX, location);
        note_first(&found.coroutine, evidence->is_coroutine_part[row->function], location);
        note_first(&found.indirect, mpd_has_several_targets(&evidence->paths, location), location);
        found.needs_cloning = is_caller;
    }
    return found;
}

static bool diagnose_allocator(const mpd_tables *tables, const mpd_stack *stack,
                               mpd_diagnosis *out) {
    if (!mpd_calls_no_new(&(mpd_rules){0}, &tables->leaves, stack))
        return false;
    bool is_indirect = mpd_leaf_of_chain(&tables->leaves, stack->items[0]).is_indirect;
    *out = (mpd_diagnosis){is_indirect ? MPD_AUDIT_OTHER_CODE : MPD_AUDIT_NOT_NEW,
                           mpd_first_location(tables, stack)};
    return true;
}

bool mpd_foresee_loss(const mpd_evidence *evidence, const mpd_path_entry *context,
                      mpd_diagnosis *out) {
    const mpd_stack *stack = &context->stack;
    if (diagnose_allocator(evidence->tables, stack, out))
        return true;
    *out = (mpd_diagnosis){MPD_AUDIT_SHADOWED, mpd_first_location(evidence->tables, stack)};
    return context->marked_frames == 0;
}

bool mpd_may_be_lost(mpd_evidence *evidence, const mpd_path_entry *context) {
    obstacles found = find_obstacles(evidence, context);
    return found.no_line != MPD_NONE ||
           (found.needs_cloning && mpd_find_recursion(evidence, &context->stack) != MPD_NONE);
}

static mpd_diagnosis diagnose_silence(const mpd_evidence *evidence, const mpd_stack *stack,
                                      const obstacles *found) {
    uint32_t first = mpd_first_location(evidence->tables, stack);
    mpd_diagnosis by_allocator;
    if (diagnose_allocator(evidence->tables, stack, &by_allocator))
        return by_allocator;
    if (found->is_shadowed)
        return (mpd_diagnosis){MPD_AUDIT_SHADOWED, first};
    const mpd_audit_totals *totals = evidence->totals;
    /* At -O0 LLVM reports nothing, though the log is whole. */
    bool is_hopeless = totals->hopeless_files && !totals->compile_reports && !totals->link_reports;
    if (!(found->needs_cloning ? totals->link_reports : totals->compile_reports))
        return (mpd_diagnosis){is_hopeless ? MPD_AUDIT_DROPPED : MPD_AUDIT_NO_REPORT, first};
    if (found->coroutine != MPD_NONE)
        return (mpd_diagnosis){MPD_AUDIT_COROUTINE, found->coroutine};
    if (found->no_line != MPD_NONE)
        return (mpd_diagnosis){MPD_AUDIT_NO_LINE, found->no_line};
    if (!stack->count || !evidence->is_reported[stack->items[0]])
        return (mpd_diagnosis){MPD_AUDIT_UNMATCHED, first};
    return (mpd_diagnosis){MPD_AUDIT_UNEXPLAINED, first};
}

mpd_diagnosis mpd_diagnose(mpd_evidence *evidence, const mpd_path_entry *context, unsigned said) {
    const mpd_stack *stack = &context->stack;
    uint32_t first = mpd_first_location(evidence->tables, stack);
    if (said & MPD_SAID_DROPPED)
        return (mpd_diagnosis){MPD_AUDIT_DROPPED, first};
    obstacles found = find_obstacles(evidence, context);
    if (!said)
        return diagnose_silence(evidence, stack, &found);
    if (said & MPD_SAID_NOT_COLD)
        return (mpd_diagnosis){MPD_AUDIT_THRESHOLDS, first};
    if (found.is_shadowed || (said & MPD_SAID_SHADOWED))
        return (mpd_diagnosis){MPD_AUDIT_SHADOWED, first};
    if (said & MPD_SAID_GARBLED)
        return (mpd_diagnosis){MPD_AUDIT_NO_REPORT, first};
    if (found.no_line != MPD_NONE)
        return (mpd_diagnosis){MPD_AUDIT_NO_LINE, found.no_line};
    if (found.coroutine != MPD_NONE)
        return (mpd_diagnosis){MPD_AUDIT_COROUTINE, found.coroutine};
    uint32_t repeated = mpd_find_recursion(evidence, stack);
    if (repeated != MPD_NONE)
        return (mpd_diagnosis){MPD_AUDIT_RECURSION, repeated};
    if (found.indirect != MPD_NONE)
        return (mpd_diagnosis){MPD_AUDIT_INDIRECT, found.indirect};
    return (mpd_diagnosis){MPD_AUDIT_UNEXPLAINED, first};
}
