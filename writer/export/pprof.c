/* pprof's profile.proto, in gzip. A location is a chain, so inlined frames stay together. A pprof
 * function has one file, so there is one for each of a function's files. Ids are rows plus one,
 * since 0 means none. */
#include "summary/context_rows.h"
#include "summary/missing_frames.h"
#include "writer/export/formats.h"

#include <mpdata/place.h>

#include <zlib.h>

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2
};
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14
};
enum {
    TYPE_NAME = 1,
    TYPE_UNIT = 2
};
enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3
};
enum {
    LABEL_KEY = 1,
    LABEL_TEXT = 2
};
enum {
    MAPPING_ID = 1,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4
};
enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    LINE_COLUMN = 3
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_LINKAGE_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_LINE = 5
};

/* In the order of a sample's values. pprof's own name for live bytes is inuse_space. */
static const struct {
    mpd_export_value value;
    const char *name, *unit;
} sample_types[MPD_EXPORT_VALUE_COUNT] = {{MPD_VALUE_ALLOCATIONS, "alloc_objects", "count"},
                                          {MPD_VALUE_BYTES, "alloc_space", "bytes"},
                                          {MPD_VALUE_COLD_BYTES, "cold_space", "bytes"},
                                          {MPD_VALUE_PEAK_BYTES, "peak_space", "bytes"},
                                          {MPD_VALUE_LIVE_BYTES, "inuse_space", "bytes"},
                                          {MPD_VALUE_HELD_BYTES, "held_space", "bytes"}};

enum {
    ONLY_MAPPING = 1,
    BATCH_SIZE = 64 << 10,
    GZIP_WINDOW = 15 + 16,
    GZIP_MEMORY = 8
};

typedef struct pprof_function {
    /* Of the profile's functions, and of the strings. Without a row, the string is its name. */
    uint32_t row, file;
} pprof_function;

/* What a frame becomes. */
typedef struct pprof_line {
    uint32_t function_id, number; /* the id is 0 until the frame is met */
} pprof_line;

typedef struct pprof_writer {
    mpd_exporter *exporter;
    const mpd_tables *tables;
    mpd_error *err;
    mpd_buffer profile, message, part;               /* each is put into the one before */
    mpd_export_value values[MPD_EXPORT_VALUE_COUNT]; /* those that each sample has */
    size_t value_count;
    uint32_t class_key, class_names[MPD_HOT + 1]; /* numbers of strings */
    bool *chain_is_used;
    pprof_line *lines; /* for each of the profile's locations */
    uint64_t last_location;
    mpd_intern functions; /* of pprof_function */
    z_stream gzip;
} pprof_writer;

static void put_number(mpd_buffer *out, unsigned field, uint64_t value) {
    mpd_put_varint(out, field << 3 | WIRE_VARINT);
    mpd_put_varint(out, value);
}

static void put_bytes(mpd_buffer *out, unsigned field, const void *data, size_t size) {
    mpd_put_varint(out, field << 3 | WIRE_BYTES);
    mpd_put_varint(out, size);
    mpd_put(out, data, size);
}

/* Empties `inner`. */
static void put_nested(mpd_buffer *out, unsigned field, mpd_buffer *inner) {
    put_bytes(out, field, inner->items, inner->count);
    out->failed |= inner->failed;
    inner->count = 0;
}

static mpd_status compress_profile(pprof_writer *self, int flush) {
    MPD_TRY_ALLOC(!self->profile.failed, self->err);
    self->gzip.next_in = self->profile.items;
    self->gzip.avail_in = (uInt)self->profile.count;
    self->profile.count = 0;
    do {
        uint8_t chunk[1 << 14];
        self->gzip.next_out = chunk;
        self->gzip.avail_out = sizeof chunk;
        deflate(&self->gzip, flush);
        self->gzip.next_out = NULL;
        MPD_TRY(mpd_sink_write(&self->exporter->sink, chunk, sizeof chunk - self->gzip.avail_out));
    } while (self->gzip.avail_out == 0);
    return MPD_OK;
}

static mpd_status drain(pprof_writer *self) {
    return self->profile.count < BATCH_SIZE ? MPD_OK : compress_profile(self, Z_NO_FLUSH);
}

