/* The dump of this process, as spec/recording.md describes it. */
#ifndef MPD_RECORDER_DUMP_H
#define MPD_RECORDER_DUMP_H

#include "recorder/tables/store.h"

typedef struct mpd_dump_file {
    mpd_rec_header *header;
    mpd_store store;
} mpd_dump_file;

/* Returns a zeroed row and its reference, or NULL if there is no room. The caller fills it in and
 * then calls mpd_dump_end_row, and no other thread can add a row in between. */
void *mpd_dump_begin_row(mpd_dump_file *dump, mpd_rec_kind kind, size_t size, uint32_t *reference);
void mpd_dump_end_row(mpd_dump_file *dump);

static inline void *mpd_dump_row(const mpd_dump_file *dump, uint32_t reference) {
    return mpd_store_at(&dump->store, reference);
}

static inline void mpd_dump_flag(mpd_dump_file *dump, mpd_rec_flag flag) {
    __atomic_fetch_or(&dump->header->flags, flag, __ATOMIC_RELAXED);
}

/* Counts a block that is in no context. Safe in a signal handler. */
void mpd_dump_lose(mpd_dump_file *dump, uint64_t size);

#endif
