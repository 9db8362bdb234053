#include "matcher/context_set.h"

#include "base/search.h"
#include "summary/summary.h"

static const mpd_entry *entry_of(const mpd_context_set *context_set,
                                 const mpd_matched_context *context) {
    return context_set->hashed_frames->tables->entries.items[context->row];
}

static const mpd_matched_context *used_context(const mpd_context_set *context_set, size_t item) {
    return &context_set->contexts[context_set->context_of_item[item]];
}

static int compare_contexts(const void *left, const void *right, void *user) {
    const mpd_context_set *context_set = user;
    const mpd_matched_context *a = left;
    const mpd_matched_context *b = right;
    int order = mpd_compare_stacks(context_set->hashed_frames, &entry_of(context_set, a)->stack,
                                   &entry_of(context_set, b)->stack, NULL);
    return order ? order : MPD_ORDER(a->row, b->row);
}

static mpd_hint type_of(const mpd_entry *entry, const mpd_thresholds *thresholds) {
    mpd_class class = mpd_classify_counters(&entry->counters, thresholds);
    return class == MPD_COLD ? MPD_HINT_COLD : class == MPD_HOT ? MPD_HINT_HOT : MPD_HINT_NOT_COLD;
}

/* Gives each distinct stack an item, with the counters of the copy that LLVM would use. */
static void add_item(mpd_context_set *context_set, uint32_t index) {
    mpd_matched_context *context = &context_set->contexts[index];
    const mpd_entry *entry = entry_of(context_set, context);
    mpd_trie *trie = &context_set->trie;
    uint32_t shared = 0;
    if (index == 0 ||
        mpd_compare_stacks(context_set->hashed_frames, &entry_of(context_set, context - 1)->stack,
                           &entry->stack, &shared) != 0) {
        context_set->context_of_item[trie->item_count] = index;
        trie->items[trie->item_count++] =
            (mpd_trie_item){.length = entry->frame_count, .shared = shared};
    }
    context->item = trie->item_count - 1;
    mpd_trie_item *item = &trie->items[context->item];
    uint32_t *used = &context_set->context_of_item[context->item];
    uint64_t bytes = entry->counters.values[MPD_TOTAL_SIZE];
    if (*used == index || bytes > item->bytes ||
        (bytes == item->bytes && context->type == MPD_HINT_NOT_COLD)) {
        context_set->contexts[*used].is_used = false;
        context->is_used = true;
        *used = index;
        item->bytes = bytes;
        item->is_cold = context->type == MPD_HINT_COLD;
    }
}

static void sum_up(mpd_context_set *context_set) {
    bool all_hot = true;
    for (size_t i = 0; i < context_set->trie.item_count; i++) {
        const mpd_trie_item *item = &context_set->trie.items[i];
        context_set->total = mpd_add_saturating(context_set->total, item->bytes);
        context_set->cold = mpd_add_saturating(context_set->cold, item->is_cold ? item->bytes : 0);
        all_hot &= used_context(context_set, i)->type == MPD_HINT_HOT;
    }
    if (!mpd_is_leaf(context_set->trie.nodes))
        context_set->agreed = MPD_HINT_CONTEXT;
    else if (context_set->trie.nodes->is_cold)
        context_set->agreed = MPD_HINT_COLD;
    else
        context_set->agreed = all_hot ? MPD_HINT_HOT : MPD_HINT_NOT_COLD;
}

mpd_context_set *mpd_context_set_new(const mpd_hashed_frames *hashed_frames, const mpd_u32s *rows,
                                     const mpd_thresholds *thresholds, mpd_arena *storage) {
    mpd_context_set *context_set = mpd_arena_array(storage, mpd_context_set, 1);
    if (!context_set || rows->count > INT32_MAX)
        return NULL;
    *context_set =
        (mpd_context_set){.hashed_frames = hashed_frames,
                          .storage = storage,
                          .contexts = mpd_arena_array(storage, mpd_matched_context, rows->count),
                          .context_count = (uint32_t)rows->count,
                          .trie.items = mpd_arena_array(storage, mpd_trie_item, rows->count),
                          .context_of_item = mpd_arena_array(storage, uint32_t, rows->count)};
    if (!context_set->contexts || !context_set->trie.items || !context_set->context_of_item)
        return NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const mpd_entry *entry = hashed_frames->tables->entries.items[rows->items[i]];
        context_set->contexts[i] =
            (mpd_matched_context){.row = rows->items[i], .type = type_of(entry, thresholds)};
    }
    qsort_r(context_set->contexts, rows->count, sizeof *context_set->contexts, compare_contexts,
            context_set);
    for (uint32_t i = 0; i < context_set->context_count; i++)
        add_item(context_set, i);
    if (!mpd_trie_build(&context_set->trie, storage))
        return NULL;
    context_set->stack_of_node =
        mpd_arena_array(storage, const uint64_t *, context_set->trie.node_count);
    if (!context_set->stack_of_node)
        return NULL;
    for (size_t i = 0; i < context_set->trie.node_count; i++)
        context_set->stack_of_node[i] = NULL;
    sum_up(context_set);
    return context_set;
}

