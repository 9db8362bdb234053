#include "matcher/match_call.h"

#include "format/bare_frames.h"

static mpd_status start(mpd_matcher *matcher, const mpd_match_options *options, mpd_error *err) {
    const mpd_profile *profile = matcher->profile;
    MPD_TRY(mpd_profile_need_index(profile, err));
    MPD_TRY(mpd_take_rules(&matcher->rules, options, profile, err));
    MPD_TRY_ALLOC(mpd_hashed_frames_start(&matcher->hashed_frames, &profile->tables), err);
    matcher->lookup.hashed_frames = &matcher->hashed_frames;
    return MPD_OK;
}

mpd_status mpd_matcher_new(mpd_matcher **out, const mpd_profile *profile,
                           const mpd_match_options *options, mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_profile_for_compiler(&profile, err));
    mpd_matcher *matcher = calloc(1, sizeof *matcher);
    MPD_TRY_ALLOC(matcher, err);
    matcher->profile = profile;
    mpd_status status = start(matcher, options, err);
    if (status == MPD_OK)
        *out = matcher;
    else
        mpd_matcher_free(matcher);
    return status;
}

void mpd_matcher_free(mpd_matcher *matcher) {
    if (!matcher)
        return;
    free(matcher->hashed_frames.items);
    mpd_salvage_free(&matcher->salvage);
    free(matcher->undo.items);
    mpd_lookup_free(&matcher->lookup);
    free(matcher->rows.items);
    free(matcher);
}

void mpd_matcher_swap(mpd_matcher *matcher, mpd_moves *moves) {
    mpd_hashed_frames_swap(&matcher->hashed_frames, moves);
    matcher->is_loaded = false;
}

mpd_status mpd_matcher_salvage(mpd_matcher *matcher, const mpd_module *module, mpd_error *err) {
    mpd_matcher_swap(matcher, &matcher->undo);
    matcher->undo.count = 0;
    if (!module)
        return MPD_OK;
    mpd_status status = mpd_salvage_module(&matcher->salvage, matcher->profile, module,
                                           &matcher->rules, &matcher->undo, err);
    if (status != MPD_OK)
        matcher->undo.count = 0;
    mpd_matcher_swap(matcher, &matcher->undo);
    return status;
}

static mpd_reason reason_if_unmatched(const mpd_matcher *matcher, const mpd_module_call *call) {
    if (!mpd_is_allocation(&matcher->rules, call))
        return MPD_REASON_NOT_ALLOCATION;
    if (!matcher->lookup.has_record)
        return MPD_REASON_NO_RECORD;
    return call->frame_count ? MPD_REASON_NO_CONTEXT : MPD_REASON_NO_LOCATION;
}

mpd_status mpd_matcher_find(mpd_matcher *matcher, uint64_t function, const mpd_module_call *call,
                            mpd_finding *finding, mpd_arena *storage, mpd_error *err) {
    mpd_lookup *lookup = &matcher->lookup;
    if (!matcher->is_loaded || matcher->guid != function) {
        matcher->is_loaded = false;
        MPD_TRY(mpd_lookup_load(lookup, matcher->profile, function, err));
        matcher->is_loaded = true;
        matcher->guid = function;
    }
    *finding = (mpd_finding){.reason = reason_if_unmatched(matcher, call)};
    matcher->rows.count = 0;
    MPD_TRY_ALLOC(mpd_lookup_key(lookup, call, &finding->key, storage), err);
    if (finding->key.count == 0)
        return MPD_OK;
    MPD_TRY_ALLOC(mpd_lookup_contexts(lookup, finding->key, &matcher->rows), err);
    if (finding->reason == MPD_REASON_NOT_ALLOCATION ||
        mpd_map_get(&lookup->contexts, finding->key.items[0]) == MPD_NONE) {
        finding->is_tagged = mpd_lookup_has_tail(lookup, finding->key);
    } else if (matcher->rows.count) {
        finding->context_set = mpd_context_set_new(&matcher->hashed_frames, &matcher->rows,
                                                   &matcher->rules.thresholds, storage);
        MPD_TRY_ALLOC(finding->context_set, err);
    }
    return MPD_OK;
}

bool mpd_finding_decide(const mpd_finding *finding, const mpd_rules *rules, mpd_decision *decision,
                        mpd_arena *storage) {
    if (finding->context_set)
        return mpd_context_set_decide(finding->context_set, finding->key, rules, decision, storage);
    *decision = mpd_plain_decision(MPD_HINT_NONE, finding->reason);
    if (finding->is_tagged) {
        decision->tag = finding->key.items;
        decision->tag_size = finding->key.count;
    }
    return true;
}

mpd_status mpd_matcher_decide(mpd_matcher *matcher, const char *function,
                              const mpd_module_call *call, mpd_decision **out, mpd_error *err) {
    *out = NULL;
    mpd_module_call complete;
    MPD_TRY(mpd_take_call(&complete, call, err));
    if (!function)
        return mpd_fail(err, MPD_E_MISUSE, "a call needs the name of its function");
    mpd_arena scratch = {0};
    mpd_finding finding;
    mpd_decision decision;
    mpd_status status =
        mpd_matcher_find(matcher, mpd_guid_verbatim(function), &complete, &finding, &scratch, err);
    if (status == MPD_OK && mpd_finding_decide(&finding, &matcher->rules, &decision, &scratch))
        *out = mpd_decision_copy(&decision);
    mpd_arena_free(&scratch);
    return status == MPD_OK && !*out ? mpd_out_of_memory(err) : status;
}
