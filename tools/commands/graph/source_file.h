/* Finding and reading the source files that a profile names. */
#ifndef MPDATA_TOOLS_COMMANDS_GRAPH_SOURCE_FILE_H
#define MPDATA_TOOLS_COMMANDS_GRAPH_SOURCE_FILE_H

#include "tools/cli/options.h"

#include <limits.h>
#include <stdio.h>

/* --source-dir and --path-map. Zeroed by default. */
typedef struct source_settings {
    text_list directories, maps;
} source_settings;

extern const option_group source_options;

/* These that return an int return an exit status. */
int check_source_settings(const source_settings *settings);

typedef struct source_file {
    char path[PATH_MAX]; /* where it was found */
    FILE *stream;        /* NULL if it was not */
    char *text;          /* of the line last read */
    size_t capacity;
    uint64_t line;
} source_file;

int source_file_open(source_file *file, const source_settings *settings, const char *path);
void source_file_close(source_file *file);

/* Sets `text` to a line without its end, or to NULL past the last. Lines must not descend. */
int source_file_line(source_file *file, uint64_t line, const char **text);

#endif
