/* What inlining does to one decision. */
#include "matcher/decision.h"

#include "base/sized_options.h"
#include "format/limits.h"

static bool extend_tag(mpd_decision *decision, mpd_ids outer, mpd_arena *storage) {
    size_t own = decision->tag_size;
    uint64_t *tag = mpd_arena_array(storage, uint64_t, own + outer.count);
    mpd_map seen = {0};
    size_t count = 0;
    bool done = tag != NULL;
    for (size_t i = 0; done && i < own + outer.count; i++) {
        uint64_t id = i < own ? decision->tag[i] : outer.items[i - own];
        uint32_t *position = mpd_map_at(&seen, id);
        done = position != NULL;
        if (done && *position == MPD_NONE) {
            *position = (uint32_t)count;
            tag[count++] = id;
        }
    }
    mpd_map_free(&seen);
    decision->tag = tag;
    decision->tag_size = count;
    return done;
}

/* The entries that agree with the tag as far as both go. NULL if memory ran out. */
static const mpd_hint_entry *select_entries(const mpd_decision *decision, size_t *count,
                                            mpd_arena *storage) {
    mpd_ids tag = {decision->tag, decision->tag_size};
    MPD_VEC(mpd_hint_entry) selected = {0};
    bool done = true;
    for (size_t i = 0; done && i < decision->entry_count; i++) {
        const mpd_hint_entry *entry = &decision->entries[i];
        if (mpd_ids_shared(mpd_entry_stack(entry), tag) == MPD_MIN(entry->stack_size, tag.count))
            done = mpd_vec_push(&selected, *entry);
    }
    *count = selected.count;
    const mpd_hint_entry *kept = decision->entries;
    if (done && selected.count < decision->entry_count)
        kept = mpd_arena_copy(storage, selected.items, selected.count * sizeof *kept);
    free(selected.items);
    return done ? kept : NULL;
}

static bool build_trie(mpd_trie *trie, const mpd_decision *decision, mpd_arena *storage) {
    const mpd_hint_entry *entries = decision->entries;
    *trie = (mpd_trie){.items = mpd_arena_array(storage, mpd_trie_item, decision->entry_count),
                       .item_count = (uint32_t)decision->entry_count};
    for (size_t i = 0; trie->items && i < decision->entry_count; i++) {
        mpd_ids stack = mpd_entry_stack(&entries[i]);
        size_t shared = i ? mpd_ids_shared(mpd_entry_stack(&entries[i - 1]), stack) : 0;
        trie->items[i] = (mpd_trie_item){.length = (uint32_t)stack.count,
                                         .shared = (uint32_t)shared,
                                         .is_cold = entries[i].hint == MPD_HINT_COLD};
    }
    return trie->items && mpd_trie_build(trie, storage);
}

/* The entry for a leaf, with all the sizes of the old entries that it covers. */
static bool join_entries(mpd_hint_entry *joined, const mpd_hint_entry *old,
                         const mpd_trie_node *leaf, mpd_arena *storage) {
    old += leaf->items.first;
    size_t count = 0;
    for (size_t i = 0; i < leaf->items.count; i++)
        count += old[i].size_count;
    mpd_context_size *sizes = mpd_arena_array(storage, mpd_context_size, count);
    if (!sizes)
        return false;
    *joined = (mpd_hint_entry){old->stack, leaf->length, sizes, 0, old->hint};
    for (size_t i = 0; i < leaf->items.count; i++) {
        for (size_t j = 0; j < old[i].size_count; j++)
            sizes[joined->size_count++] = old[i].sizes[j];
    }
    mpd_sort_sizes(sizes, count);
    return true;
}

