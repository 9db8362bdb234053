/* The functions of a translation unit and their calls. */
#ifndef MPD_FORMAT_MODULE_H
#define MPD_FORMAT_MODULE_H

#include "base/intern.h"
#include "format/profile.h"

#include <mpdata/module.h>

typedef struct mpd_module_function {
    const char *name;
    uint64_t flags;
    mpd_range calls;
} mpd_module_function;

struct mpd_module {
    MPD_VEC(mpd_module_function) functions;
    MPD_VEC(mpd_module_call) calls;
    mpd_intern definitions; /* a name's number is its function's index */
    mpd_intern strings;
    mpd_arena storage;
};

/* The index of the function of this name, which may be NULL; MPD_NONE if there is none. */
uint32_t mpd_module_find_function(const mpd_module *module, const char *name);

/* Completes and checks a caller's call. */
mpd_status mpd_take_call(mpd_module_call *call, const mpd_module_call *given, mpd_error *err);

/* The frame that the compiler looks for in a profile. */
static inline mpd_frame mpd_frame_of(const mpd_debug_frame *frame) {
    return (mpd_frame){mpd_guid_verbatim(frame->function), frame->line_offset & 0xffff,
                       frame->column, false};
}

#endif
