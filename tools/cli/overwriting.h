/* No output replaces a file that the command reads, a raw profile or a program. Files are known by
 * their inodes, so any path or link counts. An int is an exit status. */
#ifndef MPDATA_TOOLS_CLI_OVERWRITING_H
#define MPDATA_TOOLS_CLI_OVERWRITING_H

#include <sys/stat.h>

#include <stdbool.h>

/* "-" is a standard stream here. These two may come in either order. */
int protect_input(const char *path);
int claim_output(const char *path);

/* For a merge whose output will hold all that the file does. */
void allow_replacing_raw_counters(void);

void forget_inputs(void);

static inline bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* False unless the path, or for "-" this descriptor, is a regular file. */
bool stat_regular(const char *path, int standard_stream, struct stat *about);

typedef enum file_kind {
    FILE_TEXT, /* or anything unknown */
    FILE_MPD,
    FILE_LLVM,
    FILE_PACKED,
    FILE_RAW_COUNTERS,
    FILE_RAW, /* of a heap, or packed */
    FILE_ELF,
    FILE_SCRIPT
} file_kind;

/* By how a regular file starts. */
file_kind kind_of_file(const char *path);

#endif
