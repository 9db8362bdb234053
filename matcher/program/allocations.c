#include "matcher/program/allocations.h"

#include <string.h>

/* Returns the row of the largest context, cold ones first; MPD_NONE if there is none. */
static uint32_t count_contexts(mpd_allocation *allocation, const mpd_matched_call *call) {
    const mpd_trie_item *largest = NULL;
    uint32_t row = MPD_NONE;
    for (size_t i = 0; i < call->contexts.count; i++) {
        const mpd_context_set *context_set = call->finding.context_set;
        const mpd_matched_context *context = &context_set->contexts[call->contexts.first + i];
        const mpd_trie_item *item = &context_set->trie.items[context->item];
        if (!context->is_used)
            continue;
        allocation->contexts++;
        allocation->cold_contexts += item->is_cold;
        allocation->bytes = mpd_add_saturating(allocation->bytes, item->bytes);
        if (item->is_cold)
            allocation->cold_bytes = mpd_add_saturating(allocation->cold_bytes, item->bytes);
        if (!largest ||
            (item->is_cold != largest->is_cold ? item->is_cold : item->bytes > largest->bytes)) {
            largest = item;
            row = context->row;
        }
    }
    return row;
}

static const uint64_t *location_of(const mpd_module_call *call, mpd_arena *storage) {
    uint64_t *ids = mpd_arena_array(storage, uint64_t, call->frame_count);
    for (size_t i = 0; ids && i < call->frame_count; i++)
        ids[i] = mpd_hashed_frame_of(mpd_frame_of(&call->frames[i])).id;
    return ids;
}

mpd_status mpd_allocations_add(mpd_allocations *allocations, const mpd_presence *presence,
                               const mpd_matched_module *matched_modules, size_t index,
                               const mpd_matched_call *call, mpd_arena *storage, mpd_error *err) {
    const mpd_profile *profile = presence->profile;
    const mpd_module *module = matched_modules[index].module;
    mpd_allocation allocation = {
        .module = index,
        .callee = call->source.callee,
        .frames = call->source.frames,
        .frame_count = call->source.frame_count,
        .decision = mpd_arena_copy(storage, &call->decision, sizeof call->decision)};
    if (module) {
        allocation.function = module->functions.items[call->holder].name;
        allocation.function_guid = mpd_guid_verbatim(allocation.function);
        allocation.location = location_of(&call->source, storage);
    } else {
        allocation.function = call->source.frames->function;
        allocation.function_guid = mpd_guid_at(&profile->tables, call->holder);
        allocation.location = call->finding.key.items;
    }
    uint32_t largest = count_contexts(&allocation, call);
    if (largest != MPD_NONE)
        MPD_TRY(mpd_presence_describe_site(presence, &profile->tables.entries.items[largest]->stack,
                                           &allocation.site, err));
    MPD_TRY_ALLOC(
        allocation.decision && allocation.location && mpd_vec_push(allocations, allocation), err);
    return MPD_OK;
}

static int compare_functions(const mpd_allocation *a, const mpd_allocation *b) {
    if (a->function && b->function)
        return strcmp(a->function, b->function);
    if (a->function || b->function)
        return a->function ? 1 : -1;
    return MPD_ORDER(a->function_guid, b->function_guid);
}

/* As their JSON texts compare, in which a list that goes on sorts before one that ends. */
static int compare_decisions(const mpd_decision *a, const mpd_decision *b) {
    int order = strcmp(mpd_hint_name(a->hint), mpd_hint_name(b->hint));
    for (size_t i = 0; !order && i < a->entry_count && i < b->entry_count; i++) {
        mpd_ids x = mpd_entry_stack(&a->entries[i]);
        mpd_ids y = mpd_entry_stack(&b->entries[i]);
        bool is_prefix = mpd_ids_shared(x, y) == MPD_MIN(x.count, y.count);
        order = is_prefix ? MPD_ORDER(y.count, x.count) : mpd_ids_compare(x, y);
        if (!order)
            order = MPD_ORDER(a->entries[i].hint, b->entries[i].hint);
    }
    return order ? order : MPD_ORDER(b->entry_count, a->entry_count);
}

static int compare_allocations(const void *left, const void *right) {
    const mpd_allocation *a = left;
    const mpd_allocation *b = right;
    int order = compare_functions(a, b);
    if (!order)
        order = mpd_ids_compare((mpd_ids){a->location, a->frame_count},
                                (mpd_ids){b->location, b->frame_count});
    if (!order)
        order = compare_decisions(a->decision, b->decision);
    if (!order)
        order = MPD_ORDER(a->module, b->module);
    if (!order)
        order = strcmp(a->callee ? a->callee : "", b->callee ? b->callee : "");
    return order;
}

void mpd_allocations_sort(mpd_allocations *allocations) {
    mpd_sort(allocations->items, allocations->count, sizeof *allocations->items,
             compare_allocations);
}
