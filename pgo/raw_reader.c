/* Raw files: a profile for the program and one for each of its instrumented libraries. */
#include "format/limits.h"
#include "pgo/binary_parts.h"
#include "pgo/raw_targets.h"

/* No run counts this far, so LLVM takes more for damage. */
#define MAX_RAW_COUNT (UINT64_C(1) << 56)

typedef struct raw_reader {
    mpd_pgo_listing *listing;
    mpd_cursor file;
    uint64_t bytes_left; /* records may share counters, which lets a small file stand for many */

    /* Of the profile at hand. */
    mpd_pgo_raw_layout layout;
    mpd_pgo_names names;
    const uint64_t *counts;
} raw_reader;

static mpd_status read_counts(raw_reader *self) {
    mpd_cursor *section = &self->layout.counters;
    const uint8_t *bytes = section->data + section->position;
    size_t count = mpd_cursor_left(section) / self->layout.counter_size;
    uint64_t *counts = mpd_arena_array(&self->listing->storage, uint64_t, count);
    MPD_TRY_ALLOC(counts, section->err);
    self->counts = counts;
    if (self->layout.counter_size == 1) {
        for (size_t i = 0; i < count; i++)
            counts[i] = bytes[i] == 0; /* running a block clears its byte */
        return MPD_OK;
    }
    for (size_t i = 0; i < count; i++) {
        counts[i] = mpd_load(bytes + 8 * i, 8);
        if (counts[i] > MAX_RAW_COUNT) {
            section->position += 8 * i;
            return mpd_cursor_fail(section, "the count %" PRIu64 " is more than a run can reach",
                                   counts[i]);
        }
    }
    return MPD_OK;
}

/* A record points at its part of a section relative to itself. False if that lies outside. */
static bool find_part(const mpd_pgo_raw_layout *layout, const uint8_t *pointer, uint64_t delta,
                      const mpd_cursor *section, uint64_t size, uint64_t *offset) {
    *offset = mpd_pgo_load_pointer(layout, pointer) - delta;
    if (layout->pointer_size == 4)
        *offset = (uint32_t)*offset;
    return *offset <= mpd_cursor_left(section) && size <= mpd_cursor_left(section) - *offset;
}

/* The cause if the record is damaged, or NULL. */
static const char *decode_record(raw_reader *self, const uint8_t *row, size_t row_offset,
                                 mpd_pgo_record *record) {
    const mpd_pgo_raw_layout *layout = &self->layout;
    *record = (mpd_pgo_record){.guid = mpd_load(row, 8),
                               .hash = mpd_load(row + 8, 8),
                               .counter_count = mpd_load(row + layout->counts_at, 4)};
    record->name = mpd_pgo_find_name(&self->names, record->guid);
    if (!record->name)
        return "a function's name is not among the names";
    if (record->counter_count == 0)
        return "a function has no counters";
    uint64_t offset = 0;
    if (!find_part(layout, row + 16, layout->counters_delta - row_offset, &layout->counters,
                   record->counter_count * layout->counter_size, &offset) ||
        (offset & (layout->counter_size - 1)))
        return "a function's counters lie outside their section";
    record->counts = self->counts + (layout->counter_size == 8 ? offset / 8 : offset);

    record->bitmap_size = layout->bitmap_size_at ? mpd_load(row + layout->bitmap_size_at, 4) : 0;
    if (record->bitmap_size == 0)
        return NULL;
    if (!find_part(layout, row + layout->address_at - layout->pointer_size,
                   layout->bitmaps_delta - row_offset, &layout->bitmaps, record->bitmap_size,
                   &offset))
        return "a function's bitmap lies outside its section";
    record->bitmap = layout->bitmaps.data + layout->bitmaps.position + offset;
    return NULL;
}

static bool lacks_value_data(const raw_reader *self) {
    const mpd_cursor *file = &self->file;
    return file->position == self->layout.values_at &&
           mpd_load(file->data + file->position, MPD_MIN(mpd_cursor_left(file), 4)) == 0;
}

static mpd_status read_values(raw_reader *self, const uint8_t *row, mpd_pgo_record *record) {
    size_t declared[MPD_PGO_VALUE_KIND_COUNT] = {0};
    size_t total = 0;
    for (size_t kind = 0; kind < self->layout.value_kinds; kind++)
        total += declared[kind] = mpd_load(row + self->layout.counts_at + 4 + 2 * kind, 2);
    if (total == 0)
        return MPD_OK;
    if (lacks_value_data(self))
        return mpd_fail(self->file.err, MPD_E_CORRUPT,
                        "byte %zu: the value data is missing; copy the file again or, as "
                        "continuous mode writes none, compile with -mllvm -disable-vp",
                        self->file.position);
    MPD_TRY(mpd_pgo_read_sites(self->listing, &self->file, record));
    if (memcmp(declared, record->site_counts, sizeof declared) != 0)
        return mpd_cursor_fail(&self->file, "a function does not have the sites that it declares");
    return MPD_OK;
}

static mpd_status read_records(raw_reader *self) {
    mpd_pgo_listing *listing = self->listing;
    mpd_cursor rows = self->layout.records;
    size_t size = mpd_cursor_left(&rows);
    MPD_TRY_ALLOC(mpd_vec_reserve(&listing->records, size / self->layout.record_size), rows.err);
    for (size_t offset = 0; offset < size; offset += self->layout.record_size) {
        const uint8_t *row = rows.data + rows.position + offset;
        mpd_pgo_record *record = &listing->records.items[listing->records.count++];
        const char *damage = decode_record(self, row, offset, record);
        uint64_t bytes = 8 * record->counter_count + record->bitmap_size;
        if (!damage && bytes > self->bytes_left)
            damage = "its functions share more counters than any program's do";
        if (damage) {
            rows.position += offset;
            return mpd_cursor_fail(&rows, "%s", damage);
        }
        self->bytes_left -= bytes;
        MPD_TRY(read_values(self, row, record));
    }
    return MPD_OK;
}

static mpd_status read_profile(raw_reader *self) {
    mpd_pgo_listing *listing = self->listing;
    mpd_pgo_raw_layout *layout = &self->layout;
    mpd_pgo_names vtables;
    size_t first = listing->records.count;
    MPD_TRY(mpd_pgo_read_raw_layout(listing, &self->file, layout));
    MPD_TRY(mpd_pgo_read_binary_ids(listing, layout->binary_ids));
    MPD_TRY(mpd_pgo_decode_names(&listing->name_cache, layout->names, &self->names));
    MPD_TRY(mpd_pgo_decode_names(&listing->name_cache, layout->vtable_names, &vtables));
    if (listing->wants_vtable_names)
        MPD_TRY_ALLOC(
            mpd_vec_append(&listing->vtable_names, vtables.texts.items, vtables.texts.count),
            self->file.err);
    MPD_TRY(read_counts(self));
    MPD_TRY(read_records(self));
    return mpd_pgo_resolve_targets(listing, first, layout, self->file.err);
}

mpd_status mpd_pgo_read_raw(mpd_pgo_listing *listing, const uint8_t *data, size_t size,
                            uint32_t *version, mpd_error *err) {
    raw_reader self = {.listing = listing,
                       .file = mpd_cursor_over(data, size, "", err),
                       .bytes_left = mpd_expansion_limit(size)};
    do {
        MPD_TRY(read_profile(&self));
        *version = MPD_MAX(*version, self.layout.version);
        while (mpd_cursor_left(&self.file) && data[self.file.position] == 0)
            self.file.position++; /* continuous mode starts each profile on a page */
    } while (mpd_cursor_left(&self.file));
    return MPD_OK;
}
