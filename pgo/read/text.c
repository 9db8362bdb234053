/* LLVM's text format for counters. */
#include "format/ids.h"
#include "pgo/read/listing.h"
#include "pgo/text_syntax.h"

#include <strings.h>

typedef struct text_reader {
    mpd_pgo_listing *listing;
    mpd_pgo_text line, rest;
    size_t line_number;
    mpd_error *err;
} text_reader;

static const struct {
    const char *name;
    uint64_t sets, clears;
} flags[] = {
    {":fe", MPD_PGO_STATED_FRONT_END, 0},
    {":ir", MPD_PGO_IR, 0},
    {":csir", MPD_PGO_IR | MPD_PGO_CONTEXT_SENSITIVE, 0},
    {":entry_first", MPD_PGO_ENTRY_FIRST, 0},
    {":not_entry_first", 0, MPD_PGO_ENTRY_FIRST},
    {":instrument_loop_entries", MPD_PGO_LOOP_ENTRIES, 0},
    {":single_byte_coverage", MPD_PGO_SINGLE_BYTE, 0},
};

/* It starts with a flag, or with a name and a hash, and a number of counters if the name could open
 * YAML. No heap profile starts with any of these. */
bool mpd_pgo_starts_like_text(const char *start, size_t size) {
    mpd_pgo_text rest = {start, size};
    size_t lines = 0;
    uint64_t number = 0;
    mpd_pgo_text name = mpd_pgo_next_line(&rest, &lines);
    if (name.size == 0 || name.start[0] == ':')
        return name.size > 0;
    return !memchr(name.start, 0, name.size) &&
           mpd_pgo_parse_number(mpd_pgo_next_line(&rest, &lines), true, &number) &&
           (mpd_pgo_is_plain_name(name) ||
            mpd_pgo_parse_number(mpd_pgo_next_line(&rest, &lines), false, &number));
}

static void advance(text_reader *self) {
    self->line = mpd_pgo_next_line(&self->rest, &self->line_number);
}

static mpd_status expected(const text_reader *self, const char *what) {
    if (self->line.size == 0)
        return mpd_fail(self->err, MPD_E_CORRUPT,
                        "line %zu: the text PGO profile ends where %s should follow; copy the file "
                        "again",
                        self->line_number, what);
    return mpd_fail(self->err, MPD_E_CORRUPT,
                    "line %zu: the text PGO profile has '%.*s' in place of %s; correct the file",
                    self->line_number, (int)MPD_MIN(self->line.size, 80), self->line.start, what);
}

static mpd_status read_number(text_reader *self, bool with_prefix, uint64_t most, const char *what,
                              uint64_t *out) {
    if (!mpd_pgo_parse_number(self->line, with_prefix, out) || *out > most)
        return expected(self, what);
    advance(self);
    return MPD_OK;
}

/* Room for `count` items, each of which takes a line after the present one. */
static mpd_status take_room(text_reader *self, uint64_t count, size_t item_size, void **out) {
    if (count > (self->rest.size + 1) / 2)
        return mpd_fail(self->err, MPD_E_CORRUPT,
                        "line %zu: the text PGO profile ends before the %" PRIu64
                        " lines that this one announces; copy the file again",
                        self->line_number, count);
    *out = mpd_arena_alloc(&self->listing->storage, count, item_size);
    MPD_TRY_ALLOC(*out, self->err);
    advance(self);
    return MPD_OK;
}

static mpd_status start_list(text_reader *self, uint64_t least, const char *what, size_t item_size,
                             size_t *count, void **items) {
    uint64_t number = 0;
    if (!mpd_pgo_parse_number(self->line, false, &number) || number < least)
        return expected(self, what);
    *count = number;
    return take_room(self, number, item_size, items);
}

static bool is_word(mpd_pgo_text text, const char *word) {
    return text.size == strlen(word) && strncasecmp(text.start, word, text.size) == 0;
}

