#include "matcher/context_set.h"

#include "summary/summary.h"

static const mpd_entry *entry_of(const mpd_site *site, const mpd_site_context *context) {
    return site->places->tables->entries.items[context->row];
}

static const mpd_site_context *used_context(const mpd_site *site, size_t item) {
    return &site->contexts[site->context_of_item[item]];
}

static int compare_contexts(const void *left, const void *right, void *user) {
    const mpd_site *site = user;
    const mpd_site_context *a = left;
    const mpd_site_context *b = right;
    int order = mpd_compare_stacks(site->places, &entry_of(site, a)->stack,
                                   &entry_of(site, b)->stack, NULL);
    return order ? order : MPD_ORDER(a->row, b->row);
}

static mpd_hint type_of(const mpd_entry *entry, const mpd_thresholds *thresholds) {
    mpd_class class = mpd_classify_counters(&entry->counters, thresholds);
    return class == MPD_COLD ? MPD_HINT_COLD : class == MPD_HOT ? MPD_HINT_HOT : MPD_HINT_NOT_COLD;
}

/* Gives each distinct stack an item, with the counters of the copy that LLVM would use. */
static void add_item(mpd_site *site, uint32_t index) {
    mpd_site_context *context = &site->contexts[index];
    const mpd_entry *entry = entry_of(site, context);
    mpd_trie *trie = &site->trie;
    uint32_t shared = 0;
    if (index == 0 || mpd_compare_stacks(site->places, &entry_of(site, context - 1)->stack,
                                         &entry->stack, &shared) != 0) {
        site->context_of_item[trie->item_count] = index;
        trie->items[trie->item_count++] =
            (mpd_trie_item){.length = entry->frame_count, .shared = shared};
    }
    context->item = trie->item_count - 1;
    mpd_trie_item *item = &trie->items[context->item];
    uint32_t *used = &site->context_of_item[context->item];
    uint64_t bytes = entry->counters.values[MPD_TOTAL_SIZE];
    if (*used == index || bytes > item->bytes ||
        (bytes == item->bytes && context->type == MPD_HINT_NOT_COLD)) {
        site->contexts[*used].is_used = false;
        context->is_used = true;
        *used = index;
        item->bytes = bytes;
        item->is_cold = context->type == MPD_HINT_COLD;
    }
}

static void sum_up(mpd_site *site) {
    bool all_hot = true;
    for (size_t i = 0; i < site->trie.item_count; i++) {
        const mpd_trie_item *item = &site->trie.items[i];
        site->total = mpd_add_saturating(site->total, item->bytes);
        site->cold = mpd_add_saturating(site->cold, item->is_cold ? item->bytes : 0);
        all_hot &= used_context(site, i)->type == MPD_HINT_HOT;
    }
    if (!mpd_is_leaf(site->trie.nodes))
        site->agreed = MPD_HINT_CONTEXT;
    else if (site->trie.nodes->is_cold)
        site->agreed = MPD_HINT_COLD;
    else
        site->agreed = all_hot ? MPD_HINT_HOT : MPD_HINT_NOT_COLD;
}

mpd_site *mpd_site_new(const mpd_places *places, const mpd_u32s *rows,
                       const mpd_thresholds *thresholds, mpd_arena *storage) {
    mpd_site *site = mpd_arena_array(storage, mpd_site, 1);
    if (!site || rows->count > INT32_MAX)
        return NULL;
    *site = (mpd_site){.places = places,
                       .storage = storage,
                       .contexts = mpd_arena_array(storage, mpd_site_context, rows->count),
                       .context_count = (uint32_t)rows->count,
                       .trie.items = mpd_arena_array(storage, mpd_trie_item, rows->count),
                       .context_of_item = mpd_arena_array(storage, uint32_t, rows->count)};
    if (!site->contexts || !site->trie.items || !site->context_of_item)
        return NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const mpd_entry *entry = places->tables->entries.items[rows->items[i]];
        site->contexts[i] =
            (mpd_site_context){.row = rows->items[i], .type = type_of(entry, thresholds)};
    }
    qsort_r(site->contexts, rows->count, sizeof *site->contexts, compare_contexts, site);
    for (uint32_t i = 0; i < site->context_count; i++)
        add_item(site, i);
    if (!mpd_trie_build(&site->trie, storage))
        return NULL;
    site->stack_of_node = mpd_arena_array(storage, const uint64_t *, site->trie.node_count);
    if (!site->stack_of_node)
        return NULL;
    for (size_t i = 0; i < site->trie.node_count; i++)
        site->stack_of_node[i] = NULL;
    sum_up(site);
    return site;
}

