/* Adds the blocks that are still live to a copy of a process's dump (spec/recording.md). The
 * program may have written over its tables, so nothing in them is trusted. */
#ifndef MPD_RECORDER_SETTLE_H
#define MPD_RECORDER_SETTLE_H

#include "base/vec.h"
#include "format/record_layout.h"

typedef MPD_VEC(uint8_t) mpd_dump_copy;

static inline mpd_rec_header *mpd_header_of(const mpd_dump_copy *copy) {
    return (mpd_rec_header *)copy->items;
}

/* False if the file is no dump. */
bool mpd_read_dump_header(mpd_rec_header *header, int file);

/* Reads the part of the file that is in use. False if memory ran out or it is no dump. */
bool mpd_copy_dump(mpd_dump_copy *copy, int file);

/* `memory` is the process's shared memory. If that cannot be read, the copy stays unsettled. False
 * if memory ran out, which spoils the copy. */
bool mpd_settle(mpd_dump_copy *copy, int file, int memory);

/* Adds what a forked process, which has ended and is settled, did to inherited blocks to the access
 * counts of its parent. */
void mpd_hand_back_counts(int memory, int parents_memory, bool has_histograms);

#endif
