/* Finding the libraries that a process had loaded, by following the dynamic sections of its known
 * binaries. Files are only read, and one counts only if it has the build id that was loaded. */
#ifndef MPD_READER_SYMBOLIZE_LIBRARIES_H
#define MPD_READER_SYMBOLIZE_LIBRARIES_H

#include "base/intern.h"
#include "reader/symbolize/elf_file.h"

/* What is kept between searches. It starts as zeros but for the first two fields. */
typedef struct mpd_library_search {
    const char *library_path; /* directories as in LD_LIBRARY_PATH; or NULL */
    mpd_arena *storage;
    const char *configured; /* the directories in the loader's configuration; NULL until needed */
    mpd_intern paths;
    MPD_VEC(mpd_elf_file) files; /* for each path; its own path is NULL if no ELF file is there */
} mpd_library_search;

/* The modules of one process. The first is the program. */
typedef struct mpd_process_files {
    size_t count;
    const char **build_ids;
    mpd_elf_file *files; /* the search fills in those whose path is NULL, if it finds them */
    /* What the search says about the libraries that are needed, but were not found. */
    const char *suspects;  /* such as "libdict.so or an earlier build of lib/libx.so"; or NULL */
    bool may_lack_runtime; /* one of them may be the C or C++ library */
} mpd_process_files;

mpd_status mpd_find_libraries(mpd_library_search *search, mpd_process_files *process,
                              mpd_error *err);
void mpd_library_search_free(mpd_library_search *search);

/* Whether the file came with the system, so that the user is unlikely to rebuild it. */
bool mpd_is_system_library(const char *path);

#endif
