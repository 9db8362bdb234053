#include "reader/symbolize/symbolizer.h"

#include "base/buffer.h"
#include "format/bare_frames.h"
#include "reader/symbolize/binary.h"
#include "reader/symbolize/libraries.h"
#include "reader/symbolize/search.h"

#include <pthread.h>
#include <sys/stat.h>

enum {
    PAGE_SIZE_OF_V2 = 4096
};

/* A binary that was given, or a build id that an input has asked for. */
typedef struct candidate {
    mpd_elf_file file; /* its path is NULL if nothing was found */
    mpd_binary *binary;
    bool was_given, was_searched, was_used;
    const char *debug_path; /* or NULL */
    mpd_map name_by_address;
    const char *complaint; /* why a recorded module gives no frames; or NULL */
} candidate;

struct mpd_symbolizer {
    const mpd_read_options *options;
    pthread_mutex_t lock; /* guards the rest */
    mpd_search search;
    mpd_library_search libraries;
    mpd_intern keys; /* build ids; the path for a file that has none */
    MPD_VEC(candidate) candidates;
    MPD_VEC(mpd_named_address) names;
    size_t given_count; /* these come first */
    bool has_seen_raw_input;
    mpd_error failure;
};

static candidate *candidate_for(mpd_symbolizer *self, const char *key) {
    if (!mpd_vec_reserve(&self->candidates, 1))
        return NULL;
    uint32_t row = mpd_intern_add(&self->keys, key, strlen(key));
    if (row == self->candidates.count)
        self->candidates.items[self->candidates.count++] = (candidate){0};
    return row == MPD_NONE ? NULL : &self->candidates.items[row];
}

static mpd_status take_options(mpd_symbolizer *self, mpd_error *err) {
    const mpd_read_options *options = self->options;
    for (size_t i = 0; i < options->binary_count; i++) {
        mpd_elf_file file;
        MPD_TRY(mpd_check_path(options->binaries[i], err));
        MPD_TRY(mpd_elf_inspect(options->binaries[i], &self->search.storage, &file, err));
        candidate *given = candidate_for(self, *file.build_id ? file.build_id : file.path);
        MPD_TRY_ALLOC(given, err);
        if (!given->file.has_dwarf)
            *given = (candidate){.file = file, .was_given = true};
    }
    self->given_count = self->candidates.count;
    for (size_t i = 0; i < options->binary_dir_count; i++) {
        struct stat about;
        MPD_TRY(mpd_check_path(options->binary_dirs[i], err));
        if (stat(options->binary_dirs[i], &about) != 0)
            return mpd_fail_errno(err, "%s: cannot search for binaries", options->binary_dirs[i]);
    }
    self->libraries = (mpd_library_search){.library_path = options->library_path,
                                           .storage = &self->search.storage};
    self->search.directories = options->binary_dirs;
    self->search.directory_count = options->binary_dir_count;
    return MPD_OK;
}

mpd_status mpd_symbolizer_new(mpd_symbolizer **out, const mpd_read_options *options,
                              mpd_error *err) {
    mpd_symbolizer *self = *out = mpd_new_array(mpd_symbolizer, 1);
    MPD_TRY_ALLOC(self, err);
    self->options = options;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    mpd_status status = take_options(self, err);
    if (status != MPD_OK) {
        mpd_symbolizer_free(self);
        *out = NULL;
    }
    return status;
}

void mpd_symbolizer_free(mpd_symbolizer *symbolizer) {
    if (!symbolizer)
        return;
    for (size_t i = 0; i < symbolizer->candidates.count; i++) {
        mpd_binary_free(symbolizer->candidates.items[i].binary);
        mpd_map_free(&symbolizer->candidates.items[i].name_by_address);
    }
    free(symbolizer->names.items);
    free(symbolizer->candidates.items);
    mpd_intern_free(&symbolizer->keys);
    mpd_library_search_free(&symbolizer->libraries);
    mpd_search_free(&symbolizer->search);
    pthread_mutex_destroy(&symbolizer->lock);
    free(symbolizer);
}

