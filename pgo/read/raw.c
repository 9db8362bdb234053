#include "pgo/read/raw.h"

#include "base/sort.h"
#include "format/limits.h"
#include "pgo/read/raw_targets.h"

/* No run counts this far, so a counter above it has wrapped below zero or is damaged. */
#define MAX_RAW_COUNT (UINT64_C(1) << 56)

typedef struct raw_reader {
    mpd_pgo_listing *listing;
    mpd_pgo_program_finder finder;
    mpd_cursor file;
    uint64_t bytes_left; /* records may share counters, which lets a small file stand for many */
    MPD_VEC(mpd_keyed_row) first_calls; /* timestamp and GUID */

    /* Of the profile at hand. */
    mpd_pgo_raw_layout layout;
    mpd_pgo_names names;
    uint64_t claimed; /* the counters of its records */
} raw_reader;

static bool lies_inside(const mpd_cursor *section, uint64_t offset, uint64_t size) {
    return offset <= mpd_cursor_left(section) && size <= mpd_cursor_left(section) - offset;
}

/* The cause if the function does not fit the profile, or NULL. Counters need not be aligned: on
 * Windows their section starts with a byte that marks it. */
static inline const char *check_function(raw_reader *self, const mpd_pgo_raw_function *function) {
    const mpd_pgo_raw_layout *layout = &self->layout;
    uint64_t size = function->counter_count * layout->counter_size;
    if (!function->name)
        return "a function's name is not among the names";
    if (size <= (layout->has_timestamps ? 8U : 0U))
        return "a function has no counters";
    if (!lies_inside(&layout->counters, function->counter_offset, size))
        return "a function's counters lie outside their section";
    if (!lies_inside(&layout->bitmaps, function->bitmap_offset, function->bitmap_size))
        return "a function's bitmap lies outside its section";
    uint64_t bytes = 8 * (uint64_t)function->counter_count + function->bitmap_size;
    if (bytes > self->bytes_left)
        return "its functions share more counters than any program's do";
    self->bytes_left -= bytes;
    return NULL;
}

/* NULL if memory ran out. */
static inline const uint64_t *decode_counts(raw_reader *self, const uint8_t *bytes, size_t count) {
    const mpd_pgo_raw_layout *layout = &self->layout;
    if (layout->counter_size == 8 && layout->is_big_endian == (BYTE_ORDER == BIG_ENDIAN) &&
        (uintptr_t)bytes % 8 == 0)
        return (const uint64_t *)(const void *)bytes;
    uint64_t *counts = mpd_arena_array(&self->listing->storage, uint64_t, count);
    for (size_t i = 0; counts && i < count; i++) /* running a block clears its single byte */
        counts[i] = layout->counter_size == 1 ? bytes[i] == 0
                                              : mpd_pgo_load_field(layout, bytes + 8 * i, 8);
    return counts;
}

/* Clears `*keeps` if the record is to be left out. */
static mpd_status check_wrapping(raw_reader *self, const mpd_pgo_record *record,
                                 const uint8_t *bytes, bool *keeps) {
    mpd_pgo_listing *listing = self->listing;
    size_t at = 0;
    while (at < record->counter_count && record->counts[at] <= MAX_RAW_COUNT)
        at++;
    if (at == record->counter_count)
        return MPD_OK;
    if (listing->wrapping == MPD_PGO_REFUSE_WRAPPED)
        return mpd_fail(self->file.err, MPD_E_CORRUPT,
                        "byte %zu: the count %" PRIu64 " of %s is more than a run can reach, so it "
                        "has wrapped or is damaged; only that function is lost if bad inputs can "
                        "be skipped",
                        (size_t)(bytes - self->file.data) + 8 * at, record->counts[at],
                        record->name);
    MPD_TRY_ALLOC(mpd_vec_push(&listing->wrapped, record->name), self->file.err);
    *keeps = listing->wrapping == MPD_PGO_KEEP_WRAPPED;
    return MPD_OK;
}

static bool lacks_value_data(const raw_reader *self) {
    const mpd_cursor *file = &self->file;
    return file->position == self->layout.values_at &&
           mpd_load(file->data + file->position, MPD_MIN(mpd_cursor_left(file), 4)) == 0;
}

