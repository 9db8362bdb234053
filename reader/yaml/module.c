/* The YAML call-site list of docs/matching.md. */
#include "format/module.h"
#include "reader/yaml/values.h"

/* Keys come in any order, so a function is added to the module only once it has been read whole. */
typedef struct list_reader {
    mpd_yaml yaml;
    mpd_module *module;
    mpd_module_function function;
    MPD_VEC(mpd_module_call) calls;
    mpd_module_call call;
    MPD_VEC(mpd_debug_frame) frames;
    mpd_debug_frame frame;
    mpd_arena storage; /* of the function being read */
} list_reader;

static mpd_status read_text(list_reader *self, const char *key, const char **out) {
    const char *text;
    MPD_TRY(mpd_yaml_text(&self->yaml, key, &text));
    *out = mpd_arena_copy(&self->storage, text, strlen(text));
    MPD_TRY_ALLOC(*out, self->yaml.err);
    return MPD_OK;
}

static mpd_status read_optional_text(list_reader *self, const char *key, const char **out) {
    return mpd_yaml_is_null(&self->yaml) ? MPD_OK : read_text(self, key, out);
}

static mpd_status read_flag(list_reader *self, const char *key, uint64_t *flags, uint64_t if_true,
                            uint64_t if_false) {
    bool value;
    MPD_TRY(mpd_yaml_bool(&self->yaml, key, &value));
    *flags |= value ? if_true : if_false;
    return MPD_OK;
}

enum {
    FRAME_FUNCTION,
    FRAME_LINE_OFFSET,
    FRAME_COLUMN,
    FRAME_FILE
};

static const char *const frame_keys[] = {"Function", "LineOffset", "Column", "File", "Line"};

static mpd_status read_frame_value(void *user, size_t key) {
    list_reader *self = user;
    switch (key) {
    case FRAME_FUNCTION:
        return read_text(self, frame_keys[key], &self->frame.function);
    case FRAME_LINE_OFFSET:
        return mpd_yaml_u32(&self->yaml, frame_keys[key], &self->frame.line_offset);
    case FRAME_COLUMN:
        return mpd_yaml_u32(&self->yaml, frame_keys[key], &self->frame.column);
    case FRAME_FILE:
        return read_optional_text(self, frame_keys[key], &self->frame.file);
    default:
        return mpd_yaml_u32(&self->yaml, frame_keys[key], &self->frame.line);
    }
}

static mpd_status read_frame(void *user) {
    static const mpd_yaml_shape shape = MPD_YAML_SHAPE(
        "a frame", frame_keys, 1 << FRAME_FUNCTION | 1 << FRAME_LINE_OFFSET, read_frame_value);
    list_reader *self = user;
    if (self->frames.count == MPD_MAX_STACK_FRAMES)
        return mpd_yaml_fail(&self->yaml, MPD_E_LIMIT, "a call has more than %zu frames",
                             MPD_MAX_STACK_FRAMES);
    self->frame = (mpd_debug_frame){0};
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));
    MPD_TRY_ALLOC(mpd_vec_push(&self->frames, self->frame), self->yaml.err);
    return MPD_OK;
}

enum {
    CALL_CALLEE,
    CALL_FRAMES,
    CALL_ALLOCATION,
    CALL_INVOKE,
    CALL_NO_UNWIND
};

static const char *const call_keys[] = {"Callee", "Frames",   "Allocation",
                                        "Invoke", "NoUnwind", "NoInline"};

static mpd_status read_call_value(void *user, size_t key) {
    list_reader *self = user;
    uint64_t *flags = &self->call.flags;
    switch (key) {
    case CALL_CALLEE:
        return read_optional_text(self, call_keys[key], &self->call.callee);
    case CALL_FRAMES:
        return mpd_yaml_list(&self->yaml, call_keys[key], read_frame, self);
    case CALL_ALLOCATION:
        return read_flag(self, call_keys[key], flags, MPD_CALL_ALLOCATION, MPD_CALL_NO_ALLOCATION);
    case CALL_INVOKE:
        return read_flag(self, call_keys[key], flags, MPD_CALL_INVOKE, 0);
    case CALL_NO_UNWIND:
        return read_flag(self, call_keys[key], flags, MPD_CALL_NO_UNWIND, 0);
    default:
        return read_flag(self, call_keys[key], flags, MPD_CALL_NO_INLINE, 0);
    }
}

