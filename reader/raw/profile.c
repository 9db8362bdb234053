/* Raw profiles, a dump at a time, and a large dump in batches of blocks. */
#include "reader/raw/dump_reader.h"

static void end_batch(mpd_dump_reader *self) {
    for (unsigned i = 0; self->workers && i < self->threads; i++) {
        mpd_raw_worker *worker = &self->workers[i];
        mpd_map_free(&worker->number_by_pc);
        mpd_intern_free(&worker->starts);
        mpd_intern_free(&worker->cuts);
        mpd_intern_free(&worker->stretches);
        free(worker->seen.items);
        free(worker->row_by_number);
        free(worker->rows.items);
        free(worker->uses);
        free(worker->direct_starts);
        free(worker->sums.items);
    }
    free(self->workers);
    free(self->worker_of_slice);
    free(self->numbers);
    self->workers = NULL;
    self->worker_of_slice = NULL;
    self->numbers = NULL;
    self->addresses.count = self->symbols.count = 0;
}

static void end_dump(mpd_dump_reader *self) {
    if (self->contexts)
        self->contexts->cursor.free(&self->contexts->cursor);
    mpd_raw_pairing_free(&self->pairing);
    free(self->segments);
    free(self->modules);
    free(self->by_start);
    free(self->addresses.items);
    free(self->symbols.items);
}

static int compare_starts(const void *left, const void *right) {
    const mpd_placed_segment *a = left;
    const mpd_placed_segment *b = right;
    return a->start != b->start ? MPD_ORDER(a->start, b->start) : MPD_ORDER(a->index, b->index);
}

static mpd_status read_segments(mpd_dump_reader *self) {
    size_t count = self->dump.segment_count;
    self->segments = mpd_new_array(mpd_segment, count);
    self->modules = mpd_new_array(mpd_loaded_module, count);
    self->by_start = mpd_new_array(mpd_placed_segment, count);
    MPD_TRY_ALLOC(self->segments && self->modules && self->by_start, self->err);
    for (uint32_t i = 0; i < count; i++) {
        MPD_TRY(mpd_dump_next_segment(&self->dump, &self->segments[i]));
        self->by_start[i] = (mpd_placed_segment){self->segments[i].start, self->segments[i].end, i};
    }
    mpd_sort(self->by_start, count, sizeof *self->by_start, compare_starts);
    return mpd_symbolizer_match(self->reading->symbolizer, self->segments, count,
                                self->dump.version > 2, self->modules, self->err);
}

static bool list_addresses(mpd_dump_reader *self, mpd_raw_listing *listing) {
    listing->version = self->dump.version;
    listing->segments.count = 0;
    self->first_listed_address = listing->addresses.count;
    for (size_t i = 0; i < self->symbols.count; i++) {
        const mpd_symbol *symbol = &self->symbols.items[i];
        mpd_frame *frames = mpd_arena_array(&listing->storage, mpd_frame, symbol->frame_count);
        if (!frames ||
            !mpd_vec_push(&listing->addresses, (mpd_listed_address){frames, symbol->frame_count}))
            return false;
        for (size_t j = 0; j < symbol->frame_count; j++)
            frames[j] = (mpd_frame){symbol->frames[j].function->guid, symbol->frames[j].line_offset,
                                    symbol->frames[j].column, j + 1 < symbol->frame_count};
    }
    return mpd_vec_append(&listing->segments, self->segments, self->dump.segment_count);
}

/* Separate runs are loaded at different addresses, unless address randomization is off. Libraries
 * come and go, so only the program and the next segment count. */
static bool note_address_space(mpd_dump_reader *self) {
    const mpd_segment *next = &self->segments[self->dump.segment_count > 1];
    uint64_t key[] = {self->segments->start, self->segments->end, next->start};
    self->reading->gaps.dumps++;
    return mpd_intern_add(&self->reading->gaps.address_spaces, key, sizeof key) != MPD_NONE;
}

