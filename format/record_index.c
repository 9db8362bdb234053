/* Which entries and calls make up each function's record. */
#include "format/profile.h"

typedef struct owned_run {
    uint32_t owner;
    mpd_run run;
} owned_run;

typedef MPD_VEC(owned_run) owned_runs;

static int compare_owned_runs(const void *left, const void *right) {
    const owned_run *a = left;
    const owned_run *b = right;
    return MPD_ORDER(mpd_pair(a->owner, a->run.first), mpd_pair(b->owner, b->run.first));
}

static bool have_same_owners(const mpd_entry *a, const mpd_entry *b) {
    return a->owner == b->owner &&
           (a->owner != MPD_USUAL_OWNERS || a->stack.items[0] == b->stack.items[0]);
}

static bool add_run(const mpd_tables *tables, mpd_run run, mpd_u32s *owners, owned_runs *runs) {
    const mpd_entry *entry = tables->entries.items[run.first];
    if (entry->owner != MPD_USUAL_OWNERS)
        return mpd_vec_push(runs, (owned_run){entry->owner, run});
    if (!mpd_stack_leaf_functions(tables, &entry->stack, owners))
        return false;
    for (size_t i = 0; i < owners->count; i++) {
        bool repeated = i > 0 && owners->items[i] == owners->items[i - 1];
        if (!repeated && !mpd_vec_push(runs, (owned_run){owners->items[i], run}))
            return false;
    }
    return true;
}

static bool collect_runs(const mpd_tables *tables, owned_runs *runs) {
    mpd_entry *const *entries = tables->entries.items;
    size_t count = tables->entries.count;
    mpd_u32s owners = {0};
    bool done = true;
    for (uint32_t first = 0, end = 1; done && first < count; end++) {
        if (end < count &&
            have_same_owners(entries[first], mpd_entry_and_stack_in_turn(entries, count, end)))
            continue;
        done = add_run(tables, (mpd_run){first, end - first}, &owners, runs);
        first = end;
    }
    free(owners.items);
    mpd_sort(runs->items, runs->count, sizeof *runs->items, compare_owned_runs);
    return done;
}

static bool fill_index(mpd_record_index *index, const mpd_tables *tables, const owned_runs *runs) {
    size_t run = 0;
    uint32_t call = 0;
    for (uint32_t function = 0; function < tables->functions.count; function++) {
        mpd_record_row *record = &index->records[function];
        record->runs.first = (uint32_t)index->runs.count;
        for (; run < runs->count && runs->items[run].owner == function; run++) {
            mpd_run next = runs->items[run].run;
            mpd_run *last = record->runs.count ? &index->runs.items[index->runs.count - 1] : NULL;
            if (last && last->first + last->count == next.first)
                last->count += next.count;
            else if (index->runs.count < MPD_NONE && mpd_vec_push(&index->runs, next))
                record->runs.count++;
            else
                return false;
        }
        record->calls.first = call;
        while (call < tables->calls.count && tables->calls.items[call].owner == function)
            call++;
        record->calls.count = call - record->calls.first;
    }
    return true;
}

bool mpd_record_index_build(mpd_record_index *index, const mpd_tables *tables) {
    owned_runs runs = {0};
    index->records = mpd_new_array(mpd_record_row, tables->functions.count);
    bool done = index->records && collect_runs(tables, &runs) && fill_index(index, tables, &runs);
    free(runs.items);
    return done;
}

void mpd_record_index_free(mpd_record_index *index) {
    free(index->records);
    free(index->runs.items);
    *index = (mpd_record_index){0};
}

size_t mpd_record_entry_count(const mpd_profile *profile, uint32_t function) {
    mpd_run runs = profile->index.records[function].runs;
    size_t count = 0;
    for (size_t i = 0; i < runs.count; i++)
        count += profile->index.runs.items[runs.first + i].count;
    return count;
}
