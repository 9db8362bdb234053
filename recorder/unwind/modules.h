/* The dump's rows for the program and its libraries. */
#ifndef MPD_RECORDER_MODULES_H
#define MPD_RECORDER_MODULES_H

#include "recorder/tables/dump.h"

#include <dlfcn.h>
#include <limits.h>

enum {
    MPD_MAX_MODULES = 1 << 13
};

typedef struct mpd_known_module {
    const void *_Atomic handle; /* the loader's link_map, or NULL once it is unloaded */
    uint32_t row;
} mpd_known_module;

typedef struct mpd_modules {
    _Atomic uint32_t count;
    char path[PATH_MAX]; /* too large for the stack of a coroutine */
    mpd_known_module known[MPD_MAX_MODULES];
} mpd_modules;

/* The module's row, or 0 if there is no room. A module that is loaded again at the same place gets
 * its old row. Calls must not overlap. */
uint32_t mpd_modules_row(mpd_modules *modules, mpd_dump_file *dump,
                         const struct dl_find_object *object);

/* If `block` is the handle of a known module, marks that as unloaded and returns its row. */
uint32_t mpd_modules_unload(mpd_modules *modules, const void *block);

#endif
