/* LLVM's YAML form of a heap profile. */
#include "reader/yaml/profile.h"

#include "format/ids.h"
#include "reader/yaml/values.h"

/* A record's GUID may come after its sites, so they wait for it. */
typedef struct waiting_call {
    uint32_t stack;
    size_t callees_end;
} waiting_call;

typedef struct yaml_reader {
    mpd_yaml yaml;
    mpd_builder *builder;
    mpd_error *err;
    mpd_record_copies *log;
    mpd_yaml_piece *piece; /* NULL for a whole text */
    uint64_t events_at_cut;
    bool has_accesses; /* the document */
    mpd_intern names;  /* as written, so that each is hashed once */
    mpd_u32s function_by_name;
    const char *counter_keys[MPD_COUNTER_COUNT + 1];

    /* The parts of whatever is being read. */
    uint32_t record_of, stack;
    mpd_location location;
    mpd_u32s locations;
    mpd_counters counters;
    MPD_VEC(waiting_call) calls;
    mpd_u64s callees;
    mpd_access_fact sample, place;
    mpd_access_facts places; /* of the sample, whose subject may come after them */
} yaml_reader;

static mpd_status add_named_function(yaml_reader *self, const char *name, uint32_t *out) {
    size_t size = strlen(name);
    uint32_t number = mpd_intern_add(&self->names, name, size);
    MPD_TRY_ALLOC(number != MPD_NONE, self->err);
    if (number == self->function_by_name.count) {
        size = mpd_canonical_name_size(name, size);
        mpd_function about = {.guid = mpd_guid_of_bytes(name, size),
                              .name = mpd_arena_copy(&self->names.storage, name, size)};
        uint32_t function = about.name ? mpd_builder_function(self->builder, &about) : MPD_NONE;
        MPD_TRY_ALLOC(function != MPD_NONE && mpd_vec_push(&self->function_by_name, function),
                      self->err);
    }
    *out = self->function_by_name.items[number];
    return MPD_OK;
}

static mpd_status read_function(yaml_reader *self, const char *key, uint32_t *out) {
    mpd_function about = {0};
    MPD_TRY(mpd_yaml_function(&self->yaml, key, &about.guid, &about.name));
    if (about.name)
        return add_named_function(self, about.name, out);
    *out = mpd_builder_function(self->builder, &about);
    MPD_TRY_ALLOC(*out != MPD_NONE, self->err);
    return MPD_OK;
}

static const char *const frame_keys[] = {"Function", "LineOffset", "Column", "IsInlineFrame"};

static mpd_status read_frame_value(void *user, size_t key) {
    yaml_reader *self = user;
    mpd_location *location = &self->location;
    if (key == 0)
        return read_function(self, frame_keys[key], &location->function);
    if (key == 1)
        return mpd_yaml_u32(&self->yaml, frame_keys[key], &location->line_offset);
    if (key == 2)
        return mpd_yaml_u32(&self->yaml, frame_keys[key], &location->column);
    bool is_inline = false;
    MPD_TRY(mpd_yaml_bool(&self->yaml, frame_keys[key], &is_inline));
    location->is_inline = is_inline;
    return MPD_OK;
}

static mpd_status read_frame(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a frame", frame_keys, 0xf, read_frame_value);
    yaml_reader *self = user;
    if (self->locations.count == MPD_MAX_STACK_FRAMES)
        return mpd_yaml_fail(&self->yaml, MPD_E_LIMIT,
                             "a call stack has more than the limit of %zu frames",
                             MPD_MAX_STACK_FRAMES);
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));
    uint32_t location = mpd_builder_location(self->builder, self->location);
    MPD_TRY_ALLOC(location != MPD_NONE && mpd_vec_push(&self->locations, location), self->err);
    return MPD_OK;
}

static mpd_status read_stack(yaml_reader *self, const char *key) {
    self->locations.count = 0;
    MPD_TRY(mpd_yaml_list(&self->yaml, key, read_frame, self));
    self->stack =
        mpd_builder_stack_of_locations(self->builder, self->locations.items, self->locations.count);
    MPD_TRY_ALLOC(self->stack != MPD_NONE, self->err);
    return MPD_OK;
}

