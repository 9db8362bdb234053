/* The output of a merge, which may be the total that it adds to. An int is an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_MERGE_TOTAL_H
#define MPDATA_TOOLS_COMMANDS_MERGE_TOTAL_H

#include "tools/cli/inputs.h"
#include "tools/cli/output.h"
#include "tools/cli/overwriting.h"

typedef struct total_file {
    const char *path;
    int lock; /* -1 if there is none */
    bool existed, is_input;
    struct stat before;
} total_file;

/* Waits until no other merge is replacing the file. Release it afterwards. */
total_file total_lock(const char *path);
void total_release(total_file *total);

/* Sets `is_input`. */
void total_find_among(total_file *total, const input_list *inputs);

/* Lets the output be an input only if it is of the kind that is about to be written. Under
 * LLVM's name, raw and text counters may be converted in place. */
int total_check(const total_file *total, const input_list *inputs, file_kind written);

/* As open_output, but refuses to write into an input, which can only be replaced whole. Close the
 * output even if this fails. */
int total_open(const total_file *total, mpd_output **out, bool is_binary);

/* As close_output, but fails if another process has replaced a total since it was read. */
int total_close(const total_file *total, mpd_output *output, int status);

#endif
