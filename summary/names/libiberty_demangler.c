/* libiberty demangles Rust, and C++ up to C++17 for builds without LLVM's headers. */
#include "summary/names/demanglers.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

typedef int demangler(const char *name, int options, demangle_callbackref collect, void *user);

typedef struct output {
    char *text;
    size_t size;
    jmp_buf give_up;
} output;

/* The demanglers cannot be told to stop, but hold no resources, so we jump out of them. */
static void collect(const char *piece, size_t size, void *user) {
    output *out = user;
    if (size > MPD_MAX_DEMANGLED_SIZE - out->size)
        longjmp(out->give_up, 1);
    memcpy(out->text + out->size, piece, size);
    out->text[out->size += size] = '\0';
}

static bool run(demangler *demangle, const char *name, int options, char *text) {
    output out = {.text = text};
    *text = '\0';
    if (setjmp(out.give_up))
        return false;
    return demangle(name, options, collect, &out);
}

bool mpd_demangle_rust(const char *name, char *out) {
    return run(rust_demangle_callback, name, DMGL_NO_OPTS, out);
}

/* Looking for a parameter pack prints nothing, and each back reference can double the search. */
static bool may_take_long(const char *name) {
    enum {
        MOST_REFERENCES = 20
    };
    size_t references = 0;
    for (const char *at = name; *at; at++)
        references +=
            *at == 'S' && at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
    return references > MOST_REFERENCES &&
           (strstr(name, "Dp") || strstr(name, "sp") || strstr(name, "sZ"));
}

bool mpd_demangle_with_libiberty(const char *name, bool with_types, char *out) {
    return !may_take_long(name) && run(cplus_demangle_v3_callback, name,
                                       with_types ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS, out);
}
