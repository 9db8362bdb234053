/* Function names for people, and whose code a function is. Any thread may call these. */
#ifndef MPDATA_NAMES_H
#define MPDATA_NAMES_H

#include <mpdata/rank.h>

typedef enum mpd_name_form {
    MPD_NAME_FULL = 0, /* for C++, what llvm-cxxfilt prints */
    MPD_NAME_SHORT = 1 /* without template arguments, parameters and inline namespaces */
} mpd_name_form;

/* Demangles a C++ or Rust linkage name. Any other, and one past the bounds in docs/limits.md, comes
 * back as it is. Release the result with free(). */
MPD_API mpd_status mpd_demangle(const char *name, mpd_name_form form, char **out, mpd_error *err);

/* The same for a function's name or, if it has none, its GUID in hex. */
MPD_API mpd_status mpd_function_label(const mpd_function *function, mpd_name_form form, char **out,
                                      mpd_error *err);

/* MPD_MARK_RUNTIME, MPD_MARK_LIBRARY, or 0 for the program's own code: by the source file, and
 * failing that by the name. It is an mpd_mark_fn that ignores `user`. */
MPD_API uint32_t mpd_mark_provenance(void *user, const mpd_function *function);

#endif
