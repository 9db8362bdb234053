/* The summary as both .mpd and LLVM files store it. */
#ifndef MPD_READER_STORED_SUMMARY_H
#define MPD_READER_STORED_SUMMARY_H

#include "base/cursor.h"

#include <mpdata/summary.h>

/* Reads `count` fields and keeps the first `known`. */
static inline void mpd_read_summary(mpd_cursor *in, uint64_t count, size_t known,
                                    mpd_summary *summary) {
    count = mpd_cursor_fit(in, count, 8);
    for (size_t field = 0; field < count; field++) {
        uint64_t value = mpd_cursor_u64(in);
        if (field < known) {
            summary->fields[field] = value;
            summary->present |= (uint64_t)1 << field;
        }
    }
}

#endif