static mpd_status find_debug_info(mpd_symbolizer *self, candidate *wanted, const char *build_id,
                                  mpd_error *err) {
    if (wanted->was_searched)
        return MPD_OK;
    mpd_elf_file found;
    MPD_TRY(mpd_search_debug_file(&self->search, build_id, wanted->was_given ? &wanted->file : NULL,
                                  &found, err));
    if (found.has_dwarf) {
        wanted->debug_path = found.path;
        wanted->binary = mpd_binary_new(wanted->was_given ? wanted->file.path : found.path,
                                        found.path, self->options);
        MPD_TRY_ALLOC(wanted->binary, err);
    }
    if (!wanted->was_given)
        wanted->file = found;
    wanted->was_searched = true;
    return MPD_OK;
}

/* Version 2 has no build ids, and lists whole pages of files. So a binary is known by their place
 * in it and their number. */
static candidate *match_by_layout(mpd_symbolizer *self, const mpd_segment *segment,
                                  uint64_t *bias) {
    for (size_t i = 0; i < self->given_count; i++) {
        const mpd_elf_file *file = &self->candidates.items[i].file;
        for (size_t j = 0; j < file->segment_count; j++) {
            const mpd_code_segment *code = &file->segments[j];
            uint64_t lead = code->address % PAGE_SIZE_OF_V2;
            uint64_t spare = segment->end - segment->start - (lead + code->size);
            if (code->offset - lead == segment->offset && spare < PAGE_SIZE_OF_V2) {
                *bias = segment->start - (code->address - lead);
                return &self->candidates.items[i];
            }
        }
    }
    return NULL;
}

static uint64_t bias_of(const mpd_elf_file *file, const mpd_segment *segment) {
    for (size_t i = 0; i < file->segment_count; i++) {
        if (file->segments[i].address == segment->start - segment->offset)
            return segment->offset;
    }
    return file->segment_count ? segment->start - file->segments[0].address : segment->offset;
}

static void describe_module(const mpd_symbolizer *self, candidate *found,
                            mpd_loaded_module *module) {
    found->was_used = true;
    module->candidate = (uint32_t)(found - self->candidates.items);
    module->binary = found->binary;
    module->path = found->file.path;
    module->was_given = found->was_given;
    memcpy(module->build_id, found->file.build_id, sizeof module->build_id);
}

static mpd_status match_segment(mpd_symbolizer *self, const mpd_segment *segment,
                                bool has_build_ids, mpd_loaded_module *module, mpd_error *err) {
    *module = (mpd_loaded_module){.candidate = MPD_NONE, .may_be_runtime = true};
    candidate *found = NULL;
    if (!has_build_ids) {
        found = match_by_layout(self, segment, &module->bias);
    } else if (*segment->build_id) {
        found = candidate_for(self, segment->build_id);
        MPD_TRY_ALLOC(found, err);
    }
    if (!found)
        return MPD_OK;
    MPD_TRY(find_debug_info(self, found, has_build_ids ? segment->build_id : found->file.build_id,
                            err));
    if (has_build_ids)
        module->bias = bias_of(&found->file, segment);
    describe_module(self, found, module);
    return MPD_OK;
}

/* A library that was found is a candidate by its path. Other inputs may not lead to it, and their
 * frames must not depend on which input came first. */
static mpd_status adopt_library(mpd_symbolizer *self, const mpd_elf_file *file,
                                const mpd_segment *segment, mpd_loaded_module *module,
                                mpd_error *err) {
    candidate *found = candidate_for(self, file->path);
    MPD_TRY_ALLOC(found, err);
    if (!found->was_searched && self->options->use_found_libraries &&
        !mpd_is_language_runtime(file->name)) {
        mpd_elf_file debug;
        MPD_TRY(mpd_search_debug_file(&self->search, file->build_id, file, &debug, err));
        if (debug.has_dwarf) {
            found->debug_path = debug.path;
            found->binary = mpd_binary_new(file->path, debug.path, self->options);
            MPD_TRY_ALLOC(found->binary, err);
        }
    }
    found->file = *file;
    found->was_searched = true;
    describe_module(self, found, module);
    module->bias = bias_of(file, segment);
    return MPD_OK;
}