static mpd_status read_batch(mpd_dump_reader *self, bool is_last) {
    mpd_reading *reading = self->reading;
    MPD_TRY(mpd_raw_collect_addresses(self));
    MPD_TRY(mpd_symbolizer_resolve(reading->symbolizer, self->symbols.items, self->symbols.count,
                                   is_last && reading->is_only_input, self->err));
    MPD_TRY(mpd_raw_name_frameless(self));
    MPD_TRY_ALLOC(!reading->listing || list_addresses(self, reading->listing), self->err);
    return mpd_raw_translate(self);
}

static mpd_status read_batches(mpd_dump_reader *self, bool is_last_dump) {
    do {
        MPD_TRY(mpd_raw_pairing_next(&self->pairing, self->err));
        bool is_last = is_last_dump && self->pairing.blocks_left == 0;
        mpd_status status = read_batch(self, is_last);
        end_batch(self);
        MPD_TRY(status);
        mpd_entry_cursor *contexts = &self->contexts->cursor;
        self->contexts = NULL;
        self->has_contexts |= contexts->count > 0;
        if (contexts->count)
            MPD_TRY(self->reading->yield(self->reading, contexts, is_last, self->err));
        else
            contexts->free(contexts);
    } while (self->pairing.blocks_left);
    return MPD_OK;
}

static mpd_status read_dump(mpd_dump_reader *self, mpd_cursor *file) {
    mpd_reading *reading = self->reading;
    MPD_TRY(mpd_dump_open(&self->dump, file));
    self->slice_size = reading->sizes->raw_slice;
    self->threads =
        (unsigned)MPD_MIN(reading->threads, 1 + self->dump.block_count / self->slice_size);
    /* Other inputs may be read at the same time. */
    size_t batch_bytes = reading->sizes->batch_bytes / (reading->is_only_input ? 1 : 3) + 1;
    self->pairing = (mpd_raw_pairing){.dump = &self->dump,
                                      .source = &self->source->source,
                                      .threads = self->threads,
                                      .batch_bytes = batch_bytes};
    MPD_TRY(read_segments(self));
    MPD_TRY_ALLOC(note_address_space(self), self->err);
    MPD_TRY(mpd_raw_pairing_start(&self->pairing, self->err));
    MPD_TRY(read_batches(self, mpd_cursor_left(file) == 0));
    for (size_t i = 0; i < self->dump.segment_count; i++) {
        const mpd_loaded_module *module = &self->modules[i];
        MPD_TRY_ALLOC(!module->binary || !*module->build_id ||
                          mpd_builder_build_id(&reading->builder, module->build_id),
                      self->err);
    }
    reading->builder.tables.runs.kinds |= MPD_RUNS_RAW;
    reading->version = MPD_MAX(reading->version, self->dump.version);
    /* Only the blocks will be read again, and perhaps not soon. */
    if (!reading->is_only_input || mpd_cursor_left(file))
        mpd_source_release(&self->source->source, self->dump.stacks.position,
                           self->dump.stacks.end);
    return MPD_OK;
}

mpd_status mpd_read_raw(mpd_reading *reading, mpd_error *err) {
    MPD_TRY(mpd_source_load(reading->source, err));
    mpd_shared_source *source = mpd_source_share(reading->source);
    MPD_TRY_ALLOC(source, err);
    mpd_cursor file = mpd_cursor_over(source->source.data, source->source.size, "", err);
    bool main_lacks_frames = false, has_contexts = false;
    mpd_status status;
    do {
        mpd_dump_reader self = {.reading = reading, .err = err, .source = source};
        status = read_dump(&self, &file);
        main_lacks_frames |= self.main_lacks_frames;
        has_contexts |= self.has_contexts;
        end_dump(&self);
    } while (status == MPD_OK && mpd_cursor_left(&file));
    mpd_shared_source_drop(source);
    MPD_TRY(status);
    /* The binary may have debug info for the profiling runtime alone. */
    if (main_lacks_frames && !has_contexts)
        return mpd_fail(err, MPD_E_BINARY,
                        "none of its %" PRIu64 " call stacks has a frame with debug info; compile "
                        "with -g, or with -gmlt -fdebug-info-for-profiling",
                        reading->gaps.dropped_contexts);
    return MPD_OK;
}
