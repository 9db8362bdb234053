/* Finding the file that holds a module's debug info. Only local files are ever tried. */
#ifndef MPD_READER_SYMBOLIZE_SEARCH_H
#define MPD_READER_SYMBOLIZE_SEARCH_H

#include "base/intern.h"
#include "reader/symbolize/elf_file.h"

#define MPD_SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* The best file for each build id. */
typedef struct mpd_elf_index {
    mpd_intern build_ids;
    MPD_VEC(mpd_elf_file) files;
} mpd_elf_index;

/* Zeroed but for the directories at first. */
typedef struct mpd_search {
    const char *const *directories;
    size_t directory_count;
    bool has_scanned;
    mpd_elf_index scanned;
    mpd_arena storage;
} mpd_search;

/* `given` is a binary with this build id, or NULL. `out->has_dwarf` says whether the search was a
 * success. */
mpd_status mpd_search_debug_file(mpd_search *search, const char *build_id,
                                 const mpd_elf_file *given, mpd_elf_file *out, mpd_error *err);

void mpd_search_free(mpd_search *search);

/* Visits each regular file that can be reached, through links too. */
mpd_status mpd_each_file_under(const char *directory,
                               mpd_status (*visit)(void *user, const char *path, mpd_error *err),
                               void *user, mpd_error *err);

#endif