static mpd_status read_call(void *user) {
    static const mpd_yaml_shape shape = MPD_YAML_SHAPE("a call", call_keys, 0, read_call_value);
    list_reader *self = user;
    mpd_module_call *call = &self->call;
    *call = (mpd_module_call)MPD_MODULE_CALL_INIT;
    self->frames.count = 0;
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));
    call->frame_count = self->frames.count;
    call->frames = mpd_arena_copy(&self->storage, self->frames.items,
                                  call->frame_count * sizeof *call->frames);
    MPD_TRY_ALLOC(call->frames && mpd_vec_push(&self->calls, *call), self->yaml.err);
    return mpd_yaml_keep(&self->yaml, sizeof *call + call->frame_count * sizeof *call->frames);
}

enum {
    FUNCTION_NAME,
    FUNCTION_CALLS,
    FUNCTION_ALWAYS_INLINE
};

static const char *const function_keys[] = {"Name", "Calls", "AlwaysInline", "Discardable"};

static mpd_status read_name(list_reader *self) {
    MPD_TRY(read_text(self, function_keys[FUNCTION_NAME], &self->function.name));
    if (mpd_module_find_function(self->module, self->function.name) != MPD_NONE)
        return mpd_yaml_fail(&self->yaml, MPD_E_CORRUPT,
                             "'%.200s' is defined twice; give each module a file of its own",
                             self->function.name);
    return MPD_OK;
}

static mpd_status read_function_value(void *user, size_t key) {
    list_reader *self = user;
    uint64_t *flags = &self->function.flags;
    switch (key) {
    case FUNCTION_NAME:
        return read_name(self);
    case FUNCTION_CALLS:
        return mpd_yaml_list(&self->yaml, function_keys[key], read_call, self);
    case FUNCTION_ALWAYS_INLINE:
        return read_flag(self, function_keys[key], flags, MPD_FUNCTION_ALWAYS_INLINE, 0);
    default:
        return read_flag(self, function_keys[key], flags, MPD_FUNCTION_DISCARDABLE, 0);
    }
}

static mpd_status read_function(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a function", function_keys, 1 << FUNCTION_NAME, read_function_value);
    list_reader *self = user;
    mpd_error *err = self->yaml.err;
    self->function = (mpd_module_function){0};
    self->calls.count = 0;
    mpd_arena_free(&self->storage);
    MPD_TRY(mpd_yaml_mapping(&self->yaml, &shape, self));
    MPD_TRY(mpd_module_add_function(self->module, self->function.name, self->function.flags, err));
    for (size_t i = 0; i < self->calls.count; i++)
        MPD_TRY(mpd_module_add_call(self->module, &self->calls.items[i], err));
    return MPD_OK;
}

static const char *const list_keys[] = {"Functions"};

static mpd_status read_list_value(void *user, size_t key) {
    list_reader *self = user;
    return mpd_yaml_list(&self->yaml, list_keys[key], read_function, self);
}

static mpd_status read_document(void *user) {
    static const mpd_yaml_shape shape =
        MPD_YAML_SHAPE("a call-site list", list_keys, 1, read_list_value);
    list_reader *self = user;
    return mpd_yaml_mapping(&self->yaml, &shape, self);
}

static mpd_status read_source(mpd_module *module, mpd_source *source, mpd_error *err) {
    list_reader self = {.module = module};
    mpd_status status = mpd_yaml_open(&self.yaml, source, err);
    if (status == MPD_OK)
        status = mpd_yaml_documents(&self.yaml, read_document, &self);
    mpd_yaml_close(&self.yaml);
    free(self.calls.items);
    free(self.frames.items);
    mpd_arena_free(&self.storage);
    return status;
}

static mpd_status read_input(mpd_module **out, const mpd_input *input, mpd_error *err) {
    MPD_TRY(mpd_module_new(out, err));
    mpd_source source;
    mpd_status status = mpd_source_open(&source, input, err);
    if (status == MPD_OK)
        status = read_source(*out, &source, err);
    mpd_source_close(&source);
    if (status != MPD_OK) {
        mpd_module_free(*out);
        *out = NULL;
    }
    return status;
}

mpd_status mpd_module_open(mpd_module **out, const char *path, mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_check_path(path, err));
    mpd_input input = {.path = path};
    mpd_status status = read_input(out, &input, err);
    if (status != MPD_OK)
        mpd_error_prefix(err, "%s: ", mpd_input_name(&input));
    return status;
}

mpd_status mpd_module_open_memory(mpd_module **out, const void *data, size_t size, mpd_error *err) {
    return read_input(out, &(mpd_input){.data = size ? data : "", .data_size = size}, err);
}
