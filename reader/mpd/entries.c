/* One block of a .mpd file's entries. */
#include "reader/mpd/file.h"

typedef struct block_reader {
    mpd_cursor in;
    const mpd_file *file;
    const mpd_tables *tables;
    mpd_arena *storage;
    mpd_entry *entries;
    size_t count;
} block_reader;

/* Leaves in each stack's tag how many chains it shares with the one before. */
static mpd_status read_depths(block_reader *self, uint64_t frames) {
    mpd_cursor *in = &self->in;
    uint64_t total = 0;
    uint32_t previous = 0;
    for (size_t i = 0; i < self->count; i++) {
        mpd_stack *stack = &self->entries[i].stack;
        stack->tag = mpd_cursor_varint_below(in, (uint64_t)previous + 1, "a shared depth");
        stack->count =
            stack->tag +
            mpd_cursor_varint_below(in, MPD_MAX_STACK_FRAMES + 1 - stack->tag, "an added depth");
        total += previous = stack->count;
    }
    if (total > frames)
        return mpd_cursor_fail(in, "it has more frames than section 'blocks' says");
    uint32_t *chains = mpd_arena_array(self->storage, uint32_t, total);
    MPD_TRY_ALLOC(chains, in->err);
    for (size_t i = 0; i < self->count; i++) {
        self->entries[i].stack.items = chains;
        chains += self->entries[i].stack.count;
    }
    return in->status;
}

static mpd_status read_stacks(block_reader *self, uint64_t frames) {
    mpd_cursor *in = &self->in;
    MPD_TRY(read_depths(self, frames));
    uint64_t frames_seen = 0;
    for (size_t i = 0; i < self->count; i++) {
        mpd_stack *stack = &self->entries[i].stack;
        uint32_t *chains = (uint32_t *)stack->items;
        if (stack->tag)
            memcpy(chains, self->entries[i - 1].stack.items, stack->tag * sizeof *chains);
        for (uint32_t depth = stack->tag; depth < stack->count; depth++)
            chains[depth] = mpd_cursor_varint_below(in, self->file->chain_count, "a chain");
        MPD_TRY(in->status);
        if (self->tables)
            frames_seen += self->entries[i].frame_count = mpd_check_stack(in, self->tables, stack);
    }
    if (self->tables && frames_seen != frames)
        return mpd_cursor_fail(in, "its number of frames is not what section 'blocks' says");
    return in->status;
}

static mpd_status read_record_functions(block_reader *self) {
    for (size_t i = 0; i < self->count; i++) {
        mpd_entry *entry = &self->entries[i];
        uint32_t stored =
            mpd_cursor_varint_below(&self->in, self->file->function_count + 1, "a record's number");
        entry->record_of = stored ? stored - 1 : MPD_USUAL_RECORDS;
        if (!stored && entry->stack.count == 0)
            return mpd_cursor_fail(&self->in, "an empty stack is in no record");
    }
    return MPD_OK;
}

static void read_counters(block_reader *self) {
    mpd_entry *end = self->entries + self->count;
    uint32_t any_present = 0;
    for (mpd_entry *entry = self->entries; entry < end; entry++) {
        entry->counters.present =
            mpd_cursor_varint_below(&self->in, (uint64_t)MPD_ALL_COUNTERS + 1, "a set of counters");
        any_present |= entry->counters.present;
    }
    for (; any_present; any_present &= any_present - 1) {
        int counter = __builtin_ctz(any_present);
        for (mpd_entry *entry = self->entries; entry < end; entry++) {
            if (entry->counters.present & MPD_COUNTER_BIT(counter))
                entry->counters.values[counter] = mpd_cursor_varint(&self->in);
        }
    }
    for (mpd_entry *entry = self->entries; entry < end; entry++)
        mpd_counters_from_stored(&entry->counters);
}

static mpd_status read_histograms(block_reader *self) {
    mpd_cursor *in = &self->in;
    for (size_t i = 0; i < self->count; i++) {
        mpd_counters *counters = &self->entries[i].counters;
        counters->histogram_size =
            mpd_cursor_below(in, mpd_cursor_varint_count(in, 1), MPD_NONE, "a histogram's size");
        if (counters->histogram_size == 0)
            continue;
        counters->histogram = mpd_arena_array(self->storage, uint64_t, counters->histogram_size);
        MPD_TRY_ALLOC(counters->histogram, in->err);
        for (uint32_t j = 0; j < counters->histogram_size; j++)
            counters->histogram[j] = mpd_cursor_varint(in);
    }
    return MPD_OK;
}

static mpd_status read_block(block_reader *self, uint64_t frames) {
    self->entries = mpd_arena_array(self->storage, mpd_entry, self->count);
    MPD_TRY_ALLOC(self->entries, self->in.err);
    memset(self->entries, 0, self->count * sizeof *self->entries);
    MPD_TRY(read_stacks(self, frames));
    MPD_TRY(read_record_functions(self));
    read_counters(self);
    MPD_TRY(read_histograms(self));
    return mpd_cursor_finish(&self->in);
}

mpd_status mpd_file_read_entries(const mpd_file *file, const mpd_block *block,
                                 const mpd_tables *tables, mpd_arena *storage, mpd_entry **out,
                                 mpd_error *err) {
    block_reader self = {
        .file = file, .tables = tables, .storage = storage, .count = block->rows.count};
    mpd_arena unpacked = {0};
    mpd_status status = mpd_file_unpack(file, block->packed, block->unpacked_size,
                                        "a block of section 'entries'", &unpacked, &self.in, err);
    if (status == MPD_OK)
        status = read_block(&self, block->frames);
    if (status == MPD_OK)
        status = mpd_file_read_figure_rows(file, block, self.entries, &unpacked, err);
    mpd_arena_free(&unpacked);
    *out = self.entries;
    return status;
}
