/* The parts of an LLVM indexed file that belong to its counters. */
#include "base/pages.h"
#include "format/ids.h"
#include "format/llvm_layout.h"
#include "format/llvm_table.h"
#include "pgo/read/binary_parts.h"

typedef struct indexed_reader {
    mpd_pgo_listing *listing;
    uint32_t container;
    size_t bitmap_words; /* that an empty one takes */
} indexed_reader;

static mpd_status read_counts(indexed_reader *self, mpd_cursor *value, mpd_pgo_record *record) {
    record->counter_count = self->container >= MPD_PGO_WITH_SEVERAL_RECORDS
                                ? mpd_cursor_count(value, 8)
                                : mpd_cursor_left(value) / 8;
    if (record->counter_count == 0)
        return mpd_cursor_fail(value, "a function has no counters");
    uint64_t *counts = mpd_arena_array(&self->listing->storage, uint64_t, record->counter_count);
    MPD_TRY_ALLOC(counts, value->err);
    const uint8_t *bytes = mpd_cursor_bytes(value, 8 * record->counter_count);
    for (size_t i = 0; bytes && i < record->counter_count; i++)
        counts[i] = mpd_load(bytes + 8 * i, 8);
    record->counts = counts;
    return value->status;
}

static mpd_status read_bitmap(indexed_reader *self, mpd_cursor *value, mpd_pgo_record *record) {
    bool is_packed = self->container >= MPD_PGO_WITH_PACKED_BITMAPS;
    size_t width = is_packed ? 1 : 8;
    size_t size = mpd_cursor_count(value, width);
    uint8_t *bitmap = size ? mpd_arena_array(&self->listing->storage, uint8_t, size) : NULL;
    MPD_TRY_ALLOC(bitmap || size == 0, value->err);
    for (size_t i = 0; i < size; i++)
        bitmap[i] =
            (uint8_t)mpd_cursor_below(value, mpd_cursor_uint(value, width), 256, "a bitmap's byte");
    record->bitmap = bitmap;
    record->bitmap_size = size;
    mpd_cursor_bytes(value, mpd_pgo_padding(size * width));
    if (is_packed && mpd_cursor_count(value, 1))
        return mpd_fail(value->err, MPD_E_UNSUPPORTED,
                        "byte %zu: the profile has a GPU's uniformity bits, " MPD_PGO_USE_PEER,
                        value->position - 8);
    return value->status;
}

/* The total of the entry's first record, if there is one and it has this very name. */
static const mpd_pgo_row *find_known(const indexed_reader *self, const mpd_llvm_key *key,
                                     const mpd_cursor *value) {
    const mpd_pgo_row *row = mpd_cursor_left(value) < 8
                                 ? NULL
                                 : mpd_pgo_sum_find(self->listing->known, key->hash,
                                                    mpd_load(value->data + value->position, 8));
    if (row)
        mpd_pgo_sum_prefetch_next(self->listing->known);
    return row && row->name_size == key->size && memcmp(row->name, key->bytes, key->size) == 0
               ? row
               : NULL;
}

/* Whether the value is one record, of `count` real counts and nothing else. */
static bool is_plain(const indexed_reader *self, const mpd_cursor *value, size_t count,
                     bool *has_run) {
    enum {
        NO_VALUES = 8 /* the size of value data without any */
    };
    const uint8_t *words = value->data + value->position;
    size_t last = 2 + count + self->bitmap_words;
    if (BYTE_ORDER != LITTLE_ENDIAN || self->container < MPD_PGO_WITH_VALUES || count == 0 ||
        mpd_cursor_left(value) != 8 * (last + 1) || mpd_load(words + 8, 8) != count ||
        mpd_load(words + 16, 8) >= MPD_PGO_PSEUDO_WARM ||
        mpd_load(words + 8 * last, 8) != NO_VALUES)
        return false;
    uint64_t counted = 0, more = 0;
    for (size_t i = 2; i < 2 + count; i++)
        counted |= mpd_load(words + 8 * i, 8);
    for (size_t i = 2 + count; i < last; i++)
        more |= mpd_load(words + 8 * i, 8);
    *has_run = counted;
    return !more;
}

static mpd_status copy_name(mpd_pgo_listing *listing, const mpd_llvm_key *key, mpd_cursor *value,
                            const char **name) {
    if (key->size > MPD_MAX_NAME_SIZE || memchr(key->bytes, 0, key->size) ||
        mpd_guid_of_bytes((const char *)key->bytes, key->size) != key->hash)
        return mpd_cursor_fail(value, "a name is too long, holds a NUL or disagrees with its hash");
    *name = mpd_arena_copy(&listing->storage, key->bytes, key->size);
    MPD_TRY_ALLOC(*name, value->err);
    return MPD_OK;
}

static mpd_status read_entry(void *user, const mpd_llvm_key *key, mpd_cursor *value) {
    indexed_reader *self = user;
    mpd_pgo_listing *listing = self->listing;
    const mpd_pgo_row *known = find_known(self, key, value);
    bool has_run = false;
    if (known && is_plain(self, value, known->plain_count, &has_run)) {
        const uint8_t *counts = value->data + value->position + 16;
        value->position = value->end;
        MPD_TRY_ALLOC(mpd_pgo_list_increment(listing, known, has_run ? counts : NULL), value->err);
        return MPD_OK;
    }
    const char *name = known ? known->name : NULL;
    if (!known)
        MPD_TRY(copy_name(listing, key, value, &name));
    do {
        mpd_pgo_record record = {.name = name, .guid = key->hash, .hash = mpd_cursor_u64(value)};
        MPD_TRY(read_counts(self, value, &record));
        if (self->container >= MPD_PGO_WITH_BITMAPS)
            MPD_TRY(read_bitmap(self, value, &record));
        if (self->container >= MPD_PGO_WITH_VALUES)
            MPD_TRY(mpd_pgo_read_sites(listing, value, false, &record));
        MPD_TRY_ALLOC(mpd_pgo_list_record(listing, &record), value->err);
    } while (mpd_cursor_left(value));
    return MPD_OK;
}

