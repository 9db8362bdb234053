/* The extensible binary format. Its table of sections comes first, so they are made in memory. */
#include "base/sort.h"
#include "sample/layout.h"
#include "sample/profile.h"
#include "sample/write/binary.h"
#include "sample/write/writers.h"

#include <zlib.h>

enum {
    MAX_SECTIONS = 9
};

typedef struct section {
    mpd_sample_section_type type;
    uint64_t flags, offset;
    mpd_buffer bytes;
} section;

/* A function that is not an inlinee. */
typedef struct entry {
    const mpd_sample_function *function;
    uint64_t key, offset;
} entry;

typedef struct encoder {
    const mpd_sample_profile *profile;
    uint32_t flags;
    bool has_contexts;
    mpd_error *err;
    entry *entries; /* in the profile's order */
    entry **listed; /* in the order of the offsets: by context, if there are contexts */
    section sections[MAX_SECTIONS]; /* in the table's order */
    size_t section_count;
} encoder;

static mpd_buffer *add_section(encoder *self, mpd_sample_section_type type, uint64_t flags) {
    section *added = &self->sections[self->section_count++];
    *added = (section){.type = type, .flags = flags};
    return &added->bytes;
}

static int compare_entries(const void *a, const void *b) {
    return mpd_sample_compare_contexts((*(entry *const *)a)->function,
                                       (*(entry *const *)b)->function);
}

static mpd_status list_entries(encoder *self) {
    size_t count = self->profile->function_count;
    self->entries = mpd_new_array(entry, count);
    self->listed = mpd_new_array(entry *, count);
    MPD_TRY_ALLOC(self->entries && self->listed, self->err);
    for (size_t i = 0; i < count; i++) {
        const mpd_sample_function *function = self->profile->functions[i];
        self->entries[i] = (entry){.function = function, .key = function->name->rank};
        self->listed[i] = &self->entries[i];
    }
    if (self->has_contexts) {
        mpd_sort(self->listed, count, sizeof *self->listed, compare_entries);
        for (size_t i = 0; i < count; i++)
            self->listed[i]->key = i;
    }
    return MPD_OK;
}

static mpd_status add_summary(encoder *self) {
    uint64_t kinds = self->profile->kinds;
    uint64_t flags = (kinds & MPD_SAMPLE_PARTIAL ? MPD_SUMMARY_PARTIAL : 0) |
                     (kinds & MPD_SAMPLE_CONTEXTS ? MPD_SUMMARY_CONTEXTS : 0) |
                     (kinds & MPD_SAMPLE_FLOW_SENSITIVE ? MPD_SUMMARY_FLOW_SENSITIVE : 0) |
                     (kinds & MPD_SAMPLE_PREINLINED ? MPD_SUMMARY_PREINLINED : 0) |
                     (self->flags & MPD_SAMPLE_WRITE_VTABLES ? MPD_SUMMARY_VTABLES : 0);
    return mpd_sample_encode_summary(add_section(self, MPD_PART_SUMMARY, flags), self->profile,
                                     self->err);
}

/* LLVM does not flag the suffixes of names that it hashes, and the flag changes what clang does. */
static void add_names(encoder *self) {
    uint64_t kinds = self->profile->kinds;
    bool hashes_now = self->flags & MPD_SAMPLE_HASH_NAMES && !(kinds & MPD_SAMPLE_HASHED);
    bool as_hashes = hashes_now || kinds & MPD_SAMPLE_HASHED;
    uint64_t flags = (as_hashes ? MPD_NAMES_HASHED | MPD_NAMES_FIXED_SIZE : 0) |
                     (kinds & MPD_SAMPLE_UNIQUE_NAMES && !hashes_now ? MPD_NAMES_UNIQUE : 0);
    mpd_sample_encode_names(add_section(self, MPD_PART_NAMES, flags), self->profile, as_hashes);
}

static void add_contexts(encoder *self) {
    mpd_buffer *out = add_section(self, MPD_PART_CONTEXTS, 0);
    size_t count = self->has_contexts ? self->profile->function_count : 0;
    mpd_put_varint(out, count);
    for (size_t i = 0; i < count; i++) {
        const mpd_sample_function *function = self->listed[i]->function;
        mpd_put_varint(out, function->caller_count + 1);
        for (size_t k = 0; k < function->caller_count; k++) {
            mpd_put_varint(out, function->callers[k].name->rank);
            mpd_sample_encode_location(out, function->callers[k].location);
        }
        mpd_put_varint(out, function->name->rank);
        mpd_sample_encode_location(out, (mpd_sample_location){0});
    }
}

static bool belongs(const encoder *self, const entry *candidate, uint64_t flat) {
    return !(self->flags & MPD_SAMPLE_SPLIT) || !candidate->function->inlinees == (flat != 0);
}

/* `flat` is MPD_PART_FLAT or 0. */
static void add_functions(encoder *self, uint64_t flat) {
    mpd_buffer *offsets =
        add_section(self, MPD_PART_OFFSETS, flat | (self->has_contexts ? MPD_OFFSETS_ORDERED : 0));
    mpd_buffer *out = add_section(self, MPD_PART_FUNCTIONS, flat);
    size_t count = 0;
    for (size_t i = 0; i < self->profile->function_count; i++) {
        entry *next = &self->entries[i];
        if (!belongs(self, next, flat))
            continue;
        count++;
        next->offset = out->count;
        mpd_sample_encode_function(out, next->function, next->key,
                                   self->flags & MPD_SAMPLE_WRITE_VTABLES);
    }
    mpd_put_varint(offsets, count);
    for (size_t i = 0; i < self->profile->function_count; i++) {
        if (belongs(self, self->listed[i], flat)) {
            mpd_put_varint(offsets, self->listed[i]->key);
            mpd_put_varint(offsets, self->listed[i]->offset);
        }
    }
}

