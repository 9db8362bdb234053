#include "reader/correlate/correlator.h"

#include "base/buffer.h"
#include "reader/correlate/program_file.h"
#include "reader/symbolize/search.h"

#include <pthread.h>

/* What one search has found. */
typedef struct finding {
    mpd_pgo_program program; /* it has no path if there is none */
    const char *near_miss;   /* a file with that id that does not describe its counters */
    uint64_t unclaimed_counters;
} finding;

struct mpd_correlator {
    const mpd_read_options *options;
    pthread_mutex_t lock; /* guards the rest */
    mpd_search search;
    mpd_intern keys; /* of the findings */
    MPD_VEC(finding *) findings;
    mpd_error failure;
};

typedef struct quest {
    mpd_correlator *correlator;
    const char *build_id;
    const mpd_pgo_raw_layout *layout;
    finding *found;
} quest;

mpd_correlator *mpd_correlator_new(const mpd_read_options *options) {
    mpd_correlator *self = mpd_new_array(mpd_correlator, 1);
    if (self) {
        self->options = options;
        self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        self->search.directories = options->binary_dirs;
        self->search.directory_count = options->binary_dir_count;
    }
    return self;
}

void mpd_correlator_free(mpd_correlator *correlator) {
    if (!correlator)
        return;
    for (size_t i = 0; i < correlator->findings.count; i++)
        mpd_pgo_program_free(&correlator->findings.items[i]->program);
    free(correlator->findings.items);
    mpd_intern_free(&correlator->keys);
    mpd_search_free(&correlator->search);
    pthread_mutex_destroy(&correlator->lock);
    free(correlator);
}

/* A file's id is cut to what heap profiles hold. */
static bool has_build_id(const quest *self, const mpd_elf_file *file) {
    return strncmp(file->build_id, self->build_id, sizeof file->build_id - 1) == 0;
}

static mpd_status try_file(quest *self, const char *path, mpd_error *err) {
    finding *found = self->found;
    if (!path || found->program.path || (found->near_miss && strcmp(path, found->near_miss) == 0))
        return MPD_OK;
    MPD_TRY(
        mpd_read_program_file(path, self->correlator->options, self->layout, &found->program, err));
    if (found->program.functions.count)
        found->program.path = path;
    else
        found->near_miss = path;
    return MPD_OK;
}

/* A profile without a build id fits any file that was named, as far as can be told here. */
static mpd_status try_named(quest *self, const char *path, bool needs_id, mpd_error *err) {
    mpd_search *search = &self->correlator->search;
    mpd_elf_file file, debug_file;
    if (!path || self->found->program.path)
        return MPD_OK;
    MPD_TRY(mpd_elf_inspect(path, &search->storage, &file, err));
    if (!has_build_id(self, &file) && (needs_id || (*self->build_id && *file.build_id)))
        return MPD_OK;
    MPD_TRY(try_file(self, file.path, err));
    if (self->found->program.path)
        return MPD_OK;
    MPD_TRY(mpd_search_debug_file(search, file.build_id, &file, &debug_file, err));
    return try_file(self, debug_file.path, err);
}

static mpd_status try_any_file(void *user, const char *path, mpd_error *err) {
    quest *self = user;
    mpd_elf_file file;
    mpd_error failure = {0};
    if (self->found->program.path)
        return MPD_OK;
    if (mpd_elf_inspect(path, &self->correlator->search.storage, &file, &failure) != MPD_OK)
        return mpd_is_shortage(&failure) ? mpd_error_forward(err, &failure) : MPD_OK;
    return has_build_id(self, &file) ? try_file(self, file.path, err) : MPD_OK;
}

static mpd_status seek(quest *self, mpd_error *err) {
    const mpd_read_options *options = self->correlator->options;
    MPD_TRY(try_named(self, options->pgo_correlate_with, false, err));
    for (size_t i = 0; i < options->binary_count; i++)
        MPD_TRY(try_named(self, options->binaries[i], options->binary_count > 1, err));
    if (self->found->program.path || !*self->build_id)
        return MPD_OK;
    char id[MPD_BUILD_ID_TEXT_SIZE] = "";
    memcpy(id, self->build_id, strnlen(self->build_id, sizeof id - 1));
    mpd_elf_file best;
    MPD_TRY(mpd_search_debug_file(&self->correlator->search, id, NULL, &best, err));
    MPD_TRY(try_file(self, best.path, err));
    /* Among copies without debug info, that search cannot tell a stripped one from a whole one. */
    for (size_t i = 0; best.path && !self->found->program.path && i < options->binary_dir_count;
         i++)
        MPD_TRY(mpd_each_file_under(options->binary_dirs[i], try_any_file, self, err));
    return MPD_OK;
}

