/* Matching whole modules. Finding each call's contexts is done once; deciding, inlining and summing
 * are done again for every trial of other thresholds. */
#include "matcher/program/allocations.h"
#include "matcher/program/outcomes.h"

struct mpd_match {
    mpd_matcher *matcher;
    mpd_matched_module *matched_modules;
    size_t unit_count;
    mpd_presence presence;
    mpd_outcomes outcomes;
    mpd_map location_by_id;
    mpd_arena storage;

    mpd_allocations allocations;
    mpd_losses losses;
    mpd_match_totals totals, trial;
};

static bool add_call(mpd_matched_module *matched, mpd_matched_call call) {
    if (call.finding.context_set)
        call.contexts = (mpd_range){0, call.finding.context_set->context_count};
    return mpd_vec_push(&matched->calls, call);
}

static mpd_status find_in_function(mpd_match *match, mpd_matched_module *matched, uint32_t holder,
                                   mpd_error *err) {
    mpd_matcher *matcher = match->matcher;
    const mpd_module_function *function = &matched->module->functions.items[holder];
    uint64_t guid = mpd_guid_verbatim(function->name);
    for (size_t i = 0; i < function->calls.count; i++) {
        mpd_matched_call call = {.source = matched->module->calls.items[function->calls.first + i],
                                 .holder = holder};
        MPD_TRY(mpd_matcher_find(matcher, guid, &call.source, &call.finding, &match->storage, err));
        bool is_allocation = call.finding.reason != MPD_REASON_NOT_ALLOCATION;
        if (!is_allocation)
            mpd_outcomes_note_other_call(&match->outcomes, &matcher->rows);
        call.is_listed = is_allocation || mpd_names_allocator(&matcher->rules, call.source.callee);
        if (call.is_listed || matcher->rules.options.inline_calls)
            MPD_TRY_ALLOC(add_call(matched, call), err);
    }
    return MPD_OK;
}

static mpd_status find_in_module(mpd_match *match, mpd_matched_module *matched, mpd_error *err) {
    mpd_matcher *matcher = match->matcher;
    if (matcher->rules.options.salvage_stale_profile)
        MPD_TRY(mpd_salvage_module(&matcher->salvage, matcher->profile, matched->module,
                                   &matcher->rules, &matched->moves, err));
    MPD_TRY_ALLOC(mpd_presence_add(&match->presence, matched->module, &matched->moves), err);
    mpd_matcher_swap(matcher, &matched->moves);
    for (uint32_t i = 0; i < matched->module->functions.count; i++)
        MPD_TRY(find_in_function(match, matched, i, err));
    mpd_matcher_swap(matcher, &matched->moves);
    return MPD_OK;
}

/* Makes an allocation of the location, with all the contexts that start there. */
static mpd_status assume_allocation(mpd_match *match, uint32_t location, mpd_error *err) {
    mpd_matcher *matcher = match->matcher;
    mpd_ids key = {&matcher->hashed_frames.items[location].id, 1};
    MPD_TRY_ALLOC(mpd_lookup_contexts(&matcher->lookup, key, &matcher->rows), err);
    if (matcher->rows.count == 0)
        return MPD_OK;
    mpd_debug_frame *frame = mpd_arena_array(&match->storage, mpd_debug_frame, 1);
    mpd_context_set *context_set = mpd_context_set_new(&matcher->hashed_frames, &matcher->rows,
                                                       &matcher->rules.thresholds, &match->storage);
    MPD_TRY_ALLOC(frame && context_set, err);
    MPD_TRY(mpd_presence_describe(&match->presence, location, frame, err));
    mpd_matched_call call = {.source = {.frames = frame, .frame_count = 1},
                             .holder = matcher->profile->tables.locations.items[location].function,
                             .is_listed = true,
                             .finding = {.key = key, .context_set = context_set}};
    MPD_TRY_ALLOC(add_call(match->matched_modules, call), err);
    return MPD_OK;
}

