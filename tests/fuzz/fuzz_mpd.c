/* .mpd files. Mutating one would only ever exercise its checksums, so an input is a list of plain
 * pieces, each ending in SEPARATOR, and a valid file is put together around them:
 *
 *   summary, the end of `blocks`, functions, chains, records, extras, then any number of blocks
 *   and optional tables
 *
 * A block starts with 4 bytes: 's' for strings, its rows, and its frames in 16 bits.
 * An optional table starts with 'o' and its name, in 16 bytes.
 * Section `figures` and the one block of `figure_rows` are given like those, the former without
 * its list of blocks.
 * An input that starts like a .mpd file is one, and only has its header's checksum mended. */
#include "base/buffer.h"
#include "format/mpd_layout.h"
#include "fuzz.h"

#include <zstd.h>

static span put_packed(mpd_buffer *out, span plain) {
    static ZSTD_CCtx *zstd;
    zstd = zstd ? zstd : ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(plain.size);
    require(mpd_buffer_reserve(out, room), "memory", NULL);
    uint8_t *packed = out->items + out->count;
    size_t size = ZSTD_compressCCtx(zstd, packed, room, plain.data, plain.size, -1);
    out->count += size;
    return (span){packed, size};
}

static void put_blocks(mpd_buffer *list, mpd_buffer *section, span rest, bool of_strings) {
    mpd_buffer rows = {0};
    size_t count = 0;
    while (rest.size) {
        span block = next_piece(&rest);
        if (block.size < 4 || block.data[0] == 'o' || (block.data[0] == 's') != of_strings)
            continue;
        span packed = put_packed(section, (span){block.data + 4, block.size - 4});
        mpd_put_varint(&rows, block.data[1]);
        if (!of_strings)
            mpd_put_varint(&rows, mpd_load(block.data + 2, 2));
        mpd_put_varint(&rows, block.size - 4);
        mpd_put_varint(&rows, packed.size);
        mpd_put_u64(&rows, mpd_checksum(packed.data, packed.size));
        count++;
    }
    mpd_put_varint(list, count);
    mpd_put(list, rows.items, rows.count);
    free(rows.items);
}

static void put_optional_tables(mpd_buffer *sections, span rest) {
    const size_t start = 1 + MPD_SECTION_NAME_SIZE;
    while (rest.size) {
        span table = next_piece(&rest);
        if (table.size < start || table.data[0] != 'o' || table.data[start - 1])
            continue;
        mpd_section_kind kind = mpd_section_named((const char *)table.data + 1);
        if (kind == MPD_SECTION_KINDS || mpd_sections[kind].is_required || sections[kind].count)
            continue;
        span plain = {table.data + start, table.size - start};
        mpd_buffer *figures = &sections[MPD_SECTION_FIGURES];
        if (kind == MPD_SECTION_FIGURES) {
            mpd_put(figures, plain.data, plain.size);
            continue;
        }
        span packed = put_packed(&sections[kind], plain);
        if (kind == MPD_SECTION_FIGURE_ROWS) {
            mpd_put_varint(figures, plain.size);
            mpd_put_varint(figures, packed.size);
            mpd_put_u64(figures, mpd_checksum(packed.data, packed.size));
        }
    }
}

static void fill_sections(mpd_buffer *sections, span rest) {
    span summary = next_piece(&rest);
    span blocks_end = next_piece(&rest);
    mpd_put(&sections[MPD_SECTION_SUMMARY], summary.data, summary.size);
    for (int kind = MPD_SECTION_FUNCTIONS; kind <= MPD_SECTION_EXTRAS; kind++)
        put_packed(&sections[kind], next_piece(&rest));
    put_optional_tables(sections, rest);
    mpd_buffer list = {0};
    put_blocks(&list, &sections[MPD_SECTION_STRINGS], rest, true);
    put_blocks(&list, &sections[MPD_SECTION_ENTRIES], rest, false);
    mpd_put(&list, blocks_end.data, blocks_end.size);
    put_packed(&sections[MPD_SECTION_BLOCKS], (span){list.items, list.count});
    free(list.items);
}

static void assemble(mpd_buffer *file, span input) {
    mpd_buffer sections[MPD_SECTION_KINDS] = {0};
    fill_sections(sections, input);
    mpd_put(file, MPD_MAGIC, MPD_MAGIC_SIZE);
    mpd_put_u32(file, MPD_FILE_VERSION);
    mpd_put_u32(file, MPD_SECTION_KINDS);
    mpd_put_u64(file, 0);
    uint64_t offset = MPD_FIXED_HEADER_SIZE + MPD_SECTION_KINDS * MPD_SECTION_ROW_SIZE + 8;
    for (int kind = 0; kind < MPD_SECTION_KINDS; kind++) {
        char name[MPD_SECTION_NAME_SIZE] = {0};
        /* Under no name, an empty one is skipped as unknown. */
        if (mpd_sections[kind].is_required || sections[kind].count)
            memcpy(name, mpd_sections[kind].name, strlen(mpd_sections[kind].name));
        mpd_put(file, name, sizeof name);
        uint64_t row[] = {mpd_sections[kind].is_required, offset, sections[kind].count,
                          mpd_checksum(sections[kind].items, sections[kind].count)};
        for (size_t i = 0; i < 4; i++)
            mpd_put_u64(file, row[i]);
        offset += sections[kind].count;
    }
    mpd_patch_u64(file, MPD_FIXED_HEADER_SIZE - 8, offset);
    mpd_put_u64(file, 0);
    for (int kind = 0; kind < MPD_SECTION_KINDS; kind++) {
        mpd_put(file, sections[kind].items, sections[kind].count);
        free(sections[kind].items);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mpd_buffer file = {0};
    if (size >= MPD_FIXED_HEADER_SIZE && memcmp(data, MPD_MAGIC, MPD_MAGIC_SIZE) == 0)
        mpd_put(&file, data, size);
    else
        assemble(&file, (span){data, size});
    size_t header_size =
        MPD_FIXED_HEADER_SIZE + mpd_load(file.items + MPD_MAGIC_SIZE + 4, 4) * MPD_SECTION_ROW_SIZE;
    if (header_size + 8 <= file.count)
        mpd_patch_u64(&file, header_size, mpd_checksum(file.items, header_size));
    uint8_t *exact = realloc(file.items, file.count); /* so that ASan knows where it ends */
    fuzz_profile(exact, file.count, NULL);
    free(exact);
    return 0;
}
