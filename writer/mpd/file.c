/* Assembles a .mpd file from pieces that are encoded and compressed in parallel. */
#include "base/parallel.h"
#include "format/limits.h"
#include "format/mpd_layout.h"
#include "writer/mpd/encoding.h"
#include "writer/writing.h"

#include <zstd.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* A lookup unpacks whole blocks, so they are small; larger ones would save only a few percent. */
enum {
    ENTRIES_PER_BLOCK = MPD_ENTRIES_PER_BLOCK,
    STRING_BLOCK_SIZE = 64 << 10,
    COMPRESSION_LEVEL = 3
};

/* One zstd frame: a table section, or a block of strings, entries or their figures. */
typedef struct piece {
    mpd_section_kind section;
    mpd_range rows;
    mpd_entry *const *entries; /* of a block of them, until it is packed */
    uint64_t frames, unpacked_size, packed_size, checksum;
    mpd_buffer packed; /* until it joins its section */
} piece;

typedef struct packer {
    ZSTD_CCtx *zstd;
    mpd_buffer plain;
    mpd_block_room *room;
} packer;

typedef struct file_writer {
    mpd_writing *writing;
    mpd_encoding encoding;
    MPD_VEC(piece) pieces; /* in file order; the first lists the blocks, so it is packed last */
    packer *packers;       /* one for each thread */
    unsigned threads;
    size_t packed_count; /* of pieces, the first included */
    mpd_bins sections;   /* a bin for each kind */
    XXH64_state_t checksums[MPD_SECTION_KINDS];
    MPD_VEC(mpd_entry *) batch; /* of streamed entries */
    mpd_arena batch_storage;
    mpd_status batch_status;
} file_writer;

#define ENCODER(KIND, name, flags) [MPD_SECTION_##KIND] = mpd_encode_##name,

static void (*const encoders[MPD_SECTION_KINDS])(mpd_buffer *out, const mpd_encoding *from) = {
    MPD_SECTIONS(MPD_SECTION_SKIPPED, ENCODER, MPD_SECTION_SKIPPED)};

static bool add_piece(file_writer *self, mpd_section_kind section, size_t first, size_t count) {
    return mpd_vec_push(&self->pieces,
                        (piece){.section = section, .rows = {(uint32_t)first, (uint32_t)count}});
}

static bool plan_pieces(file_writer *self) {
    bool done = mpd_collect_strings(&self->encoding);
    for (int kind = 0; done && kind < MPD_SECTION_KINDS; kind++)
        done = !mpd_sections[kind].is_table || add_piece(self, (mpd_section_kind)kind, 0, 0);
    for (size_t first = 0, end = 0; done && first < self->encoding.strings.count; first = end) {
        for (size_t size = 0; end < self->encoding.strings.count && size < STRING_BLOCK_SIZE; end++)
            size += strlen(self->encoding.strings.items[end]) + 1;
        done = add_piece(self, MPD_SECTION_STRINGS, first, end - first);
    }
    return done;
}

static bool has_figures(const file_writer *self) {
    return self->writing->tables->runs.kinds > MPD_RUNS_PLAIN;
}

static bool add_block(file_writer *self, mpd_section_kind section, mpd_entry *const *entries,
                      size_t count) {
    return mpd_vec_push(
        &self->pieces,
        (piece){.section = section, .rows.count = (uint32_t)count, .entries = entries});
}

static bool plan_entries(file_writer *self, mpd_entry *const *entries, size_t count) {
    for (size_t first = 0; first < count; first += ENTRIES_PER_BLOCK) {
        size_t rows = MPD_MIN(count - first, ENTRIES_PER_BLOCK);
        if (!add_block(self, MPD_SECTION_ENTRIES, entries + first, rows) ||
            (has_figures(self) && !add_block(self, MPD_SECTION_FIGURE_ROWS, entries + first, rows)))
            return false;
    }
    return true;
}

