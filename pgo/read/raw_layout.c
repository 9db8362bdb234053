#include "pgo/read/raw_layout.h"

#define MAGIC_64 UINT64_C(0xff6c70726f667281)
#define MAGIC_32 UINT64_C(0xff6c70726f665281)
#define NEEDS_DEBUG_INFO (UINT64_C(1) << 59)

enum {
    FIRST_VERSION = 5,
    WITH_BINARY_IDS = 6, /* whose size then ends the header */
    WITH_BINARY_IDS_FIRST = 7,
    WITH_RELATIVE_POINTERS = 8,
    WITH_BITMAPS = 9,
    WITH_VTABLES = 10,
    WITH_UNIFORM_COUNTERS = 11,
    LAST_VERSION = 11
};

typedef struct raw_header {
    uint64_t binary_ids_size, record_count, padding_before_counters;
    uint64_t counter_count, padding_after_counters, bitmaps_size, padding_after_bitmaps;
    uint64_t uniform_counter_count, padding_after_uniform_counters;
    uint64_t names_size, vtable_count, vtable_names_size, last_value_kind;
} raw_header;

static bool is_magic(uint64_t word) {
    return word == MAGIC_64 || word == MAGIC_32;
}

bool mpd_pgo_starts_like_raw(const uint8_t head[8]) {
    return is_magic(mpd_load(head, 8)) || is_magic(__builtin_bswap64(mpd_load(head, 8)));
}

static uint64_t field(mpd_cursor *file, const mpd_pgo_raw_layout *layout) {
    return mpd_pgo_take_field(file, 8, layout->is_big_endian);
}

static mpd_status read_version(mpd_pgo_listing *listing, mpd_cursor *file,
                               mpd_pgo_raw_layout *layout) {
    /* That of the first release to write each version. */
    static const uint32_t containers[] = {5, 7, 7, 7, 11, 12, 13};
    if (mpd_cursor_left(file) >= 8 && !mpd_pgo_starts_like_raw(file->data + file->position))
        return mpd_cursor_fail(file, "what follows a profile is not another");
    uint64_t magic = mpd_cursor_u64(file);
    layout->is_big_endian = !is_magic(magic);
    layout->pointer_size = mpd_pgo_in_order(magic, 8, layout->is_big_endian) == MAGIC_64 ? 8 : 4;
    size_t at = file->position;
    uint64_t word = field(file, layout);
    MPD_TRY(file->status);
    layout->version = (uint32_t)word;
    if (layout->version < FIRST_VERSION || layout->version > LAST_VERSION)
        return mpd_fail(file->err, MPD_E_UNSUPPORTED,
                        "byte %zu: raw PGO version %" PRIu32 " is not one of %d to %d; index it "
                        "with its own release's llvm-profdata, or upgrade mpdata",
                        at, layout->version, FIRST_VERSION, LAST_VERSION);
    layout->needs_program = word & NEEDS_DEBUG_INFO;
    layout->has_timestamps = word >> MPD_PGO_KIND_SHIFT & MPD_PGO_TEMPORAL;
    layout->has_relative_pointers = layout->version >= WITH_RELATIVE_POINTERS;
    layout->counter_size = word >> MPD_PGO_KIND_SHIFT & MPD_PGO_SINGLE_BYTE ? 1 : 8;
    listing->version = MPD_MAX(listing->version, layout->version);
    listing->container = MPD_MAX(listing->container, containers[layout->version - FIRST_VERSION]);
    return mpd_pgo_take_kinds(listing, word, at, file->err);
}

static uint64_t field_since(mpd_cursor *file, const mpd_pgo_raw_layout *layout, uint32_t version) {
    return layout->version >= version ? field(file, layout) : 0;
}

