#include "tools/cli/inputs.h"

#include "tools/cli/console.h"
#include "tools/cli/overwriting.h"
#include "tools/cli/text_files.h"
#include "tools/text/units.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

input_list new_input_list(const char *output_path) {
    input_list list = {0};
    list.output_exists = stat_regular(output_path, STDOUT_FILENO, &list.output);
    return list;
}

void free_input_list(input_list *list) {
    free(list->items);
    free_owned(&list->owned);
}

bool is_the_output(const input_list *list, const char *path) {
    struct stat about;
    return list->output_exists && stat_regular(path, STDIN_FILENO, &about) &&
           is_same_file(&about, &list->output);
}

static int add_file(input_list *list, const char *path, uint64_t weight) {
    return mpd_vec_push(list, (mpd_input){.path = path, .weight = weight}) ? EXIT_OK
                                                                           : fail_out_of_memory();
}

int compare_file_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* What cannot be examined is added all the same, to fail like any other bad input. */
static int add_found(input_list *list, FTS *tree, FTSENT *entry, uint64_t weight,
                     size_t *passed_over) {
    bool is_hidden = entry->fts_level > 0 && entry->fts_name[0] == '.' && !console.is_llvm_profdata;
    if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC ||
        (entry->fts_info == FTS_D && !is_hidden))
        return EXIT_OK;
    if (is_hidden || entry->fts_info == FTS_DEFAULT || kind_of_file(entry->fts_path) == FILE_ELF) {
        fts_set(tree, entry, FTS_SKIP);
        ++*passed_over;
        return EXIT_OK;
    }
    if (!console.is_llvm_profdata && is_the_output(list, entry->fts_path)) {
        warn("%s is the output, so it is not merged with its directory; name it as an input to add "
             "to it",
             entry->fts_path);
        return EXIT_OK;
    }
    char *path = strdup(entry->fts_path);
    return own(&list->owned, path) ? add_file(list, path, weight) : EXIT_FAILED;
}

static int add_directory(input_list *list, const char *path, uint64_t weight) {
    char *roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_file_names);
    if (!tree)
        return fail("%s: cannot list: %s", path, strerror(errno));
    size_t count_before = list->count;
    size_t passed_over = 0;
    int status = EXIT_OK;
    for (FTSENT *entry = NULL; status == EXIT_OK;
         status = add_found(list, tree, entry, weight, &passed_over)) {
        errno = 0;
        entry = fts_read(tree);
        if (!entry && errno)
            status = fail("%s: cannot list: %s", path, strerror(errno));
        if (!entry || status != EXIT_OK)
            break;
    }
    fts_close(tree);
    if (status == EXIT_OK && passed_over)
        note("%s: passed over %zu hidden, special or program file%s", path, passed_over,
             plural(passed_over));
    if (status == EXIT_OK && list->count == count_before)
        warn("%s: the directory holds no profiles", path);
    return status;
}

int add_input(input_list *list, const char *path, uint64_t weight) {
    struct stat about;
    bool is_directory = strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    return is_directory ? add_directory(list, path, weight) : add_file(list, path, weight);
}

/* The path after "WEIGHT,", or NULL if the text does not start with a good weight. */
static const char *split_weight(const char *text, uint64_t *weight) {
    char digits[24];
    size_t size = strcspn(text, ", \t");
    const char *comma = text + size + strspn(text + size, " \t");
    if (*comma != ',' || size >= sizeof digits)
        return NULL;
    memcpy(digits, text, size);
    digits[size] = '\0';
    const char *path = comma + 1 + strspn(comma + 1, " \t");
    return parse_number(digits, weight) && *weight > 0 && *path ? path : NULL;
}

int add_weighted_input(input_list *list, const char *argument) {
    uint64_t weight = 0;
    const char *path = split_weight(argument, &weight);
    if (!path)
        return fail_usage("--weighted-input takes WEIGHT,FILE with a whole weight from 1, not '%s'",
                          argument);
    return add_input(list, path, weight);
}

/* Spreadsheets, and "Copy as path" on Windows, put quotes around a name. */
static char *without_quotes(char *path) {
    size_t size = strlen(path);
    if (size < 3 || path[0] != '"' || path[size - 1] != '"' || access(path, F_OK) == 0)
        return path;
    path[size - 1] = '\0';
    return path + 1;
}

int add_listed_inputs(input_list *list, const char *path) {
    char *text = NULL;
    int status = read_text_file(path, &list->owned, &text);
    char *line;
    for (size_t number = 1; status == EXIT_OK && (line = next_line(&text)); number++) {
        if (!*line || *line == '#')
            continue;
        uint64_t weight = 0;
        const char *weighted = split_weight(line, &weight);
        bool meant_a_weight = strchr(line, ',') == line + strspn(line, "0123456789+-. \t");
        if (!weighted && meant_a_weight && access(line, F_OK) != 0)
            return fail(
                "%s: line %zu: '%s' must be FILE, or WEIGHT,FILE with a whole weight from 1", path,
                number, line);
        status = add_input(list, without_quotes(weighted ? line + (weighted - line) : line),
                           weighted ? weight : 1);
    }
    return status;
}