static mpd_status add_libraries(mpd_symbolizer *self, const mpd_segment *segments, size_t count,
                                mpd_loaded_module *modules, mpd_error *err) {
    mpd_process_files process = {.count = count,
                                 .build_ids = mpd_new_array(const char *, count),
                                 .files = mpd_new_array(mpd_elf_file, count)};
    mpd_status status = process.build_ids && process.files ? MPD_OK : mpd_out_of_memory(err);
    for (size_t i = 0; status == MPD_OK && i < count; i++) {
        process.build_ids[i] = segments[i].build_id;
        if (modules[i].path)
            process.files[i] = self->candidates.items[modules[i].candidate].file;
    }
    if (status == MPD_OK)
        status = mpd_find_libraries(&self->libraries, &process, err);
    for (size_t i = 0; status == MPD_OK && i < count; i++) {
        modules[i].suspects = process.suspects;
        modules[i].may_be_runtime = process.may_lack_runtime;
        if (!modules[i].path && process.files[i].path)
            status = adopt_library(self, &process.files[i], &segments[i], &modules[i], err);
    }
    free((void *)process.build_ids);
    free(process.files);
    return status;
}

static mpd_status wrong_binaries(const mpd_symbolizer *self, const mpd_segment *program,
                                 mpd_error *err) {
    mpd_buffer given = {0};
    if (!*program->build_id)
        return mpd_fail(err, MPD_E_BINARY,
                        "the profiled program has no build id, so no binary can be known for it; "
                        "profile it again after you link it with a build id");
    for (size_t i = 0; i < MPD_MIN(self->given_count, 4); i++) {
        const mpd_elf_file *file = &self->candidates.items[i].file;
        mpd_put_format(&given, "%s%s has %s", i ? ", " : "", file->path,
                       *file->build_id ? file->build_id : "none");
    }
    if (self->given_count == 0)
        mpd_put_text(&given, "no file in the binary directories has it");
    mpd_status status = MPD_E_BINARY;
    if (given.failed)
        status = mpd_out_of_memory(err);
    else
        mpd_error_set(err, status,
                      "build id mismatch: the profiled program has build id %s, but %.*s; name the "
                      "very binary that made the profile",
                      program->build_id, (int)given.count, (const char *)given.items);
    free(given.items);
    return status;
}

/* Libraries alone may be enough. But if a program was given and this is not it, their frames would
 * only hide the mistake. */
static mpd_status check_match(const mpd_symbolizer *self, const mpd_segment *segments, size_t count,
                              bool has_build_ids, const mpd_loaded_module *modules,
                              mpd_error *err) {
    bool has_debug_info = false;
    const char *stripped = NULL;
    for (size_t i = count; i-- > 0;) {
        has_debug_info |= modules[i].binary != NULL;
        if (!modules[i].binary && modules[i].path && (i == 0 || modules[i].was_given))
            stripped = modules[i].path;
    }
    bool is_wrong_program = false;
    for (size_t i = 0; !modules[0].path && i < self->given_count; i++) {
        const mpd_elf_file *file = &self->candidates.items[i].file;
        bool is_loaded = false;
        for (size_t j = 0; j < count; j++)
            is_loaded |= modules[j].path == file->path;
        is_wrong_program |= file->is_program && !is_loaded;
    }
    if (has_debug_info && !is_wrong_program)
        return MPD_OK;
    if (stripped && !is_wrong_program)
        return mpd_fail(err, MPD_E_BINARY,
                        "%s has no debug info; compile with -g, or with -gmlt "
                        "-fdebug-info-for-profiling, or give the folder of its debug file "
                        "as a binary directory",
                        stripped);
    if (self->given_count == 0 && (!has_build_ids || self->search.directory_count == 0))
        return mpd_fail(err, MPD_E_BINARY,
                        "a raw profile holds only addresses; name the program that made it%s%s%s "
                        "as a profiled binary",
                        *segments->build_id ? " (build id " : "", segments->build_id,
                        *segments->build_id ? ")" : "");
    if (!has_build_ids)
        return mpd_fail(err, MPD_E_BINARY,
                        "the size of the profiled program's code differs from that of %s; name the "
                        "very binary that made the profile",
                        self->candidates.items[0].file.path);
    return wrong_binaries(self, segments, err);
}

