#include "reader/record_copies.h"

/* What one function's record says about one stack. */
typedef struct filing {
    uint32_t owner;
    mpd_counters counters;
} filing;

typedef struct stack_filings {
    MPD_VEC(filing) by_owner;
    mpd_u32s leaf_functions;
} stack_filings;

bool mpd_filing_log_add(mpd_filing_log *log, uint32_t stack, uint32_t owner,
                        const mpd_counters *counters) {
    uint64_t packed[1 + MPD_COUNTER_COUNT] = {counters->present};
    size_t size = 1;
    for (uint32_t left = counters->present; left; left &= left - 1)
        packed[size++] = counters->values[__builtin_ctz(left)];
    mpd_filed_site site = {stack, owner,
                           mpd_intern_add(&log->counters, packed, size * sizeof *packed)};
    return site.counters != MPD_NONE && mpd_vec_push(&log->sites, site);
}

static mpd_counters unpack(const mpd_filing_log *log, uint32_t number) {
    const uint64_t *packed = log->counters.keys.items[number].data;
    mpd_counters counters = {.present = (uint32_t)*packed++};
    for (uint32_t left = counters.present; left; left &= left - 1)
        counters.values[__builtin_ctz(left)] = *packed++;
    return counters;
}

static int compare_sites(const void *left, const void *right) {
    const mpd_filed_site *a = left;
    const mpd_filed_site *b = right;
    int order = MPD_ORDER(mpd_pair(a->stack, a->owner), mpd_pair(b->stack, b->owner));
    return order ? order : MPD_ORDER(a->counters, b->counters);
}

/* Sums the sites from `site` to `end`, which share a stack and an owner. Of identical sites, every
 * `repeats` stand for one allocation context. */
static mpd_counters sum_sites(const mpd_filing_log *log, const mpd_filed_site *site,
                              const mpd_filed_site *end, size_t repeats) {
    mpd_counters sum = {0};
    while (site < end) {
        size_t copies = 1;
        while (site + copies < end && site[copies].counters == site->counters)
            copies++;
        mpd_counters counters = unpack(log, site->counters);
        mpd_counters_add(&sum, &counters, (copies + repeats - 1) / repeats);
        site += copies;
    }
    return sum;
}

/* Applies the sites from `site` to `end`, which share a stack. */
static bool apply_stack(const mpd_filing_log *log, mpd_builder *builder, stack_filings *filings,
                        const mpd_filed_site *site, const mpd_filed_site *end) {
    mpd_stack stack = mpd_builder_stack_at(builder, site->stack);
    const mpd_u32s *leaf = &filings->leaf_functions;
    if (!mpd_stack_leaf_functions(&builder->tables, &stack, &filings->leaf_functions))
        return false;
    filings->by_owner.count = 0;
    size_t next_leaf = 0;
    size_t covered = 0;
    bool usual = true;
    while (site < end) {
        const mpd_filed_site *first = site;
        while (site < end && site->owner == first->owner)
            site++;
        size_t repeats = 0;
        for (; next_leaf < leaf->count && leaf->items[next_leaf] <= first->owner; next_leaf++)
            repeats += leaf->items[next_leaf] == first->owner;
        covered += repeats;
        filing filed = {first->owner, sum_sites(log, first, site, MPD_MAX(repeats, 1))};
        if (!mpd_vec_push(&filings->by_owner, filed))
            return false;
        usual = usual && repeats &&
                mpd_counters_compare(&filed.counters, &filings->by_owner.items->counters) == 0;
    }
    usual = usual && covered == leaf->count;
    for (size_t i = 0; i < (usual ? 1 : filings->by_owner.count); i++) {
        const filing *filed = &filings->by_owner.items[i];
        if (!mpd_builder_entry(builder, stack.tag, usual ? MPD_USUAL_OWNERS : filed->owner,
                               &filed->counters, 1))
            return false;
    }
    return true;
}

bool mpd_filing_log_apply(mpd_filing_log *log, mpd_builder *builder) {
    const mpd_filed_site *sites = log->sites.items;
    mpd_sort(log->sites.items, log->sites.count, sizeof *sites, compare_sites);
    stack_filings filings = {0};
    bool done = true;
    for (size_t first = 0, end = 1; done && end <= log->sites.count; end++) {
        if (end < log->sites.count && sites[end].stack == sites[first].stack)
            continue;
        done = apply_stack(log, builder, &filings, sites + first, sites + end);
        first = end;
    }
    free(filings.by_owner.items);
    free(filings.leaf_functions.items);
    return done;
}

void mpd_filing_log_free(mpd_filing_log *log) {
    free(log->sites.items);
    mpd_intern_free(&log->counters);
    *log = (mpd_filing_log){0};
}
