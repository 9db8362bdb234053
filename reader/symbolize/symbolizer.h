/* Turns addresses into frames, for all inputs of a merge. Any thread may use it, and
 * results stay valid until the symbolizer is freed. */
#ifndef MPD_READER_SYMBOLIZE_SYMBOLIZER_H
#define MPD_READER_SYMBOLIZE_SYMBOLIZER_H

#include "format/profile.h"
#include "reader/symbolize/elf_file.h"
#include "reader/symbolize/elf_symbols.h"
#include "reader/symbolize/symbol.h"

#include <mpdata/read.h>

typedef struct mpd_symbolizer mpd_symbolizer;

/* What is known of one segment of a profiled process. */
typedef struct mpd_loaded_module {
    mpd_binary *binary; /* NULL if there is no debug info for it */
    const char *path;   /* of its binary, if that was found, even without debug info */
    char build_id[MPD_BUILD_ID_TEXT_SIZE]; /* of that binary */
    bool was_given;                        /* by name, not found in a directory */
    uint32_t candidate;                    /* the symbolizer's own; MPD_NONE if it has none */
    uint64_t bias;                         /* what the loader added to the binary's addresses */
    /* If its binary was not found. */
    const char *suspects; /* the needed libraries that it may be, in words; or NULL */
    bool may_be_runtime;  /* it may be the C or C++ library of another machine */
} mpd_loaded_module;

/* Borrows the options. */
mpd_status mpd_symbolizer_new(mpd_symbolizer **out, const mpd_read_options *options,
                              mpd_error *err);
void mpd_symbolizer_free(mpd_symbolizer *symbolizer);

/* Fills in one module for each segment, of which the first is the program's. Fails if the binaries
 * do not belong to this process. */
mpd_status mpd_symbolizer_match(mpd_symbolizer *symbolizer, const mpd_segment *segments,
                                size_t count, bool has_build_ids, mpd_loaded_module *modules,
                                mpd_error *err);

/* Opens the module's debug info ahead of need. A failure shows only when it is needed. */
void mpd_symbolizer_prepare(mpd_symbolizer *symbolizer, const mpd_loaded_module *module);

/* Fills in the frames of each symbol. `is_last_use` frees the debug info afterwards. */
mpd_status mpd_symbolizer_resolve(mpd_symbolizer *symbolizer, mpd_symbol *symbols, size_t count,
                                  bool is_last_use, mpd_error *err);

/* Finds a module that a recording knows by its path and build id, and fills in the frames of its
 * symbols. A module that is gone, or whose debug info is damaged, gives no frames and a warning. */
mpd_status mpd_symbolizer_resolve_recorded(mpd_symbolizer *symbolizer, const char *path,
                                           const char *build_id, mpd_symbol *symbols, size_t count,
                                           bool is_last_use, mpd_loaded_module *module,
                                           mpd_error *err);

/* Names addresses, which ascend, by the module's ELF symbols. `file` has no path if the
 * module's binary was not found. */
mpd_status mpd_symbolizer_name(mpd_symbolizer *symbolizer, const mpd_loaded_module *module,
                               mpd_named_address *addresses, size_t count, mpd_elf_file *file,
                               mpd_error *err);

/* Not NULL once a binary has proved unreadable, which no input is to blame for. */
const mpd_error *mpd_symbolizer_failure(mpd_symbolizer *symbolizer);

/* The rest are for one thread, after all inputs have been read. */

/* Frees the debug info that was kept for further inputs. */
void mpd_symbolizer_rest(mpd_symbolizer *symbolizer);

/* Gives names from the binaries to functions that came without. Needs the index and all names. */
mpd_status mpd_symbolizer_name_functions(mpd_symbolizer *symbolizer, mpd_profile *profile,
                                         mpd_error *err);

/* Warn of debug info that will not match, and of binaries that no raw input had loaded. */
void mpd_symbolizer_report(mpd_symbolizer *symbolizer);
void mpd_symbolizer_report_unused(mpd_symbolizer *symbolizer);

#endif