mpd_status mpd_symbolizer_match(mpd_symbolizer *symbolizer, const mpd_segment *segments,
                                size_t count, bool has_build_ids, mpd_loaded_module *modules,
                                mpd_error *err) {
    pthread_mutex_lock(&symbolizer->lock);
    symbolizer->has_seen_raw_input = true;
    mpd_status status = MPD_OK;
    for (size_t i = 0; status == MPD_OK && i < count; i++)
        status = match_segment(symbolizer, &segments[i], has_build_ids, &modules[i], err);
    if (status == MPD_OK && has_build_ids)
        status = add_libraries(symbolizer, segments, count, modules, err);
    if (status == MPD_OK)
        status = check_match(symbolizer, segments, count, has_build_ids, modules, err);
    pthread_mutex_unlock(&symbolizer->lock);
    return status;
}

void mpd_symbolizer_prepare(mpd_symbolizer *symbolizer, const mpd_loaded_module *module) {
    pthread_mutex_lock(&symbolizer->lock);
    if (module->binary && symbolizer->failure.status == MPD_OK)
        mpd_binary_prepare(module->binary);
    pthread_mutex_unlock(&symbolizer->lock);
}

mpd_status mpd_symbolizer_resolve(mpd_symbolizer *symbolizer, mpd_symbol *symbols, size_t count,
                                  bool is_last_use, mpd_error *err) {
    pthread_mutex_lock(&symbolizer->lock);
    mpd_status status = symbolizer->failure.status;
    for (size_t i = 0; status == MPD_OK && i < symbolizer->candidates.count; i++) {
        mpd_binary *binary = symbolizer->candidates.items[i].binary;
        if (binary)
            status = mpd_binary_resolve(binary, symbols, count, is_last_use, &symbolizer->failure);
    }
    if (status != MPD_OK)
        mpd_error_forward(err, &symbolizer->failure);
    pthread_mutex_unlock(&symbolizer->lock);
    return status;
}

MPD_PRINTF(3)
static bool complain(mpd_symbolizer *self, candidate *module, const char *format, ...) {
    char text[sizeof self->failure.message];
    va_list arguments;
    va_start(arguments, format);
    mpd_format_message(text, sizeof text, format, arguments);
    va_end(arguments);
    module->complaint = mpd_arena_copy(&self->search.storage, text, strlen(text));
    return module->complaint != NULL;
}

static mpd_status find_recorded(mpd_symbolizer *self, candidate *wanted, const char *path,
                                const char *build_id, mpd_error *err) {
    mpd_elf_file file, debug;
    mpd_error failure = {0};
    struct stat about; /* the path is untrusted, and merely opening a device can have effects */
    bool exists = stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
                  mpd_elf_inspect(path, &self->search.storage, &file, &failure) == MPD_OK;
    if (mpd_is_shortage(&failure))
        return mpd_error_forward(err, &failure);
    bool is_same = exists && strcmp(file.build_id, build_id) == 0;
    MPD_TRY(mpd_search_debug_file(&self->search, build_id, NULL, &debug, err));
    bool was_offered = debug.has_dwarf;
    if (is_same && (!was_offered || file.has_dwarf))
        MPD_TRY(mpd_search_debug_file(&self->search, build_id, &file, &debug, err));
    wanted->file = is_same ? file : debug;
    wanted->debug_path = debug.has_dwarf ? debug.path : NULL;
    /* The debug info of the C library is large, and only some machines have it. A profile should
     * not depend on that, so it is read only from a directory that the user names. */
    if (debug.has_dwarf && (was_offered || !mpd_is_language_runtime(path))) {
        wanted->binary = mpd_binary_new(wanted->file.path, debug.path, self->options);
        MPD_TRY_ALLOC(wanted->binary, err);
    }
    MPD_TRY_ALLOC(wanted->file.path ||
                      complain(self, wanted,
                               "the recorded module %s %s, so its frames have no names; give the "
                               "folder of the very file%s%s%s as a binary directory",
                               path, exists ? "has changed" : "cannot be read",
                               *build_id ? " (build id " : "", build_id, *build_id ? ")" : ""),
                  err);
    wanted->was_searched = true;
    return MPD_OK;
}

/* A binary that was given comes first. Any other is kept apart from the candidates of raw inputs,
 * or their frames would depend on the order of the inputs. */
