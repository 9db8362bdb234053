/* Gathering the inputs of a merge. Functions that return an int return an exit status. */
#ifndef MPDATA_TOOLS_CLI_INPUTS_H
#define MPDATA_TOOLS_CLI_INPUTS_H

#include "tools/cli/options.h"

#include <mpdata/read.h>

#include <fts.h>
#include <sys/stat.h>

typedef struct input_list {
    mpd_input *items;
    size_t count, capacity;
    text_list owned;
    bool output_exists;
    struct stat output;
} input_list;

input_list new_input_list(const char *output_path);
void free_input_list(input_list *list);

bool is_the_output(const input_list *list, const char *path);

/* For fts_open. */
int compare_file_names(const FTSENT **a, const FTSENT **b);

/* A directory stands for the files below it, but for hidden ones, programs and the output.
 * Under LLVM's name, only programs are left out. */
int add_input(input_list *list, const char *path, uint64_t weight);

/* "WEIGHT,PATH" */
int add_weighted_input(input_list *list, const char *argument);

/* A file with "PATH" or "WEIGHT,PATH" on each line. */
int add_listed_inputs(input_list *list, const char *path);

#endif
