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
    bool out_of_memory;
} range_collector;

/* A counting sort by record, which keeps each record's ranges in the order of their entries. */
static bool sort_ranges(record_ranges *ranges, size_t function_count) {
    size_t *next_place = mpd_new_array(size_t, function_count + 1);
    record_range *sorted = next_place ? mpd_new_array(record_range, ranges->count) : NULL;
    if (sorted) {
        for (size_t i = 0; i < ranges->count; i++)
            next_place[ranges->items[i].record_of + 1]++;
        for (size_t function = 1; function < function_count; function++)
            next_place[function] += next_place[function - 1];
        for (size_t i = 0; i < ranges->count; i++)
            sorted[next_place[ranges->items[i].record_of]++] = ranges->items[i];
        free(ranges->items);
        *ranges = (record_ranges){sorted, ranges->count, ranges->count};
    }
    free(next_place);
    return sorted != NULL;
}

static void close_ranges(range_collector *self) {
    for (; self->first_open < self->ranges.count; self->first_open++) {
        mpd_range *entries = &self->ranges.items[self->first_open].entries;
        entries->count = self->count - entries->first;
    }
}

static bool open_ranges(range_collector *self, const mpd_entry *entry) {
    mpd_range entries = {self->count, 0};
    if (entry->record_of != MPD_USUAL_RECORDS)
        return mpd_vec_push(&self->ranges, (record_range){entry->record_of, entries});
    const mpd_chain *leaf = mpd_chain_at(self->tables, &entry->stack, 0);
    for (size_t i = 0; i < leaf->count; i++) {
        uint32_t function = self->tables->locations.items[leaf->items[i]].function;
        if (!mpd_vec_push(&self->ranges, (record_range){function, entries}))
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
            if (last && next.first < last->first + last->count)
                continue; /* the function is in the first chain more than once */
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
    index->records = mpd_new_array(mpd_record_row, self->tables->functions.count);
    bool done = !self->out_of_memory && index->records &&
                sort_ranges(&self->ranges, self->tables->functions.count) &&
                fill_index(index, self->tables, &self->ranges);
    free(self->ranges.items);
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
