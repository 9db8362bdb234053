#include "tools/commands/graph/source_file.h"

#include "base/error.h"
#include "tools/cli/console.h"
#include "tools/cli/overwriting.h"

#include <string.h>
#include <sys/stat.h>

static const option options[] = {
    {"source-dir", OPTION_LIST, offsetof(source_settings, directories), "DIR",
     "look for sources in this tree first; may be repeated"},
    {"path-map", OPTION_LIST, offsetof(source_settings, maps), "OLD=NEW",
     "sources that were under OLD are now under NEW; may be repeated"},
};

const option_group source_options = {"Sources", options, COUNT_OF(options)};

int check_source_settings(const source_settings *settings) {
    for (size_t i = 0; i < settings->maps.count; i++) {
        if (!strchr(settings->maps.items[i], '='))
            return fail_usage("--path-map takes OLD=NEW, not '%s'", settings->maps.items[i]);
    }
    return EXIT_OK;
}

/* The path comes from a profile, so it may name a device or a FIFO. */
static bool is_at(source_file *file, const char *start, const char *rest) {
    struct stat about;
    bool has_slash = !*start || *rest == '/' || start[strlen(start) - 1] == '/';
    return snprintf(file->path, sizeof file->path, "%s%s%s", start, has_slash ? "" : "/", rest) <
               PATH_MAX &&
           stat(file->path, &about) == 0 && S_ISREG(about.st_mode);
}

static bool find(source_file *file, const source_settings *settings, const char *path) {
    for (size_t i = 0; i < settings->maps.count; i++) {
        const char *map = settings->maps.items[i];
        size_t size = strcspn(map, "=");
        if (strncmp(path, map, size) == 0 && (!size || map[size - 1] == '/' || path[size] == '/') &&
            is_at(file, map + size + 1, path + size))
            return true;
    }
    for (const char *rest = path; rest && *rest; rest = strchr(rest + 1, '/')) {
        for (size_t i = 0; i < settings->directories.count; i++) {
            if (is_at(file, settings->directories.items[i], rest))
                return true;
        }
    }
    return is_at(file, "", path);
}

int source_file_open(source_file *file, const source_settings *settings, const char *path) {
    *file = (source_file){0};
    if (!find(file, settings, path))
        return EXIT_OK;
    file->stream = fopen(file->path, "re");
    if (!file->stream && mpd_is_shortage(&(mpd_error){.system_error = errno}))
        return fail("%s: cannot open: %s", file->path, strerror(errno));
    return protect_input(file->path);
}

void source_file_close(source_file *file) {
    if (file->stream)
        fclose(file->stream);
    free(file->text);
}

int source_file_line(source_file *file, uint64_t line, const char **text) {
    *text = NULL;
    for (; file->stream && file->line < line; file->line++) {
        if (getline(&file->text, &file->capacity, file->stream) < 0)
            return feof(file->stream) ? EXIT_OK
                                      : fail("%s: cannot read: %s", file->path, strerror(errno));
        file->text[strcspn(file->text, "\r\n")] = '\0';
    }
    if (file->stream && line > 0)
        *text = file->text + (line == 1 && strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    return EXIT_OK;
}