static mpd_status end_message(pprof_writer *self, unsigned field) {
    put_nested(&self->profile, field, &self->message);
    return drain(self);
}

static mpd_status put_string(pprof_writer *self, mpd_buffer *out, unsigned field,
                             const char *text) {
    uint32_t number = mpd_export_string(self->exporter, text);
    MPD_TRY_ALLOC(number != MPD_NONE, self->err);
    put_number(out, field, number);
    return MPD_OK;
}

/* pprof prints comments above its reports. */
static mpd_status mark_estimate(pprof_writer *self, const char *name) {
    char text[128];
    snprintf(text, sizeof text, "%s is an estimate%s", name,
             self->exporter->options.unattributed_count ? ", without [unattributed]" : "");
    return put_string(self, &self->profile, PROFILE_COMMENT, text);
}

static mpd_status write_sample_types(pprof_writer *self) {
    for (size_t i = 0; i < MPD_COUNT_OF(sample_types); i++) {
        mpd_export_value value = sample_types[i].value;
        const char *name = sample_types[i].name;
        if (!mpd_export_knows(self->exporter, value))
            continue;
        if (value == self->exporter->options.value)
            MPD_TRY(put_string(self, &self->profile, PROFILE_DEFAULT_SAMPLE_TYPE, name));
        self->values[self->value_count++] = value;
        MPD_TRY(put_string(self, &self->message, TYPE_NAME, name));
        MPD_TRY(put_string(self, &self->message, TYPE_UNIT, sample_types[i].unit));
        MPD_TRY(end_message(self, PROFILE_SAMPLE_TYPE));
        if (mpd_export_certainty(self->exporter, value) == MPD_ESTIMATED)
            MPD_TRY(mark_estimate(self, name));
    }
    return MPD_OK;
}

static mpd_status write_header(pprof_writer *self) {
    /* The format wants the empty string first. */
    MPD_TRY_ALLOC(mpd_export_string(self->exporter, "") != MPD_NONE, self->err);
    self->class_key = mpd_export_string(self->exporter, "class");
    for (mpd_class class = MPD_COLD; class <= MPD_HOT; class ++) {
        self->class_names[class] = mpd_export_string(self->exporter, mpd_class_name(class));
        MPD_TRY_ALLOC(self->class_key != MPD_NONE && self->class_names[class] != MPD_NONE,
                      self->err);
    }
    MPD_TRY(write_sample_types(self));
    /* Says that there are functions, files, lines and inlining, so pprof looks for no binary. */
    put_number(&self->message, MAPPING_ID, ONLY_MAPPING);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        put_number(&self->message, field, true);
    return end_message(self, PROFILE_MAPPING);
}

/* Ends the locations, which are in `part`. */
static void put_values(pprof_writer *self, const mpd_rank_row *row) {
    put_nested(&self->message, SAMPLE_LOCATIONS, &self->part);
    for (size_t i = 0; i < self->value_count; i++) {
        uint64_t value = mpd_export_value_of(row, self->values[i]);
        mpd_put_varint(&self->part, MPD_MIN(value, (uint64_t)INT64_MAX));
    }
    put_nested(&self->message, SAMPLE_VALUES, &self->part);
}

static mpd_status put_label(pprof_writer *self, const char *key, const char *text) {
    if (!text)
        return MPD_OK;
    MPD_TRY(put_string(self, &self->part, LABEL_KEY, key));
    MPD_TRY(put_string(self, &self->part, LABEL_TEXT, text));
    put_nested(&self->message, SAMPLE_LABEL, &self->part);
    return MPD_OK;
}

/* A location that has only a name. Its id is `last_location` afterwards. */
static mpd_status write_named_location(pprof_writer *self, uint32_t name) {
    pprof_function function = {MPD_NONE, name};
    uint32_t number = mpd_intern_add(&self->functions, &function, sizeof function);
    MPD_TRY_ALLOC(name != MPD_NONE && number != MPD_NONE, self->err);
    put_number(&self->message, LOCATION_ID, ++self->last_location);
    put_number(&self->message, LOCATION_MAPPING, ONLY_MAPPING);
    put_number(&self->part, LINE_FUNCTION, (uint64_t)number + 1);
    put_nested(&self->message, LOCATION_LINE, &self->part);
    return end_message(self, PROFILE_LOCATION);
}