static mpd_status find_in_profile(mpd_match *match, mpd_error *err) {
    mpd_matcher *matcher = match->matcher;
    const mpd_hashed_frame *hashed_frames = matcher->hashed_frames.items;
    const mpd_tables *tables = &matcher->profile->tables;
    MPD_TRY(mpd_profile_need_section(matcher->profile, MPD_SECTION_LEAVES, err));
    for (uint32_t row = 0; row < match->outcomes.count; row++) {
        if (mpd_calls_no_new(&matcher->rules, &tables->leaves, &tables->entries.items[row]->stack))
            mpd_outcomes_note_other_call(&match->outcomes, &(mpd_u32s){&row, 1, 1});
        else
            MPD_TRY_ALLOC(mpd_lookup_add_context(&matcher->lookup, row), err);
    }
    /* The inlined and the plain location of one position are neighbours. */
    for (uint32_t i = 0; i < matcher->profile->tables.locations.count; i++) {
        if (i == 0 || hashed_frames[i].id != hashed_frames[i - 1].id)
            MPD_TRY(assume_allocation(match, i, err));
    }
    return MPD_OK;
}

/* One round of decisions. Only the first one lists its allocations. */
typedef struct pass {
    const mpd_rules *rules;
    mpd_arena *storage;
    mpd_allocations *allocations;
    mpd_matched_calls calls;
} pass;

static mpd_status decide_unit(mpd_match *match, size_t index, pass *self, mpd_error *err) {
    const mpd_matched_module *matched = &match->matched_modules[index];
    mpd_matched_calls *calls = &self->calls;
    calls->count = 0;
    MPD_TRY_ALLOC(mpd_vec_append(calls, matched->calls.items, matched->calls.count), err);
    for (size_t i = 0; i < calls->count; i++) {
        mpd_matched_call *call = &calls->items[i];
        MPD_TRY_ALLOC(
            mpd_finding_decide(&call->finding, self->rules, &call->decision, self->storage), err);
    }
    if (matched->module && self->rules->options.inline_calls)
        MPD_TRY(mpd_inline_calls(calls, matched->module, self->rules, self->storage, err));
    for (size_t i = 0; i < calls->count; i++) {
        const mpd_matched_call *call = &calls->items[i];
        if (!call->is_listed || call->is_removed)
            continue;
        mpd_outcomes_claim(&match->outcomes, call);
        if (self->allocations)
            MPD_TRY(mpd_allocations_add(self->allocations, &match->presence, match->matched_modules,
                                        index, call, self->storage, err));
    }
    return MPD_OK;
}

static mpd_status decide(mpd_match *match, pass self, mpd_match_totals *totals, mpd_error *err) {
    mpd_status status = MPD_OK;
    mpd_outcomes_reset(&match->outcomes);
    for (size_t i = 0; status == MPD_OK && i < match->unit_count; i++) {
        mpd_matcher_swap(match->matcher, &match->matched_modules[i].moves);
        status = decide_unit(match, i, &self, err);
        mpd_matcher_swap(match->matcher, &match->matched_modules[i].moves);
    }
    free(self.calls.items);
    mpd_outcomes_sum(&match->outcomes, totals);
    return status;
}

static mpd_status find(mpd_match *match, const mpd_module *const *modules, size_t module_count,
                       mpd_error *err) {
    match->matched_modules = mpd_new_array(mpd_matched_module, module_count);
    MPD_TRY_ALLOC(match->matched_modules, err);
    match->unit_count = MPD_MAX(module_count, 1);
    if (module_count == 0)
        return find_in_profile(match, err);
    for (size_t i = 0; i < module_count; i++) {
        if (!modules || !modules[i])
            return mpd_fail(err, MPD_E_MISUSE, "module %zu is NULL", i);
        match->matched_modules[i].module = modules[i];
        MPD_TRY(find_in_module(match, &match->matched_modules[i], err));
    }
    mpd_outcomes_find_stale(&match->outcomes);
    return MPD_OK;
}

static bool index_id(mpd_match *match, uint64_t id, uint32_t location) {
    uint32_t *known = mpd_map_at(&match->location_by_id, id);
    if (known)
        *known = location;
    return known != NULL;
}

static bool index_ids(mpd_match *match) {
    const mpd_hashed_frames *hashed_frames = &match->matcher->hashed_frames;
    bool done = true;
    for (uint32_t i = 0; done && i < hashed_frames->tables->locations.count; i++)
        done = index_id(match, hashed_frames->items[i].id, i);
    for (size_t matched = 0; matched < match->unit_count; matched++) {
        const mpd_moves *moves = &match->matched_modules[matched].moves;
        for (size_t i = 0; done && i < moves->count; i++)
            done = index_id(match, moves->items[i].hashed.id, moves->items[i].location);
    }
    return done;
}

