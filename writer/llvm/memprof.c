/* The MemProf section, versions 0, 2, 3 and 4. Readers take the ids of versions 0 and 2 on trust,
 * so frames and stacks are simply numbered from 1. */
#include "base/parallel.h"
#include "format/llvm_layout.h"
#include "writer/llvm/counters.h"
#include "writer/llvm/parts.h"

typedef struct memprof_writer {
    mpd_buffer *out;
    const mpd_writing *writing;
    const mpd_tables *tables;
    uint32_t version;
    mpd_schema schema;
    uint32_t *reference_of_stack;
    mpd_hash_table records, frames, stacks;
    size_t next_offset_at; /* in the section's header */
} memprof_writer;

static void set_next_offset(memprof_writer *self, uint64_t offset) {
    mpd_patch_u64(self->out, self->next_offset_at, offset);
    self->next_offset_at += 8;
}

static void put_frame(void *user, uint32_t location) {
    const memprof_writer *self = user;
    mpd_frame frame = mpd_frame_at(self->tables, location);
    mpd_put_u64(self->out, frame.function);
    mpd_put_u32(self->out, frame.line_offset);
    mpd_put_u32(self->out, frame.column);
    mpd_put_uint(self->out, frame.is_inline, 1);
}

static void put_frame_ids(void *user, uint32_t number) {
    const memprof_writer *self = user;
    const mpd_stack *stack = mpd_numbered_stack(self->tables, number);
    for (size_t depth = 0; depth < stack->count; depth++) {
        const mpd_chain *chain = mpd_chain_at(self->tables, stack, depth);
        for (size_t i = 0; i < chain->count; i++)
            mpd_put_u64(self->out, (uint64_t)chain->items[i] + 1);
    }
}

static void put_stack_reference(memprof_writer *self, size_t number) {
    if (self->version > 0) {
        mpd_put_uint(self->out, self->reference_of_stack[number], self->version == 2 ? 8 : 4);
        return;
    }
    mpd_put_u64(self->out,
                mpd_stack_frame_count(self->tables, mpd_numbered_stack(self->tables, number)));
    put_frame_ids(self, (uint32_t)number);
}

static void put_record(void *user, uint32_t function) {
    memprof_writer *self = user;
    const mpd_profile *profile = self->writing->profile;
    const mpd_tables *tables = self->tables;
    mpd_put_u64(self->out, mpd_record_entry_count(profile, function));
    mpd_entry_walk walk = mpd_walk_record(profile, function);
    for (uint32_t row; (row = mpd_walk_next(&walk)) != MPD_NONE;) {
        put_stack_reference(self, row);
        mpd_put_block(
            self->out, &self->schema,
            &mpd_entry_in_turn(tables->entries.items, tables->entries.count, row)->counters,
            &self->writing->thresholds);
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

/* Puts a table, and the offset of its directory in the header. */
static mpd_status put_table(memprof_writer *self, const mpd_hash_table *table,
                            mpd_value_fn *put_value) {
    uint64_t directory = 0;
    MPD_TRY(mpd_hash_table_put(table, self->out,
                               table == &self->stacks ? MPD_LLVM_BARE_IDS : MPD_LLVM_SIZED_IDS,
                               put_value, self, &directory, self->writing->err));
    set_next_offset(self, directory);
    return MPD_OK;
}

static bool number_stacks(memprof_writer *self) {
    mpd_intern distinct = {0};
    bool done = true;
    for (uint32_t i = 0; done && i < self->tables->entries.count + self->tables->call_sites.count;
         i++) {
        const mpd_stack *stack = mpd_numbered_stack(self->tables, i);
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

static mpd_status put_versions_0_and_2(memprof_writer *self) {
    mpd_error *err = self->writing->err;
    MPD_TRY_ALLOC(self->version == 0 || number_stacks(self), err);
    for (uint32_t i = 0; i < self->tables->locations.count; i++)
        MPD_TRY_ALLOC(mpd_vec_push(&self->frames.items, (mpd_table_item){.key = i + 1, .row = i}),
                      err);
    mpd_hash_table_arrange(&self->frames);

    mpd_put_repeated(self->out, 0, self->version == 0 ? 3 * 8 : 5 * 8);
    mpd_put_schema(self->out, &self->schema);
    MPD_TRY(put_table(self, &self->records, put_record));
    set_next_offset(self, self->out->count);
    MPD_TRY(put_table(self, &self->frames, put_frame));
    if (self->version == 0)
        return MPD_OK;
    set_next_offset(self, self->out->count);
    return put_table(self, &self->stacks, put_frame_ids);
}

static mpd_status put_versions_3_and_4(memprof_writer *self) {
    mpd_buffer *out = self->out;
    mpd_put_repeated(out, 0, self->version == 3 ? 3 * 8 : 4 * 8);
    if (self->version == 4) {
        mpd_put_u32(out, MPD_LLVM_SUMMARY_FIELDS);
        for (int field = 0; field < MPD_LLVM_SUMMARY_FIELDS; field++)
            mpd_put_u64(out, self->writing->summary.fields[field]);
    }
    mpd_put_schema(out, &self->schema);
    for (uint32_t i = 0; i < self->tables->locations.count; i++)
        put_frame(self, i);
    set_next_offset(self, out->count);
    MPD_TRY_ALLOC(!out->failed, self->writing->err);
    MPD_TRY(mpd_put_stack_array(out, self->tables, self->reference_of_stack,
                                mpd_thread_count(self->writing->options.threads),
                                self->writing->err));
    set_next_offset(self, out->count);
    MPD_TRY(put_table(self, &self->records, put_record));
    if (self->version == 3 || self->tables->accesses.count == 0)
        return MPD_OK;
    set_next_offset(self, out->count);
    return mpd_put_accesses(out, &self->tables->accesses, self->writing->err);
}

static void report_losses(const memprof_writer *self) {
    const mpd_diagnostics *diagnostics = &self->writing->options.diagnostics;
    mpd_report_misfits(self->writing, &self->schema);
    if (self->version < 4 && self->tables->callees.count)
        mpd_report(diagnostics, MPD_WARNING,
                   "MemProf version %" PRIu32 " cannot hold callee GUIDs, so they are left out; "
                   "version 4, for clang 21 and later, can",
                   self->version);
    if (self->version < 4 && self->tables->accesses.count)
        mpd_report(diagnostics, MPD_WARNING,
                   "MemProf version %" PRIu32 " cannot hold data access profiles, so they are left "
                   "out; version 4, for clang 21 and later, can",
                   self->version);
}

mpd_status mpd_put_memprof(mpd_buffer *out, const mpd_writing *writing, uint32_t version) {
    const mpd_tables *tables = writing->tables;
    if (version > 0)
        mpd_put_u64(out, version);
    memprof_writer self = {.out = out,
                           .writing = writing,
                           .tables = tables,
                           .version = version,
                           .schema = mpd_choose_schema(&writing->options, version),
                           .reference_of_stack = mpd_new_array(
                               uint32_t, tables->entries.count + tables->call_sites.count),
                           .next_offset_at = out->count};
    mpd_status status = MPD_OK;
    if (!self.reference_of_stack || !mpd_record_table(tables, &self.records))
        status = mpd_out_of_memory(writing->err);
    else
        status = version < 3 ? put_versions_0_and_2(&self) : put_versions_3_and_4(&self);
    if (status == MPD_OK)
        report_losses(&self);
    free(self.reference_of_stack);
    free(self.records.items.items);
    free(self.frames.items.items);
    free(self.stacks.items.items);
    return status;
}
