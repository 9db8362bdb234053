/* The contexts of one dump, with their counters still in the file. That is a fraction of the memory
 * of entries, and most are only ever added to others. */
#ifndef MPD_READER_RAW_RUN_H
#define MPD_READER_RAW_RUN_H

#include "format/builder.h"
#include "format/profile.h"
#include "reader/raw/dump.h"
#include "reader/source.h"

typedef struct mpd_raw_run {
    mpd_source source; /* the last dump's run takes it over */
    mpd_dump dump;
    mpd_stack *stacks; /* of the reading's chains, and none is empty; a tag indexes `block_at` */
    size_t count;
    size_t *block_at;
    mpd_arena storage; /* for the stacks' items */
} mpd_raw_run;

void mpd_raw_run_free(mpd_raw_run *run);

/* Adds `weight` copies of the contexts. `chain_rows` has the builder's row for each of their
 * chains, and is NULL for the reading's own builder. False if memory ran out. */
bool mpd_raw_run_absorb(mpd_raw_run *run, mpd_builder *builder, const uint32_t *chain_rows,
                        uint64_t weight);

/* Gives the contexts to the profile that was made of the reading's builder, which had no entries.
 * It takes the run over, and with `may_borrow` may go on using its file. */
mpd_status mpd_raw_run_to_profile(mpd_raw_run *run, mpd_profile *profile, bool may_borrow,
                                  unsigned threads, mpd_error *err);

#endif