static mpd_status read_counter(void *user, size_t key) {
    yaml_reader *self = user;
    uint64_t value = 0;
    MPD_TRY(mpd_yaml_u64(&self->yaml, self->counter_keys[key], &value));
    if (key < MPD_COUNTER_COUNT) /* the last key is a pointer into the process that wrote it */
        mpd_counters_set(&self->counters, (mpd_counter)key, value);
    return MPD_OK;
}

static const char *const alloc_site_keys[] = {"Callstack", "MemInfoBlock"};

static mpd_status read_alloc_site_value(void *user, size_t key) {
    yaml_reader *self = user;
    const mpd_yaml_shape block =
        MPD_YAML_SHAPE("a MemInfoBlock", self->counter_keys, 0, read_counter);
    return key == 0 ? read_stack(self, alloc_site_keys[key])
                    : mpd_yaml_mapping(&self->yaml, &block, self);
}

static mpd_status read_alloc_site(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("an alloc site", alloc_site_keys, 0x3, read_alloc_site_value);
    yaml_reader *self = user;
    self->counters = (mpd_counters){0};
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));
    MPD_TRY_ALLOC(mpd_record_copies_add(self->log, self->stack, MPD_NONE, &self->counters),
                  self->err);
    return mpd_yaml_keep(&self->yaml, sizeof(mpd_record_copy));
}

static mpd_status read_callee(void *user) {
    yaml_reader *self = user;
    uint64_t guid = 0;
    const char *name = NULL;
    MPD_TRY(mpd_yaml_function(&self->yaml, "a callee", &guid, &name));
    MPD_TRY_ALLOC(mpd_vec_push(&self->callees, name ? mpd_guid(name) : guid), self->err);
    return mpd_yaml_keep(&self->yaml, sizeof guid);
}

static const char *const call_site_keys[] = {"Frames", "CalleeGuids"};

static mpd_status read_call_site_value(void *user, size_t key) {
    yaml_reader *self = user;
    return key == 0 ? read_stack(self, call_site_keys[key])
                    : mpd_yaml_list(&self->yaml, call_site_keys[key], read_callee, self);
}

static mpd_status read_call_site(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a call site", call_site_keys, 0x1, read_call_site_value);
    yaml_reader *self = user;
    bool is_older_form = self->yaml.event.type == YAML_SEQUENCE_START_EVENT;
    MPD_TRY(is_older_form ? read_stack(self, "a call site")
                          : mpd_yaml_mapping(&self->yaml, &shape, self));
    MPD_TRY_ALLOC(mpd_vec_push(&self->calls, (waiting_call){self->stack, self->callees.count}),
                  self->err);
    return MPD_OK;
}

static const char *const record_keys[] = {"GUID", "AllocSites", "CallSites"};

static mpd_status read_record_value(void *user, size_t key) {
    yaml_reader *self = user;
    if (key == 0)
        return read_function(self, record_keys[key], &self->record_of);
    return mpd_yaml_list(&self->yaml, record_keys[key], key == 1 ? read_alloc_site : read_call_site,
                         self);
}

static mpd_status read_record(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a record", record_keys, 0x1, read_record_value);
    yaml_reader *self = user;
    if (self->piece && self->piece->is_cut && !self->events_at_cut &&
        mpd_yaml_is_null(&self->yaml) && self->yaml.event.size == 0) {
        self->events_at_cut = self->yaml.parsed_count;
        return MPD_OK;
    }
    size_t first_site = self->log->sites.count;
    self->calls.count = self->callees.count = 0;
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));

    mpd_builder_record(self->builder, self->record_of);
    for (size_t i = first_site; i < self->log->sites.count; i++)
        self->log->sites.items[i].record_of = self->record_of;
    for (size_t i = 0, callee = 0; i < self->calls.count; i++) {
        uint32_t call =
            mpd_builder_call_site(self->builder, self->calls.items[i].stack, self->record_of);
        MPD_TRY_ALLOC(call != MPD_NONE, self->err);
        for (; callee < self->calls.items[i].callees_end; callee++)
            MPD_TRY_ALLOC(mpd_builder_callee(self->builder, call, self->callees.items[callee]),
                          self->err);
    }
    return MPD_OK;
}

