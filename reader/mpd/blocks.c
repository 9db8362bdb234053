#include "reader/mpd/blocks.h"

typedef struct block_cursor {
    mpd_entry_cursor cursor;
    mpd_source source;
    mpd_file file;     /* only what decoding entries needs is valid */
    mpd_arena storage; /* for that, and the name */
    const char *name;
    const uint32_t *chain_rows;

    size_t next_block;
    mpd_arena block_storage;
    mpd_entry *next, *end;
} block_cursor;

static mpd_status start(mpd_entry_cursor *cursor, const uint32_t *chain_rows, size_t row_count,
                        unsigned threads, mpd_error *err) {
    (void)row_count, (void)threads, (void)err;
    ((block_cursor *)cursor)->chain_rows = chain_rows;
    return MPD_OK;
}

static mpd_status read_block(block_cursor *self, mpd_error *err) {
    const mpd_block *block = &self->file.entry_blocks.items[self->next_block++];
    mpd_arena_free(&self->block_storage);
    mpd_status status =
        mpd_file_read_entries(&self->file, block, NULL, &self->block_storage, &self->next, err);
    if (status != MPD_OK) {
        mpd_error_prefix(err, "%s: ", self->name);
        return status;
    }
    self->end = self->next + block->rows.count;
    for (const mpd_entry *entry = self->next; entry < self->end; entry++) {
        uint32_t *chains = (uint32_t *)entry->stack.items;
        for (uint32_t depth = 0; depth < entry->stack.count; depth++)
            chains[depth] = self->chain_rows[chains[depth]];
    }
    return MPD_OK;
}

static mpd_status next_entry(mpd_entry_cursor *cursor, const mpd_entry **out, mpd_error *err) {
    block_cursor *self = (block_cursor *)cursor;
    while (self->next == self->end && self->next_block < self->file.entry_blocks.count)
        MPD_TRY(read_block(self, err));
    *out = self->next == self->end ? NULL : self->next++;
    return MPD_OK;
}

static void free_cursor(mpd_entry_cursor *cursor) {
    block_cursor *self = (block_cursor *)cursor;
    mpd_source_close(&self->source);
    mpd_arena_free(&self->storage);
    mpd_arena_free(&self->block_storage);
    free(self);
}

mpd_entry_cursor *mpd_block_cursor_new(const mpd_file *file, mpd_source *source, const char *name) {
    const mpd_blocks *blocks = &file->entry_blocks;
    block_cursor *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (block_cursor){.cursor = {.start = start,
                                      .next = next_entry,
                                      .free = free_cursor,
                                      .count = blocks->row_count,
                                      .memory = source->collected.count},
                           .source = *source,
                           .file = *file};
    *source = (mpd_source){.descriptor = -1};
    self->file.entry_blocks.items =
        mpd_arena_copy(&self->storage, blocks->items, blocks->count * sizeof *blocks->items);
    self->name = mpd_arena_copy(&self->storage, name, strlen(name));
    if (self->file.entry_blocks.items && self->name)
        return &self->cursor;
    free_cursor(&self->cursor);
    return NULL;
}
