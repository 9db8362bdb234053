/* The MemProf section of an LLVM indexed file, versions 0 to 4. */
#include "format/llvm_layout.h"
#include "format/llvm_table.h"
#include "reader/llvm/sections.h"
#include "reader/record_copies.h"
#include "reader/stored_summary.h"

enum {
    /* Shared tails let a small file stand for many frames; real ones give under 1 per byte. */
    FREE_FRAMES = 64 << 20,
    FRAMES_PER_BYTE = 64,
    SMALLEST_V0_OFFSET = 24
};

typedef struct stored_frame {
    size_t offset;
    uint32_t location; /* MPD_NONE until a stack uses it */
} stored_frame;

typedef struct memprof_reader {
    mpd_cursor *file;
    mpd_builder *builder;
    uint32_t version;
    uint8_t schema[MPD_LLVM_HISTOGRAM_POINTER_ID];
    size_t schema_size;

    MPD_VEC(stored_frame) frames;
    mpd_map frame_by_id;            /* versions 0 to 2 */
    mpd_map stack_by_reference;     /* all of them in version 2; those seen so far after it */
    size_t stack_array, word_count; /* versions 3 and 4 */
    uint64_t frames_left;
    mpd_u32s locations;
    mpd_record_copies log;
} memprof_reader;

static mpd_status add_frame(memprof_reader *self, size_t offset) {
    MPD_TRY_ALLOC(mpd_vec_push(&self->frames, (stored_frame){offset, MPD_NONE}), self->file->err);
    return MPD_OK;
}

static mpd_status read_frame_entry(void *user, const mpd_llvm_key *key, mpd_cursor *value) {
    memprof_reader *self = user;
    uint32_t *frame = mpd_map_at(&self->frame_by_id, key->hash);
    MPD_TRY_ALLOC(frame, value->err);
    *frame = (uint32_t)self->frames.count;
    MPD_TRY(add_frame(self, value->position));
    mpd_cursor_bytes(value, MPD_LLVM_FRAME_SIZE);
    return value->status;
}

static mpd_status intern_frame(memprof_reader *self, stored_frame *frame) {
    mpd_cursor bytes = *self->file;
    mpd_cursor_seek(&bytes, frame->offset, "a frame");
    mpd_function about = {.guid = mpd_cursor_u64(&bytes)};
    mpd_location location = {.function = mpd_builder_function(self->builder, &about)};
    location.line_offset = mpd_cursor_u32(&bytes);
    location.column = mpd_cursor_u32(&bytes);
    location.is_inline = mpd_cursor_below(&bytes, mpd_cursor_uint(&bytes, 1), 2, "the inline flag");
    MPD_TRY(bytes.status);
    MPD_TRY_ALLOC(location.function != MPD_NONE, bytes.err);
    frame->location = mpd_builder_location(self->builder, location);
    MPD_TRY_ALLOC(frame->location != MPD_NONE, bytes.err);
    return MPD_OK;
}

static mpd_status start_stack(memprof_reader *self, const mpd_cursor *at, uint64_t frame_count) {
    MPD_TRY(at->status);
    if (frame_count > MPD_MAX_STACK_FRAMES || frame_count > self->frames_left)
        return mpd_fail(at->err, MPD_E_LIMIT,
                        "byte %zu: a call stack of %" PRIu64 " frames passes the limit for one "
                        "stack or for a file of this size; the file is probably damaged",
                        at->position, frame_count);
    self->frames_left -= frame_count;
    self->locations.count = 0;
    MPD_TRY_ALLOC(mpd_vec_reserve(&self->locations, frame_count), at->err);
    return MPD_OK;
}

static mpd_status push_frame(memprof_reader *self, mpd_cursor *at, uint32_t index) {
    if (at->status != MPD_OK || index >= self->frames.count)
        return mpd_cursor_fail(at, "a call stack refers to a frame that is not there");
    stored_frame *frame = &self->frames.items[index];
    if (frame->location == MPD_NONE)
        MPD_TRY(intern_frame(self, frame));
    self->locations.items[self->locations.count++] = frame->location;
    return MPD_OK;
}

static mpd_status finish_stack(memprof_reader *self, uint32_t *stack) {
    *stack =
        mpd_builder_stack_of_locations(self->builder, self->locations.items, self->locations.count);
    MPD_TRY_ALLOC(*stack != MPD_NONE, self->file->err);
    return MPD_OK;
}

