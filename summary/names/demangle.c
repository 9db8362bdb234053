#include "base/error.h"
#include "summary/names/demanglers.h"
#include "summary/names/shorten.h"

#include <mpdata/names.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void shortener(char *out, const char *text);

/* Gives what shortens names of the language; NULL if the name stays as it is. */
static shortener *expand(const char *name, bool with_types, char *out) {
    (void)name, (void)with_types, (void)out;
#if MPD_HAS_LIBIBERTY
    /* Rust goes first: its older names are also valid, but ugly, as C++. */
    if (mpd_demangle_rust(name, out))
        return mpd_shorten_rust;
#endif
#if MPD_HAS_LLVM_DEMANGLER
    if (name[1] == 'Z' && mpd_demangle_with_llvm(name, with_types, out))
        return mpd_shorten_cxx;
#elif MPD_HAS_LIBIBERTY
    if (name[1] == 'Z' && mpd_demangle_with_libiberty(name, with_types, out))
        return mpd_shorten_cxx;
#endif
    return NULL;
}

mpd_status mpd_demangle(const char *name, mpd_name_form form, char **out, mpd_error *err) {
    *out = NULL;
    if (!name || (unsigned)form > MPD_NAME_SHORT)
        return mpd_fail(err, MPD_E_MISUSE, "demangling needs a name and a known form");
    size_t size = strlen(name);
    char *room = NULL;
    const char *text = name;
    if (name[0] == '_' && size <= MPD_MAX_MANGLED_SIZE) {
        room = malloc(MPD_DEMANGLING_ROOM(size));
        MPD_TRY_ALLOC(room, err);
        shortener *shorten = expand(name, form == MPD_NAME_FULL, room);
        text = shorten ? room : name;
        if (shorten && form == MPD_NAME_SHORT) {
            char *shortened = room + strlen(room) + 1;
            shorten(shortened, room);
            text = *shortened ? shortened : room;
        }
    }
    *out = strdup(text);
    free(room);
    MPD_TRY_ALLOC(*out, err);
    return MPD_OK;
}

/* GCC gives a function with internal linkage no linkage name, so an instance of a template is then
 * known by a plain name such as "sort<main()::<lambda()> >". */
static bool is_plain_instance(const char *name) {
    bool starts_plainly =
        isalpha((unsigned char)*name) || *name == '~' || (*name == '_' && name[1] != 'Z');
    return starts_plainly && strchr(name, '<') && name[strlen(name) - 1] == '>';
}

mpd_status mpd_function_label(const mpd_function *function, mpd_name_form form, char **out,
                              mpd_error *err) {
    if (form == MPD_NAME_SHORT && function->name && is_plain_instance(function->name)) {
        *out = malloc(strlen(function->name) + 1);
        MPD_TRY_ALLOC(*out, err);
        mpd_shorten_cxx(*out, function->name);
        return MPD_OK;
    }
    char guid[sizeof "0x0123456789abcdef"];
    snprintf(guid, sizeof guid, "0x%016" PRIx64, function->guid);
    return mpd_demangle(function->name ? function->name : guid, form, out, err);
}
