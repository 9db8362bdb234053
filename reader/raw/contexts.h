/* The contexts of one batch of a dump's blocks. Their counters stay in the file, which takes a
 * fraction of the memory that entries would. */
#ifndef MPD_READER_RAW_CONTEXTS_H
#define MPD_READER_RAW_CONTEXTS_H

#include "reader/batch.h"
#include "reader/raw/pairing.h"

#include <stdatomic.h>

/* A loaded source that stays open until its last user lets go of it, on any thread. */
typedef struct mpd_shared_source {
    mpd_source source;
    atomic_size_t users;
} mpd_shared_source;

/* Takes the source over, for one user. NULL if memory ran out. */
mpd_shared_source *mpd_source_share(mpd_source *source);
void mpd_shared_source_drop(mpd_shared_source *shared);

/* Has room for the stacks of the pairing's current batch, which the caller fills in and counts.
 * NULL if memory ran out. */
mpd_batch *mpd_raw_contexts_new(const mpd_raw_pairing *pairing, mpd_shared_source *source);

#endif
