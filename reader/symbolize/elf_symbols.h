/* Names for code that has no debug info, from an ELF symbol table. */
#ifndef MPD_READER_SYMBOLIZE_ELF_SYMBOLS_H
#define MPD_READER_SYMBOLIZE_ELF_SYMBOLS_H

#include "base/arena.h"
#include "base/error.h"
#include "reader/symbolize/elf_image.h"

typedef struct mpd_named_address {
    uint64_t address;
    const char *name;    /* NULL while none is known */
    bool is_folded;      /* several functions share this code */
    bool is_interceptor; /* the profiling runtime defines it in place of the C library */
} mpd_named_address;

/* Names those of the addresses, which ascend, that have no name yet and lie in a function. */
mpd_status mpd_elf_name_addresses(const char *path, mpd_named_address *addresses, size_t count,
                                  mpd_arena *storage, mpd_error *err);

/* The same for a file that is open. */
mpd_status mpd_elf_name_addresses_in(const mpd_elf *elf, const char *path,
                                     mpd_named_address *addresses, size_t count, mpd_arena *storage,
                                     mpd_error *err);

/* Whether the program leaves a function whose name has one of the prefixes to a shared library. The
 * list ends with NULL. */
mpd_status mpd_elf_imports_any(const char *path, const char *const *prefixes, bool *imports,
                               mpd_error *err);

#endif
