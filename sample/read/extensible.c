/* The extensible binary format: a table of sections, which are read in the table's order. */
#include "format/limits.h"
#include "sample/layout.h"
#include "sample/read/metadata.h"
#include "sample/read/readers.h"

#include <zlib.h>

enum {
    ZLIB_MAX_RATIO = 1032,
    LISTED_BYTES_PER_BYTE = 16, /* at most: an empty name has one, and its row that many */
    MAX_CONTEXT_TEXT = 64 << 20
};

typedef mpd_status section_fn(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags);

static mpd_status decode_summary(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags) {
    mpd_sample_listing *listing = decoder->listing;
    listing->kinds |= (flags & MPD_SUMMARY_PARTIAL ? MPD_SAMPLE_PARTIAL : 0) |
                      (flags & MPD_SUMMARY_CONTEXTS ? MPD_SAMPLE_CONTEXTS : 0) |
                      (flags & MPD_SUMMARY_FLOW_SENSITIVE ? MPD_SAMPLE_FLOW_SENSITIVE : 0) |
                      (flags & MPD_SUMMARY_PREINLINED ? MPD_SAMPLE_PREINLINED : 0);
    decoder->has_vtables = flags & MPD_SUMMARY_VTABLES;
    return mpd_sample_decode_summary(decoder, cursor);
}

static mpd_status decode_names(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags) {
    if (flags & MPD_NAMES_UNIQUE && flags & (MPD_NAMES_HASHED | MPD_NAMES_FIXED_SIZE))
        decoder->listing->kinds |= MPD_SAMPLE_UNIQUE_NAMES;
    return mpd_sample_decode_names(decoder, cursor, flags);
}

/* A context is spelled out in memory, and a few bytes can name a long name many times. */
static mpd_status check_text_size(const mpd_sample_listing *listing, mpd_listed_context context,
                                  const mpd_cursor *cursor) {
    uint64_t size = 0;
    for (size_t i = 0; i < context.frame_count; i++) {
        mpd_listed_name name =
            listing->names.items[listing->frames.items[context.first_frame + i].name];
        size += name.text ? name.size_or_guid : 0;
    }
    if (size <= MAX_CONTEXT_TEXT)
        return MPD_OK;
    return mpd_fail(cursor->err, MPD_E_LIMIT,
                    "byte %zu: the names of one context take more than the limit of 64 MiB",
                    cursor->unpacked ? cursor->packed_at : cursor->position);
}

static mpd_status decode_contexts(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags) {
    (void)flags;
    mpd_sample_listing *listing = decoder->listing;
    size_t count = mpd_cursor_varint_count(cursor, 4);
    decoder->contexts = (mpd_sample_table){listing->contexts.count, count};
    MPD_TRY_ALLOC(listing->contexts.count + count < MPD_NONE, cursor->err);
    for (size_t i = 0; i < count; i++) {
        mpd_listed_context context = {listing->frames.count, mpd_cursor_varint_count(cursor, 3)};
        if (!context.frame_count)
            return mpd_cursor_fail(cursor, "a context is empty");
        for (size_t left = context.frame_count; left; left--) {
            uint32_t name = mpd_sample_decode_name(decoder, cursor);
            uint64_t location = mpd_sample_decode_location(cursor, MPD_SAMPLE_ANY_U32);
            mpd_sample_frame frame = {name, left > 1 ? location : 0};
            MPD_TRY_ALLOC(mpd_vec_push(&listing->frames, frame), cursor->err);
        }
        MPD_TRY(cursor->status);
        MPD_TRY(check_text_size(listing, context, cursor));
        MPD_TRY_ALLOC(mpd_vec_push(&listing->contexts, context), cursor->err);
    }
    return cursor->status;
}

/* Only the compiler needs the offsets, but it would trip over damage in them. */
static mpd_status decode_offsets(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags) {
    (void)flags;
    for (size_t left = mpd_cursor_varint_count(cursor, 2); left; left--) {
        mpd_sample_decode_key(decoder, cursor);
        mpd_cursor_varint(cursor);
    }
    return cursor->status;
}

static mpd_status decode_functions(mpd_sample_decoder *decoder, mpd_cursor *cursor,
                                   uint64_t flags) {
    (void)flags;
    return mpd_sample_decode_functions(decoder, cursor);
}

static mpd_status decode_symbols(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags) {
    (void)flags;
    while (mpd_cursor_left(cursor)) {
        const char *text = mpd_cursor_text(cursor);
        mpd_listed_name symbol = {text, strlen(text)};
        MPD_TRY_ALLOC(!*text || mpd_vec_push(&decoder->listing->symbols, symbol), cursor->err);
    }
    return cursor->status;
}

static mpd_status decode_metadata(mpd_sample_decoder *decoder, mpd_cursor *cursor, uint64_t flags) {
    decoder->listing->kinds |= flags & MPD_METADATA_PROBES ? MPD_SAMPLE_PROBES : 0;
    return mpd_sample_decode_metadata(decoder, cursor, flags);
}