static mpd_status recorded_candidate(mpd_symbolizer *self, const char *path, const char *build_id,
                                     candidate **out, mpd_error *err) {
    uint32_t row = mpd_intern_find(&self->keys, build_id, strlen(build_id));
    if (row < self->given_count) {
        *out = &self->candidates.items[row];
        (*out)->was_used = true;
        return find_debug_info(self, *out, build_id, err);
    }
    mpd_buffer key = {0};
    mpd_put_format(&key, "recorded %s %s", build_id, path);
    mpd_put(&key, "", 1);
    *out = key.failed ? NULL : candidate_for(self, (const char *)key.items);
    free(key.items);
    MPD_TRY_ALLOC(*out, err);
    return (*out)->was_searched ? MPD_OK : find_recorded(self, *out, path, build_id, err);
}

static mpd_status resolve_recorded(mpd_symbolizer *self, candidate *found, mpd_symbol *symbols,
                                   size_t count, bool is_last_use, mpd_error *err) {
    if (!found->binary || found->complaint)
        return MPD_OK;
    for (size_t i = 0; i < count; i++)
        symbols[i].binary = found->binary;
    mpd_error failure = {0};
    if (mpd_binary_resolve(found->binary, symbols, count, is_last_use, &failure) == MPD_OK)
        return MPD_OK;
    if (mpd_is_shortage(&failure) || found->was_given) {
        self->failure = failure;
        return mpd_error_forward(err, &failure);
    }
    /* The run cannot be repeated as easily as a merge, so it is kept with what names there are. */
    for (size_t i = 0; i < count; i++)
        symbols[i] = (mpd_symbol){.address = symbols[i].address};
    MPD_TRY_ALLOC(complain(self, found, "%s; its frames are named by its symbol table instead",
                           failure.message),
                  err);
    return MPD_OK;
}

mpd_status mpd_symbolizer_resolve_recorded(mpd_symbolizer *symbolizer, const char *path,
                                           const char *build_id, mpd_symbol *symbols, size_t count,
                                           bool is_last_use, mpd_loaded_module *module,
                                           mpd_error *err) {
    pthread_mutex_lock(&symbolizer->lock);
    candidate *found = NULL;
    mpd_status status = symbolizer->failure.status
                            ? mpd_error_forward(err, &symbolizer->failure)
                            : recorded_candidate(symbolizer, path, build_id, &found, err);
    if (status == MPD_OK && found)
        status = resolve_recorded(symbolizer, found, symbols, count, is_last_use, err);
    if (status == MPD_OK && found) {
        *module =
            (mpd_loaded_module){.binary = found->complaint ? NULL : found->binary,
                                .path = found->file.path,
                                .candidate = (uint32_t)(found - symbolizer->candidates.items)};
        memcpy(module->build_id, found->file.build_id, sizeof module->build_id);
    }
    pthread_mutex_unlock(&symbolizer->lock);
    return status;
}

static mpd_status name_addresses(mpd_symbolizer *self, candidate *module, const char *path,
                                 mpd_named_address *addresses, size_t count, mpd_error *err) {
    bool has_new = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = mpd_map_get(&module->name_by_address, addresses[i].address);
        addresses[i] = row == MPD_NONE ? (mpd_named_address){.address = addresses[i].address}
                                       : self->names.items[row];
        has_new |= row == MPD_NONE;
    }
    if (!has_new)
        return MPD_OK;
    mpd_arena *storage = &self->search.storage;
    if (module->debug_path && module->debug_path != path)
        MPD_TRY(mpd_elf_name_addresses(module->debug_path, addresses, count, storage, err));
    MPD_TRY(mpd_elf_name_addresses(path, addresses, count, storage, err));
    for (size_t i = 0; i < count; i++) {
        uint32_t *row = mpd_map_at(&module->name_by_address, addresses[i].address);
        MPD_TRY_ALLOC(row && (*row != MPD_NONE || mpd_vec_push(&self->names, addresses[i])), err);
        *row = *row == MPD_NONE ? (uint32_t)self->names.count - 1 : *row;
    }
    return MPD_OK;
}

