/* Turns whatever entries a reader left in its tables into cursors. */
#include "reader/reading.h"

#include "format/plain_order.h"
#include "reader/batch.h"
#include "reader/mpd/mapped.h"

static mpd_status yield(mpd_reading *reading, mpd_entry_cursor *cursor, bool is_last,
                        mpd_error *err) {
    return cursor ? reading->yield(reading, cursor, is_last, err) : mpd_out_of_memory(err);
}

/* Moves the entries in their usual records to the end of the table, and counts the others. */
static size_t set_usual_entries_apart(mpd_tables *tables) {
    mpd_entry **entries = tables->entries.items;
    size_t others = 0;
    for (size_t i = 0; i < tables->entries.count; i++) {
        mpd_entry *entry = mpd_entry_in_turn(entries, tables->entries.count, i);
        if (entry->record_of != MPD_USUAL_RECORDS) {
            entries[i] = entries[others];
            entries[others++] = entry;
        }
    }
    return others;
}

static mpd_status yield_copies(mpd_reading *reading, mpd_tables *tables, mpd_error *err) {
    size_t count = tables->entries.count;
    /* A file may list one chain twice, so its stacks have no order until they join the total. */
    size_t batch_size =
        reading->mapped ? count : reading->sizes->batch_bytes / sizeof(mpd_entry) + 1;
    tables->entries.count = set_usual_entries_apart(tables);
    for (size_t first = tables->entries.count; first < count; first += batch_size) {
        size_t size = MPD_MIN(count - first, batch_size);
        MPD_TRY(yield(reading, mpd_batch_of_entries(tables->entries.items + first, size),
                      first + size == count, err));
    }
    return MPD_OK;
}

/* The whole file is checked here, so that no damage comes to light after it has joined a merge. */
static mpd_status yield_mapped(mpd_reading *reading, mpd_profile *mapped, mpd_error *err) {
    bool is_plain = false;
    MPD_TRY(mpd_profile_need_index(mapped, err));
    if (mapped->inventory.contexts >= reading->sizes->streamed_contexts)
        MPD_TRY(mpd_profile_check_plain(mapped, &is_plain, err));
    if (!is_plain) {
        MPD_TRY(mpd_profile_need_everything(mapped, err));
        return yield_copies(reading, &mapped->tables, err);
    }
    mapped->tables.entries.count = 0;
    return yield(reading, mpd_mapped_to_cursor(mapped), true, err);
}

mpd_status mpd_reading_finish(mpd_reading *reading, mpd_error *err) {
    reading->builder_is_whole = !reading->mapped && reading->builder.tables.entries.count == 0;
    return reading->mapped ? yield_mapped(reading, reading->mapped, err)
                           : yield_copies(reading, &reading->builder.tables, err);
}

void mpd_reading_clear(mpd_reading *reading) {
    mpd_builder_clear(&reading->builder);
    mpd_profile_free(reading->mapped);
    mpd_raw_listing_free(reading->listing);
    mpd_gaps_free(&reading->gaps);
    reading->mapped = NULL;
    reading->listing = NULL;
}