static void put_sizes(mpd_buffer *out, const piece *block) {
    mpd_put_varint(out, block->unpacked_size);
    mpd_put_varint(out, block->packed_size);
    mpd_put_u64(out, block->checksum);
}

static void put_block_list(mpd_buffer *out, const file_writer *self, mpd_section_kind section) {
    size_t count = 0;
    for (size_t i = 0; i < self->pieces.count; i++)
        count += self->pieces.items[i].section == section;
    mpd_put_varint(out, count);
    for (size_t i = 0; i < self->pieces.count; i++) {
        const piece *block = &self->pieces.items[i];
        if (block->section != section)
            continue;
        mpd_put_varint(out, block->rows.count);
        if (section == MPD_SECTION_ENTRIES)
            mpd_put_varint(out, block->frames);
        put_sizes(out, block);
    }
}

static void encode(const file_writer *self, piece *part, packer *tools) {
    mpd_buffer *out = &tools->plain;
    if (mpd_sections[part->section].is_table) {
        encoders[part->section](out, &self->encoding);
    } else if (part->section == MPD_SECTION_STRINGS) {
        mpd_encode_strings(out, self->encoding.strings.items + part->rows.first, part->rows.count);
    } else if (part->section == MPD_SECTION_FIGURE_ROWS) {
        mpd_encode_figure_rows(out, part->entries, part->rows.count);
    } else {
        mpd_entry *const *entries = part->entries;
        for (size_t i = 0; i < part->rows.count; i++)
            part->frames += mpd_entry_and_stack_in_turn(entries, part->rows.count, i)->frame_count;
        mpd_encode_entries(out, entries, part->rows.count, tools->room);
    }
}

static mpd_status pack(file_writer *self, piece *part, packer *tools, mpd_error *err) {
    if (!tools->zstd) {
        tools->zstd = ZSTD_createCCtx();
        tools->room = malloc(sizeof *tools->room);
    }
    MPD_TRY_ALLOC(tools->zstd && tools->room, err);
    mpd_buffer *plain = &tools->plain;
    plain->count = 0;
    encode(self, part, tools);
    part->unpacked_size = plain->count;
    if (!plain->count && !plain->failed && !mpd_sections[part->section].is_required)
        return MPD_OK;
    size_t room = ZSTD_compressBound(plain->count);
    MPD_TRY_ALLOC(!plain->failed && mpd_buffer_reserve(plain, room), err);
    uint8_t *packed = plain->items + plain->count;
    size_t size =
        ZSTD_compressCCtx(tools->zstd, packed, room, plain->items, plain->count, COMPRESSION_LEVEL);
    MPD_TRY_ALLOC(!ZSTD_isError(size), err); /* with this much room, nothing else can fail */
    part->packed_size = size;
    part->checksum = mpd_checksum(packed, size);
    mpd_put(&part->packed, packed, size);
    MPD_TRY_ALLOC(!part->packed.failed, err);
    return MPD_OK;
}

static mpd_status pack_job(void *user, size_t job, unsigned worker, mpd_error *err) {
    file_writer *self = user;
    return pack(self, &self->pieces.items[self->packed_count + job], &self->packers[worker], err);
}

static mpd_status add_to_section(file_writer *self, mpd_section_kind kind, mpd_buffer *bytes) {
    mpd_error *err = self->writing->err;
    XXH64_update(&self->checksums[kind], bytes->items, bytes->count);
    mpd_status status = bytes->failed
                            ? mpd_out_of_memory(err)
                            : mpd_bins_add(&self->sections, kind, bytes->items, bytes->count, err);
    free(bytes->items);
    *bytes = (mpd_buffer){0};
    return status;
}

static mpd_status pack_planned(file_writer *self) {
    MPD_TRY(mpd_parallel_for(self->pieces.count - self->packed_count, self->threads, pack_job, self,
                             self->writing->err));
    for (; self->packed_count < self->pieces.count; self->packed_count++) {
        piece *part = &self->pieces.items[self->packed_count];
        MPD_TRY(add_to_section(self, part->section, &part->packed));
    }
    return MPD_OK;
}

