/* Which entries and calls make up each function's record. */
#include "format/profile.h"

typedef struct record_range {
    uint32_t record_of;
    mpd_range entries;
} record_range;

typedef MPD_VEC(record_range) record_ranges;

/* Entries that follow each other in the same records make one range in each of those. */
typedef struct range_collector {
    const mpd_tables *tables;
    record_ranges ranges;
    size_t first_open; /* the ranges from here on end with the last entry */
    uint64_t open_key;
    uint32_t count; /* of entries */
    mpd_u32s functions;
    bool out_of_memory;
} range_collector;

static int compare_record_ranges(const void *left, const void *right) {
    const record_range *a = left;
    const record_range *b = right;
    return MPD_ORDER(mpd_pair(a->record_of, a->entries.first),
                     mpd_pair(b->record_of, b->entries.first));
}

static void close_ranges(range_collector *self) {
    for (; self->first_open < self->ranges.count; self->first_open++) {
        mpd_range *entries = &self->ranges.items[self->first_open].entries;
        entries->count = self->count - entries->first;
    }
}

static bool open_ranges(range_collector *self, const mpd_entry *entry) {
    mpd_range entries = {self->count, 0};
    const mpd_u32s *functions = &self->functions;
    if (entry->record_of != MPD_USUAL_RECORDS)
        return mpd_vec_push(&self->ranges, (record_range){entry->record_of, entries});
    if (!mpd_stack_leaf_functions(self->tables, &entry->stack, &self->functions))
        return false;
    for (size_t i = 0; i < functions->count; i++) {
        bool repeated = i > 0 && functions->items[i] == functions->items[i - 1];
        if (!repeated && !mpd_vec_push(&self->ranges, (record_range){functions->items[i], entries}))
            return false;
    }
    return true;
}

static bool collect_entry(void *user, const mpd_entry *entry) {
    range_collector *self = user;
    uint64_t key = mpd_pair(entry->record_of,
                            entry->record_of == MPD_USUAL_RECORDS ? entry->stack.items[0] : 0);
    if (self->count == 0 || key != self->open_key) {
        close_ranges(self);
        self->open_key = key;
        self->out_of_memory = !open_ranges(self, entry);
    }
    self->out_of_memory |= ++self->count == MPD_NONE;
    return !self->out_of_memory;
}

static bool fill_index(mpd_record_index *index, const mpd_tables *tables,
                       const record_ranges *ranges) {
    size_t range = 0;
    uint32_t call = 0;
    for (uint32_t function = 0; function < tables->functions.count; function++) {
        mpd_record_row *record = &index->records[function];
        record->ranges.first = (uint32_t)index->ranges.count;
        for (; range < ranges->count && ranges->items[range].record_of == function; range++) {
            mpd_range next = ranges->items[range].entries;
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

static bool finish(range_collector *self, mpd_record_index *index) {
    close_ranges(self);
    mpd_sort(self->ranges.items, self->ranges.count, sizeof(record_range), compare_record_ranges);
    index->records = mpd_new_array(mpd_record_row, self->tables->functions.count);
    bool done =
        !self->out_of_memory && index->records && fill_index(index, self->tables, &self->ranges);
    free(self->ranges.items);
    free(self->functions.items);
    return done;
}

bool mpd_record_index_build(mpd_record_index *index, const mpd_tables *tables) {
    range_collector self = {.tables = tables};
    for (size_t i = 0, count = tables->entries.count; i < count && !self.out_of_memory; i++)
        collect_entry(&self, mpd_entry_and_stack_in_turn(tables->entries.items, count, i));
    return finish(&self, index);
}

mpd_status mpd_record_index_stream(mpd_record_index *index, const mpd_profile *profile,
                                   uint64_t *count, mpd_error *err) {
    range_collector self = {.tables = &profile->tables};
    mpd_status status = mpd_profile_each_entry(profile, collect_entry, &self, err);
    *count = self.count;
    return finish(&self, index) || status != MPD_OK ? status : mpd_out_of_memory(err);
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