static bool rebuild(mpd_decision *decision, const mpd_rules *rules, mpd_arena *storage) {
    mpd_trie trie;
    if (!build_trie(&trie, decision, storage))
        return false;
    size_t kept = mpd_trie_filter(&trie, 100, rules->options.keep_all_not_cold_contexts);
    const mpd_hint_entry *old = decision->entries;
    mpd_hint_entry *entries = mpd_arena_array(storage, mpd_hint_entry, kept);
    if (!entries)
        return false;
    bool is_single = mpd_is_leaf(trie.nodes);
    if (is_single)
        *decision = mpd_plain_decision(old->hint, MPD_REASON_SINGLE);
    else
        decision->entries = entries;
    decision->entry_count = 0;
    for (const mpd_trie_node *leaf = NULL; (leaf = mpd_trie_next_leaf(&trie, leaf));) {
        mpd_hint_entry entry;
        if (!join_entries(&entry, old, leaf, storage))
            return false;
        if (!is_single && mpd_leaf_is_kept(leaf)) {
            entries[decision->entry_count++] = entry;
            continue;
        }
        for (size_t i = 0; rules->options.report_hinted_sizes && i < entry.size_count; i++) {
            if (is_single)
                mpd_report_hinted(rules, decision, entry.hint, entry.sizes[i]);
            else
                mpd_report_dropped(rules, &trie, leaf, entry.sizes[i]);
        }
    }
    return true;
}

bool mpd_decision_extend(mpd_decision *decision, mpd_ids inlined_tag, const mpd_rules *rules,
                         mpd_arena *storage) {
    if (inlined_tag.count == 0 || decision->tag_size == 0) {
        mpd_decision_strip(decision);
        return true;
    }
    if (!extend_tag(decision, inlined_tag, storage))
        return false;
    if (decision->entry_count == 0)
        return true;
    size_t count;
    const mpd_hint_entry *selected = select_entries(decision, &count, storage);
    if (!selected || count == decision->entry_count)
        return selected != NULL;
    if (count == 0) {
        mpd_decision_strip(decision);
        return true;
    }
    decision->entries = selected;
    decision->entry_count = count;
    return rebuild(decision, rules, storage);
}

static mpd_status check_entries(const mpd_decision *sorted, mpd_error *err) {
    if (sorted->entry_count > INT32_MAX)
        return mpd_fail(err, MPD_E_LIMIT, "a decision has too many entries");
    for (size_t i = 0; i < sorted->entry_count; i++) {
        const mpd_hint_entry *entry = &sorted->entries[i];
        if (entry->hint != MPD_HINT_COLD && entry->hint != MPD_HINT_NOT_COLD)
            return mpd_fail(err, MPD_E_MISUSE, "an entry's hint must be cold or not cold");
        if (entry->stack_size == 0 || entry->stack_size > MPD_MAX_STACK_FRAMES)
            return mpd_fail(err, MPD_E_MISUSE, "an entry's stack must have from 1 to %zu ids",
                            MPD_MAX_STACK_FRAMES);
        if (i > 0 && mpd_ids_compare(mpd_entry_stack(entry - 1), mpd_entry_stack(entry)) == 0)
            return mpd_fail(err, MPD_E_MISUSE, "two entries of a decision have the same stack");
    }
    return MPD_OK;
}

mpd_status mpd_decision_inline(mpd_decision **out, const mpd_decision *original,
                               const mpd_decision *inlined, const mpd_match_options *options,
                               mpd_error *err) {
    *out = NULL;
    mpd_rules rules;
    mpd_decision copy = MPD_DECISION_INIT;
    mpd_decision call = MPD_DECISION_INIT;
    MPD_TRY(mpd_take_rules(&rules, options, NULL, err));
    MPD_TRY(mpd_take_options(&copy, original, err));
    MPD_TRY(mpd_take_options(&call, inlined, err));
    mpd_decision *sorted = mpd_decision_copy(&copy);
    MPD_TRY_ALLOC(sorted, err);
    mpd_arena scratch = {0};
    mpd_status status = check_entries(sorted, err);
    if (status == MPD_OK &&
        mpd_decision_extend(sorted, (mpd_ids){call.tag, call.tag_size}, &rules, &scratch))
        *out = mpd_decision_copy(sorted);
    mpd_arena_free(&scratch);
    mpd_decision_free(sorted);
    return status == MPD_OK && !*out ? mpd_out_of_memory(err) : status;
}