static mpd_status pack_batch(file_writer *self) {
    MPD_TRY_ALLOC(plan_entries(self, self->batch.items, self->batch.count), self->writing->err);
    MPD_TRY(pack_planned(self));
    self->batch.count = 0;
    mpd_arena_free(&self->batch_storage);
    return MPD_OK;
}

static bool add_to_batch(void *user, const mpd_entry *entry) {
    file_writer *self = user;
    mpd_entry *copy = mpd_entry_copy(entry, &self->batch_storage);
    if (!copy || !mpd_vec_push(&self->batch, copy))
        self->batch_status = mpd_out_of_memory(self->writing->err);
    else if (self->batch.count ==
             mpd_profile_sizes(self->writing->profile)->blocks_at_once * ENTRIES_PER_BLOCK)
        self->batch_status = pack_batch(self);
    return self->batch_status == MPD_OK;
}

static mpd_status pack_all(file_writer *self) {
    const mpd_writing *writing = self->writing;
    if (writing->streams) {
        MPD_TRY(mpd_profile_each_entry(writing->profile, add_to_batch, self, writing->err));
        MPD_TRY(self->batch_status);
        MPD_TRY(pack_batch(self));
    } else {
        MPD_TRY_ALLOC(
            plan_entries(self, writing->tables->entries.items, writing->tables->entries.count),
            writing->err);
        MPD_TRY(pack_planned(self));
    }
    put_block_list(&self->encoding.block_lists, self, MPD_SECTION_STRINGS);
    put_block_list(&self->encoding.block_lists, self, MPD_SECTION_ENTRIES);
    MPD_TRY(pack(self, &self->pieces.items[0], &self->packers[0], writing->err));
    return add_to_section(self, MPD_SECTION_BLOCKS, &self->pieces.items[0].packed);
}

static mpd_status add_summary(file_writer *self) {
    mpd_buffer summary = {0};
    mpd_put_u64(&summary, MPD_SUMMARY_FIELD_COUNT);
    for (int field = 0; field < MPD_SUMMARY_FIELD_COUNT; field++)
        mpd_put_u64(&summary, self->writing->summary.fields[field]);
    return add_to_section(self, MPD_SECTION_SUMMARY, &summary);
}

static mpd_status add_figures(file_writer *self) {
    if (!has_figures(self))
        return MPD_OK;
    mpd_buffer figures = {0};
    mpd_encode_figures(&figures, &self->writing->tables->runs, &self->writing->figures);
    for (size_t i = 0; i < self->pieces.count; i++) {
        if (self->pieces.items[i].section == MPD_SECTION_FIGURE_ROWS)
            put_sizes(&figures, &self->pieces.items[i]);
    }
    return add_to_section(self, MPD_SECTION_FIGURES, &figures);
}

/* Readers refuse a file that unpacks to too much for its size. Only absurdly regular data gets
 * there, and padding keeps even that readable. */
static mpd_status add_padding(file_writer *self) {
    uint64_t packed = 0;
    uint64_t unpacked = 0;
    uint64_t frames = 0;
    for (size_t i = 0; i < self->pieces.count; i++) {
        const piece *part = &self->pieces.items[i];
        packed += part->packed_size;
        unpacked += part->unpacked_size;
        frames += part->frames;
    }
    uint64_t load = mpd_file_load(unpacked, self->writing->tables->entries.count, frames);
    uint64_t limit = mpd_expansion_limit(packed);
    mpd_buffer padding = {0};
    if (load > limit)
        mpd_put_repeated(&padding, 0, (load - limit) / MPD_MAX_EXPANSION_RATIO + 1);
    return add_to_section(self, MPD_SECTION_PADDING, &padding);
}