/* The names are parted by commas. */
static mpd_status read_trace(text_reader *self) {
    mpd_pgo_trace trace = {0};
    MPD_TRY(read_number(self, true, UINT64_MAX, "a trace's weight", &trace.weight));
    mpd_pgo_text rest = self->line;
    if (rest.size == 0)
        return expected(self, "the functions of a trace");
    mpd_u64s *guids = &self->listing->scratch;
    while (rest.size) {
        const char *comma = memchr(rest.start, ',', rest.size);
        size_t size = comma ? (size_t)(comma - rest.start) : rest.size;
        mpd_pgo_text name = mpd_pgo_trim((mpd_pgo_text){rest.start, size});
        MPD_TRY_ALLOC(mpd_vec_reserve(guids, trace.function_count + 1), self->err);
        if (name.size)
            guids->items[trace.function_count++] = mpd_guid_of_bytes(name.start, name.size);
        size += comma != NULL;
        rest = (mpd_pgo_text){rest.start + size, rest.size - size};
    }
    trace.functions = mpd_arena_copy(&self->listing->storage, guids->items,
                                     trace.function_count * sizeof(uint64_t));
    MPD_TRY_ALLOC(trace.functions && mpd_vec_push(&self->listing->traces, trace), self->err);
    advance(self);
    return MPD_OK;
}

static mpd_status read_traces(text_reader *self) {
    mpd_pgo_listing *listing = self->listing;
    uint64_t count = 0;
    listing->kinds |= MPD_PGO_TEMPORAL;
    listing->traces_are_weighted = true;
    MPD_TRY(read_number(self, true, UINT64_MAX, "a number of traces", &count));
    MPD_TRY(read_number(self, true, UINT64_MAX, "a number of traces seen", &listing->traces_seen));
    for (; count; count--)
        MPD_TRY(read_trace(self));
    return MPD_OK;
}

static mpd_status read_flags(text_reader *self) {
    while (self->line.size && self->line.start[0] == ':') {
        mpd_pgo_text word = mpd_pgo_trim(self->line);
        if (is_word(word, ":temporal_prof_traces")) {
            advance(self);
            MPD_TRY(read_traces(self));
            continue;
        }
        size_t i = 0;
        while (i < MPD_COUNT_OF(flags) && !is_word(word, flags[i].name))
            i++;
        if (i == MPD_COUNT_OF(flags))
            return expected(self, "a flag such as :ir or :fe");
        self->listing->kinds = (self->listing->kinds | flags[i].sets) & ~flags[i].clears;
        advance(self);
    }
    if (self->listing->kinds & MPD_PGO_IR)
        self->listing->kinds &= ~(uint64_t)MPD_PGO_STATED_FRONT_END;
    return MPD_OK;
}

static mpd_status copy_name(text_reader *self, mpd_pgo_text name, const char **out) {
    if (name.size == 0 || name.size > MPD_MAX_NAME_SIZE || memchr(name.start, 0, name.size))
        return expected(self, "a name of at most 1 MiB without a NUL");
    *out = mpd_arena_copy(&self->listing->storage, name.start, name.size);
    MPD_TRY_ALLOC(*out, self->err);
    return MPD_OK;
}

static mpd_status read_target(text_reader *self, mpd_pgo_text name, uint64_t kind, uint64_t *guid) {
    mpd_pgo_listing *listing = self->listing;
    const char *text = NULL;
    MPD_TRY(copy_name(self, name, &text));
    *guid = strcmp(text, MPD_PGO_UNKNOWN_TARGET) == 0 ? 0 : mpd_guid_of_bytes(text, name.size);
    if (*guid && kind == MPD_PGO_VTABLE_TARGETS && listing->wants_vtable_names) {
        if (strchr(text, 1))
            return expected(self, "a vtable's name without the byte 0x01");
        MPD_TRY_ALLOC(mpd_vec_push(&listing->vtable_names, text), self->err);
    }
    if (*guid && kind == MPD_PGO_CALL_TARGETS && listing->wants_callee_names)
        MPD_TRY_ALLOC(mpd_vec_push(&listing->callee_names, text), self->err);
    return MPD_OK;
}

static mpd_status read_value(text_reader *self, uint64_t kind, mpd_pgo_value *value) {
    mpd_pgo_text line = self->line;
    const char *colon = memrchr(line.start, ':', line.size);
    if (!colon)
        return expected(self, "VALUE:COUNT");
    mpd_pgo_text subject = {line.start, (size_t)(colon - line.start)};
    mpd_pgo_text count = {colon + 1, line.size - subject.size - 1};
    if (!mpd_pgo_parse_number(count, false, &value->count))
        return expected(self, "VALUE:COUNT");
    if (kind != MPD_PGO_MEMORY_SIZES)
        MPD_TRY(read_target(self, subject, kind, &value->value));
    else if (!mpd_pgo_parse_number(subject, false, &value->value))
        return expected(self, "SIZE:COUNT");
    advance(self);
    return MPD_OK;
}