/* Each row of the profile's missing frames gets a location, numbered on from those of the chains.
 */
static mpd_status write_missing_frames(pprof_writer *self) {
    const mpd_leaves *leaves = &self->tables->leaves;
    self->last_location = self->tables->chains.count;
    for (size_t i = 0; i < leaves->missing.count; i++) {
        char *text = mpd_missing_frames_name(&leaves->missing.items[i].code);
        uint32_t name = text ? mpd_export_string(self->exporter, text) : MPD_NONE;
        free(text);
        MPD_TRY(write_named_location(self, name));
    }
    return MPD_OK;
}

static void put_missing_frames(pprof_writer *self, const mpd_rank_row *row, size_t position) {
    const mpd_leaves *leaves = &self->tables->leaves;
    const mpd_missing_frames *missing =
        leaves->missing.count ? mpd_ranking_missing_frames(self->exporter->ranking, row, position)
                              : NULL;
    if (missing)
        mpd_put_varint(&self->part,
                       self->tables->chains.count + 1 +
                           (size_t)((const mpd_missing_row *)missing - leaves->missing.items));
}

static mpd_status write_sample(void *user, const mpd_row_sums *summed, mpd_error *err) {
    (void)err; /* the writer holds the same one */
    pprof_writer *self = user;
    const mpd_rank_row *row = &summed->row;
    for (size_t i = 0; i < row->call_count; i++) {
        put_missing_frames(self, row, i);
        self->chain_is_used[row->calls[i]] = true;
        mpd_put_varint(&self->part, (uint64_t)row->calls[i] + 1);
    }
    put_missing_frames(self, row, row->call_count);
    put_values(self, row);
    if (!summed->lacks_class) {
        put_number(&self->part, LABEL_KEY, self->class_key);
        put_number(&self->part, LABEL_TEXT, self->class_names[row->main_class]);
        put_nested(&self->message, SAMPLE_LABEL, &self->part);
    }
    const mpd_leaf *leaf = &row->leaf;
    MPD_TRY(put_label(self, "type", leaf->type));
    MPD_TRY(put_label(self, "through",
                      leaf->is_indirect && !leaf->module ? "other code" : leaf->module));
    MPD_TRY(put_label(self, "stack", leaf->is_cut ? "cut short" : NULL));
    return end_message(self, PROFILE_SAMPLE);
}

static mpd_status write_unattributed(pprof_writer *self, const mpd_unattributed *row) {
    uint32_t names[3];
    size_t count = mpd_export_unattributed(self->exporter, row, names);
    MPD_TRY_ALLOC(count, self->err);
    for (size_t i = 0; i < count; i++) {
        MPD_TRY(write_named_location(self, names[i]));
    }
    while (count--)
        mpd_put_varint(&self->part, self->last_location - count);
    put_values(self, &(mpd_rank_row){.allocations = row->allocations, .bytes = row->bytes});
    return end_message(self, PROFILE_SAMPLE);
}

static mpd_status find_line(pprof_writer *self, uint32_t location) {
    mpd_frame frame = mpd_frame_at(self->tables, location);
    /* Without a place, the distance from the function's start at least keeps its lines apart. */
    mpd_place place = {"", frame.line_offset <= INT32_MAX ? frame.line_offset : 0};
    size_t count = 0;
    MPD_TRY(mpd_profile_places(self->exporter->ranking->profile, &frame, MPD_GROUP_CONTEXTS, &place,
                               1, &count, self->err));
    if (count > 1)
        place = (mpd_place){"(several places)", 0};
    pprof_function function = {self->tables->locations.items[location].function,
                               mpd_export_string(self->exporter, place.file)};
    uint32_t number = mpd_intern_add(&self->functions, &function, sizeof function);
    MPD_TRY_ALLOC(function.file != MPD_NONE && number != MPD_NONE, self->err);
    self->lines[location] = (pprof_line){number + 1, place.line};
    return MPD_OK;
}