/* Those of files that were compiled without debug info, or for no correlation. */
static uint64_t count_unclaimed(const mpd_pgo_program *program, const mpd_pgo_raw_layout *layout) {
    if (mpd_cursor_left(&layout->records) || (layout->has_timestamps && layout->counter_size == 1))
        return 0; /* the profile claims some itself, or there is padding between them */
    uint64_t left = program->counter_section_size / layout->counter_size;
    for (size_t i = 0; i < program->functions.count; i++)
        left -= MPD_MIN(left, program->functions.items[i].counter_count);
    return left;
}

/* A program's records are read in the layout of the profile at hand. Profiles share a finding only
 * if they share that too, or the first to come would decide for all. */
static uint32_t row_of(const quest *self) {
    const mpd_pgo_raw_layout *layout = self->layout;
    uint8_t shape[] = {(uint8_t)layout->version,      layout->is_big_endian,
                       (uint8_t)layout->pointer_size, (uint8_t)layout->counter_size,
                       layout->has_timestamps,        mpd_cursor_left(&layout->records) > 0};
    mpd_buffer key = {0};
    mpd_put(&key, shape, sizeof shape);
    mpd_put_text(&key, self->build_id);
    uint32_t row =
        key.failed ? MPD_NONE : mpd_intern_add(&self->correlator->keys, key.items, key.count);
    free(key.items);
    return row;
}

/* A failure here is not the input's. */
static mpd_status find_once(quest *self, mpd_error *err) {
    mpd_correlator *correlator = self->correlator;
    MPD_TRY_ALLOC(mpd_vec_reserve(&correlator->findings, 1), err);
    uint32_t row = row_of(self);
    MPD_TRY_ALLOC(row != MPD_NONE, err);
    if (row < correlator->findings.count) {
        self->found = correlator->findings.items[row];
        return MPD_OK;
    }
    self->found = mpd_arena_array(&correlator->search.storage, finding, 1);
    MPD_TRY_ALLOC(self->found, err);
    *self->found = (finding){0};
    correlator->findings.items[correlator->findings.count++] = self->found;
    MPD_TRY(seek(self, err));
    self->found->unclaimed_counters = count_unclaimed(&self->found->program, self->layout);
    return MPD_OK;
}

static mpd_status explain_absence(const quest *self, mpd_error *err) {
    const char *named = self->correlator->options->pgo_correlate_with;
    size_t at = self->layout->counters.position;
    if (self->found->near_miss)
        return mpd_fail(err, MPD_E_BINARY,
                        "byte %zu: the raw profile needs correlation, but %s does not say whose "
                        "counters these are; name the program as it was before it was stripped",
                        at, self->found->near_miss);
    if (named)
        return mpd_fail(err, MPD_E_BINARY,
                        "byte %zu: the raw profile is of build id %s, which %s is not; correlate "
                        "it with the very build that ran",
                        at, self->build_id, named);
    return mpd_fail(err, MPD_E_BINARY,
                    "byte %zu: the raw profile needs correlation with its program (build id %s) to "
                    "tell whose counters it holds; name that, unstripped, as a profiled binary",
                    at, *self->build_id ? self->build_id : "unknown");
}

mpd_status mpd_correlator_find(void *correlator, const char *build_id,
                               const mpd_pgo_raw_layout *layout, const mpd_pgo_program **out,
                               mpd_error *err) {
    mpd_correlator *self = correlator;
    quest wanted = {self, build_id ? build_id : "", layout, NULL};
    pthread_mutex_lock(&self->lock);
    mpd_status status = self->failure.status;
    if (status == MPD_OK)
        status = self->failure.status = find_once(&wanted, &self->failure);
    pthread_mutex_unlock(&self->lock);
    if (status != MPD_OK)
        return mpd_error_forward(err, &self->failure);
    *out = &wanted.found->program;
    return wanted.found->program.path ? MPD_OK : explain_absence(&wanted, err);
}

const mpd_error *mpd_correlator_failure(mpd_correlator *correlator) {
    pthread_mutex_lock(&correlator->lock);
    bool has_failed = correlator->failure.status != MPD_OK;
    pthread_mutex_unlock(&correlator->lock);
    return has_failed ? &correlator->failure : NULL;
}

void mpd_correlator_report(const mpd_correlator *correlator) {
    for (size_t i = 0; i < correlator->findings.count; i++) {
        const finding *found = correlator->findings.items[i];
        if (found->program.path && found->unclaimed_counters)
            mpd_report(
                &correlator->options->diagnostics, MPD_WARNING,
                "%s: %" PRIu64 " counter%s belong%s to no function that it describes, and so "
                "cannot be merged; compile all of its files alike, and with -g to correlate "
                "by debug info",
                found->program.path, found->unclaimed_counters,
                mpd_plural(found->unclaimed_counters), found->unclaimed_counters == 1 ? "s" : "");
    }
}