/* Gives the builder's copy of the text. */
static mpd_status read_string(yaml_reader *self, const char *key, bool is_symbol,
                              const char **out) {
    const char *text = NULL;
    MPD_TRY(mpd_yaml_text(&self->yaml, key, &text));
    *out = mpd_builder_text(self->builder, text,
                            is_symbol ? mpd_canonical_symbol_size(text) : strlen(text));
    MPD_TRY_ALLOC(*out, self->err);
    return MPD_OK;
}

static mpd_status add_fact(yaml_reader *self, mpd_access_fact fact) {
    MPD_TRY_ALLOC(mpd_builder_own_access(self->builder, fact), self->err);
    return mpd_yaml_keep(&self->yaml, sizeof fact);
}

static const char *const place_keys[] = {"FileName", "Line"};

static mpd_status read_place_value(void *user, size_t key) {
    yaml_reader *self = user;
    if (key == 0)
        return read_string(self, place_keys[key], false, &self->place.file);
    uint32_t line = 0;
    MPD_TRY(mpd_yaml_u32(&self->yaml, place_keys[key], &line));
    self->place.number = line;
    return MPD_OK;
}

static mpd_status read_place(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a location", place_keys, 0, read_place_value);
    yaml_reader *self = user;
    self->place = (mpd_access_fact){.kind = MPD_ACCESS_LOCATION, .file = ""};
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));
    MPD_TRY_ALLOC(mpd_vec_push(&self->places, self->place), self->err);
    return mpd_yaml_keep(&self->yaml, sizeof self->place);
}

static const char *const sample_keys[] = {"AccessCount", "Symbol", "Hash", "Locations"};

static mpd_status read_sample_value(void *user, size_t key) {
    yaml_reader *self = user;
    if (key == 0)
        return mpd_yaml_u64(&self->yaml, sample_keys[key], &self->sample.number);
    if (key == 1)
        return read_string(self, sample_keys[key], true, &self->sample.symbol);
    if (key == 2)
        return mpd_yaml_u64(&self->yaml, sample_keys[key], &self->sample.hash);
    return mpd_yaml_list(&self->yaml, sample_keys[key], read_place, self);
}

static mpd_status read_sample(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a sampled record", sample_keys, 0x1, read_sample_value);
    yaml_reader *self = user;
    mpd_access_fact *sample = &self->sample;
    self->places.count = 0;
    *sample = (mpd_access_fact){.kind = MPD_ACCESS_SAMPLED};
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));
    if (sample->symbol && *sample->symbol)
        sample->hash = 0;
    else
        sample->symbol = NULL;
    for (size_t i = 0; i < self->places.count; i++) {
        mpd_access_fact *place = &self->places.items[i];
        place->symbol = sample->symbol;
        place->hash = sample->hash;
        MPD_TRY_ALLOC(mpd_builder_own_access(self->builder, *place), self->err);
    }
    return add_fact(self, *sample);
}

static mpd_status read_cold_symbol(void *user) {
    mpd_access_fact fact = {.kind = MPD_ACCESS_COLD};
    MPD_TRY(read_string(user, "a cold symbol", true, &fact.symbol));
    return add_fact(user, fact);
}

static mpd_status read_cold_hash(void *user) {
    yaml_reader *self = user;
    mpd_access_fact fact = {.kind = MPD_ACCESS_COLD};
    MPD_TRY(mpd_yaml_u64(&self->yaml, "a cold string's hash", &fact.hash));
    return add_fact(self, fact);
}

static const char *const access_keys[] = {"SampledRecords", "KnownColdSymbols",
                                          "KnownColdStrHashes"};

