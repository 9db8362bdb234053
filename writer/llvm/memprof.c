/* The MemProf section, versions 0, 2, 3 and 4. Readers take the ids of versions 0 and 2 on trust,
 * so frames and stacks are simply numbered from 1. */
#include "writer/llvm/memprof.h"

#include "base/parallel.h"
#include "format/llvm_layout.h"

static void set_next_offset(mpd_memprof_writer *self, uint64_t offset) {
    mpd_patch_u64(&self->writing->sink.pending, self->next_offset_at, offset);
    self->next_offset_at += 8;
}

static void put_frame(void *user, uint32_t location) {
    const mpd_memprof_writer *self = user;
    mpd_frame frame = mpd_frame_at(self->writing->tables, location);
    mpd_put_u64(self->out, frame.function);
    mpd_put_u32(self->out, frame.line_offset);
    mpd_put_u32(self->out, frame.column);
    mpd_put_uint(self->out, frame.is_inline, 1);
}

static void put_frame_ids(void *user, uint32_t number) {
    const mpd_memprof_writer *self = user;
    const mpd_stack *stack = &self->rows.stacks[number];
    for (size_t depth = stack->count; depth-- > 0;) {
        const mpd_chain *chain = &self->rows.chains[stack->items[depth]];
        for (size_t i = chain->count; i-- > 0;)
            mpd_put_u64(self->out, (uint64_t)chain->items[i] + 1);
    }
}

static uint64_t frame_count(const mpd_memprof_writer *self, size_t number) {
    const mpd_stack *stack = &self->rows.stacks[number];
    uint64_t count = 0;
    for (size_t depth = 0; depth < stack->count; depth++)
        count += self->rows.chains[stack->items[depth]].count;
    return count;
}

/* Version 0 has the frames themselves in place of a reference. */
static size_t reference_size(const mpd_memprof_writer *self, size_t number) {
    return self->version == 0 ? 8 + 8 * frame_count(self, number) : self->version == 2 ? 8 : 4;
}

static void put_stack_reference(mpd_memprof_writer *self, size_t number) {
    if (self->version > 0) {
        mpd_put_uint(self->out, self->reference_of_stack[number], reference_size(self, number));
        return;
    }
    mpd_put_u64(self->out, frame_count(self, number));
    put_frame_ids(self, (uint32_t)number);
}

static void put_record(void *user, uint32_t function) {
    mpd_memprof_writer *self = user;
    const mpd_profile *profile = self->writing->profile;
    const mpd_tables *tables = &profile->tables;
    size_t block_size = self->schema.block_size;
    mpd_put_u64(self->out, mpd_record_entry_count(profile, function));
    mpd_entry_walk walk = mpd_walk_record(profile, function);
    for (uint32_t row; (row = mpd_walk_next(&walk)) != MPD_NONE;) {
        put_stack_reference(self, row);
        mpd_put(self->out, self->rows.blocks.items + row * block_size, block_size);
    }
    mpd_range calls = profile->index.records[function].call_sites;
    mpd_put_u64(self->out, calls.count);
    for (size_t row = calls.first; row < calls.first + calls.count; row++) {
        const mpd_call_site_row *call = &tables->call_sites.items[row];
        put_stack_reference(self, tables->entries.count + row);
        if (self->version < 4)
            continue;
        mpd_put_u64(self->out, call->callee_count);
        for (size_t i = 0; i < call->callee_count; i++)
            mpd_put_u64(self->out, tables->callees.items[call->first_callee + i].guid);
    }
}

/* How many bytes put_record puts. */
static uint64_t record_size(const mpd_memprof_writer *self, uint32_t function) {
    const mpd_profile *profile = self->writing->profile;
    const mpd_tables *tables = &profile->tables;
    uint64_t size = 2 * sizeof(uint64_t);
    mpd_entry_walk walk = mpd_walk_record(profile, function);
    for (uint32_t row; (row = mpd_walk_next(&walk)) != MPD_NONE;)
        size += reference_size(self, row) + self->schema.block_size;
    mpd_range calls = profile->index.records[function].call_sites;
    for (size_t row = calls.first; row < calls.first + calls.count; row++) {
        size += reference_size(self, tables->entries.count + row);
        if (self->version >= 4)
            size += 8 + 8 * (uint64_t)tables->call_sites.items[row].callee_count;
    }
    return size;
}

/* Ends the head, and starts the tail where the records will end. */
static mpd_status skip_records(mpd_memprof_writer *self) {
    MPD_TRY(mpd_hash_table_check(&self->records, self->writing->err));
    uint64_t size = 0, directory = 0;
    for (size_t i = 0; i < self->records.items.count; i++)
        size += record_size(self, self->records.items.items[i].row);
    self->tail.start = mpd_hash_table_measure(&self->records, self->out->count, size, &directory);
    self->out = self->tail.bytes = &self->tail_bytes;
    set_next_offset(self, directory);
    return MPD_OK;
}

/* Puts a table in the tail, and the offsets of its start and its directory in the header. */
static mpd_status put_table(mpd_memprof_writer *self, const mpd_hash_table *table,
                            mpd_llvm_keys keys, mpd_value_fn *put_value) {
    uint64_t directory = 0;
    set_next_offset(self, mpd_part_end(&self->tail));
    MPD_TRY(mpd_hash_table_put(table, &self->tail, keys, put_value, self, &directory,
                               self->writing->err));
    set_next_offset(self, directory);
    return MPD_OK;
}

