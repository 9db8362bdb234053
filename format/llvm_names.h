/* LLVM's name blob: names joined by the byte 1, perhaps compressed. */
#ifndef MPD_FORMAT_LLVM_NAMES_H
#define MPD_FORMAT_LLVM_NAMES_H

#include "base/buffer.h"
#include "base/cursor.h"

/* The name has no NUL, nor one after it, and is valid during the call. */
typedef mpd_status mpd_llvm_name_fn(void *user, const char *name, size_t size);

/* Visits the names of the blob at the cursor, and moves past it. */
mpd_status mpd_llvm_read_names(mpd_cursor *blob, mpd_llvm_name_fn *visit, void *user);

/* Appends a `u64` size, the joined names as a plain blob unless `is_empty`, and padding. */
void mpd_llvm_put_names(mpd_buffer *out, const mpd_buffer *joined, bool is_empty);

#endif
