#include "writer/mpd/encoding.h"

#include "base/text_ranks.h"
#include "format/mpd_layout.h"

bool mpd_collect_strings(mpd_encoding *encoding) {
    const mpd_function_row *functions = encoding->tables->functions.items;
    size_t count = encoding->tables->functions.count;
    mpd_strings *strings = &encoding->strings;
    const char **texts = mpd_new_array(const char *, 2 * count);
    uint32_t *ranks = encoding->references = mpd_new_array(uint32_t, 2 * count);
    for (size_t i = 0; texts && i < count; i++) {
        texts[i] = functions[i].about.name;
        texts[count + i] = functions[i].about.file;
    }
    bool done = texts && ranks && mpd_vec_reserve(strings, 2 * count) &&
                mpd_rank_texts(texts, 2 * count, ranks);
    for (size_t i = 0; done && i < 2 * count; i++) {
        if (ranks[i])
            strings->items[ranks[i] - 1] = texts[i];
        strings->count = MPD_MAX(strings->count, ranks[i]);
    }
    free(texts);
    return done;
}

static void put_terminated(mpd_buffer *out, const char *text) {
    mpd_put(out, text, strlen(text) + 1);
}

void mpd_encode_strings(mpd_buffer *out, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        put_terminated(out, strings[i]);
}

void mpd_encode_blocks(mpd_buffer *out, const mpd_encoding *from) {
    mpd_put(out, from->block_lists.items, from->block_lists.count);
    mpd_put_varint(out, from->profile->inventory.contexts);
    out->failed |= from->block_lists.failed;
}

void mpd_encode_functions(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_tables *tables = from->tables;
    const mpd_function_row *functions = tables->functions.items;
    size_t count = tables->functions.count;
    mpd_put_varint(out, count);
    for (size_t i = 0; i < count; i++)
        mpd_put_u64(out, functions[i].about.guid);
    for (size_t i = 0; i < 2 * count; i++)
        mpd_put_varint(out, from->references[i]);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, functions[i].about.line);
}

static void put_sequence(mpd_buffer *out, const mpd_sequence *sequence, uint32_t *previous_first) {
    mpd_put_varint(out, sequence->count);
    for (uint32_t i = 0; i < sequence->count; i++)
        mpd_put_varint(out, sequence->items[i] - (i == 0 ? *previous_first : 0));
    if (sequence->count)
        *previous_first = sequence->items[0];
}

void mpd_encode_chains(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_tables *tables = from->tables;
    const mpd_location *locations = tables->locations.items;
    size_t count = tables->locations.count;
    mpd_put_varint(out, count);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, locations[i].function - (i ? locations[i - 1].function : 0));
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, locations[i].line_offset);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, locations[i].column);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, locations[i].is_inline);

    uint32_t previous_first = 0;
    mpd_put_varint(out, tables->chains.count);
    for (size_t i = 0; i < tables->chains.count; i++)
        put_sequence(out, &tables->chains.items[i], &previous_first);
}

static void put_record(mpd_buffer *out, const mpd_profile *profile, const mpd_record_row *record) {
    mpd_put_varint(out, record->ranges.count);
    for (uint32_t i = 0, end = 0; i < record->ranges.count; i++) {
        mpd_range run = profile->index.ranges.items[record->ranges.first + i];
        mpd_put_varint(out, run.first - end);
        mpd_put_varint(out, run.count);
        end = run.first + run.count;
    }
    mpd_put_varint(out, record->call_sites.count);
    for (uint32_t i = 0, previous_first = 0; i < record->call_sites.count; i++) {
        const mpd_call_site_row *call =
            &profile->tables.call_sites.items[record->call_sites.first + i];
        put_sequence(out, &call->stack, &previous_first);
        mpd_put_varint(out, call->callee_count);
        for (uint32_t j = 0; j < call->callee_count; j++)
            mpd_put_u64(out, profile->tables.callees.items[call->first_callee + j].guid);
    }
}

void mpd_encode_records(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_profile *profile = from->profile;
    for (size_t i = 0; i < profile->tables.functions.count; i++) {
        bool has_record = profile->tables.functions.items[i].has_record;
        mpd_put_varint(out, has_record);
        if (has_record)
            put_record(out, profile, &profile->index.records[i]);
    }
}

void mpd_encode_extras(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_tables *tables = from->tables;
    mpd_put_varint(out, tables->build_ids.count);
    mpd_encode_strings(out, tables->build_ids.items, tables->build_ids.count);
    mpd_put_varint(out, tables->accesses.count);
    for (size_t i = 0; i < tables->accesses.count; i++) {
        const mpd_access_fact *fact = &tables->accesses.items[i];
        mpd_put_varint(out, fact->kind);
        mpd_put_varint(out, fact->symbol != NULL);
        if (fact->symbol)
            put_terminated(out, fact->symbol);
        else
            mpd_put_u64(out, fact->hash);
        if (fact->kind == MPD_ACCESS_LOCATION)
            put_terminated(out, fact->file);
        if (fact->kind != MPD_ACCESS_COLD)
            mpd_put_varint(out, fact->number);
    }
}

static void put_stacks(mpd_buffer *out, mpd_entry *const *entries, size_t count, uint32_t *shared) {
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        const mpd_stack *stack = &entries[i]->stack;
        shared[i] = i ? mpd_sequence_shared(&entries[i - 1]->stack, stack) : 0;
        mpd_put_varint(out, shared[i]);
        mpd_put_varint(out, stack->count - shared[i]);
        added += stack->count - shared[i];
    }
    if (!added || !mpd_buffer_reserve(out, added * MPD_LONGEST_VARINT))
        return;
    uint8_t *end = out->items + out->count;
    for (size_t i = 0; i < count; i++) {
        const mpd_stack stack = entries[i]->stack;
        for (uint32_t depth = shared[i]; depth < stack.count; depth++)
            end = mpd_store_varint(end, stack.items[depth]);
    }
    out->count = (size_t)(end - out->items);
}

/* The file has a column for each counter. They are filled side by side, in one pass. */
static void put_counters(mpd_buffer *out, mpd_entry *const *entries, size_t count,
                         mpd_block_room *room) {
    uint8_t *ends[MPD_COUNTER_COUNT];
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++)
        ends[counter] = room->columns[counter];
    for (size_t i = 0; i < count; i++) {
        uint64_t stored[MPD_COUNTER_COUNT];
        uint32_t present = entries[i]->counters.present & MPD_ALL_COUNTERS;
        mpd_put_varint(out, present);
        mpd_counters_to_stored(&entries[i]->counters, stored);
#pragma GCC unroll 32
        for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++) {
            if (present & MPD_COUNTER_BIT(counter))
                ends[counter] = mpd_store_varint(ends[counter], stored[counter]);
        }
    }
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++)
        mpd_put(out, room->columns[counter], (size_t)(ends[counter] - room->columns[counter]));
}

void mpd_encode_entries(mpd_buffer *out, mpd_entry *const *entries, size_t count,
                        mpd_block_room *room) {
    put_stacks(out, entries, count, room->shared_depths);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out,
                       entries[i]->record_of == MPD_USUAL_RECORDS ? 0 : entries[i]->record_of + 1);
    put_counters(out, entries, count, room);
    for (size_t i = 0; i < count; i++) {
        const mpd_counters *counters = &entries[i]->counters;
        mpd_put_varint(out, counters->histogram_size);
        for (uint32_t j = 0; j < counters->histogram_size; j++)
            mpd_put_varint(out, counters->histogram[j]);
    }
}
