#include "reader/symbolize/libraries.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/prefixes.h"
#include "format/bare_frames.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    MOST_SUSPECTS = 4
};

/* The build id decides, so guesses do no harm. Libtool keeps libraries in .libs. */
static const char usual_directories[] =
    "/usr/local/lib:/usr/lib/" MPD_MULTIARCH ":/lib/" MPD_MULTIARCH ":/usr/lib64:/lib64:/usr/lib:"
    "/lib:$ORIGIN:$ORIGIN/.libs:$ORIGIN/lib:$ORIGIN/../lib";

typedef struct finder {
    mpd_library_search *search;
    mpd_process_files *process;
    mpd_error *err;
    mpd_intern names; /* of the libraries that were sought */
    mpd_u32s users;   /* the modules that are known, in the order in which they became so */
    mpd_buffer suspects;
    size_t suspect_count;

    /* About the library that is being sought. */
    const char *name;
    bool is_found;
    const char *namesake; /* the first file of that name with another build id */
} finder;

bool mpd_is_system_library(const char *path) {
    static const char *const folders[] = {"/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/", NULL};
    return mpd_is_language_runtime(path) || mpd_starts_with_any(path, folders);
}

static mpd_status inspect(finder *self, const char *path, mpd_elf_file *file) {
    mpd_library_search *search = self->search;
    MPD_TRY_ALLOC(mpd_vec_reserve(&search->files, 1), self->err);
    uint32_t row = mpd_intern_find(&search->paths, path, strlen(path));
    if (row != MPD_NONE) {
        *file = search->files.items[row];
        return MPD_OK;
    }
    mpd_error failure = {0};
    struct stat about; /* the path comes from a binary, and opening a device can have effects */
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        mpd_elf_inspect(path, search->storage, file, &failure) != MPD_OK)
        *file = (mpd_elf_file){0};
    if (mpd_is_shortage(&failure) || failure.system_error == EIO)
        return mpd_error_forward(self->err, &failure);
    MPD_TRY_ALLOC(mpd_intern_add(&search->paths, path, strlen(path)) != MPD_NONE, self->err);
    search->files.items[search->files.count++] = *file;
    return MPD_OK;
}

static mpd_status try_file(finder *self, const char *path) {
    mpd_process_files *process = self->process;
    mpd_elf_file file;
    MPD_TRY(inspect(self, path, &file));
    for (uint32_t i = 0; *file.build_id && i < process->count; i++) {
        if (strcmp(process->build_ids[i], file.build_id) != 0)
            continue;
        self->is_found = true;
        if (!process->files[i].path) {
            process->files[i] = file;
            MPD_TRY_ALLOC(mpd_vec_push(&self->users, i), self->err);
        }
    }
    self->namesake = self->namesake ? self->namesake : file.path;
    return MPD_OK;
}

/* `owner` is the binary whose directory $ORIGIN stands for. */
static mpd_status try_directories(finder *self, const char *list, const mpd_elf_file *owner) {
    for (size_t size; !self->is_found && list && *list; list += size + (list[size] == ':')) {
        size = strcspn(list, ":");
        size_t skipped = strncmp(list, "$ORIGIN", 7) == 0     ? 7
                         : strncmp(list, "${ORIGIN}", 9) == 0 ? 9
                                                              : 0;
        const char *start = size ? "" : ".";
        char origin[PATH_MAX], path[PATH_MAX];
        if (skipped && (!owner->path || !realpath(owner->path, origin)))
            continue;
        if (skipped) {
            *strrchr(origin, '/') = '\0';
            start = origin;
        }
        if (snprintf(path, sizeof path, "%s%.*s/%s", start, (int)MPD_MIN(size - skipped, PATH_MAX),
                     list + skipped, self->name) < PATH_MAX)
            MPD_TRY(try_file(self, path));
    }
    return MPD_OK;
}

static void add_configured(mpd_buffer *list, const char *path) {
    FILE *file = fopen(path, "re");
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        const char *start = line + strspn(line, " \t");
        if (*start == '/')
            mpd_put_format(list, "%.*s:", (int)strcspn(start, " \t\n#"), start);
    }
    if (file)
        fclose(file);
}

