/* ELF files, and who they are. Errors carry the file's path. */
#ifndef MPD_READER_SYMBOLIZE_ELF_FILE_H
#define MPD_READER_SYMBOLIZE_ELF_FILE_H

#include "base/arena.h"
#include "base/error.h"
#include "format/ids.h"

#include <gelf.h>

#define MPD_DAMAGED_BINARY_ADVICE "copy the binary again, or rebuild it and make a new profile"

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

/* Maps the file and keeps no descriptor. Call elf_end whether or not this succeeds. */
mpd_status mpd_elf_open(const char *path, Elf **elf, mpd_error *err);

/* `id` is NULL if there is none, and lasts as long as `elf`. */
mpd_status mpd_elf_build_id(const char *path, Elf *elf, const void **id, size_t *size,
                            mpd_error *err);

/* NULL if the section is damaged. */
const char *mpd_elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/* The error for a libelf call that has just failed. */
mpd_status mpd_elf_failure(const char *path, const char *cause, mpd_error *err);

#endif
