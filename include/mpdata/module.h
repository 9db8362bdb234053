/* A module describes one translation unit for the matcher: its functions, and the calls that
 * each of them makes.
 *
 * A compiler can build a module with mpd_module_new, mpd_module_add_function and
 * mpd_module_add_call. It can also write the YAML call-site list that docs/matching.md
 * describes. Once a module is built, any number of threads may match it at the same time. */
#ifndef MPDATA_MODULE_H
#define MPDATA_MODULE_H

#include <mpdata/base.h>

/* One level of a call's debug location. Its layout is final. */
typedef struct mpd_debug_frame {
    const char *function; /* the linkage name */
    uint32_t line_offset; /* counted from the function's first line, modulo 2^16 */
    uint32_t column;
    const char *file; /* for reports only; NULL if unknown */
    uint32_t line;    /* for reports only; 0 if unknown */
} mpd_debug_frame;

typedef enum mpd_call_flag {
    /* These two say whether the call can get a hint. If neither is set, it can get one if its
     * callee is an operator new. */
    MPD_CALL_ALLOCATION = 1,
    MPD_CALL_NO_ALLOCATION = 2,
    /* These three are used only when calls are inlined. */
    MPD_CALL_INVOKE = 4,    /* the call has an exception handler or a cleanup */
    MPD_CALL_NO_UNWIND = 8, /* the call cannot throw */
    MPD_CALL_NO_INLINE = 16
} mpd_call_flag;

/* A call in a function. List every call except those of compiler intrinsics. */
typedef struct mpd_module_call {
    size_t size;
    const char *callee; /* the linkage name; NULL for an indirect call */
    /* the call's own location, and then each location at which its code was inlined */
    const mpd_debug_frame *frames;
    size_t frame_count;
    uint64_t flags; /* bits of mpd_call_flag */
} mpd_module_call;

#define MPD_MODULE_CALL_INIT                                                                       \
    { sizeof(mpd_module_call), NULL, NULL, 0, 0 }

/* These flags are used only when calls are inlined. */
typedef enum mpd_function_flag {
    MPD_FUNCTION_ALWAYS_INLINE = 1,
    MPD_FUNCTION_DISCARDABLE = 2 /* it is removed once all calls of it are inlined */
} mpd_function_flag;

typedef struct mpd_module mpd_module;

MPD_API mpd_status mpd_module_new(mpd_module **out, mpd_error *err);

/* mpd_module_add_function defines a function by its linkage name, with bits of
 * mpd_function_flag. mpd_module_add_call adds a call to the function that was defined last. Both
 * copy their arguments. */
MPD_API mpd_status mpd_module_add_function(mpd_module *module, const char *name, uint64_t flags,
                                           mpd_error *err);
MPD_API mpd_status mpd_module_add_call(mpd_module *module, const mpd_module_call *call,
                                       mpd_error *err);

/* These read a YAML call-site list from a file or from memory. The bytes are not needed after
 * the call returns. */
MPD_API mpd_status mpd_module_open(mpd_module **out, const char *path, mpd_error *err);
MPD_API mpd_status mpd_module_open_memory(mpd_module **out, const void *data, size_t size,
                                          mpd_error *err);

MPD_API void mpd_module_free(mpd_module *module);

#endif