static bool number_stacks(mpd_memprof_writer *self) {
    mpd_intern distinct = {0};
    bool done = true;
    for (uint32_t i = 0; done && i < self->rows.stack_count; i++) {
        const mpd_stack *stack = &self->rows.stacks[i];
        uint32_t number = mpd_intern_add(&distinct, stack->items, stack->count * sizeof(uint32_t));
        mpd_table_item item = {.key = number + 1, .row = i};
        self->reference_of_stack[i] = number + 1;
        done = number != MPD_NONE &&
               (number < self->stacks.items.count || mpd_vec_push(&self->stacks.items, item));
    }
    mpd_intern_free(&distinct);
    mpd_hash_table_arrange(&self->stacks);
    return done;
}

static mpd_status put_versions_0_and_2(mpd_memprof_writer *self) {
    mpd_error *err = self->writing->err;
    MPD_TRY_ALLOC(self->version == 0 || number_stacks(self), err);
    for (uint32_t i = 0; i < self->writing->tables->locations.count; i++)
        MPD_TRY_ALLOC(mpd_vec_push(&self->frames.items, (mpd_table_item){.key = i + 1, .row = i}),
                      err);
    mpd_hash_table_arrange(&self->frames);

    mpd_put_repeated(self->out, 0, self->version == 0 ? 3 * 8 : 5 * 8);
    mpd_put_schema(self->out, &self->schema);
    MPD_TRY(skip_records(self));
    MPD_TRY(put_table(self, &self->frames, MPD_LLVM_SIZED_IDS, put_frame));
    return self->version == 0 ? MPD_OK
                              : put_table(self, &self->stacks, MPD_LLVM_BARE_IDS, put_frame_ids);
}

static mpd_status put_versions_3_and_4(mpd_memprof_writer *self) {
    mpd_buffer *out = self->out;
    mpd_put_repeated(out, 0, self->version == 3 ? 3 * 8 : 4 * 8);
    if (self->version == 4) {
        mpd_put_u32(out, MPD_LLVM_SUMMARY_FIELDS);
        for (int field = 0; field < MPD_LLVM_SUMMARY_FIELDS; field++)
            mpd_put_u64(out, self->writing->summary.fields[field]);
    }
    mpd_put_schema(out, &self->schema);
    for (uint32_t i = 0; i < self->writing->tables->locations.count; i++)
        put_frame(self, i);
    set_next_offset(self, out->count);
    MPD_TRY_ALLOC(!out->failed, self->writing->err);
    MPD_TRY(mpd_put_stack_array(
        out, &self->rows, self->writing->tables->chains.count, self->reference_of_stack,
        mpd_thread_count(self->writing->options.threads), self->writing->err));
    set_next_offset(self, out->count);
    MPD_TRY(skip_records(self));
    if (self->version == 3 || self->writing->tables->accesses.count == 0)
        return MPD_OK;
    set_next_offset(self, mpd_part_end(&self->tail));
    return mpd_put_accesses(self->tail.bytes, &self->writing->tables->accesses, self->writing->err);
}

static void report_losses(const mpd_memprof_writer *self) {
    const mpd_diagnostics *diagnostics = &self->writing->options.diagnostics;
    mpd_report_misfits(&self->rows.misfits, diagnostics);
    if (self->version < 4 && self->writing->tables->callees.count)
        mpd_report(diagnostics, MPD_WARNING,
                   "MemProf version %" PRIu32 " cannot hold callee GUIDs, so they are left out; "
                   "version 4, for clang 21 and later, can",
                   self->version);
    if (self->version < 4 && self->writing->tables->accesses.count)
        mpd_report(diagnostics, MPD_WARNING,
                   "MemProf version %" PRIu32 " cannot hold data access profiles, so they are left "
                   "out; version 4, for clang 21 and later, can",
                   self->version);
}

mpd_status mpd_memprof_prepare(mpd_memprof_writer *self) {
    mpd_writing *writing = self->writing;
    self->out = &writing->sink.pending;
    if (self->version > 0)
        mpd_put_u64(self->out, self->version);
    self->next_offset_at = self->out->count;
    self->schema = mpd_choose_schema(&writing->options, self->version);
    MPD_TRY(mpd_llvm_rows_gather(&self->rows, writing, &self->schema));
    self->reference_of_stack = mpd_new_array(uint32_t, self->rows.stack_count);
    MPD_TRY_ALLOC(self->reference_of_stack && mpd_record_table(writing->tables, &self->records),
                  writing->err);
    MPD_TRY(self->version < 3 ? put_versions_0_and_2(self) : put_versions_3_and_4(self));
    report_losses(self);
    return MPD_OK;
}

mpd_status mpd_memprof_send(mpd_memprof_writer *self) {
    mpd_sink *sink = &self->writing->sink;
    uint64_t directory = 0;
    MPD_TRY_ALLOC(!self->tail_bytes.failed, sink->err);
    self->out = &sink->pending;
    MPD_TRY(mpd_hash_table_put(&self->records, &(mpd_file_part){.bytes = self->out, .sink = sink},
                               MPD_LLVM_SIZED_IDS, put_record, self, &directory, sink->err));
    return mpd_sink_write(sink, self->tail_bytes.items, self->tail_bytes.count);
}

void mpd_memprof_free(mpd_memprof_writer *self) {
    mpd_llvm_rows_free(&self->rows);
    free(self->reference_of_stack);
    free(self->records.items.items);
    free(self->frames.items.items);
    free(self->stacks.items.items);
    free(self->tail_bytes.items);
}