static raw_header read_fields(mpd_cursor *file, mpd_pgo_raw_layout *layout) {
    raw_header header;
    header.binary_ids_size = field_since(file, layout, WITH_BINARY_IDS_FIRST);
    header.record_count = field(file, layout);
    header.padding_before_counters = field(file, layout);
    header.counter_count = field(file, layout);
    header.padding_after_counters = field(file, layout);
    header.bitmaps_size = field_since(file, layout, WITH_BITMAPS);
    header.padding_after_bitmaps = field_since(file, layout, WITH_BITMAPS);
    header.uniform_counter_count = field_since(file, layout, WITH_UNIFORM_COUNTERS);
    header.padding_after_uniform_counters = field_since(file, layout, WITH_UNIFORM_COUNTERS);
    field_since(file, layout, WITH_UNIFORM_COUNTERS); /* their delta */
    header.names_size = field(file, layout);
    layout->counters_delta = field(file, layout);
    layout->bitmaps_delta = field_since(file, layout, WITH_BITMAPS);
    field(file, layout); /* the address of the names */
    header.vtable_count = field_since(file, layout, WITH_VTABLES);
    header.vtable_names_size = field_since(file, layout, WITH_VTABLES);
    header.last_value_kind = field(file, layout);
    if (layout->version == WITH_BINARY_IDS)
        header.binary_ids_size = field(file, layout);
    return header;
}

static void lay_out_rows(mpd_pgo_raw_layout *layout) {
    uint32_t version = layout->version;
    size_t section_pointers = 1U + (version >= WITH_BITMAPS) + (version >= WITH_UNIFORM_COUNTERS);
    layout->address_at = 16 + section_pointers * layout->pointer_size;
    layout->counts_at = layout->address_at + 2 * layout->pointer_size;
    layout->value_kinds = version >= WITH_VTABLES ? 3 : 2;
    size_t size = layout->counts_at + (version >= WITH_VTABLES ? 12 : 8);
    layout->bitmap_size_at = version >= WITH_BITMAPS ? size : 0;
    size += version >= WITH_BITMAPS ? 4 : 0;
    layout->record_size = size + mpd_pgo_padding(size);
    layout->vtable_size = 8 + 2 * layout->pointer_size;
}

static mpd_cursor take_padded(mpd_cursor *file, uint64_t count, size_t item_size, uint64_t padding,
                              const char *part) {
    mpd_cursor section =
        mpd_pgo_take_section(file, mpd_multiply_saturating(count, item_size), part);
    mpd_cursor_bytes(file, padding);
    return section;
}

mpd_status mpd_pgo_read_raw_layout(mpd_pgo_listing *listing, mpd_cursor *file,
                                   mpd_pgo_raw_layout *layout) {
    size_t start = file->position;
    file->part = "the header of a raw PGO profile";
    MPD_TRY(read_version(listing, file, layout));
    lay_out_rows(layout);
    raw_header header = read_fields(file, layout);
    if (header.last_value_kind >= MPD_PGO_VALUE_KIND_COUNT)
        return mpd_cursor_fail(file, "its last kind of value is %" PRIu64, header.last_value_kind);
    MPD_TRY(file->status);
    if (header.uniform_counter_count)
        return mpd_fail(file->err, MPD_E_UNSUPPORTED,
                        "byte %zu: the profile has a GPU's uniformity counters, " MPD_PGO_USE_PEER,
                        start);
    layout->needs_program =
        header.counter_count &&
        (layout->needs_program || (header.record_count == 0 && header.names_size == 0));

    layout->binary_ids = take_padded(file, header.binary_ids_size, 1, 0, "the list of binary ids");
    layout->records = take_padded(file, header.record_count, layout->record_size,
                                  header.padding_before_counters, "the list of functions");
    layout->counters = take_padded(file, header.counter_count, layout->counter_size,
                                   header.padding_after_counters, "the counter section");
    layout->bitmaps = take_padded(
        file, header.bitmaps_size, 1,
        mpd_add_saturating(header.padding_after_bitmaps, header.padding_after_uniform_counters),
        "the bitmap section");
    layout->names = take_padded(file, header.names_size, 1, mpd_pgo_padding(header.names_size),
                                "the name section");
    layout->vtables =
        take_padded(file, header.vtable_count, layout->vtable_size, 0, "the list of vtables");
    layout->vtable_names =
        take_padded(file, header.vtable_names_size, 1, mpd_pgo_padding(header.vtable_names_size),
                    "the section of vtable names");
    file->part = "the value data";
    layout->values_at = file->position;
    return file->status;
}
