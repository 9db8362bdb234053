/* The demanglers of other projects, within bounds. The build picks the files that it can link. */
#ifndef MPD_SUMMARY_NAMES_DEMANGLERS_H
#define MPD_SUMMARY_NAMES_DEMANGLERS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MPD_MAX_MANGLED_SIZE = 64 << 10,
    MPD_MAX_DEMANGLED_SIZE = 1 << 20 /* back references can double the result every few bytes */
};

/* What a demangler needs at `out`. It stops only after the piece that passes the bound, and it may
 * keep its parse tree behind the text. */
#define MPD_DEMANGLED_ROOM ((size_t)2 * MPD_MAX_DEMANGLED_SIZE)
#define MPD_DEMANGLING_ROOM(name_size) (MPD_DEMANGLED_ROOM + 256 * ((name_size) + 16))

#ifdef __cplusplus
extern "C" {
#endif

/* They write a string to `out`, and are false for a name that is not theirs or is out of bounds.
 * Without `with_types` they may leave out template arguments and parameters. */
bool mpd_demangle_with_llvm(const char *name, bool with_types, char *out);
bool mpd_demangle_with_libiberty(const char *name, bool with_types, char *out);
bool mpd_demangle_rust(const char *name, char *out);

#ifdef __cplusplus
}
#endif

#endif