/* `declared` is the record's field with its numbers of sites. */
static mpd_status read_values(raw_reader *self, const uint8_t *declared, mpd_pgo_record *record) {
    const mpd_pgo_raw_layout *layout = &self->layout;
    if (lacks_value_data(self))
        return mpd_fail(self->file.err, MPD_E_CORRUPT,
                        "byte %zu: the value data is missing; copy the file again or, as "
                        "continuous mode writes none, compile with -mllvm -disable-vp",
                        self->file.position);
    MPD_TRY(mpd_pgo_read_sites(self->listing, &self->file, layout->is_big_endian, record));
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++) {
        if (record->site_counts[kind] !=
            (kind < layout->value_kinds ? mpd_pgo_load_field(layout, declared + 2 * kind, 2) : 0))
            return mpd_cursor_fail(&self->file,
                                   "a function does not have the sites that it declares");
    }
    return MPD_OK;
}

/* Of a function that has been checked. `sites` is as for read_values, or NULL if it has none. */
__attribute__((always_inline)) static inline mpd_status
read_function(raw_reader *self, const mpd_pgo_raw_function *function, const uint8_t *sites) {
    mpd_pgo_listing *listing = self->listing;
    const mpd_pgo_raw_layout *layout = &self->layout;
    mpd_error *err = self->file.err;
    const uint8_t *bytes =
        layout->counters.data + layout->counters.position + function->counter_offset;
    size_t count = function->counter_count;
    if (layout->has_timestamps) {
        mpd_keyed_row call = {mpd_pgo_load_field(layout, bytes, 8), function->guid, 0};
        if (call.high && call.high != UINT64_MAX) /* which single bytes start out as */
            MPD_TRY_ALLOC(mpd_vec_push(&self->first_calls, call), err);
        bytes += 8;
        count -= 8 / layout->counter_size;
    }
    const uint64_t *counts = decode_counts(self, bytes, count);
    MPD_TRY_ALLOC(counts, err);
    uint64_t counted = 0;
    for (size_t i = 0; i < count; i++)
        counted |= counts[i];
    if (!sites && !function->bitmap_size && counted < MAX_RAW_COUNT) {
        const mpd_pgo_row *row = mpd_pgo_sum_find(listing->known, function->guid, function->hash);
        if (row && row->plain_count == count)
            return mpd_pgo_list_increment(listing, row, counted ? counts : NULL)
                       ? MPD_OK
                       : mpd_out_of_memory(err);
    }
    mpd_pgo_record record = {.name = function->name,
                             .guid = function->guid,
                             .hash = function->hash,
                             .counts = counts,
                             .counter_count = count,
                             .bitmap = layout->bitmaps.data + layout->bitmaps.position +
                                       function->bitmap_offset,
                             .bitmap_size = function->bitmap_size};
    bool keeps = true;
    MPD_TRY(check_wrapping(self, &record, bytes, &keeps));
    if (sites)
        MPD_TRY(read_values(self, sites, &record));
    MPD_TRY_ALLOC(!keeps || mpd_pgo_list_record(listing, &record), err);
    return MPD_OK;
}

static mpd_status read_records(raw_reader *self) {
    const mpd_pgo_raw_layout *layout = &self->layout;
    size_t size = mpd_cursor_left(&layout->records);
    self->claimed = 0;
    for (size_t offset = 0; offset < size; offset += layout->record_size) {
        mpd_pgo_raw_function function = mpd_pgo_load_function(layout, offset);
        function.name = mpd_pgo_find_name(&self->names, function.guid);
        const char *damage = check_function(self, &function);
        if (damage)
            return mpd_fail(self->file.err, MPD_E_CORRUPT,
                            "byte %zu: the list of functions is damaged: %s; copy the file again "
                            "or, if LLVM_PROFILE_FILE has %%c, add %%m, so that an instrumented "
                            "library does not write over it",
                            layout->records.position + offset, damage);
        self->claimed += function.counter_count;
        const uint8_t *sites =
            layout->records.data + layout->records.position + offset + layout->counts_at + 4;
        bool has_sites = mpd_load(sites, 4) || (layout->value_kinds > 2 && mpd_load(sites + 4, 2));
        MPD_TRY(read_function(self, &function, has_sites ? sites : NULL));
    }
    return MPD_OK;
}

static uint64_t count_nonzero(const uint8_t *bytes, size_t size) {
    uint64_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] != 0;
    return count;
}

/* Whether the counters that no record claims have counted. Linkers pad the section with zeros,
 * which cannot be told from single bytes that ran. The records have been checked. */
static bool has_unclaimed_counts(const mpd_pgo_raw_layout *layout) {
    if (layout->counter_size == 1)
        return false;
    const uint8_t *counters = layout->counters.data + layout->counters.position;
    uint64_t claimed = 0;
    for (size_t at = 0; at < mpd_cursor_left(&layout->records); at += layout->record_size) {
        mpd_pgo_raw_function function = mpd_pgo_load_function(layout, at);
        claimed +=
            count_nonzero(counters + function.counter_offset, 8 * (size_t)function.counter_count);
    }
    return count_nonzero(counters, mpd_cursor_left(&layout->counters)) > claimed;
}

