#include "reader/symbolize/search.h"

#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct quest {
    mpd_search *search;
    const char *build_id;
    mpd_elf_file *found;
    mpd_error shortage;
} quest;

static bool inspect(quest *self, const char *path, mpd_elf_file *file) {
    mpd_error failure = {0};
    mpd_status status = mpd_elf_inspect(path, &self->search->storage, file, &failure);
    if (mpd_is_shortage(&failure) || failure.system_error == EIO)
        self->shortage = failure;
    return status == MPD_OK;
}

static mpd_status outcome(const quest *self, mpd_error *err) {
    return self->shortage.status ? mpd_error_forward(err, &self->shortage) : MPD_OK;
}

MPD_PRINTF(2) static bool try_path(quest *self, const char *format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    mpd_elf_file file;
    if (size >= PATH_MAX || !inspect(self, path, &file) || !file.has_dwarf ||
        strcmp(file.build_id, self->build_id) != 0)
        return false;
    *self->found = file;
    return true;
}

static bool try_build_id_tree(quest *self, const char *directory) {
    const char *id = self->build_id;
    return *id && (try_path(self, "%s/.build-id/%.2s/%s.debug", directory, id, id + 2) ||
                   try_path(self, "%s/%.2s/%s.debug", directory, id, id + 2));
}

/* The places where debuggers look, given a stripped binary. */
static bool try_near(quest *self, const mpd_elf_file *binary) {
    char directory[PATH_MAX];
    const char *link = binary->debug_link;
    if (link && realpath(binary->path, directory)) {
        *strrchr(directory, '/') = '\0';
        if (try_path(self, "%s/%s", directory, link) ||
            try_path(self, "%s/.debug/%s", directory, link) ||
            try_path(self, MPD_SYSTEM_DEBUG_DIRECTORY "%s/%s", directory, link))
            return true;
    }
    return try_build_id_tree(self, MPD_SYSTEM_DEBUG_DIRECTORY);
}

static bool is_better(const mpd_elf_file *file, const mpd_elf_file *than) {
    return file->has_dwarf != than->has_dwarf ? file->has_dwarf
                                              : strcmp(file->path, than->path) < 0;
}

static void add_to_index(quest *self, mpd_elf_index *index, const char *path) {
    mpd_elf_file file;
    if (!inspect(self, path, &file) || !*file.build_id)
        return;
    uint32_t row = mpd_vec_reserve(&index->files, 1)
                       ? mpd_intern_add(&index->build_ids, file.build_id, strlen(file.build_id))
                       : MPD_NONE;
    if (row == MPD_NONE)
        (void)mpd_out_of_memory(&self->shortage);
    else if (row == index->files.count)
        index->files.items[index->files.count++] = file;
    else if (is_better(&file, &index->files.items[row]))
        index->files.items[row] = file;
}

static bool take_from_index(quest *self, const mpd_elf_index *index) {
    uint32_t row = mpd_intern_find(&index->build_ids, self->build_id, strlen(self->build_id));
    if (row != MPD_NONE)
        *self->found = index->files.items[row];
    return row != MPD_NONE;
}

static mpd_status scan_file(void *user, const char *path, mpd_error *err) {
    (void)err;
    quest *self = user;
    add_to_index(self, &self->search->scanned, path);
    return self->shortage.status;
}

static mpd_status shortage_in(const char *directory, int cause, mpd_error *err) {
    errno = cause;
    return mpd_is_shortage(&(mpd_error){.system_error = cause})
               ? mpd_fail_errno(err, "%s: cannot search for binaries", directory)
               : MPD_OK;
}

mpd_status mpd_each_file_under(const char *directory,
                               mpd_status (*visit)(void *user, const char *path, mpd_error *err),
                               void *user, mpd_error *err) {
    char *roots[] = {(char *)directory, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return shortage_in(directory, errno, err);
    mpd_status status = MPD_OK;
    FTSENT *entry = NULL;
    while (status == MPD_OK && (entry = fts_read(tree)))
        status = entry->fts_info == FTS_F ? visit(user, entry->fts_path, err)
                                          : shortage_in(entry->fts_path, entry->fts_errno, err);
    if (!entry) /* at the end, fts_read clears errno */
        status = shortage_in(directory, errno, err);
    fts_close(tree);
    return status;
}

static bool try_directories(quest *self) {
    mpd_search *search = self->search;
    for (size_t i = 0; i < search->directory_count; i++) {
        if (try_build_id_tree(self, search->directories[i]))
            return true;
    }
    for (size_t i = 0; !search->has_scanned && i < search->directory_count; i++)
        mpd_each_file_under(search->directories[i], scan_file, self, &self->shortage);
    search->has_scanned = true;
    if (!take_from_index(self, &search->scanned))
        return false;
    mpd_elf_file file = *self->found;
    return file.has_dwarf || try_near(self, &file);
}

mpd_status mpd_search_debug_file(mpd_search *search, const char *build_id,
                                 const mpd_elf_file *given, mpd_elf_file *out, mpd_error *err) {
    quest self = {search, build_id, out, {0}};
    *out = given ? *given : (mpd_elf_file){0};
    if (!out->has_dwarf && !(given && try_near(&self, given)))
        try_directories(&self);
    return outcome(&self, err);
}

void mpd_search_free(mpd_search *search) {
    mpd_intern_free(&search->scanned.build_ids);
    free(search->scanned.files.items);
    mpd_arena_free(&search->storage);
}
