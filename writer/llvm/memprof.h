/* The MemProf section of an LLVM indexed file. Its table of records is most of the file, so that is
 * not kept in memory: the file is a head, the records, and a tail. */
#ifndef MPD_WRITER_LLVM_MEMPROF_H
#define MPD_WRITER_LLVM_MEMPROF_H

#include "writer/llvm/parts.h"

/* The caller sets `writing` and `version`, and zeroes the rest. */
typedef struct mpd_memprof_writer {
    mpd_writing *writing;
    uint32_t version;
    mpd_file_part tail; /* starts at a multiple of 8 */

    mpd_schema schema;
    mpd_llvm_rows rows;
    uint32_t *reference_of_stack;
    mpd_hash_table records, frames, stacks;
    size_t next_offset_at; /* in the section's header */
    mpd_buffer *out;       /* where values are being put */
    mpd_buffer tail_bytes;
} mpd_memprof_writer;

/* Appends to the head, which is what the sink has pending, and starts the tail. The caller may then
 * append to the tail, and patch the head. */
mpd_status mpd_memprof_prepare(mpd_memprof_writer *self);

/* Sends the whole file to the sink. */
mpd_status mpd_memprof_send(mpd_memprof_writer *self);

void mpd_memprof_free(mpd_memprof_writer *self);

#endif
