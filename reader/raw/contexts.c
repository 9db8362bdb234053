#include "reader/raw/contexts.h"

mpd_shared_source *mpd_source_share(mpd_source *source) {
    mpd_shared_source *shared = malloc(sizeof *shared);
    if (!shared)
        return NULL;
    shared->source = *source;
    atomic_init(&shared->users, 1);
    *source = (mpd_source){.descriptor = -1};
    return shared;
}

void mpd_shared_source_drop(mpd_shared_source *shared) {
    if (atomic_fetch_sub(&shared->users, 1) > 1)
        return;
    mpd_source_close(&shared->source);
    free(shared);
}

typedef struct raw_contexts {
    mpd_batch batch;
    mpd_shared_source *source;
    mpd_dump dump;
    size_t end_byte; /* of the blocks */
} raw_contexts;

static bool read_block(const mpd_batch *batch, size_t offset, mpd_counters *counters,
                       mpd_u64s *histogram) {
    return mpd_dump_counters(&((const raw_contexts *)batch)->dump, offset, counters, histogram);
}

static void free_contexts(mpd_entry_cursor *cursor) {
    raw_contexts *self = (raw_contexts *)cursor;
    mpd_source_release(&self->source->source, self->dump.blocks.position, self->end_byte);
    mpd_shared_source_drop(self->source);
    mpd_batch_clear(&self->batch);
    free(self);
}

mpd_batch *mpd_raw_contexts_new(const mpd_raw_pairing *pairing, mpd_shared_source *source) {
    raw_contexts *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (raw_contexts){
        .source = source, .dump = *pairing->dump, .end_byte = pairing->blocks.position};
    atomic_fetch_add(&source->users, 1);
    mpd_batch *batch = &self->batch;
    size_t address_count = pairing->addresses_before[pairing->count];
    if (!mpd_batch_start(batch, pairing->count, address_count)) {
        free_contexts(&batch->cursor);
        return NULL;
    }
    memcpy(batch->counters_at, pairing->block_at, pairing->count * sizeof *batch->counters_at);
    batch->data = self->dump.blocks.data;
    batch->read_counters = read_block;
    batch->cursor.free = free_contexts;
    batch->cursor.memory += (pairing->count ? self->end_byte - pairing->block_at[0] : 0) +
                            (source->source.mapped ? 0 : 8 * address_count);
    return batch;
}
