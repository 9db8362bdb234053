/* The other files that a binary's debug info refers to: .dwo files, .dwp packages and the common
 * file of dwz. Each is taken only if it has the right id. Any thread may search. */
#ifndef MPD_READER_SYMBOLIZE_COMPANIONS_H
#define MPD_READER_SYMBOLIZE_COMPANIONS_H

#include "base/vec.h"
#include "reader/symbolize/dwarf/sections.h"

#include <pthread.h>

/* Zeroed at first, but for the first four members. */
typedef struct mpd_companions {
    const char *neighbours[2]; /* the binary, and the file with its debug info */
    const char *const *directories;
    size_t directory_count;
    pthread_mutex_t lock;

    bool has_listed_files, has_opened_packages;
    MPD_VEC(const char *) files; /* in the directories, by the last step of their paths */
    MPD_VEC(mpd_debug_file) packages;
    mpd_arena storage;
} mpd_companions;

/* Lets go of all that was found. */
void mpd_companions_rest(mpd_companions *companions);

/* Answers MPD_OK for the right file. Any failure but a shortage makes the search go on. */
typedef mpd_status mpd_candidate_fn(void *user, const char *path, mpd_error *err);

/* Tries each place where a file that was written as `name`, from the directory `written_in`, may
 * be now. MPD_E_NOT_FOUND, without a message, if none is right. */
mpd_status mpd_companions_search(mpd_companions *companions, const char *written_in,
                                 const char *name, mpd_candidate_fn *consider, void *user,
                                 mpd_error *err);

/* As mpd_package_find, in all packages of the binary. */
mpd_status mpd_companions_find_packaged(mpd_companions *companions, mpd_debug_section index,
                                        uint64_t id, mpd_debug_sections *unit, mpd_error *err);

/* Opens the common file that `sections` name. `common` stays zeroed if they name none. */
mpd_status mpd_companions_open_common(mpd_companions *companions,
                                      const mpd_debug_sections *sections, mpd_debug_file *common,
                                      mpd_error *err);

#endif
