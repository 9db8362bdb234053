/* The side of a program that is matched against a profile: the calls of one translation unit.
 *
 * A compiler builds a module with the first three functions, or writes the YAML call-site list of
 * docs/matching.md. Once built, a module may be matched from any number of threads. */
#ifndef MPDATA_MODULE_H
#define MPDATA_MODULE_H

#include <mpdata/base.h>

/* One level of a call's debug location. Its layout is final. */
typedef struct mpd_debug_frame {
    const char *function; /* the linkage name */
    uint32_t line_offset; /* lines below the function's first; only the low 16 bits count */
    uint32_t column;
    const char *file; /* for reports only; NULL if unknown */
    uint32_t line;    /* for reports only; 0 if unknown */
} mpd_debug_frame;

typedef enum mpd_call_flag {
    /* With neither of these two, a call is an allocation if its callee is an operator new. */
    MPD_CALL_ALLOCATION = 1,
    MPD_CALL_NO_ALLOCATION = 2,
    /* These three matter only to inlining. */
    MPD_CALL_INVOKE = 4,    /* it has an exception handler or cleanup */
    MPD_CALL_NO_UNWIND = 8, /* it cannot throw */
    MPD_CALL_NO_INLINE = 16
} mpd_call_flag;

/* Any call but one of a compiler intrinsic. */
typedef struct mpd_module_call {
    size_t size;
    const char *callee;            /* the linkage name; NULL for an indirect call */
    const mpd_debug_frame *frames; /* the call's location, then each that it is inlined at */
    size_t frame_count;
    uint64_t flags; /* of mpd_call_flag */
} mpd_module_call;

#define MPD_MODULE_CALL_INIT                                                                       \
    { sizeof(mpd_module_call), NULL, NULL, 0, 0 }

/* These matter only to inlining. */
typedef enum mpd_function_flag {
    MPD_FUNCTION_ALWAYS_INLINE = 1,
    MPD_FUNCTION_DISCARDABLE = 2 /* it disappears once every call of it is inlined */
} mpd_function_flag;

typedef struct mpd_module mpd_module;

MPD_API mpd_status mpd_module_new(mpd_module **out, mpd_error *err);

/* Defines a function, by its linkage name. Later calls are added to it. Both of these copy what
 * they are given. */
MPD_API mpd_status mpd_module_add_function(mpd_module *module, const char *name, uint64_t flags,
                                           mpd_error *err);
MPD_API mpd_status mpd_module_add_call(mpd_module *module, const mpd_module_call *call,
                                       mpd_error *err);

/* Reads a YAML call-site list from a path, or from bytes that it does not keep. */
MPD_API mpd_status mpd_module_open(mpd_module **out, const char *path, mpd_error *err);
MPD_API mpd_status mpd_module_open_memory(mpd_module **out, const void *data, size_t size,
                                          mpd_error *err);

MPD_API void mpd_module_free(mpd_module *module);

#endif