static mpd_status read_access_value(void *user, size_t key) {
    static mpd_yaml_node_fn *const item_readers[] = {read_sample, read_cold_symbol, read_cold_hash};
    yaml_reader *self = user;
    return mpd_yaml_list(&self->yaml, access_keys[key], item_readers[key], self);
}

static const char *const document_keys[] = {MPD_YAML_RECORDS_KEY, "DataAccessProfiles"};

static mpd_status read_document_value(void *user, size_t key) {
    static const mpd_yaml_shape accesses =
        MPD_YAML_SHAPE("DataAccessProfiles", access_keys, 0, read_access_value);
    yaml_reader *self = user;
    self->has_accesses |= key == 1;
    return key == 0 ? mpd_yaml_list(&self->yaml, document_keys[key], read_record, self)
                    : mpd_yaml_mapping(&self->yaml, &accesses, self);
}

static mpd_status read_root(yaml_reader *self) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a YAML heap profile", document_keys, 0, read_document_value);
    self->has_accesses = false;
    return mpd_yaml_mapping(&self->yaml, &shape, self);
}

/* Each document has records of its own, as if it were a file. */
static mpd_status read_document(void *user) {
    yaml_reader *self = user;
    MPD_TRY(read_root(self));
    MPD_TRY_ALLOC(mpd_record_copies_apply(self->log, self->builder), self->err);
    mpd_record_copies_free(self->log);
    return MPD_OK;
}

static mpd_status cannot_stand_alone(mpd_error *err) {
    return mpd_fail(err, MPD_E_UNSUPPORTED, "a piece depends on the text around it");
}

static mpd_status read_share(void *user) {
    yaml_reader *self = user;
    /* The next piece takes it that the keys are not indented. */
    const mpd_yaml *yaml = &self->yaml;
    if (yaml->event.column != 1 || yaml->parsed.type != YAML_MAPPING_START_EVENT ||
        yaml->parsed.data.mapping_start.tag)
        return cannot_stand_alone(self->err);
    size_t first_site = self->log->sites.count;
    MPD_TRY(read_root(self));
    mpd_yaml_share share = {first_site, self->log->sites.count, self->has_accesses};
    MPD_TRY_ALLOC(mpd_vec_push(&self->piece->shares, share), self->err);
    return MPD_OK;
}

static mpd_status check_piece(const yaml_reader *self) {
    enum {
        CLOSING_EVENTS = 4 /* of the list, the mapping, the document and the stream */
    };
    bool ends_at_cut =
        self->events_at_cut && self->yaml.parsed_count == self->events_at_cut + CLOSING_EVENTS;
    return ends_at_cut == self->piece->is_cut && !self->yaml.has_references
               ? MPD_OK
               : cannot_stand_alone(self->err);
}

static mpd_status read_text(yaml_reader *self, mpd_source *source) {
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++)
        self->counter_keys[counter] = mpd_counter_table[counter].name;
    self->counter_keys[MPD_COUNTER_COUNT] = "AccessHistogram";

    mpd_status status = mpd_yaml_open(&self->yaml, source, self->err);
    if (status == MPD_OK)
        status = mpd_yaml_documents(&self->yaml, self->piece ? read_share : read_document, self);
    if (status == MPD_OK && self->piece)
        status = check_piece(self);
    mpd_yaml_close(&self->yaml);
    mpd_intern_free(&self->names);
    free(self->function_by_name.items);
    free(self->locations.items);
    free(self->calls.items);
    free(self->callees.items);
    free(self->places.items);
    return status;
}

mpd_status mpd_read_yaml_piece(mpd_yaml_piece *piece, mpd_source *source, mpd_error *err) {
    yaml_reader self = {.builder = piece->builder, .log = piece->log, .piece = piece, .err = err};
    return read_text(&self, source);
}

mpd_status mpd_read_yaml_whole(mpd_reading *reading, mpd_error *err) {
    mpd_record_copies log = {0};
    yaml_reader self = {.builder = &reading->builder, .log = &log, .err = err};
    mpd_status status = read_text(&self, reading->source);
    mpd_record_copies_free(&log);
    return status;
}