static mpd_status read_frame_ids(memprof_reader *self, mpd_cursor *ids, size_t count,
                                 uint32_t *stack) {
    MPD_TRY(start_stack(self, ids, count));
    for (size_t i = 0; i < count; i++)
        MPD_TRY(push_frame(self, ids, mpd_map_get(&self->frame_by_id, mpd_cursor_u64(ids))));
    return finish_stack(self, stack);
}

static mpd_status read_stack_entry(void *user, const mpd_llvm_key *key, mpd_cursor *value) {
    memprof_reader *self = user;
    uint32_t *stack = mpd_map_at(&self->stack_by_reference, key->hash);
    MPD_TRY_ALLOC(stack, value->err);
    return read_frame_ids(self, value, mpd_cursor_left(value) / 8, stack);
}

static mpd_status read_array_stack(memprof_reader *self, uint32_t index, uint32_t *stack) {
    mpd_cursor words = *self->file;
    words.end = self->stack_array + 4 * self->word_count;
    mpd_cursor_seek(&words, self->stack_array + 4 * (uint64_t)index, "the call stack array");
    uint32_t count = mpd_cursor_u32(&words);
    MPD_TRY(start_stack(self, &words, count));
    for (; count; count--) {
        uint32_t word = mpd_cursor_u32(&words);
        if (word > INT32_MAX) { /* a jump forward, counted from this word */
            mpd_cursor_bytes(&words, 4 * (uint64_t)~word);
            word = mpd_cursor_u32(&words);
        }
        MPD_TRY(push_frame(self, &words, word));
    }
    return finish_stack(self, stack);
}

static mpd_status read_stack_reference(memprof_reader *self, mpd_cursor *value, uint32_t *stack) {
    if (self->version < 2)
        return read_frame_ids(self, value, mpd_cursor_count(value, 8), stack);
    uint64_t reference = self->version == 2 ? mpd_cursor_u64(value) : mpd_cursor_u32(value);
    uint32_t *known = mpd_map_at(&self->stack_by_reference, reference);
    MPD_TRY(value->status);
    MPD_TRY_ALLOC(known, value->err);
    if (*known == MPD_NONE && reference >= self->word_count)
        return mpd_cursor_fail(value, "a site refers to a call stack that is not there");
    if (*known == MPD_NONE)
        MPD_TRY(read_array_stack(self, (uint32_t)reference, known));
    *stack = *known;
    return MPD_OK;
}

static mpd_counters read_block(const memprof_reader *self, mpd_cursor *value) {
    mpd_counters counters = {0};
    for (size_t i = 0; i < self->schema_size; i++) {
        mpd_counter counter = self->schema[i];
        if (counter < MPD_COUNTER_COUNT)
            mpd_counters_set(&counters, counter,
                             mpd_cursor_uint(value, mpd_counter_table[counter].llvm_width));
        else
            mpd_cursor_u64(value);
    }
    return counters;
}

static mpd_status read_record_entry(void *user, const mpd_llvm_key *key, mpd_cursor *value) {
    memprof_reader *self = user;
    uint64_t guid = key->hash;
    uint32_t record_of = mpd_builder_function(self->builder, &(mpd_function){.guid = guid});
    MPD_TRY_ALLOC(record_of != MPD_NONE, value->err);
    mpd_builder_record(self->builder, record_of);
    uint32_t stack = 0;
    for (size_t sites = mpd_cursor_count(value, 4); sites; sites--) {
        MPD_TRY(read_stack_reference(self, value, &stack));
        mpd_counters counters = read_block(self, value);
        MPD_TRY_ALLOC(mpd_record_copies_add(&self->log, stack, record_of, &counters), value->err);
    }
    for (size_t sites = mpd_cursor_count(value, 4); sites; sites--) {
        MPD_TRY(read_stack_reference(self, value, &stack));
        uint32_t call = mpd_builder_call_site(self->builder, stack, record_of);
        MPD_TRY_ALLOC(call != MPD_NONE, value->err);
        for (size_t left = self->version >= 4 ? mpd_cursor_count(value, 8) : 0; left; left--)
            MPD_TRY_ALLOC(mpd_builder_callee(self->builder, call, mpd_cursor_u64(value)),
                          value->err);
    }
    return value->status;
}

