#include "reader/record_copies.h"

/* What one function's record says about one stack. */
typedef struct copy {
    uint32_t record_of;
    mpd_counters counters;
} copy;

typedef struct stack_copies {
    MPD_VEC(copy) by_record;
    mpd_u32s leaf_functions;
} stack_copies;

bool mpd_record_copies_add(mpd_record_copies *log, uint32_t stack, uint32_t record_of,
                           const mpd_counters *counters) {
    uint64_t packed[1 + MPD_COUNTER_COUNT] = {counters->present};
    size_t size = 1;
    for (uint32_t left = counters->present; left; left &= left - 1)
        packed[size++] = counters->values[__builtin_ctz(left)];
    mpd_record_copy site = {stack, record_of,
                            mpd_intern_add(&log->counters, packed, size * sizeof *packed)};
    return site.counters != MPD_NONE && mpd_vec_push(&log->sites, site);
}

static mpd_counters unpack(const mpd_record_copies *log, uint32_t number) {
    const uint64_t *packed = log->counters.keys.items[number].data;
    mpd_counters counters = {.present = (uint32_t)*packed++};
    for (uint32_t left = counters.present; left; left &= left - 1)
        counters.values[__builtin_ctz(left)] = *packed++;
    return counters;
}

bool mpd_record_copies_take(mpd_record_copies *log, uint32_t stack, uint32_t record_of,
                            const mpd_record_copies *from, const mpd_record_copy *site) {
    mpd_counters counters = unpack(from, site->counters);
    return mpd_record_copies_add(log, stack, record_of, &counters);
}

static int compare_sites(const void *left, const void *right) {
    const mpd_record_copy *a = left;
    const mpd_record_copy *b = right;
    int order = MPD_ORDER(mpd_pair(a->stack, a->record_of), mpd_pair(b->stack, b->record_of));
    return order ? order : MPD_ORDER(a->counters, b->counters);
}

/* Sums the sites from `site` to `end`, which share a stack and a record. Of identical sites, every
 * `repeats` stand for one allocation context. */
static mpd_counters sum_sites(const mpd_record_copies *log, const mpd_record_copy *site,
                              const mpd_record_copy *end, size_t repeats) {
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
static bool apply_stack(const mpd_record_copies *log, mpd_builder *builder, stack_copies *copies,
                        const mpd_record_copy *site, const mpd_record_copy *end) {
    mpd_stack stack = mpd_builder_stack_at(builder, site->stack);
    const mpd_u32s *leaf = &copies->leaf_functions;
    if (!mpd_stack_leaf_functions(mpd_builder_tables(builder), &stack, &copies->leaf_functions))
        return false;
    copies->by_record.count = 0;
    size_t next_leaf = 0;
    size_t covered = 0;
    bool usual = true;
    while (site < end) {
        const mpd_record_copy *first = site;
        while (site < end && site->record_of == first->record_of)
            site++;
        size_t repeats = 0;
        for (; next_leaf < leaf->count && leaf->items[next_leaf] <= first->record_of; next_leaf++)
            repeats += leaf->items[next_leaf] == first->record_of;
        covered += repeats;
        copy filed = {first->record_of, sum_sites(log, first, site, MPD_MAX(repeats, 1))};
        if (!mpd_vec_push(&copies->by_record, filed))
            return false;
        usual = usual && repeats &&
                mpd_counters_compare(&filed.counters, &copies->by_record.items->counters) == 0;
    }
    usual = usual && covered == leaf->count;
    for (size_t i = 0; i < (usual ? 1 : copies->by_record.count); i++) {
        const copy *filed = &copies->by_record.items[i];
        if (!mpd_builder_entry(builder, stack.tag, usual ? MPD_USUAL_RECORDS : filed->record_of,
                               &filed->counters, 1))
            return false;
    }
    return true;
}

bool mpd_record_copies_apply(mpd_record_copies *log, mpd_builder *builder) {
    const mpd_record_copy *sites = log->sites.items;
    if (log->sites.count)
        builder->tables.runs.kinds |= MPD_RUNS_PLAIN;
    mpd_sort(log->sites.items, log->sites.count, sizeof *sites, compare_sites);
    stack_copies copies = {0};
    bool done = true;
    for (size_t first = 0, end = 1; done && end <= log->sites.count; end++) {
        if (end < log->sites.count && sites[end].stack == sites[first].stack)
            continue;
        done = apply_stack(log, builder, &copies, sites + first, sites + end);
        first = end;
    }
    free(copies.by_record.items);
    free(copies.leaf_functions.items);
    return done;
}

void mpd_record_copies_free(mpd_record_copies *log) {
    free(log->sites.items);
    mpd_intern_free(&log->counters);
    *log = (mpd_record_copies){0};
}