static const struct {
    mpd_sample_section_type type;
    const char *name;
    section_fn *decode;
    uint64_t own_flags;
} known_sections[] = {
    {MPD_PART_SUMMARY, "the summary", decode_summary,
     MPD_SUMMARY_PARTIAL | MPD_SUMMARY_CONTEXTS | MPD_SUMMARY_FLOW_SENSITIVE |
         MPD_SUMMARY_PREINLINED | MPD_SUMMARY_VTABLES},
    {MPD_PART_NAMES, "the table of names", decode_names,
     MPD_NAMES_HASHED | MPD_NAMES_FIXED_SIZE | MPD_NAMES_UNIQUE},
    {MPD_PART_CONTEXTS, "the table of contexts", decode_contexts, 0},
    {MPD_PART_OFFSETS, "the table of offsets", decode_offsets, MPD_OFFSETS_ORDERED},
    {MPD_PART_FUNCTIONS, "the list of functions", decode_functions, 0},
    {MPD_PART_SYMBOLS, "the list of symbols", decode_symbols, 0},
    {MPD_PART_METADATA, "the metadata", decode_metadata,
     MPD_METADATA_PROBES | MPD_METADATA_ATTRIBUTES},
};

/* Turns a cursor over a compressed section into one over its content. */
static mpd_status unpack(mpd_sample_decoder *decoder, mpd_cursor *section) {
    mpd_sample_listing *listing = decoder->listing;
    size_t at = section->position;
    uint64_t size = mpd_cursor_varint(section);
    uint64_t packed_size = mpd_cursor_varint(section);
    const uint8_t *packed = mpd_cursor_bytes(section, packed_size);
    MPD_TRY(mpd_cursor_finish(section));
    section->position = at;
    if (size > packed_size * ZLIB_MAX_RATIO)
        return mpd_cursor_fail(section, "it cannot unpack to %" PRIu64 " bytes", size);
    decoder->unpacked_size += size;
    if (decoder->unpacked_size > mpd_expansion_limit(listing->file.size) / LISTED_BYTES_PER_BYTE)
        return mpd_fail(section->err, MPD_E_LIMIT,
                        "byte %zu: the sections unpack to more than the limit of 16 MiB plus 256 "
                        "times the file's size; write the profile without compression",
                        at);
    uint8_t *content = mpd_arena_array(&listing->storage, uint8_t, size);
    uLongf got = size;
    int result = content ? uncompress(content, &got, packed, packed_size) : Z_MEM_ERROR;
    MPD_TRY_ALLOC(result != Z_MEM_ERROR, section->err);
    if (result != Z_OK || got != size)
        return mpd_cursor_fail(section, "it cannot be unpacked");
    *section = mpd_cursor_over(content, size, section->part, section->err);
    section->unpacked = true;
    section->packed_at = at;
    return MPD_OK;
}

static mpd_status read_section(mpd_sample_decoder *decoder, mpd_cursor section,
                               const mpd_sample_section *row) {
    if (!row->size)
        return MPD_OK;
    mpd_sample_unknowns *unknowns = &decoder->listing->unknowns;
    for (size_t i = 0; i < MPD_COUNT_OF(known_sections); i++) {
        if (known_sections[i].type != row->type)
            continue;
        unknowns->flags |=
            row->flags & ~(MPD_PART_COMPRESSED | MPD_PART_FLAT | known_sections[i].own_flags);
        section.part = known_sections[i].name;
        section.position = row->offset;
        section.end = row->offset + row->size;
        if (row->flags & MPD_PART_COMPRESSED)
            MPD_TRY(unpack(decoder, &section));
        MPD_TRY(known_sections[i].decode(decoder, &section, row->flags));
        return mpd_cursor_finish(&section);
    }
    if (unknowns->sections++ == 0)
        unknowns->first_type = row->type;
    unknowns->bytes += row->size;
    return MPD_OK;
}

/* Sections that shared their bytes, or many sections of metadata, would let a small file cost any
 * amount of work. */
static mpd_status read_table(mpd_sample_listing *listing, mpd_cursor *file) {
    file->part = "the table of sections";
    size_t count = mpd_cursor_count(file, MPD_SAMPLE_SECTION_ROW_SIZE);
    mpd_sample_section *rows = mpd_arena_array(&listing->storage, mpd_sample_section, count);
    MPD_TRY_ALLOC(rows, file->err);
    uint64_t claimed = 0, metadata_count = 0;
    for (mpd_sample_section *row = rows; row < rows + count; row++) {
        row->type = mpd_cursor_u64(file);
        row->flags = mpd_cursor_u64(file);
        row->offset = mpd_cursor_u64(file);
        row->size = mpd_cursor_u64(file);
        if (row->size && mpd_add_saturating(row->offset, row->size) > file->end)
            return mpd_cursor_fail(file,
                                   "a section has %" PRIu64 " bytes from byte %" PRIu64
                                   ", but the file ends at %zu",
                                   row->size, row->offset, file->end);
        claimed += row->size;
        if (claimed > file->end)
            return mpd_cursor_fail(file, "its sections overlap");
        if (row->type == MPD_PART_METADATA && row->size && ++metadata_count > 1)
            return mpd_cursor_fail(file, "it lists the metadata twice");
    }
    if (!claimed)
        return mpd_cursor_fail(file, "it lists no data");
    listing->file.sections = rows;
    listing->file.section_count = count;
    return file->status;
}

mpd_status mpd_sample_read_extensible(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                                      mpd_error *err) {
    listing->file.format = MPD_SAMPLE_EXTENSIBLE;
    mpd_sample_decoder decoder = {.listing = listing};
    mpd_cursor file = mpd_cursor_over(data, size, "the header", err);
    MPD_TRY(mpd_sample_decode_start(&file));
    MPD_TRY(read_table(listing, &file));
    for (size_t i = 0; i < listing->file.section_count; i++)
        MPD_TRY(read_section(&decoder, file, &listing->file.sections[i]));
    return MPD_OK;
}
