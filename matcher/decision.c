#include "matcher/decision.h"

typedef struct owned_decision {
    mpd_decision decision;
    mpd_arena storage;
} owned_decision;

const char *mpd_hint_name(mpd_hint hint) {
    static const char *const names[] = {"none", "cold", "notcold", "hot", "context"};
    return (size_t)hint < MPD_COUNT_OF(names) ? names[hint] : NULL;
}

const char *mpd_reason_name(mpd_reason reason) {
    static const char *const names[] = {"not_allocation", "no_record", "no_location", "no_context",
                                        "single",         "dominant",  "ambiguous",   "inlined"};
    return (size_t)reason < MPD_COUNT_OF(names) ? names[reason] : NULL;
}

size_t mpd_ids_shared(mpd_ids a, mpd_ids b) {
    size_t shared = 0;
    while (shared < a.count && shared < b.count && a.items[shared] == b.items[shared])
        shared++;
    return shared;
}

int mpd_ids_compare(mpd_ids a, mpd_ids b) {
    size_t shared = mpd_ids_shared(a, b);
    return shared < a.count && shared < b.count ? MPD_ORDER(a.items[shared], b.items[shared])
                                                : MPD_ORDER(a.count, b.count);
}

static int compare_sizes(const void *left, const void *right) {
    const mpd_context_size *a = left;
    const mpd_context_size *b = right;
    return MPD_ORDER(a->context, b->context);
}

void mpd_sort_sizes(mpd_context_size *sizes, size_t count) {
    mpd_sort(sizes, count, sizeof *sizes, compare_sizes);
}

static int compare_entries(const void *left, const void *right) {
    return mpd_ids_compare(mpd_entry_stack(left), mpd_entry_stack(right));
}

static bool copy_entry(mpd_hint_entry *entry, mpd_arena *storage) {
    mpd_context_size *sizes =
        mpd_arena_copy(storage, entry->sizes, entry->size_count * sizeof *sizes);
    entry->sizes = sizes;
    entry->stack = mpd_arena_copy(storage, entry->stack, entry->stack_size * sizeof *entry->stack);
    if (!sizes || !entry->stack)
        return false;
    mpd_sort_sizes(sizes, entry->size_count);
    return true;
}

mpd_decision *mpd_decision_copy(const mpd_decision *decision) {
    owned_decision *owned = calloc(1, sizeof *owned);
    if (!owned)
        return NULL;
    mpd_decision *copy = &owned->decision;
    *copy = *decision;
    mpd_hint_entry *entries =
        mpd_arena_copy(&owned->storage, copy->entries, copy->entry_count * sizeof *entries);
    copy->entries = entries;
    copy->tag = mpd_arena_copy(&owned->storage, copy->tag, copy->tag_size * sizeof *copy->tag);
    bool done = entries && copy->tag;
    for (size_t i = 0; done && i < copy->entry_count; i++)
        done = copy_entry(&entries[i], &owned->storage);
    if (!done) {
        mpd_decision_free(copy);
        return NULL;
    }
    mpd_sort(entries, copy->entry_count, sizeof *entries, compare_entries);
    return copy;
}

void mpd_decision_free(mpd_decision *decision) {
    if (!decision)
        return;
    owned_decision *owned = (owned_decision *)decision;
    mpd_arena_free(&owned->storage);
    free(owned);
}

void mpd_decision_strip(mpd_decision *decision) {
    *decision = decision->entry_count ? mpd_plain_decision(MPD_HINT_NONE, MPD_REASON_INLINED)
                                      : mpd_plain_decision(decision->hint, decision->reason);
}
