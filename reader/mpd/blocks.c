#include "reader/mpd/blocks.h"

mpd_status mpd_input_blocks_read(const mpd_input_blocks *input, size_t block, mpd_arena *storage,
                                 mpd_entry **out, mpd_error *err) {
    const mpd_block *read = &input->file.entry_blocks.items[block];
    mpd_status status = mpd_file_read_entries(&input->file, read, NULL, storage, out, err);
    if (status != MPD_OK) {
        mpd_error_prefix(err, "%s: ", input->name);
        return status;
    }
    for (const mpd_entry *entry = *out; entry < *out + read->rows.count; entry++) {
        uint32_t *chains = (uint32_t *)entry->stack.items;
        for (uint32_t depth = 0; depth < entry->stack.count; depth++)
            chains[depth] = input->chain_rows[chains[depth]];
    }
    return MPD_OK;
}

void mpd_input_blocks_free(mpd_input_blocks *input) {
    mpd_source_close(&input->source);
    mpd_arena_free(&input->storage);
    free(input->chain_rows);
}
