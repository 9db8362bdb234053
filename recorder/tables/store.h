/* A file that is mapped piece by piece as rows are added. It needs no descriptor once it is open,
 * so the program may close all of them, change its user or enter a chroot. A forked child inherits
 * none of this memory. */
#ifndef MPD_RECORDER_STORE_H
#define MPD_RECORDER_STORE_H

#include "format/record_layout.h"
#include "recorder/tables/lock.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    MPD_PIECE_SIZE = 2 << 20,
    MPD_PIECE_UNITS = MPD_PIECE_SIZE / MPD_REC_UNIT,
    MPD_MAX_PIECES = (UINT64_C(1) << 32) / MPD_PIECE_UNITS
};

typedef struct mpd_store {
    mpd_turn turn; /* the caller of mpd_store_add holds it */
    uint64_t used, backed, size;
    char *pieces[MPD_MAX_PIECES];
} mpd_store;

/* Maps the start of a file of `size` bytes, and takes its header. False, with errno, on failure. */
bool mpd_store_open(mpd_store *store, int file, uint64_t size, size_t header_size);

/* A reference to `size` zeroed bytes, or 0 if there is no room. What it skips at the end of a piece
 * becomes a row of padding. */
uint32_t mpd_store_add(mpd_store *store, size_t size);

static inline void *mpd_store_at(const mpd_store *store, uint32_t reference) {
    return store->pieces[reference / MPD_PIECE_UNITS] +
           (size_t)(reference % MPD_PIECE_UNITS) * MPD_REC_UNIT;
}

/* Zeroed memory for an index that only this process needs, or NULL. */
void *mpd_private_memory(size_t size);

#endif
