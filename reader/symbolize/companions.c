#include "reader/symbolize/companions.h"

#include "base/arithmetic.h"
#include "base/path.h"
#include "base/search.h"
#include "base/sort.h"
#include "reader/symbolize/dwarf/package.h"
#include "reader/symbolize/search.h"

#include <limits.h>
#include <stdio.h>

typedef struct quest {
    mpd_companions *companions;
    mpd_candidate_fn *consider;
    void *user;
    mpd_error *err;
    mpd_status status; /* MPD_E_NOT_FOUND while it goes on */
} quest;

MPD_PRINTF(2) static void try_path(quest *self, const char *format, ...) {
    if (self->status != MPD_E_NOT_FOUND)
        return;
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    mpd_error failure = {0};
    if (size < PATH_MAX && self->consider(self->user, path, &failure) == MPD_OK)
        self->status = MPD_OK;
    else if (mpd_is_shortage(&failure))
        self->status = mpd_error_forward(self->err, &failure);
}

/* Each neighbour as it was named, and then behind its links. */
enum {
    ANCHOR_COUNT = 4
};

static bool anchor(const mpd_companions *companions, size_t index, char path[PATH_MAX]) {
    const char *neighbour = companions->neighbours[index / 2];
    if (index % 2)
        return realpath(neighbour, path) != NULL;
    return snprintf(path, PATH_MAX, "%s%s", *neighbour == '/' ? "" : "./", neighbour) < PATH_MAX;
}

/* A tree may have moved as a whole or in part. Under a prefix map, `name` counts from some
 * directory above the binary. */
static void try_near(quest *self, char *directory, const char *name) {
    *strrchr(directory, '/') = '\0';
    for (const char *rest = name; rest; rest = strchr(rest + 1, '/'))
        try_path(self, "%s/%s", directory, rest);
    for (char *slash; *name != '/' && (slash = strrchr(directory, '/'));) {
        *slash = '\0';
        try_path(self, "%s/%s", directory, name);
    }
}

static mpd_status list_file(void *user, const char *path, mpd_error *err) {
    mpd_companions *companions = user;
    const char *copy = mpd_arena_copy(&companions->storage, path, strlen(path));
    MPD_TRY_ALLOC(copy && mpd_vec_push(&companions->files, copy), err);
    return MPD_OK;
}

static int compare_by_base_name(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = strcmp(mpd_base_name(a), mpd_base_name(b));
    return order ? order : strcmp(a, b);
}

/* Needs the lock. */
static mpd_status list_files(mpd_companions *companions, mpd_error *err) {
    if (companions->has_listed_files)
        return MPD_OK;
    for (size_t i = 0; i < companions->directory_count; i++)
        MPD_TRY(mpd_each_file_under(companions->directories[i], list_file, companions, err));
    mpd_sort(companions->files.items, companions->files.count, sizeof(const char *),
             compare_by_base_name);
    companions->has_listed_files = true;
    return MPD_OK;
}

mpd_status mpd_companions_search(mpd_companions *companions, const char *written_in,
                                 const char *name, mpd_candidate_fn *consider, void *user,
                                 mpd_error *err) {
    quest self = {companions, consider, user, err, MPD_E_NOT_FOUND};
    char whole[PATH_MAX], path[PATH_MAX];
    bool is_relative = *name != '/' && written_in && *written_in;
    if (!*name || snprintf(whole, sizeof whole, "%s%s%s", is_relative ? written_in : "",
                           is_relative ? "/" : "", name) >= PATH_MAX)
        return self.status;
    try_path(&self, "%s", whole);
    for (size_t i = 0; i < ANCHOR_COUNT && self.status == MPD_E_NOT_FOUND; i++) {
        if (anchor(companions, i, path))
            try_near(&self, path, whole);
    }
    if (self.status != MPD_E_NOT_FOUND)
        return self.status;
    pthread_mutex_lock(&companions->lock);
    mpd_status listed = list_files(companions, err);
    pthread_mutex_unlock(&companions->lock);
    MPD_TRY(listed);
    const char **files = companions->files.items;
    size_t next;
    name = mpd_base_name(name);
    MPD_SEARCH(next, 0, companions->files.count, strcmp(mpd_base_name(files[next]), name) < 0);
    for (; next < companions->files.count && strcmp(mpd_base_name(files[next]), name) == 0; next++)
        try_path(&self, "%s", files[next]);
    return self.status;
}

/* Keeps each package, and so never ends a search. */
static mpd_status open_package(void *user, const char *path, mpd_error *err) {
    mpd_companions *companions = user;
    MPD_TRY_ALLOC(mpd_vec_reserve(&companions->packages, 1), err);
    mpd_debug_file *package = &companions->packages.items[companions->packages.count];
    if (mpd_debug_file_open(package, path, true, 1, err) == MPD_OK)
        companions->packages.count++;
    else
        mpd_debug_file_close(package);
    return MPD_E_NOT_FOUND;
}

static size_t size_without(const char *path, const char *ending) {
    size_t size = strlen(path), cut = size - MPD_MIN(size, strlen(ending));
    return strcmp(path + cut, ending) == 0 ? cut : size;
}