static bool is_written(const file_writer *self, int kind) {
    return mpd_sections[kind].is_required || mpd_bin_size(&self->sections, (size_t)kind);
}

static void put_header(const file_writer *self, mpd_buffer *header) {
    uint32_t count = 0;
    for (int kind = 0; kind < MPD_SECTION_KINDS; kind++)
        count += is_written(self, kind);
    mpd_put(header, MPD_MAGIC, MPD_MAGIC_SIZE);
    mpd_put_u32(header, MPD_FILE_VERSION);
    mpd_put_u32(header, count);
    size_t file_size_at = header->count;
    mpd_put_u64(header, 0);
    uint64_t offset = MPD_FIXED_HEADER_SIZE + (uint64_t)count * MPD_SECTION_ROW_SIZE + 8;
    for (int kind = 0; kind < MPD_SECTION_KINDS; kind++) {
        if (!is_written(self, kind))
            continue;
        mpd_put_text(header, mpd_sections[kind].name);
        mpd_put_repeated(header, 0, MPD_SECTION_NAME_SIZE - strlen(mpd_sections[kind].name));
        mpd_put_u64(header, mpd_sections[kind].is_required ? MPD_REQUIRED : MPD_OPTIONAL);
        mpd_put_u64(header, offset);
        mpd_put_u64(header, mpd_bin_size(&self->sections, (size_t)kind));
        mpd_put_u64(header, XXH64_digest(&self->checksums[kind]));
        offset += mpd_bin_size(&self->sections, (size_t)kind);
    }
    mpd_patch_u64(header, file_size_at, offset);
    mpd_put_u64(header, mpd_checksum(header->items, header->count));
}

static mpd_status write_file(file_writer *self) {
    mpd_writing *writing = self->writing;
    for (int kind = 0; kind < MPD_SECTION_KINDS; kind++)
        XXH64_reset(&self->checksums[kind], 0);
    MPD_TRY(mpd_bins_start(&self->sections, MPD_SECTION_KINDS, writing->err));
    self->sections.most_held =
        writing->streams ? mpd_profile_sizes(writing->profile)->spooled_bytes : SIZE_MAX;
    MPD_TRY_ALLOC(self->packers && plan_pieces(self), writing->err);
    MPD_TRY(pack_all(self));
    MPD_TRY(add_summary(self));
    MPD_TRY(add_figures(self));
    MPD_TRY(add_padding(self));
    put_header(self, &writing->sink.pending);
    for (size_t kind = 0; kind < MPD_SECTION_KINDS; kind++)
        MPD_TRY(mpd_sink_write_bin(&writing->sink, &self->sections, kind));
    return MPD_OK;
}

mpd_status mpd_write_mpd(mpd_writing *writing) {
    size_t worthwhile =
        1 + writing->tables->entries.count / mpd_profile_sizes(writing->profile)->entries_a_thread;
    unsigned threads = mpd_thread_count(writing->options.threads);
    threads = (unsigned)MPD_MIN(threads, worthwhile);
    file_writer self = {.writing = writing,
                        .encoding = {.profile = writing->profile, .tables = writing->tables},
                        .packers = mpd_new_array(packer, threads),
                        .threads = threads,
                        .packed_count = 1};
    mpd_status status = write_file(&self);
    for (unsigned i = 0; self.packers && i < threads; i++) {
        ZSTD_freeCCtx(self.packers[i].zstd);
        free(self.packers[i].plain.items);
        free(self.packers[i].room);
    }
    for (size_t i = 0; i < self.pieces.count; i++)
        free(self.pieces.items[i].packed.items);
    mpd_bins_free(&self.sections);
    free(self.packers);
    free(self.pieces.items);
    free(self.batch.items);
    mpd_arena_free(&self.batch_storage);
    free(self.encoding.strings.items);
    free(self.encoding.references);
    free(self.encoding.block_lists.items);
    return status;
}
