/* ELF files: who they are, and their DWARF. Errors carry the file's path. */
#ifndef MPD_READER_SYMBOLIZE_ELF_FILE_H
#define MPD_READER_SYMBOLIZE_ELF_FILE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "format/ids.h"

#include <elfutils/libdw.h>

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
} mpd_elf_file;

/* What `out` points at is put in `storage`. */
mpd_status mpd_elf_inspect(const char *path, mpd_arena *storage, mpd_elf_file *out, mpd_error *err);

/* The compressed debug sections of one file, unpacked once for all its handles. */
typedef struct mpd_unpacked_section {
    size_t index, size;
    void *data;
} mpd_unpacked_section;

typedef struct mpd_unpacked_sections {
    MPD_VEC(mpd_unpacked_section) sections;
    mpd_arena storage;
    bool complete; /* after this, handles only read it */
} mpd_unpacked_sections;

/* libdw's handles must not be shared between threads, so each thread opens its own. */
typedef struct mpd_dwarf_handle {
    Elf *elf;
    Dwarf *dwarf;
    Elf_Data *line_tables; /* a private copy that may be changed; NULL if there are none */
} mpd_dwarf_handle;

/* Close the handle whether or not this succeeds. */
mpd_status mpd_dwarf_open(mpd_dwarf_handle *handle, const char *path,
                          mpd_unpacked_sections *unpacked, mpd_error *err);
void mpd_dwarf_close(mpd_dwarf_handle *handle);
void mpd_unpacked_sections_free(mpd_unpacked_sections *unpacked);

/* Runs `work`, which uses libdw on handles from mpd_dwarf_open. Left alone, libdw would exit when
 * memory runs out; here that ends `work` with an error, so it must own no memory by itself. */
mpd_status mpd_dwarf_guard(mpd_status (*work)(void *user), void *user, mpd_error *err);

/* Extends the guard to a split unit, for which libdw opens a handle of its own. */
void mpd_dwarf_catch_out_of_memory(Dwarf *dwarf);

/* The error for a libdw call that has just failed. */
mpd_status mpd_dwarf_failure(const char *path, uint64_t unit_offset, mpd_error *err);

#endif