/* These are the files from which ldconfig makes the loader's cache. */
static mpd_status read_configuration(mpd_library_search *search, mpd_error *err) {
    if (search->configured)
        return MPD_OK;
    mpd_buffer list = {0};
    glob_t found = {0};
    add_configured(&list, "/etc/ld.so.conf");
    list.failed |= glob("/etc/ld.so.conf.d/*.conf", 0, NULL, &found) == GLOB_NOSPACE;
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_configured(&list, found.gl_pathv[i]);
    globfree(&found);
    mpd_put_uint(&list, 0, 1);
    if (!list.failed)
        search->configured = mpd_arena_copy(search->storage, list.items, list.count);
    free(list.items);
    MPD_TRY_ALLOC(search->configured, err);
    return MPD_OK;
}

static void add_suspect(finder *self) {
    if (mpd_is_language_runtime(self->name)) {
        self->process->may_lack_runtime = true;
        return;
    }
    if (self->suspect_count < MOST_SUSPECTS)
        mpd_put_format(&self->suspects, "%s%s%s", self->suspect_count ? " or " : "",
                       self->namesake ? "another build of " : "",
                       self->namesake ? self->namesake : self->name);
    else if (self->suspect_count == MOST_SUSPECTS)
        mpd_put_text(&self->suspects, " or another library");
    self->suspect_count++;
}

/* The loader also uses the RPATH of whatever loaded the user, so all known run paths are tried. */
static mpd_status seek(finder *self, const char *name, uint32_t user) {
    const mpd_elf_file *files = self->process->files;
    size_t sought = self->names.keys.count;
    uint32_t number = mpd_intern_add(&self->names, name, strlen(name));
    MPD_TRY_ALLOC(number != MPD_NONE, self->err);
    if (number != sought)
        return MPD_OK;
    self->name = name;
    self->is_found = false;
    self->namesake = NULL;
    for (size_t i = 0; i < self->users.count; i++)
        self->is_found |= strcmp(files[self->users.items[i]].name, name) == 0;
    if (!self->is_found && strchr(name, '/')) {
        MPD_TRY(try_file(self, name));
        self->name = mpd_base_name(name);
    }
    MPD_TRY(try_directories(self, files[user].run_path, &files[user]));
    MPD_TRY(try_directories(self, self->search->library_path, files));
    for (size_t i = 0; i < self->users.count; i++)
        MPD_TRY(try_directories(self, files[self->users.items[i]].run_path,
                                &files[self->users.items[i]]));
    MPD_TRY(try_directories(self, usual_directories, &files[user]));
    if (!self->is_found) {
        MPD_TRY(read_configuration(self->search, self->err));
        MPD_TRY(try_directories(self, self->search->configured, files));
    }
    if (!self->is_found)
        add_suspect(self);
    return MPD_OK;
}

static mpd_status find_all(finder *self) {
    /* A debug file does not say what its program needs. */
    static const char *const common[] = {"libc.so.6", "libstdc++.so.6", "libgcc_s.so.1",
                                         "libc++.so.1"};
    mpd_process_files *process = self->process;
    process->may_lack_runtime = !process->files->path;
    for (uint32_t i = 0; i < process->count; i++)
        MPD_TRY_ALLOC(!process->files[i].path || mpd_vec_push(&self->users, i), self->err);
    for (size_t next = 0; next < self->users.count; next++) {
        uint32_t user = self->users.items[next];
        const mpd_elf_file *file = &process->files[user];
        size_t count = file->needed ? file->needed_count : MPD_COUNT_OF(common);
        for (size_t i = 0; i < count; i++)
            MPD_TRY(seek(self, file->needed ? file->needed[i] : common[i], user));
    }
    if (self->suspects.count)
        process->suspects =
            mpd_arena_copy(self->search->storage, self->suspects.items, self->suspects.count);
    MPD_TRY_ALLOC(!self->suspects.failed && (process->suspects || !self->suspects.count),
                  self->err);
    return MPD_OK;
}

mpd_status mpd_find_libraries(mpd_library_search *search, mpd_process_files *process,
                              mpd_error *err) {
    finder self = {.search = search, .process = process, .err = err};
    mpd_status status = find_all(&self);
    mpd_intern_free(&self.names);
    free(self.users.items);
    free(self.suspects.items);
    return status;
}

void mpd_library_search_free(mpd_library_search *search) {
    mpd_intern_free(&search->paths);
    free(search->files.items);
}
