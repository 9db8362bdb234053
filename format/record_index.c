/* Which entries and calls make up each function's record. */
#include "format/profile.h"

typedef struct owned_run {
    uint32_t record_of;
    mpd_range run;
} owned_run;

typedef MPD_VEC(owned_run) record_ranges;

static int compare_record_ranges(const void *left, const void *right) {
    const owned_run *a = left;
    const owned_run *b = right;
    return MPD_ORDER(mpd_pair(a->record_of, a->run.first), mpd_pair(b->record_of, b->run.first));
}

static bool have_same_records(const mpd_entry *a, const mpd_entry *b) {
    return a->record_of == b->record_of &&
           (a->record_of != MPD_USUAL_RECORDS || a->stack.items[0] == b->stack.items[0]);
}

static bool add_run(const mpd_tables *tables, mpd_range run, mpd_u32s *record_functions,
                    record_ranges *ranges) {
    const mpd_entry *entry = tables->entries.items[run.first];
    if (entry->record_of != MPD_USUAL_RECORDS)
        return mpd_vec_push(ranges, (owned_run){entry->record_of, run});
    if (!mpd_stack_leaf_functions(tables, &entry->stack, record_functions))
        return false;
    for (size_t i = 0; i < record_functions->count; i++) {
        bool repeated = i > 0 && record_functions->items[i] == record_functions->items[i - 1];
        if (!repeated && !mpd_vec_push(ranges, (owned_run){record_functions->items[i], run}))
            return false;
    }
    return true;
}

static bool collect_ranges(const mpd_tables *tables, record_ranges *ranges) {
    mpd_entry *const *entries = tables->entries.items;
    size_t count = tables->entries.count;
    mpd_u32s record_functions = {0};
    bool done = true;
    for (uint32_t first = 0, end = 1; done && first < count; end++) {
        if (end < count &&
            have_same_records(entries[first], mpd_entry_and_stack_in_turn(entries, count, end)))
            continue;
        done = add_run(tables, (mpd_range){first, end - first}, &record_functions, ranges);
        first = end;
    }
    free(record_functions.items);
    mpd_sort(ranges->items, ranges->count, sizeof *ranges->items, compare_record_ranges);
    return done;
}

static bool fill_index(mpd_record_index *index, const mpd_tables *tables,
                       const record_ranges *ranges) {
    size_t run = 0;
    uint32_t call = 0;
    for (uint32_t function = 0; function < tables->functions.count; function++) {
        mpd_record_row *record = &index->records[function];
        record->ranges.first = (uint32_t)index->ranges.count;
        for (; run < ranges->count && ranges->items[run].record_of == function; run++) {
            mpd_range next = ranges->items[run].run;
            mpd_range *last =
                record->ranges.count ? &index->ranges.items[index->ranges.count - 1] : NULL;
            if (last && last->first + last->count == next.first)
                last->count += next.count;
            else if (index->ranges.count < MPD_NONE && mpd_vec_push(&index->ranges, next))
                record->ranges.count++;
            else
                return false;
        }
        record->call_sites.first = call;
        while (call < tables->call_sites.count &&
               tables->call_sites.items[call].record_of == function)
            call++;
        record->call_sites.count = call - record->call_sites.first;
    }
    return true;
}

bool mpd_record_index_build(mpd_record_index *index, const mpd_tables *tables) {
    record_ranges ranges = {0};
    index->records = mpd_new_array(mpd_record_row, tables->functions.count);
    bool done =
        index->records && collect_ranges(tables, &ranges) && fill_index(index, tables, &ranges);
    free(ranges.items);
    return done;
}

void mpd_record_index_free(mpd_record_index *index) {
    free(index->records);
    free(index->ranges.items);
    *index = (mpd_record_index){0};
}

size_t mpd_record_entry_count(const mpd_profile *profile, uint32_t function) {
    mpd_range ranges = profile->index.records[function].ranges;
    size_t count = 0;
    for (size_t i = 0; i < ranges.count; i++)
        count += profile->index.ranges.items[ranges.first + i].count;
    return count;
}
