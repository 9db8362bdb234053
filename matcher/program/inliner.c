#include "matcher/program/matched_module.h"

#include <string.h>

/* Inlining can double a module at each level. This bounds the bytes of what it copies. */
#define MAX_COPIED_BYTES ((uint64_t)1 << 29)

typedef struct function_calls {
    mpd_u32s inside, of_it;
} function_calls;

typedef struct inliner {
    mpd_matched_calls *calls;
    const mpd_module *module;
    const mpd_rules *rules;
    mpd_arena *storage;
    function_calls *functions;
    uint64_t copied_bytes;
} inliner;

static bool index_call(inliner *self, size_t index) {
    const mpd_matched_call *call = &self->calls->items[index];
    uint32_t callee = mpd_module_find_function(self->module, call->source.callee);
    return mpd_vec_push(&self->functions[call->holder].inside, (uint32_t)index) &&
           (callee == MPD_NONE || mpd_vec_push(&self->functions[callee].of_it, (uint32_t)index));
}

/* Two arrays, one after the other. Neither is empty. */
static const void *join(inliner *self, const void *a, size_t a_size, const void *b, size_t b_size) {
    char *joined = mpd_arena_alloc(self->storage, a_size + b_size, 1);
    if (joined) {
        memcpy(joined, a, a_size);
        memcpy(joined + a_size, b, b_size);
    }
    self->copied_bytes += a_size + b_size;
    return joined;
}

static bool extend_frames(inliner *self, mpd_module_call *copy, const mpd_module_call *outer) {
    if (copy->frame_count == 0 || outer->frame_count == 0)
        return true;
    copy->frames = join(self, copy->frames, copy->frame_count * sizeof *copy->frames, outer->frames,
                        outer->frame_count * sizeof *outer->frames);
    copy->frame_count += outer->frame_count;
    return copy->frames != NULL;
}

/* Unlike the tag, the key keeps repeated ids: it tells which contexts run through the copy. */
static bool extend_key(inliner *self, mpd_matched_call *copy, mpd_ids outer) {
    mpd_ids *key = &copy->finding.key;
    if (key->count == 0 || outer.count == 0) {
        *key = (mpd_ids){0};
        copy->contexts.count = 0;
        return true;
    }
    key->items = join(self, key->items, key->count * sizeof *key->items, outer.items,
                      outer.count * sizeof *outer.items);
    key->count += outer.count;
    if (key->items && copy->finding.context_set)
        copy->contexts = mpd_context_set_narrow(copy->finding.context_set, copy->contexts, *key);
    return key->items != NULL;
}

/* A plain call that is inlined at an invoke is made anew, without its tag and entries. */
static void inherit_unwinding(mpd_matched_call *copy, uint64_t outer_flags) {
    uint64_t *flags = &copy->source.flags;
    if (*flags & MPD_CALL_INVOKE)
        return;
    *flags |= outer_flags & MPD_CALL_NO_UNWIND;
    if ((outer_flags & MPD_CALL_INVOKE) && !(*flags & MPD_CALL_NO_UNWIND)) {
        *flags |= MPD_CALL_INVOKE;
        mpd_decision_strip(&copy->decision);
    }
}

static bool copy_call(inliner *self, mpd_matched_call copy, const mpd_matched_call *outer,
                      bool updates_tags) {
    copy.holder = outer->holder;
    mpd_ids tag = {outer->decision.tag, outer->decision.tag_size};
    if (!extend_frames(self, &copy.source, &outer->source) ||
        !extend_key(self, &copy, outer->finding.key) ||
        (updates_tags && !mpd_decision_extend(&copy.decision, tag, self->rules, self->storage)))
        return false;
    inherit_unwinding(&copy, outer->source.flags);
    self->copied_bytes += sizeof copy;
    return mpd_vec_push(self->calls, copy) && index_call(self, self->calls->count - 1);
}

/* LLVM notices tags in a callee only on plain calls. */
static bool has_tagged_plain_call(const inliner *self, const mpd_u32s *body) {
    for (size_t i = 0; i < body->count; i++) {
        const mpd_matched_call *call = &self->calls->items[body->items[i]];
        if (!call->is_removed && call->decision.tag_size && !(call->source.flags & MPD_CALL_INVOKE))
            return true;
    }
    return false;
}

static mpd_status inline_call(inliner *self, uint32_t index, const mpd_u32s *body, mpd_error *err) {
    self->calls->items[index].is_removed = true;
    mpd_matched_call outer = self->calls->items[index];
    bool updates_tags = outer.decision.tag_size || has_tagged_plain_call(self, body);
    for (size_t i = 0; i < body->count; i++) {
        const mpd_matched_call *original = &self->calls->items[body->items[i]];
        if (original->is_removed)
            continue;
        MPD_TRY_ALLOC(copy_call(self, *original, &outer, updates_tags), err);
        if (self->copied_bytes > MAX_COPIED_BYTES)
            return mpd_fail(err, MPD_E_LIMIT,
                            "the copies of calls that inlining makes pass the limit of 512 MiB; "
                            "match without it");
    }
    return MPD_OK;
}

static bool calls_itself(const inliner *self, uint32_t function) {
    const mpd_u32s *calls = &self->functions[function].of_it;
    for (size_t i = 0; i < calls->count; i++) {
        const mpd_matched_call *call = &self->calls->items[calls->items[i]];
        if (!call->is_removed && call->holder == function)
            return true;
    }
    return false;
}

static mpd_status inline_function(inliner *self, uint32_t function, mpd_error *err) {
    uint64_t flags = self->module->functions.items[function].flags;
    if (!(flags & MPD_FUNCTION_ALWAYS_INLINE) || calls_itself(self, function))
        return MPD_OK;
    const function_calls *calls = &self->functions[function];
    bool stays = !(flags & MPD_FUNCTION_DISCARDABLE);
    for (size_t i = 0; i < calls->of_it.count; i++) {
        const mpd_matched_call *call = &self->calls->items[calls->of_it.items[i]];
        if (call->is_removed)
            continue;
        if (call->source.flags & MPD_CALL_NO_INLINE)
            stays = true;
        else
            MPD_TRY(inline_call(self, calls->of_it.items[i], &calls->inside, err));
    }
    for (size_t i = 0; !stays && i < calls->inside.count; i++)
        self->calls->items[calls->inside.items[i]].is_removed = true;
    return MPD_OK;
}

static mpd_status inline_all(inliner *self, mpd_error *err) {
    for (size_t i = 0; i < self->calls->count; i++)
        MPD_TRY_ALLOC(index_call(self, i), err);
    for (uint32_t function = 0; function < self->module->functions.count; function++)
        MPD_TRY(inline_function(self, function, err));
    return MPD_OK;
}

mpd_status mpd_inline_calls(mpd_matched_calls *calls, const mpd_module *module,
                            const mpd_rules *rules, mpd_arena *storage, mpd_error *err) {
    size_t count = module->functions.count;
    inliner self = {calls, module, rules, storage, mpd_new_array(function_calls, count), 0};
    MPD_TRY_ALLOC(self.functions, err);
    mpd_status status = inline_all(&self, err);
    for (size_t i = 0; i < count; i++) {
        free(self.functions[i].inside.items);
        free(self.functions[i].of_it.items);
    }
    free(self.functions);
    return status;
}
