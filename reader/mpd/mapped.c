/* Each part has a flag that is set, under the lock, once the part is in place; readers test it
 * without the lock. */
#include "reader/mpd/mapped.h"

#include "base/search.h"
#include "reader/mpd/sections.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct mapped_file {
    mpd_loader loader;
    mpd_profile *profile;
    mpd_source source;
    mpd_file file;
    pthread_mutex_t lock;
    atomic_bool has_index, is_checked, has_everything, has_section[MPD_SECTION_KINDS];
    mpd_error section_failures[MPD_SECTION_KINDS];
    atomic_bool *has_names;   /* for each function */
    atomic_bool *has_entries; /* for each block */
    const char **strings;     /* NULL where the block is not unpacked; needs the lock */
    char path[];
} mapped_file;

static bool is_set(atomic_bool *flag) {
    return atomic_load_explicit(flag, memory_order_acquire);
}

static size_t block_of(const mpd_blocks *blocks, uint32_t row) {
    size_t block;
    MPD_SEARCH(block, 0, blocks->count,
               blocks->items[block].rows.first + blocks->items[block].rows.count <= row);
    return block;
}

static void forget_index(mapped_file *self) {
    free(self->has_names);
    free(self->has_entries);
    free(self->strings);
    self->has_names = self->has_entries = NULL;
    self->strings = NULL;
    mpd_tables_free_indexed(&self->profile->tables);
    mpd_record_index_free(&self->profile->index);
}

static mpd_status load_index(mapped_file *self, size_t unused, mpd_error *err) {
    (void)unused;
    mpd_status status = mpd_file_read_index(&self->file, self->profile, err);
    if (status == MPD_OK) {
        self->has_names = mpd_new_array(atomic_bool, self->profile->tables.functions.count);
        self->has_entries = mpd_new_array(atomic_bool, self->file.entry_blocks.count);
        self->strings = mpd_new_array(const char *, self->file.string_blocks.row_count);
        if (!self->has_names || !self->has_entries || !self->strings)
            status = mpd_out_of_memory(err);
    }
    if (status != MPD_OK)
        forget_index(self);
    return status;
}

static mpd_status load_strings(mapped_file *self, const mpd_block *block, mpd_error *err) {
    const char **strings = self->strings + block->rows.first;
    if (strings[0])
        return MPD_OK;
    mpd_cursor in;
    MPD_TRY(mpd_file_unpack(&self->file, block->packed, block->unpacked_size,
                            "a block of section 'strings'", &self->profile->tables.storage, &in,
                            err));
    for (uint32_t i = 0; i < block->rows.count; i++)
        strings[i] = mpd_cursor_text(&in);
    if (mpd_cursor_finish(&in) != MPD_OK)
        strings[0] = NULL;
    return in.status;
}

static mpd_status load_string(mapped_file *self, uint32_t reference, const char **out,
                              mpd_error *err) {
    const mpd_blocks *blocks = &self->file.string_blocks;
    if (reference == 0)
        return MPD_OK;
    MPD_TRY(load_strings(self, &blocks->items[block_of(blocks, reference - 1)], err));
    *out = self->strings[reference - 1];
    return MPD_OK;
}

static mpd_status load_names(mapped_file *self, size_t function, mpd_error *err) {
    mpd_function *about = &self->profile->tables.functions.items[function].about;
    MPD_TRY(load_string(self, self->file.function_strings[function].name, &about->name, err));
    return load_string(self, self->file.function_strings[function].file, &about->file, err);
}

static mpd_status load_entries(mapped_file *self, size_t index, mpd_error *err) {
    const mpd_block *block = &self->file.entry_blocks.items[index];
    mpd_tables *tables = &self->profile->tables;
    mpd_arena storage = {0};
    mpd_entry *entries = NULL;
    mpd_status status = mpd_file_read_entries(&self->file, block, tables, &storage, &entries, err);
    for (uint32_t i = 0; status == MPD_OK && i < block->rows.count; i++)
        tables->entries.items[block->rows.first + i] = &entries[i];
    if (status == MPD_OK)
        mpd_arena_adopt(&tables->storage, &storage);
    mpd_arena_free(&storage);
    return status;
}

/* A decoder that failed may have left half of its rows, so it is never run again. */
static mpd_status load_section(mapped_file *self, size_t kind, mpd_error *err) {
    mpd_error *failure = &self->section_failures[kind];
    if (failure->status == MPD_OK && mpd_file_read_optional(&self->file, (mpd_section_kind)kind,
                                                            self->profile, failure) == MPD_OK)
        return MPD_OK;
    return mpd_error_forward(err, failure);
}

static mpd_status check_the_rest(mapped_file *self, size_t unused, mpd_error *err) {
    (void)unused;
    for (size_t i = 0; i < self->file.string_blocks.count; i++)
        MPD_TRY(load_strings(self, &self->file.string_blocks.items[i], err));
    return mpd_file_check_sections(&self->file, err);
}

static mpd_status load_once(mapped_file *self, atomic_bool *flag,
                            mpd_status (*load)(mapped_file *, size_t, mpd_error *), size_t which,
                            mpd_error *err) {
    if (is_set(flag))
        return MPD_OK;
    pthread_mutex_lock(&self->lock);
    mpd_status status = is_set(flag) ? MPD_OK : load(self, which, err);
    if (status == MPD_OK)
        atomic_store_explicit(flag, true, memory_order_release);
    pthread_mutex_unlock(&self->lock);
    if (status != MPD_OK)
        mpd_error_prefix(err, "%s: ", self->path);
    return status;
}

