#include "reader/symbolize/search.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

typedef struct quest {
    mpd_search *search;
    const char *build_id;
    mpd_elf_file *found;
    bool out_of_memory;
} quest;

static bool inspect(quest *self, const char *path, mpd_elf_file *file) {
    mpd_status status = mpd_elf_inspect(path, &self->search->storage, file, NULL);
    self->out_of_memory |= status == MPD_E_NOMEM;
    return status == MPD_OK;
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
            try_path(self, SYSTEM_DEBUG_DIRECTORY "%s/%s", directory, link))
            return true;
    }
    return try_build_id_tree(self, SYSTEM_DEBUG_DIRECTORY);
}

static bool is_better(const mpd_elf_file *file, const mpd_elf_file *than) {
    return file->has_dwarf != than->has_dwarf ? file->has_dwarf
                                              : strcmp(file->path, than->path) < 0;
}

static void consider(quest *self, const char *path) {
    mpd_search *search = self->search;
    mpd_elf_file file;
    if (!inspect(self, path, &file) || !*file.build_id)
        return;
    uint32_t row = mpd_intern_add(&search->build_ids, file.build_id, strlen(file.build_id));
    if (row == MPD_NONE || (row == search->scanned.count && !mpd_vec_push(&search->scanned, file)))
        self->out_of_memory = true;
    else if (is_better(&file, &search->scanned.items[row]))
        search->scanned.items[row] = file;
}

static void scan(quest *self, const char *directory) {
    char *roots[] = {(char *)directory, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    self->out_of_memory |= !tree && errno == ENOMEM;
    if (!tree)
        return;
    while (!self->out_of_memory) {
        errno = 0;
        FTSENT *entry = fts_read(tree);
        self->out_of_memory = errno == ENOMEM;
        if (!entry)
            break;
        if (entry->fts_info == FTS_F)
            consider(self, entry->fts_path);
    }
    fts_close(tree);
}

static bool try_directories(quest *self) {
    mpd_search *search = self->search;
    for (size_t i = 0; i < search->directory_count; i++) {
        if (try_build_id_tree(self, search->directories[i]))
            return true;
    }
    for (size_t i = 0; !search->has_scanned && i < search->directory_count; i++)
        scan(self, search->directories[i]);
    search->has_scanned = true;
    uint32_t row = mpd_intern_find(&search->build_ids, self->build_id, strlen(self->build_id));
    if (row >= search->scanned.count)
        return false;
    mpd_elf_file file = search->scanned.items[row];
    *self->found = file;
    return file.has_dwarf || try_near(self, &file);
}

mpd_status mpd_search_debug_file(mpd_search *search, const char *build_id,
                                 const mpd_elf_file *given, mpd_elf_file *out, mpd_error *err) {
    quest self = {search, build_id, out, false};
    *out = given ? *given : (mpd_elf_file){0};
    if (!out->has_dwarf && !(given && try_near(&self, given)))
        try_directories(&self);
    MPD_TRY_ALLOC(!self.out_of_memory, err);
    return MPD_OK;
}

void mpd_search_free(mpd_search *search) {
    mpd_intern_free(&search->build_ids);
    free(search->scanned.items);
    mpd_arena_free(&search->storage);
}