/* Needs the lock. A stripped copy, NAME.stripped or NAME.debug, may stand beside NAME.dwp. */
static mpd_status open_packages(mpd_companions *companions, mpd_error *err) {
    if (companions->has_opened_packages)
        return MPD_OK;
    MPD_TRY(list_files(companions, err));
    quest self = {companions, open_package, companions, err, MPD_E_NOT_FOUND};
    char paths[ANCHOR_COUNT][PATH_MAX] = {{0}};
    for (size_t i = 0; i < ANCHOR_COUNT; i++) {
        char *path = paths[i];
        if (!anchor(companions, i, path) || (i >= 2 && strcmp(path, paths[i - 2]) == 0))
            continue;
        try_path(&self, "%s.dwp", path);
        const char *dot = strrchr(mpd_base_name(path), '.');
        if (dot)
            try_path(&self, "%.*s.dwp", (int)(dot - path), path);
    }
    for (size_t i = 0; i < companions->files.count; i++) {
        const char *path = companions->files.items[i];
        if (size_without(path, ".dwp") < strlen(path))
            try_path(&self, "%s", path);
    }
    companions->has_opened_packages = self.status == MPD_E_NOT_FOUND;
    return companions->has_opened_packages ? MPD_OK : self.status;
}

mpd_status mpd_companions_find_packaged(mpd_companions *companions, mpd_debug_section index,
                                        uint64_t id, mpd_debug_sections *unit, mpd_error *err) {
    *unit = (mpd_debug_sections){0};
    pthread_mutex_lock(&companions->lock);
    mpd_status status = open_packages(companions, err);
    pthread_mutex_unlock(&companions->lock);
    for (size_t i = 0; status == MPD_OK && !unit->path && i < companions->packages.count; i++)
        status = mpd_package_find(&companions->packages.items[i].sections, index, id, unit, err);
    return status;
}

/* What .gnu_debugaltlink or .debug_sup says. */
typedef struct common_link {
    const char *name;
    const void *id;
    size_t id_size;
    mpd_debug_file *found;
} common_link;

static mpd_status read_link(const mpd_debug_sections *sections, common_link *link, mpd_error *err) {
    bool is_standard = sections->of[MPD_DEBUG_SUP].size != 0;
    mpd_cursor in = is_standard ? mpd_debug_cursor(sections, MPD_DEBUG_SUP, 3)
                                : mpd_debug_cursor(sections, MPD_DEBUG_ALTLINK, 0);
    link->name = mpd_cursor_text(&in);
    link->id_size = is_standard ? mpd_cursor_varint_count(&in, 1) : mpd_cursor_left(&in);
    link->id = mpd_cursor_bytes(&in, link->id_size);
    return mpd_debug_check(sections, &in, 0, err);
}

static mpd_status consider_common(void *user, const char *path, mpd_error *err) {
    const common_link *wanted = user;
    mpd_debug_file *file = wanted->found;
    common_link own = {0};
    mpd_status status = mpd_debug_file_open(file, path, false, 1, err);
    if (status == MPD_OK && file->sections.of[MPD_DEBUG_SUP].size)
        status = read_link(&file->sections, &own, err);
    else if (status == MPD_OK)
        mpd_elf_build_id(&file->elf, &own.id, &own.id_size);
    if (status == MPD_OK && own.id && own.id_size == wanted->id_size && !(own.name && *own.name) &&
        memcmp(own.id, wanted->id, own.id_size) == 0)
        return MPD_OK;
    mpd_debug_file_close(file);
    return MPD_E_NOT_FOUND;
}

mpd_status mpd_companions_open_common(mpd_companions *companions,
                                      const mpd_debug_sections *sections, mpd_debug_file *common,
                                      mpd_error *err) {
    if (!sections->of[MPD_DEBUG_SUP].size && !sections->of[MPD_DEBUG_ALTLINK].size)
        return MPD_OK;
    common_link link = {.found = common};
    MPD_TRY(read_link(sections, &link, err));
    char id[MPD_BUILD_ID_TEXT_SIZE] = "";
    mpd_build_id_text(id, link.id, link.id_size);
    quest self = {companions, consider_common, &link, err,
                  mpd_companions_search(companions, NULL, link.name, consider_common, &link, err)};
    try_path(&self, MPD_SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2);
    for (size_t i = 0; i < companions->files.count; i++)
        try_path(&self, "%s", companions->files.items[i]);
    if (self.status != MPD_E_NOT_FOUND)
        return self.status;
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: dwz moved part of its debug info to %s with id %s, which is missing or "
                    "from another build; give the folder of that file as a binary directory",
                    sections->path, link.name, id);
}

void mpd_companions_rest(mpd_companions *companions) {
    for (size_t i = 0; i < companions->packages.count; i++)
        mpd_debug_file_close(&companions->packages.items[i]);
    free(companions->packages.items);
    free(companions->files.items);
    mpd_arena_free(&companions->storage);
    memset(&companions->has_listed_files, 0,
           sizeof *companions - offsetof(mpd_companions, has_listed_files));
}