/* The first input's entries are all listed. A damaged table is left for its reader to report. */
static bool expect_entries(mpd_pgo_listing *listing, mpd_cursor file, const mpd_llvm_table *table) {
    enum {
        LEAST_ENTRY_SIZE = 48
    };
    if (listing->known->rows.count || table->directory < table->payload ||
        table->directory > file.end || file.end - table->directory < 16)
        return true;
    size_t size = table->directory - table->payload;
    size_t count = MPD_MIN(mpd_load(file.data + table->directory + 8, 8), size / LEAST_ENTRY_SIZE);
    return mpd_vec_expect(&listing->records, count) &&
           mpd_arena_expect(&listing->storage, size - count * LEAST_ENTRY_SIZE);
}

/* A summary is always made anew. */
static void skip_summary(mpd_cursor *file) {
    size_t fields = mpd_cursor_count(file, 8);
    size_t cutoffs = mpd_cursor_count(file, 24);
    mpd_cursor_bytes(file, 8 * fields + 24 * cutoffs);
}

static mpd_cursor sized_section(mpd_cursor *file, size_t field, const char *part) {
    mpd_cursor_seek(file, mpd_llvm_header_field(file, field), part);
    size_t size = mpd_cursor_count(file, 1);
    mpd_cursor section = mpd_pgo_take_section(file, size, part);
    return mpd_cursor_bytes(file, mpd_pgo_padding(size)) ? section : *file;
}

static mpd_status read_vtable_names(mpd_pgo_listing *listing, mpd_cursor *file) {
    mpd_cursor section = sized_section(file, MPD_LLVM_VTABLES_AT, "the section of vtable names");
    mpd_pgo_names names;
    MPD_TRY(mpd_pgo_decode_names(&listing->name_cache, section, &names));
    for (size_t i = 0; i < names.list.count; i++)
        MPD_TRY_ALLOC(mpd_vec_push(&listing->vtable_names, names.list.items[i].text), file->err);
    return MPD_OK;
}

static mpd_status read_traces(mpd_pgo_listing *listing, mpd_cursor *file) {
    mpd_cursor_seek(file, mpd_llvm_header_field(file, MPD_LLVM_TRACES_AT), "the list of traces");
    size_t count = mpd_cursor_count(file, 16);
    listing->traces_seen = mpd_cursor_u64(file);
    listing->traces_are_weighted = true;
    for (; count && file->status == MPD_OK; count--) {
        uint64_t weight = mpd_cursor_u64(file);
        size_t length = mpd_cursor_count(file, 8);
        uint64_t *functions = mpd_arena_array(&listing->storage, uint64_t, length);
        MPD_TRY_ALLOC(
            functions && mpd_vec_push(&listing->traces, (mpd_pgo_trace){weight, functions, length}),
            file->err);
        for (size_t i = 0; i < length; i++)
            functions[i] = mpd_cursor_u64(file);
    }
    return file->status;
}

mpd_status mpd_pgo_read_indexed(mpd_pgo_listing *listing, mpd_cursor *file) {
    uint64_t version = mpd_llvm_header_field(file, MPD_LLVM_VERSION_AT);
    indexed_reader self = {.listing = listing, .container = (uint32_t)version};
    self.bitmap_words =
        self.container >= MPD_PGO_WITH_PACKED_BITMAPS ? 2 : self.container >= MPD_PGO_WITH_BITMAPS;
    MPD_TRY(mpd_pgo_take_kinds(listing, version, MPD_LLVM_VERSION_AT, file->err));
    listing->version = listing->container = self.container;
    if (mpd_llvm_header_field(file, MPD_LLVM_HASH_TYPE_AT) != 0)
        return mpd_cursor_fail(file, "its names are not hashed with MD5");

    mpd_llvm_table table = {.part = "the table of PGO counters",
                            .directory = mpd_llvm_header_field(file, MPD_LLVM_FUNCTIONS_AT),
                            .keys = MPD_LLVM_NAMES,
                            .read_entry = read_entry};
    mpd_cursor_seek(file, mpd_llvm_header_size(self.container), "the PGO summary");
    if (self.container >= MPD_PGO_WITH_SUMMARY) {
        skip_summary(file);
        if (listing->kinds & MPD_PGO_CONTEXT_SENSITIVE)
            skip_summary(file);
    }
    table.payload = file->position;
    MPD_TRY_ALLOC(expect_entries(listing, *file, &table), file->err);
    MPD_TRY(mpd_llvm_read_table(file, table, &self));

    if (self.container >= MPD_PGO_WITH_BINARY_IDS)
        MPD_TRY(mpd_pgo_read_binary_ids(
            listing, sized_section(file, MPD_LLVM_BINARY_IDS_AT, "the list of binary ids"), false));
    if (self.container >= MPD_PGO_WITH_TRACES && listing->kinds & MPD_PGO_TEMPORAL)
        MPD_TRY(read_traces(listing, file));
    return self.container >= MPD_PGO_WITH_VTABLES ? read_vtable_names(listing, file) : MPD_OK;
}
