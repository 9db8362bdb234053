#include "tools/cli/function_names.h"

#include "base/arithmetic.h"
#include "base/sort.h"
#include "tools/cli/console.h"
#include "tools/cli/text_files.h"

#include <string.h>

static int compile(regex_t *regex, bool *is_compiled, const char *text, const char *flag) {
    if (!text || !*text)
        return EXIT_OK;
    int status = compile_regex(regex, text, flag);
    *is_compiled = status == EXIT_OK;
    return status;
}

static int compare_old_names(const void *a, const void *b) {
    return strcmp(((const renaming *)a)->from, ((const renaming *)b)->from);
}

/* The names point into the file's text, so their addresses give the order of their lines. */
static int compare_lines(const void *a, const void *b) {
    int order = compare_old_names(a, b);
    return order ? order : MPD_ORDER(((const renaming *)a)->from, ((const renaming *)b)->from);
}

static void keep_first_of_each_name(function_names *self, const char *path) {
    renaming *items = self->renamings.items;
    mpd_sort(items, self->renamings.count, sizeof *items, compare_lines);
    size_t kept = 0;
    for (size_t i = 0; i < self->renamings.count; i++) {
        if (!kept || compare_old_names(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
        else if (strcmp(items[kept - 1].to, items[i].to) != 0)
            warn("%s: '%s' has several new names; the first is used", path, items[i].from);
    }
    self->renamings.count = kept;
}

static int read_renamings(function_names *self, const char *path) {
    char *text = NULL;
    int status = read_text_file(path, &self->owned, &text);
    char *line;
    for (size_t number = 1; status == EXIT_OK && (line = next_line(&text)); number++) {
        if (!*line || *line == '#')
            continue;
        char *gap = line + strcspn(line, " \t");
        const char *to = gap + strspn(gap, " \t");
        if (!*to || strpbrk(to, " \t"))
            return fail(
                "%s: line %zu: '%s' must be an old name and a new one, with a space between", path,
                number, line);
        *gap = '\0';
        if (!mpd_vec_push(&self->renamings, (renaming){line, to}))
            return fail_out_of_memory();
    }
    keep_first_of_each_name(self, path);
    return status;
}

int function_names_open(function_names *self, const char *wanted, const char *unwanted,
                        const char *remapping_file) {
    *self = (function_names){0};
    int status = compile(&self->wanted, &self->has_wanted, wanted, "--function");
    if (status == EXIT_OK)
        status = compile(&self->unwanted, &self->has_unwanted, unwanted, "--no-function");
    if (status == EXIT_OK && remapping_file && *remapping_file)
        status = read_renamings(self, remapping_file);
    return status;
}

void function_names_free(function_names *self) {
    if (self->has_wanted)
        regfree(&self->wanted);
    if (self->has_unwanted)
        regfree(&self->unwanted);
    free(self->renamings.items);
    free_owned(&self->owned);
}

const char *remapped_name(const function_names *self, const char *name) {
    const renaming *found = self->renamings.count
                                ? bsearch(&(renaming){name, NULL}, self->renamings.items,
                                          self->renamings.count, sizeof *found, compare_old_names)
                                : NULL;
    return found ? found->to : name;
}

bool is_wanted_name(function_names *self, const char *name) {
    return (!self->has_wanted || regex_matches(&self->wanted, name, &self->out_of_memory)) &&
           (!self->has_unwanted || !regex_matches(&self->unwanted, name, &self->out_of_memory));
}
