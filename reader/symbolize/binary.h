/* The debug info of one binary, read a compile unit at a time on several threads. Only one of these
 * calls may run on a binary at once. */
#ifndef MPD_READER_SYMBOLIZE_BINARY_H
#define MPD_READER_SYMBOLIZE_BINARY_H

#include "reader/symbolize/symbol.h"

#include <mpdata/read.h>

/* Borrows its arguments. NULL if memory ran out. */
mpd_binary *mpd_binary_new(const char *path, const char *debug_path,
                           const mpd_read_options *options);
void mpd_binary_free(mpd_binary *binary);

/* Opens its files, or leaves it at rest if that fails. */
void mpd_binary_prepare(mpd_binary *binary);

/* Fills in the frames of those symbols that are this binary's. It keeps the answers for later
 * calls, unless this is the last use, after which it rests. */
mpd_status mpd_binary_resolve(mpd_binary *binary, mpd_symbol *symbols, size_t count,
                              bool is_last_use, mpd_error *err);

mpd_status mpd_binary_each_function(mpd_binary *binary, mpd_function_fn *visit, void *user,
                                    mpd_error *err);

/* Closes its files, which are opened again if they are needed. */
void mpd_binary_rest(mpd_binary *binary);

void mpd_binary_report(const mpd_binary *binary, const mpd_diagnostics *diagnostics);

#endif
