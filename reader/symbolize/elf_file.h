/* ELF files, and who they are. Errors carry the file's path. */
#ifndef MPD_READER_SYMBOLIZE_ELF_FILE_H
#define MPD_READER_SYMBOLIZE_ELF_FILE_H

#include "base/arena.h"
#include "format/ids.h"
#include "reader/symbolize/elf_image.h"

typedef struct mpd_code_segment {
    uint64_t address, offset, size;
} mpd_code_segment;

typedef struct mpd_elf_file {
    const char *path;
    char build_id[MPD_BUILD_ID_TEXT_SIZE]; /* empty if there is none */
    bool has_dwarf, is_program;
    const char *debug_link; /* or NULL */
    const mpd_code_segment *segments;
    size_t segment_count;
    const char *name;     /* its soname, or else the last step of its path */
    const char *run_path; /* or NULL */
    const char **needed;
    size_t needed_count;
} mpd_elf_file;

/* What `out` points at is put in `storage`. */
mpd_status mpd_elf_inspect(const char *path, mpd_arena *storage, mpd_elf_file *out, mpd_error *err);

#endif