mpd_status mpd_symbolizer_name(mpd_symbolizer *symbolizer, const mpd_loaded_module *module,
                               mpd_named_address *addresses, size_t count, mpd_elf_file *file,
                               mpd_error *err) {
    *file = (mpd_elf_file){0};
    if (module->candidate == MPD_NONE)
        return MPD_OK;
    pthread_mutex_lock(&symbolizer->lock);
    candidate *known = &symbolizer->candidates.items[module->candidate];
    mpd_error *failure = &symbolizer->failure;
    if (failure->status == MPD_OK)
        *file = known->file;
    if (file->path)
        name_addresses(symbolizer, known, file->path, addresses, count, failure);
    mpd_status status = failure->status ? mpd_error_forward(err, failure) : MPD_OK;
    pthread_mutex_unlock(&symbolizer->lock);
    return status;
}

const mpd_error *mpd_symbolizer_failure(mpd_symbolizer *symbolizer) {
    pthread_mutex_lock(&symbolizer->lock);
    bool has_failed = symbolizer->failure.status != MPD_OK;
    pthread_mutex_unlock(&symbolizer->lock);
    return has_failed ? &symbolizer->failure : NULL;
}

void mpd_symbolizer_rest(mpd_symbolizer *symbolizer) {
    for (size_t i = 0; i < symbolizer->candidates.count; i++) {
        if (symbolizer->candidates.items[i].binary)
            mpd_binary_rest(symbolizer->candidates.items[i].binary);
    }
}

static bool offer_name(void *user, const mpd_function *function) {
    mpd_profile *profile = user;
    uint32_t row = mpd_profile_find_function(profile, function->guid);
    if (row != MPD_NONE && profile->tables.functions.items[row].came_unnamed)
        mpd_function_learn(&profile->tables.functions.items[row].about, function);
    return true;
}

static bool copy_text(mpd_arena *storage, const char **text) {
    if (!*text)
        return true;
    *text = mpd_arena_copy(storage, *text, strlen(*text));
    return *text != NULL;
}

mpd_status mpd_symbolizer_name_functions(mpd_symbolizer *symbolizer, mpd_profile *profile,
                                         mpd_error *err) {
    mpd_tables *tables = &profile->tables;
    bool is_needed = false;
    for (size_t i = 0; i < tables->functions.count; i++)
        is_needed |= tables->functions.items[i].came_unnamed;
    if (!is_needed || symbolizer->given_count == 0)
        return MPD_OK;
    for (size_t i = 0; i < symbolizer->given_count; i++) {
        candidate *given = &symbolizer->candidates.items[i];
        MPD_TRY(find_debug_info(symbolizer, given, given->file.build_id, err));
        if (given->binary)
            MPD_TRY(mpd_binary_each_function(given->binary, offer_name, profile, err));
        else
            mpd_report(&symbolizer->options->diagnostics, MPD_WARNING,
                       "%s has no debug info, so it gives no names; compile with -g",
                       given->file.path);
    }
    for (size_t i = 0; i < tables->functions.count; i++) {
        mpd_function_row *row = &tables->functions.items[i];
        MPD_TRY_ALLOC(!row->came_unnamed || (copy_text(&tables->storage, &row->about.name) &&
                                             copy_text(&tables->storage, &row->about.file)),
                      err);
    }
    return MPD_OK;
}

void mpd_symbolizer_report(mpd_symbolizer *symbolizer) {
    const mpd_diagnostics *diagnostics = &symbolizer->options->diagnostics;
    for (size_t i = 0; i < symbolizer->candidates.count; i++) {
        const candidate *known = &symbolizer->candidates.items[i];
        if (known->complaint)
            mpd_report(diagnostics, MPD_WARNING, "%s", known->complaint);
        else if (known->binary)
            mpd_binary_report(known->binary, diagnostics);
    }
}

void mpd_symbolizer_report_unused(mpd_symbolizer *symbolizer) {
    for (size_t i = 0; symbolizer->has_seen_raw_input && i < symbolizer->given_count; i++) {
        const candidate *given = &symbolizer->candidates.items[i];
        if (!given->was_used && !*given->file.build_id)
            mpd_report(&symbolizer->options->diagnostics, MPD_WARNING,
                       "%s has no build id, so its frames cannot be found; profile again after you "
                       "link it with a build id",
                       given->file.path);
        else if (!given->was_used)
            mpd_report(&symbolizer->options->diagnostics, MPD_WARNING,
                       "%s (build id %s) is in none of the raw profiles; was it rebuilt since?",
                       given->file.path, given->file.build_id);
    }
}
