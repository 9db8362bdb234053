/* Readable names for functions and types, and a way to tell a program's own functions from those of
 * its libraries. Any thread may call these functions. */
#ifndef MPDATA_NAMES_H
#define MPDATA_NAMES_H

#include <mpdata/rank.h>

typedef enum mpd_name_form {
    MPD_NAME_FULL = 0, /* for C++, what llvm-cxxfilt prints */
    MPD_NAME_SHORT = 1 /* without template arguments, parameters and inline namespaces */
} mpd_name_form;

/* Demangles a C++ or Rust linkage name. Any other name is copied as it is, and so is a name that
 * exceeds the bounds in docs/limits.md. Release the result with free(). */
MPD_API mpd_status mpd_demangle(const char *name, mpd_name_form form, char **out, mpd_error *err);

/* Demangles a function's name. The short form also drops the template arguments of a name that is
 * not mangled. A function without a name gets its GUID in hex. Release the result with free(). */
MPD_API mpd_status mpd_function_label(const mpd_function *function, mpd_name_form form, char **out,
                                      mpd_error *err);

/* Says whose code a function is, judging by its source file and its name. The result is
 * MPD_MARK_RUNTIME for a language's standard library and for well-known wrappers of malloc, such as
 * xmalloc. It is MPD_MARK_LIBRARY for another library, and 0 for the program's own code. Recorded
 * code that has no symbol counts as one step further from the program's own. The function can serve
 * as the `mark` of a ranking, and it ignores `user`. */
MPD_API uint32_t mpd_mark_provenance(void *user, const mpd_function *function);

/* Short labels for allocated types, such as "node of std::map<std::string, int>". A label has no
 * default template arguments, and "..." stands for the deep arguments of a long name. Labels are
 * for people: their wording may change between releases. */
typedef struct mpd_type_labels mpd_type_labels;

/* Labels all types of the profiles, so that no two names get the same label. The profiles must stay
 * open until the labels are freed. */
MPD_API mpd_status mpd_type_labels_new(const mpd_profile *const *profiles, size_t profile_count,
                                       mpd_type_labels **out, mpd_error *err);
MPD_API void mpd_type_labels_free(mpd_type_labels *labels);

/* Gives the label for a type's whole name, as in mpd_leaf or mpd_type_usage. The label lasts until
 * the labels are freed. The result is `name` itself if no profile has such a type, or if `labels`
 * or `name` is NULL. */
MPD_API const char *mpd_type_label(const mpd_type_labels *labels, const char *name);

#endif