static mpd_context_size size_of(const mpd_context_set *context_set, size_t item) {
    const mpd_stack *stack = &entry_of(context_set, used_context(context_set, item))->stack;
    return (mpd_context_size){mpd_hashed_context_id(context_set->hashed_frames, stack),
                              context_set->trie.items[item].bytes};
}

static const uint64_t *stack_of(mpd_context_set *context_set, const mpd_trie_node *leaf) {
    const uint64_t **known = &context_set->stack_of_node[leaf - context_set->trie.nodes];
    if (*known)
        return *known;
    uint64_t *ids = mpd_arena_array(context_set->storage, uint64_t, leaf->length);
    const mpd_entry *entry = entry_of(context_set, used_context(context_set, leaf->items.first));
    mpd_stack_walk walk = mpd_walk_stack(context_set->hashed_frames->tables, &entry->stack);
    for (size_t i = 0; ids && i < leaf->length; i++)
        ids[i] = context_set->hashed_frames->items[mpd_next_location(&walk)].id;
    *known = ids;
    return ids;
}

static bool record_sizes(const mpd_context_set *context_set, const mpd_trie_node *leaf,
                         const mpd_rules *rules, mpd_hint_entry *entry, mpd_arena *storage) {
    mpd_context_size *sizes = NULL;
    for (size_t i = 0; i < leaf->items.count; i++) {
        size_t item = leaf->items.first + i;
        if (!mpd_records_size(rules, leaf->is_cold, context_set->trie.items[item].bytes))
            continue;
        if (!sizes)
            sizes = mpd_arena_array(storage, mpd_context_size, leaf->items.count - i);
        if (!sizes)
            return false;
        sizes[entry->size_count++] = size_of(context_set, item);
    }
    mpd_sort_sizes(sizes, entry->size_count);
    entry->sizes = sizes;
    return true;
}

static bool make_entries(mpd_context_set *context_set, const mpd_rules *rules,
                         mpd_decision *decision, mpd_arena *storage) {
    const mpd_match_options *options = &rules->options;
    size_t kept = mpd_trie_filter(&context_set->trie, options->callsite_cold_threshold,
                                  options->keep_all_not_cold_contexts);
    mpd_hint_entry *entries = mpd_arena_array(storage, mpd_hint_entry, kept);
    if (!entries)
        return false;
    decision->entries = entries;
    for (const mpd_trie_node *leaf = NULL; (leaf = mpd_trie_next_leaf(&context_set->trie, leaf));) {
        if (!mpd_leaf_is_kept(leaf)) {
            for (size_t i = 0; options->report_hinted_sizes && i < leaf->items.count; i++)
                mpd_report_dropped(rules, &context_set->trie, leaf,
                                   size_of(context_set, leaf->items.first + i));
            continue;
        }
        mpd_hint_entry *entry = &entries[decision->entry_count++];
        *entry = (mpd_hint_entry){.stack = stack_of(context_set, leaf),
                                  .stack_size = leaf->length,
                                  .hint = leaf->is_cold ? MPD_HINT_COLD : MPD_HINT_NOT_COLD};
        if (!entry->stack || !record_sizes(context_set, leaf, rules, entry, storage))
            return false;
    }
    return true;
}

bool mpd_context_set_decide(mpd_context_set *context_set, mpd_ids key, const mpd_rules *rules,
                            mpd_decision *decision, mpd_arena *storage) {
    if (context_set->cold < context_set->total &&
        mpd_reaches_percent(context_set->cold, context_set->total,
                            rules->options.matching_cold_threshold)) {
        *decision = mpd_plain_decision(MPD_HINT_COLD, MPD_REASON_DOMINANT);
    } else if (context_set->agreed != MPD_HINT_CONTEXT) {
        *decision = mpd_plain_decision(context_set->agreed, MPD_REASON_SINGLE);
    } else {
        *decision = mpd_plain_decision(MPD_HINT_CONTEXT, MPD_REASON_AMBIGUOUS);
        decision->tag = key.items;
        decision->tag_size = key.count;
        return make_entries(context_set, rules, decision, storage);
    }
    for (size_t i = 0; rules->options.report_hinted_sizes && i < context_set->trie.item_count; i++)
        mpd_report_hinted(rules, decision, used_context(context_set, i)->type,
                          size_of(context_set, i));
    return true;
}

/* The first context of the range whose order against the key is at least `order`. */
static uint32_t search(const mpd_context_set *context_set, mpd_range run, mpd_ids key, int order) {
    const mpd_hashed_frames *frames = context_set->hashed_frames;
    size_t found;
    MPD_SEARCH(found, run.first, run.first + run.count,
               mpd_compare_with_key(
                   frames,
                   mpd_walk_stack(frames->tables,
                                  &entry_of(context_set, &context_set->contexts[found])->stack),
                   key) < order);
    return (uint32_t)found;
}

mpd_range mpd_context_set_narrow(const mpd_context_set *context_set, mpd_range contexts,
                                 mpd_ids key) {
    uint32_t first = search(context_set, contexts, key, 0);
    return (mpd_range){first, search(context_set, contexts, key, 1) - first};
}