static mpd_status read_site(text_reader *self, uint64_t kind, mpd_pgo_site *site) {
    size_t line_number = self->line_number;
    void *room = NULL;
    MPD_TRY(start_list(self, 0, "a number of values", sizeof(mpd_pgo_value), &site->value_count,
                       &room));
    mpd_pgo_value *values = room;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list that is not empty has room */
    site->values = values;
    for (size_t i = 0; i < site->value_count; i++)
        MPD_TRY(read_value(self, kind, &values[i]));
    bool repeats = false;
    if (kind == MPD_PGO_MEMORY_SIZES)
        MPD_TRY(mpd_pgo_has_repeated_size(self->listing, site, &repeats, self->err));
    if (repeats)
        return mpd_fail(self->err, MPD_E_CORRUPT,
                        "line %zu: this site of the text PGO profile lists one size twice; "
                        "correct the file",
                        line_number);
    return MPD_OK;
}

static mpd_status read_kind(text_reader *self, mpd_pgo_record *record) {
    uint64_t kind = 0;
    if (!mpd_pgo_parse_number(self->line, false, &kind) || kind >= MPD_PGO_VALUE_KIND_COUNT ||
        record->sites[kind])
        return expected(self, "a new kind of value, from 0 to 2");
    advance(self);
    void *room = NULL;
    MPD_TRY(start_list(self, 0, "a number of sites", sizeof(mpd_pgo_site),
                       &record->site_counts[kind], &room));
    mpd_pgo_site *sites = room;
    record->sites[kind] = sites;
    for (size_t i = 0; i < record->site_counts[kind]; i++)
        MPD_TRY(read_site(self, kind, &sites[i]));
    return MPD_OK;
}

static mpd_status read_kinds(text_reader *self, mpd_pgo_record *record) {
    uint64_t kinds = 0;
    if (!mpd_pgo_parse_number(self->line, false, &kinds))
        return MPD_OK; /* the next function's name, or the end */
    if (kinds == 0 || kinds > MPD_PGO_VALUE_KIND_COUNT)
        return expected(self, "a name, or a number of kinds of value from 1 to 3");
    for (advance(self); kinds; kinds--)
        MPD_TRY(read_kind(self, record));
    return MPD_OK;
}

static mpd_status read_bitmap(text_reader *self, mpd_pgo_record *record) {
    uint64_t size = 0;
    if (!mpd_pgo_parse_bitmap_size(self->line, &size))
        return MPD_OK;
    void *room = NULL;
    MPD_TRY(take_room(self, size, 1, &room));
    uint8_t *bitmap = room;
    for (size_t i = 0; i < size; i++) {
        uint64_t byte = 0;
        MPD_TRY(read_number(self, true, UINT8_MAX, "a byte of a bitmap", &byte));
        bitmap[i] = (uint8_t)byte;
    }
    record->bitmap = bitmap;
    record->bitmap_size = size;
    return MPD_OK;
}

static mpd_status read_record(text_reader *self) {
    mpd_pgo_record record = {.guid = mpd_guid_of_bytes(self->line.start, self->line.size)};
    MPD_TRY(copy_name(self, self->line, &record.name));
    advance(self);
    MPD_TRY(read_number(self, true, UINT64_MAX, "a function's hash", &record.hash));
    void *room = NULL;
    MPD_TRY(start_list(self, 1, "a number of counters, from 1", sizeof(uint64_t),
                       &record.counter_count, &room));
    uint64_t *counts = room;
    record.counts = counts;
    for (size_t i = 0; i < record.counter_count; i++)
        MPD_TRY(read_number(self, false, UINT64_MAX, "a count", &counts[i]));
    MPD_TRY(read_bitmap(self, &record));
    MPD_TRY(read_kinds(self, &record));
    MPD_TRY_ALLOC(mpd_pgo_list_record(self->listing, &record), self->err);
    return MPD_OK;
}

mpd_status mpd_pgo_read_text(mpd_pgo_listing *listing, const uint8_t *data, size_t size,
                             mpd_error *err) {
    text_reader self = {.listing = listing, .rest = {(const char *)data, size}, .err = err};
    advance(&self);
    MPD_TRY(read_flags(&self));
    while (self.line.size)
        MPD_TRY(read_record(&self));
    return MPD_OK;
}