static mpd_status put_line(pprof_writer *self, uint32_t location) {
    const pprof_line *line = &self->lines[location];
    if (!line->function_id)
        MPD_TRY(find_line(self, location));
    put_number(&self->part, LINE_FUNCTION, line->function_id);
    put_number(&self->part, LINE_NUMBER, line->number);
    put_number(&self->part, LINE_COLUMN, self->tables->locations.items[location].column);
    put_nested(&self->message, LOCATION_LINE, &self->part);
    return MPD_OK;
}

static mpd_status write_location(pprof_writer *self, size_t row) {
    const mpd_chain *chain = &self->tables->chains.items[row];
    put_number(&self->message, LOCATION_ID, row + 1);
    put_number(&self->message, LOCATION_MAPPING, ONLY_MAPPING);
    for (size_t i = 0; i < chain->count; i++)
        MPD_TRY(put_line(self, chain->items[i]));
    return end_message(self, PROFILE_LOCATION);
}

static mpd_status write_function(pprof_writer *self, size_t number) {
    const pprof_function *key = self->functions.keys.items[number].data;
    put_number(&self->message, FUNCTION_ID, number + 1);
    if (key->row == MPD_NONE) {
        put_number(&self->message, FUNCTION_NAME, key->file);
        return end_message(self, PROFILE_FUNCTION);
    }
    const mpd_function *function = &self->tables->functions.items[key->row].about;
    uint32_t name = mpd_export_name(self->exporter, key->row);
    /* pprof cuts down a name that equals its linkage name, which suits only mangled ones. */
    bool is_mangled = function->name && function->name[0] == '_';
    uint32_t linkage_name = mpd_export_string(self->exporter, is_mangled ? function->name : "");
    uint32_t own_file = mpd_export_string(self->exporter, function->file ? function->file : "");
    MPD_TRY_ALLOC(name != MPD_NONE && linkage_name != MPD_NONE && own_file != MPD_NONE, self->err);
    put_number(&self->message, FUNCTION_NAME, name);
    put_number(&self->message, FUNCTION_LINKAGE_NAME, linkage_name);
    put_number(&self->message, FUNCTION_FILE, key->file);
    put_number(&self->message, FUNCTION_LINE, key->file == own_file ? function->line : 0);
    return end_message(self, PROFILE_FUNCTION);
}

static mpd_status write_profile(pprof_writer *self) {
    const mpd_exporter *exporter = self->exporter;
    MPD_TRY(write_header(self));
    MPD_TRY(mpd_each_row_sums(exporter->ranking, exporter->options.ignore_limit, write_sample, self,
                              self->err));
    for (size_t i = 0; i < self->tables->chains.count; i++)
        MPD_TRY(self->chain_is_used[i] ? write_location(self, i) : MPD_OK);
    MPD_TRY(write_missing_frames(self));
    for (size_t i = 0; i < exporter->options.unattributed_count; i++)
        MPD_TRY(write_unattributed(self, &exporter->options.unattributed[i]));
    for (size_t i = 0; i < self->functions.keys.count; i++)
        MPD_TRY(write_function(self, i));
    for (size_t i = 0; i < exporter->strings.keys.count; i++) {
        const mpd_interned *text = &exporter->strings.keys.items[i];
        put_bytes(&self->profile, PROFILE_STRING, text->data, text->size);
        MPD_TRY(drain(self));
    }
    return compress_profile(self, Z_FINISH);
}

mpd_status mpd_export_pprof(mpd_exporter *self, mpd_error *err) {
    const mpd_tables *tables = &self->ranking->profile->tables;
    pprof_writer writer = {.exporter = self,
                           .tables = tables,
                           .err = err,
                           .chain_is_used = mpd_new_array(bool, tables->chains.count),
                           .lines = mpd_new_array(pprof_line, tables->locations.count)};
    bool ready = writer.chain_is_used && writer.lines &&
                 deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                              GZIP_MEMORY, Z_DEFAULT_STRATEGY) == Z_OK;
    mpd_status status = ready ? write_profile(&writer) : mpd_out_of_memory(err);
    if (ready)
        deflateEnd(&writer.gzip);
    free(writer.profile.items);
    free(writer.message.items);
    free(writer.part.items);
    free(writer.chain_is_used);
    free(writer.lines);
    mpd_intern_free(&writer.functions);
    return status;
}