static mpd_status need_names(mapped_file *self, mpd_range rows, mpd_error *err) {
    for (size_t i = rows.first; i < (size_t)rows.first + rows.count; i++)
        MPD_TRY(load_once(self, &self->has_names[i], load_names, i, err));
    return MPD_OK;
}

static mpd_status need_entries(mapped_file *self, mpd_range rows, mpd_error *err) {
    const mpd_blocks *blocks = &self->file.entry_blocks;
    for (size_t i = block_of(blocks, rows.first);
         i < blocks->count && blocks->items[i].rows.first < rows.first + rows.count; i++)
        MPD_TRY(load_once(self, &self->has_entries[i], load_entries, i, err));
    return MPD_OK;
}

static mpd_status need_sections(mapped_file *self, mpd_range kinds, mpd_error *err) {
    for (size_t kind = kinds.first; kind < (size_t)kinds.first + kinds.count; kind++)
        MPD_TRY(load_once(self, &self->has_section[kind], load_section, kind, err));
    return MPD_OK;
}

static mpd_status load(mpd_loader *loader, mpd_part part, mpd_range rows, mpd_error *err) {
    mapped_file *self = (mapped_file *)loader;
    if (is_set(&self->has_everything))
        return MPD_OK;
    /* It belongs with the summary, which takes no time to show. */
    if (part == MPD_PART_SECTIONS && rows.first == MPD_SECTION_UNATTRIBUTED && rows.count == 1)
        return need_sections(self, rows, err);
    MPD_TRY(load_once(self, &self->has_index, load_index, 0, err));
    if (part == MPD_PART_NAMES)
        return need_names(self, rows, err);
    if (part == MPD_PART_ENTRIES)
        return need_entries(self, rows, err);
    if (part == MPD_PART_SECTIONS)
        return need_sections(self, rows, err);
    if (part == MPD_PART_INDEX)
        return MPD_OK;
    const mpd_tables *tables = &self->profile->tables;
    MPD_TRY(need_names(self, (mpd_range){0, (uint32_t)tables->functions.count}, err));
    MPD_TRY(need_sections(self, (mpd_range){0, MPD_SECTION_KINDS}, err));
    MPD_TRY(load_once(self, &self->is_checked, check_the_rest, 0, err));
    if (part == MPD_PART_TABLES)
        return MPD_OK;
    MPD_TRY(need_entries(self, (mpd_range){0, (uint32_t)tables->entries.count}, err));
    atomic_store_explicit(&self->has_everything, true, memory_order_release);
    return MPD_OK;
}

static mpd_status stream(mpd_loader *loader, mpd_entry_fn *visit, void *user, mpd_error *err) {
    mapped_file *self = (mapped_file *)loader;
    const mpd_profile *profile = self->profile;
    bool going = true;
    for (size_t i = 0; going && i < self->file.entry_blocks.count; i++) {
        const mpd_block *block = &self->file.entry_blocks.items[i];
        mpd_arena storage = {0};
        mpd_entry *entries = NULL;
        mpd_status status = MPD_OK;
        if (is_set(&self->has_entries[i]))
            entries = profile->tables.entries.items[block->rows.first];
        else
            status = mpd_file_read_entries(&self->file, block, &profile->tables, &storage, &entries,
                                           err);
        for (uint32_t row = 0; status == MPD_OK && going && row < block->rows.count; row++)
            going =
                block->rows.first + row < profile->inventory.contexts && visit(user, &entries[row]);
        mpd_arena_free(&storage);
        if (status != MPD_OK) {
            mpd_error_prefix(err, "%s: ", self->path);
            return status;
        }
    }
    return MPD_OK;
}

static void report_unknown(const mpd_loader *loader, const mpd_diagnostics *diagnostics) {
    mpd_file_report_unknown(&((const mapped_file *)loader)->file, loader->path, diagnostics);
}

static void close_file(mpd_loader *loader) {
    mapped_file *self = (mapped_file *)loader;
    forget_index(self);
    mpd_source_close(&self->source);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

mpd_status mpd_open_mapped(mpd_profile **out, mpd_source *source, const char *name,
                           mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_source_load(source, err));
    size_t name_size = strlen(name) + 1;
    mpd_profile *profile = mpd_new_array(mpd_profile, 1);
    mapped_file *self = profile ? calloc(1, sizeof *self + name_size) : NULL;
    if (!self) {
        free(profile);
        return mpd_out_of_memory(err);
    }
    memcpy(self->path, name, name_size);
    self->loader = (mpd_loader){load, stream, report_unknown, close_file, self->path};
    self->profile = profile;
    self->source = *source;
    *source = (mpd_source){.descriptor = -1};
    self->file = (mpd_file){
        .data = self->source.data, .size = self->source.size, .is_mapped = self->source.mapped};
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    profile->loader = &self->loader;
    profile->origin =
        (mpd_origin){.format = MPD_FORMAT_MPD, .version = MPD_FILE_VERSION, .inputs_used = 1};

    mpd_status status = mpd_file_read_header(&self->file, &profile->stored_summary, err);
    if (status == MPD_OK)
        status = mpd_file_read_figures(&self->file, &profile->tables.runs, &profile->stored_figures,
                                       err);
    if (status == MPD_OK)
        *out = profile;
    else
        mpd_profile_free(profile);
    return status;
}

mpd_entry_cursor *mpd_mapped_to_cursor(mpd_profile *profile) {
    mapped_file *self = (mapped_file *)profile->loader;
    return mpd_block_cursor_new(&self->file, &self->source, self->path);
}