static mpd_status correlate(raw_reader *self, const char *build_id) {
    mpd_pgo_listing *listing = self->listing;
    const mpd_pgo_raw_layout *layout = &self->layout;
    mpd_error *err = self->file.err;
    const mpd_pgo_program *program = NULL;
    MPD_TRY(self->finder.find(self->finder.user, build_id, layout, &program, err));
    const char *misfit = program->counter_section_size == mpd_cursor_left(&layout->counters)
                             ? NULL
                             : "the numbers of counters differ";
    listing->lacks_bitmaps |= mpd_cursor_left(&layout->bitmaps) && !program->has_bitmaps;
    for (size_t i = 0; !misfit && i < program->functions.count; i++) {
        const mpd_pgo_raw_function *function = &program->functions.items[i];
        misfit = check_function(self, function);
        if (!misfit)
            MPD_TRY(read_function(self, function, NULL));
    }
    if (misfit)
        return mpd_fail(err, MPD_E_BINARY,
                        "byte %zu: the counters do not fit %s, as %s; correlate them with the very "
                        "build that ran",
                        layout->counters.position, program->path, misfit);
    return MPD_OK;
}

static mpd_status read_profile(raw_reader *self) {
    mpd_pgo_listing *listing = self->listing;
    mpd_pgo_raw_layout *layout = &self->layout;
    mpd_pgo_names vtables;
    size_t first = listing->records.count;
    size_t first_id = listing->binary_ids.count;
    MPD_TRY(mpd_pgo_read_raw_layout(listing, &self->file, layout));
    MPD_TRY(mpd_pgo_read_binary_ids(listing, layout->binary_ids, layout->is_big_endian));
    MPD_TRY(mpd_pgo_decode_names(&listing->name_cache, layout->names, &self->names));
    MPD_TRY(mpd_pgo_decode_names(&listing->name_cache, layout->vtable_names, &vtables));
    for (size_t i = 0; listing->wants_vtable_names && i < vtables.list.count; i++)
        MPD_TRY_ALLOC(mpd_vec_push(&listing->vtable_names, vtables.list.items[i].text),
                      self->file.err);
    MPD_TRY(read_records(self));
    if (self->file.position > layout->values_at && first < listing->records.count)
        MPD_TRY(mpd_pgo_resolve_targets(listing, first, layout, self->file.err));
    bool has_more = self->claimed < mpd_cursor_left(&layout->counters) / layout->counter_size;
    if (layout->needs_program || (has_more && self->finder.is_named))
        return correlate(self, first_id < listing->binary_ids.count
                                   ? listing->binary_ids.items[first_id]
                                   : NULL);
    listing->lacks_functions |= has_more && has_unclaimed_counts(layout);
    return MPD_OK;
}

/* All profiles of a file make one trace. False if memory ran out. */
static bool add_trace(raw_reader *self) {
    mpd_pgo_listing *listing = self->listing;
    size_t count = self->first_calls.count;
    uint64_t *functions = mpd_arena_array(&listing->storage, uint64_t, count);
    if (!functions || !mpd_sort_keyed_rows(self->first_calls.items, count))
        return false;
    for (size_t i = 0; i < count; i++)
        functions[i] = self->first_calls.items[i].low;
    listing->traces_seen = 1;
    return mpd_vec_push(&listing->traces, (mpd_pgo_trace){1, functions, count});
}

static mpd_status read_profiles(raw_reader *self) {
    mpd_cursor *file = &self->file;
    do {
        MPD_TRY(read_profile(self));
        while (mpd_cursor_left(file) && file->data[file->position] == 0)
            file->position++; /* continuous mode starts each profile on a page */
    } while (mpd_cursor_left(file));
    MPD_TRY_ALLOC(self->first_calls.count == 0 || add_trace(self), file->err);
    return MPD_OK;
}

mpd_status mpd_pgo_read_raw(mpd_pgo_listing *listing, const uint8_t *data, size_t size,
                            mpd_pgo_program_finder finder, mpd_error *err) {
    raw_reader self = {.listing = listing,
                       .finder = finder,
                       .file = mpd_cursor_over(data, size, "", err),
                       .bytes_left = mpd_expansion_limit(size)};
    mpd_status status = read_profiles(&self);
    free(self.first_calls.items);
    return status;
}