static mpd_status run(mpd_match *match, const mpd_module *const *modules, size_t module_count,
                      mpd_error *err) {
    const mpd_profile *profile = match->matcher->profile;
    const mpd_rules *rules = &match->matcher->rules;
    mpd_range all = {0, (uint32_t)profile->tables.entries.count};
    MPD_TRY(mpd_profile_need(profile, MPD_PART_ENTRIES, all, err));
    MPD_TRY_ALLOC(
        mpd_presence_start(&match->presence, profile) &&
            mpd_outcomes_start(&match->outcomes, profile, &match->presence, &rules->thresholds),
        err);
    MPD_TRY(find(match, modules, module_count, err));
    mpd_lookup_free(&match->matcher->lookup);
    MPD_TRY_ALLOC(index_ids(match), err);
    pass first = {.rules = rules, .storage = &match->storage, .allocations = &match->allocations};
    MPD_TRY(decide(match, first, &match->totals, err));
    mpd_allocations_sort(&match->allocations);
    return mpd_outcomes_list_losses(&match->outcomes, &match->losses, err);
}

mpd_status mpd_match_modules(mpd_match **out, const mpd_profile *profile,
                             const mpd_module *const *modules, size_t module_count,
                             const mpd_match_options *options, mpd_error *err) {
    *out = NULL;
    mpd_match *match = calloc(1, sizeof *match);
    MPD_TRY_ALLOC(match, err);
    mpd_status status = mpd_matcher_new(&match->matcher, profile, options, err);
    if (status == MPD_OK)
        status = run(match, modules, module_count, err);
    if (status == MPD_OK)
        *out = match;
    else
        mpd_match_free(match);
    return status;
}

mpd_status mpd_match_try(mpd_match *match, uint32_t matching_cold_threshold,
                         uint32_t callsite_cold_threshold, const mpd_match_totals **out,
                         mpd_error *err) {
    mpd_rules rules = match->matcher->rules;
    rules.options.matching_cold_threshold = matching_cold_threshold;
    rules.options.callsite_cold_threshold = callsite_cold_threshold;
    /* Sizes change no total, and their context ids are the costly part. */
    rules.options.report_hinted_sizes = NULL;
    rules.options.cloning_cold_threshold = 100;
    rules.max_cold_bytes = 0;
    mpd_arena scratch = {0};
    mpd_status status =
        decide(match, (pass){.rules = &rules, .storage = &scratch}, &match->trial, err);
    mpd_arena_free(&scratch);
    *out = status == MPD_OK ? &match->trial : NULL;
    return status;
}

void mpd_match_free(mpd_match *match) {
    if (!match)
        return;
    for (size_t i = 0; i < match->unit_count; i++) {
        free(match->matched_modules[i].moves.items);
        free(match->matched_modules[i].calls.items);
    }
    free(match->matched_modules);
    free(match->allocations.items);
    free(match->losses.items);
    mpd_map_free(&match->location_by_id);
    mpd_outcomes_free(&match->outcomes);
    mpd_presence_free(&match->presence);
    mpd_arena_free(&match->storage);
    mpd_matcher_free(match->matcher);
    free(match);
}

const mpd_match_totals *mpd_match_get_totals(const mpd_match *match) {
    return &match->totals;
}

const mpd_allocation *mpd_match_get_allocation(const mpd_match *match, size_t index) {
    return index < match->allocations.count ? &match->allocations.items[index] : NULL;
}

const mpd_loss *mpd_match_get_loss(const mpd_match *match, size_t index) {
    return index < match->losses.count ? &match->losses.items[index] : NULL;
}

mpd_status mpd_match_describe(const mpd_match *match, uint64_t stack_id, uint64_t *function_guid,
                              mpd_debug_frame *frame, mpd_error *err) {
    uint32_t location = mpd_map_get(&match->location_by_id, stack_id);
    if (location == MPD_NONE)
        return mpd_fail(err, MPD_E_NOT_FOUND, "no location has the stack id 0x%" PRIx64, stack_id);
    *function_guid = match->matcher->hashed_frames.items[location].frame.function;
    return mpd_presence_describe(&match->presence, location, frame, err);
}