static void add_symbols(encoder *self) {
    mpd_buffer *out = add_section(self, MPD_PART_SYMBOLS, 0);
    for (size_t i = 0; i < self->profile->symbol_count; i++)
        mpd_put(out, self->profile->symbols[i], strlen(self->profile->symbols[i]) + 1);
}

static void add_metadata(encoder *self) {
    uint64_t kinds = self->profile->kinds;
    uint64_t flags =
        (kinds & MPD_SAMPLE_PROBES ? MPD_METADATA_PROBES : 0) |
        (kinds & (MPD_SAMPLE_CONTEXTS | MPD_SAMPLE_PREINLINED) ? MPD_METADATA_ATTRIBUTES : 0);
    mpd_buffer *out = add_section(self, MPD_PART_METADATA, flags);
    for (size_t i = 0; flags && i < self->profile->function_count; i++) {
        const mpd_sample_function *root = self->entries[i].function;
        for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at)) {
            if (at != root)
                mpd_sample_encode_location(out, at->location);
            mpd_put_varint(out, at == root ? self->entries[i].key : at->name->rank);
            if (flags & MPD_METADATA_PROBES)
                mpd_put_varint(out, at->checksum);
            if (flags & MPD_METADATA_ATTRIBUTES)
                mpd_put_varint(out, at->attributes);
            if (self->has_contexts)
                break;
            mpd_sample_encode_inlinee_count(out, at);
        }
    }
}

static void pack(section *plain) {
    plain->flags |= MPD_PART_COMPRESSED;
    mpd_buffer *bytes = &plain->bytes;
    if (!bytes->count || bytes->failed)
        return;
    uLongf size = compressBound(bytes->count);
    uint8_t *packed = malloc(size);
    if (packed && compress(packed, &size, bytes->items, bytes->count) == Z_OK) {
        size_t plain_size = bytes->count;
        bytes->count = 0;
        mpd_put_varint(bytes, plain_size);
        mpd_put_varint(bytes, size);
        mpd_put(bytes, packed, size);
    } else {
        bytes->failed = true;
    }
    free(packed);
}

/* The table lists offsets before their functions, because the compiler needs them first. In the
 * file they come after them, and in the usual layout after the symbols too. */
static void order_as_stored(encoder *self, section **order) {
    for (size_t i = 0; i < self->section_count; i++)
        order[i] = &self->sections[i];
    for (size_t i = 0; i < self->section_count; i++) {
        if (self->sections[i].type != MPD_PART_OFFSETS)
            continue;
        size_t passed = self->flags & MPD_SAMPLE_SPLIT ? 1 : 2;
        memmove(&order[i], &order[i + 1], passed * sizeof *order);
        order[i + passed] = &self->sections[i];
    }
}

static mpd_status put_file(encoder *self, mpd_sink *sink) {
    mpd_buffer *out = &sink->pending;
    mpd_put_varint(out, MPD_SAMPLE_MAGIC(MPD_MAGIC_EXTENSIBLE));
    mpd_put_varint(out, MPD_SAMPLE_FILE_VERSION);
    mpd_put_u64(out, self->section_count);
    section *order[MAX_SECTIONS];
    order_as_stored(self, order);
    uint64_t offset = out->count + self->section_count * MPD_SAMPLE_SECTION_ROW_SIZE;
    for (size_t i = 0; i < self->section_count; i++) {
        if (self->flags & MPD_SAMPLE_COMPRESS)
            pack(order[i]);
        MPD_TRY_ALLOC(!order[i]->bytes.failed, self->err);
        order[i]->offset = offset;
        offset += order[i]->bytes.count;
    }
    for (size_t i = 0; i < self->section_count; i++) {
        mpd_put_u64(out, self->sections[i].type);
        mpd_put_u64(out, self->sections[i].flags);
        mpd_put_u64(out, self->sections[i].offset);
        mpd_put_u64(out, self->sections[i].bytes.count);
    }
    for (size_t i = 0; i < self->section_count; i++) {
        if (sink->stream)
            MPD_TRY(mpd_sink_write(sink, order[i]->bytes.items, order[i]->bytes.count));
        else
            sink->written += order[i]->bytes.count;
    }
    return mpd_sample_drain(sink);
}

static mpd_status encode(encoder *self, mpd_sink *sink) {
    bool is_split = self->flags & MPD_SAMPLE_SPLIT;
    MPD_TRY(list_entries(self));
    MPD_TRY(add_summary(self));
    add_names(self);
    if (self->has_contexts || !is_split)
        add_contexts(self);
    add_functions(self, 0);
    if (is_split)
        add_functions(self, MPD_PART_FLAT);
    add_symbols(self);
    add_metadata(self);
    return put_file(self, sink);
}

mpd_status mpd_sample_write_extensible(mpd_sink *sink, const mpd_sample_profile *profile,
                                       uint32_t flags) {
    encoder self = {.profile = profile,
                    .flags = flags,
                    .has_contexts = profile->kinds & MPD_SAMPLE_CONTEXTS,
                    .err = sink->err};
    mpd_status status = encode(&self, sink);
    for (size_t i = 0; i < self.section_count; i++)
        free(self.sections[i].bytes.items);
    free(self.entries);
    free(self.listed);
    return status;
}