static mpd_context_size size_of(const mpd_site *site, size_t item) {
    const mpd_stack *stack = &entry_of(site, used_context(site, item))->stack;
    return (mpd_context_size){mpd_placed_context_id(site->places, stack),
                              site->trie.items[item].bytes};
}

static const uint64_t *stack_of(mpd_site *site, const mpd_trie_node *leaf) {
    const uint64_t **known = &site->stack_of_node[leaf - site->trie.nodes];
    if (*known)
        return *known;
    uint64_t *ids = mpd_arena_array(site->storage, uint64_t, leaf->length);
    const mpd_entry *entry = entry_of(site, used_context(site, leaf->items.first));
    mpd_stack_walk walk = mpd_walk_stack(site->places->tables, &entry->stack);
    for (size_t i = 0; ids && i < leaf->length; i++)
        ids[i] = site->places->items[mpd_next_location(&walk)].id;
    *known = ids;
    return ids;
}

static bool record_sizes(const mpd_site *site, const mpd_trie_node *leaf, const mpd_rules *rules,
                         mpd_hint_entry *entry, mpd_arena *storage) {
    mpd_context_size *sizes = NULL;
    for (size_t i = 0; i < leaf->items.count; i++) {
        size_t item = leaf->items.first + i;
        if (!mpd_records_size(rules, leaf->is_cold, site->trie.items[item].bytes))
            continue;
        if (!sizes)
            sizes = mpd_arena_array(storage, mpd_context_size, leaf->items.count - i);
        if (!sizes)
            return false;
        sizes[entry->size_count++] = size_of(site, item);
    }
    mpd_sort_sizes(sizes, entry->size_count);
    entry->sizes = sizes;
    return true;
}

static bool make_entries(mpd_site *site, const mpd_rules *rules, mpd_decision *decision,
                         mpd_arena *storage) {
    const mpd_match_options *options = &rules->options;
    size_t kept = mpd_trie_filter(&site->trie, options->callsite_cold_threshold,
                                  options->keep_all_not_cold_contexts);
    mpd_hint_entry *entries = mpd_arena_array(storage, mpd_hint_entry, kept);
    if (!entries)
        return false;
    decision->entries = entries;
    for (const mpd_trie_node *leaf = NULL; (leaf = mpd_trie_next_leaf(&site->trie, leaf));) {
        if (!mpd_leaf_is_kept(leaf)) {
            for (size_t i = 0; options->report_hinted_sizes && i < leaf->items.count; i++)
                mpd_report_dropped(rules, &site->trie, leaf, size_of(site, leaf->items.first + i));
            continue;
        }
        mpd_hint_entry *entry = &entries[decision->entry_count++];
        *entry = (mpd_hint_entry){.stack = stack_of(site, leaf),
                                  .stack_size = leaf->length,
                                  .hint = leaf->is_cold ? MPD_HINT_COLD : MPD_HINT_NOT_COLD};
        if (!entry->stack || !record_sizes(site, leaf, rules, entry, storage))
            return false;
    }
    return true;
}

bool mpd_site_decide(mpd_site *site, mpd_ids key, const mpd_rules *rules, mpd_decision *decision,
                     mpd_arena *storage) {
    if (site->cold < site->total &&
        mpd_reaches_percent(site->cold, site->total, rules->options.matching_cold_threshold)) {
        *decision = mpd_plain_decision(MPD_HINT_COLD, MPD_REASON_DOMINANT);
    } else if (site->agreed != MPD_HINT_CONTEXT) {
        *decision = mpd_plain_decision(site->agreed, MPD_REASON_SINGLE);
    } else {
        *decision = mpd_plain_decision(MPD_HINT_CONTEXT, MPD_REASON_AMBIGUOUS);
        decision->tag = key.items;
        decision->tag_size = key.count;
        return make_entries(site, rules, decision, storage);
    }
    for (size_t i = 0; rules->options.report_hinted_sizes && i < site->trie.item_count; i++)
        mpd_report_hinted(rules, decision, used_context(site, i)->type, size_of(site, i));
    return true;
}

/* The first context of the run whose order against the key is at least `order`. */
static uint32_t search(const mpd_site *site, mpd_run run, mpd_ids key, int order) {
    uint32_t low = run.first;
    for (uint32_t high = run.first + run.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const mpd_stack *stack = &entry_of(site, &site->contexts[middle])->stack;
        if (mpd_compare_with_key(site->places, mpd_walk_stack(site->places->tables, stack), key) <
            order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

mpd_run mpd_site_narrow(const mpd_site *site, mpd_run contexts, mpd_ids key) {
    uint32_t first = search(site, contexts, key, 0);
    return (mpd_run){first, search(site, contexts, key, 1) - first};
}