static mpd_status read_schema(memprof_reader *self) {
    mpd_cursor *file = self->file;
    uint32_t seen = 0;
    self->schema_size = mpd_cursor_below(file, mpd_cursor_u64(file), sizeof self->schema + 1,
                                         "the number of fields in the schema");
    for (size_t i = 0; i < self->schema_size; i++) {
        uint64_t id = mpd_cursor_u64(file);
        uint8_t counter = 0;
        while (counter < MPD_COUNTER_COUNT && mpd_counter_table[counter].llvm_id != id)
            counter++;
        if ((counter == MPD_COUNTER_COUNT && id != MPD_LLVM_HISTOGRAM_POINTER_ID) ||
            (seen & MPD_COUNTER_BIT(counter)))
            return mpd_cursor_fail(file, "field %" PRIu64 " of the schema is unknown or repeated",
                                   id);
        seen |= MPD_COUNTER_BIT(counter);
        self->schema[i] = counter;
    }
    return file->status;
}

static mpd_llvm_table record_table(uint64_t payload, uint64_t directory) {
    return (mpd_llvm_table){"the record table", payload, directory, MPD_LLVM_SIZED_IDS,
                            read_record_entry};
}

static mpd_status read_versions_0_to_2(memprof_reader *self) {
    mpd_cursor *file = self->file;
    mpd_llvm_table frames = {"the frame table", 0, 0, MPD_LLVM_SIZED_IDS, read_frame_entry};
    mpd_llvm_table stacks = {"the call stack table", 0, 0, MPD_LLVM_BARE_IDS, read_stack_entry};
    uint64_t record_directory = mpd_cursor_u64(file);
    frames.payload = mpd_cursor_u64(file);
    frames.directory = mpd_cursor_u64(file);
    if (self->version == 2) {
        stacks.payload = mpd_cursor_u64(file);
        stacks.directory = mpd_cursor_u64(file);
    }
    MPD_TRY(read_schema(self));
    mpd_llvm_table records = record_table(file->position, record_directory);
    MPD_TRY(mpd_llvm_read_table(file, frames, self));
    if (self->version == 2)
        MPD_TRY(mpd_llvm_read_table(file, stacks, self));
    return mpd_llvm_read_table(file, records, self);
}

static mpd_status read_versions_3_and_4(memprof_reader *self, mpd_summary *summary) {
    mpd_cursor *file = self->file;
    uint64_t stack_array = mpd_cursor_u64(file);
    uint64_t record_payload = mpd_cursor_u64(file);
    uint64_t record_directory = mpd_cursor_u64(file);
    uint64_t accesses = self->version == 4 ? mpd_cursor_u64(file) : 0;
    if (self->version == 4)
        mpd_read_summary(file, mpd_cursor_u32(file), MPD_LLVM_SUMMARY_FIELDS, summary);
    MPD_TRY(read_schema(self));
    if (stack_array < file->position || record_payload < stack_array ||
        record_payload > file->end || (stack_array - file->position) % MPD_LLVM_FRAME_SIZE)
        return mpd_cursor_fail(file, "its arrays overlap or pass the end of the file");
    for (size_t offset = file->position; offset < stack_array; offset += MPD_LLVM_FRAME_SIZE)
        MPD_TRY(add_frame(self, offset));
    self->stack_array = stack_array;
    self->word_count = (record_payload - stack_array) / 4;
    MPD_TRY(mpd_llvm_read_table(file, record_table(record_payload, record_directory), self));
    if (!accesses)
        return MPD_OK;
    mpd_cursor_seek(file, accesses, "the data access profile");
    return mpd_read_llvm_accesses(self->builder, file);
}

mpd_status mpd_read_llvm_memprof(mpd_reading *reading, mpd_cursor *file) {
    size_t start = file->position;
    uint64_t version = mpd_cursor_u64(file);
    MPD_TRY(file->status);
    if (version >= SMALLEST_V0_OFFSET) { /* version 0 has no version word */
        file->position = start;
        version = 0;
    } else if (version == 0 || version > 4) {
        return mpd_fail(file->err, MPD_E_UNSUPPORTED,
                        "byte %zu: MemProf version %" PRIu64 " is unknown (the newest known is 4); "
                        "upgrade mpdata, or give it the raw or YAML profile",
                        start, version);
    }
    reading->version = (uint32_t)version;
    memprof_reader self = {.file = file,
                           .builder = &reading->builder,
                           .version = reading->version,
                           .frames_left = FREE_FRAMES + (uint64_t)file->end * FRAMES_PER_BYTE};
    mpd_status status = version < 3 ? read_versions_0_to_2(&self)
                                    : read_versions_3_and_4(&self, &reading->stored_summary);
    if (status == MPD_OK && !mpd_record_copies_apply(&self.log, self.builder))
        status = mpd_out_of_memory(file->err);
    free(self.frames.items);
    mpd_map_free(&self.frame_by_id);
    mpd_map_free(&self.stack_by_reference);
    free(self.locations.items);
    mpd_record_copies_free(&self.log);
    return status;
}
