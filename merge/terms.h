/* The contexts of a sum that is still growing, as cursors that wait to be added up. */
#ifndef MPD_MERGE_TERMS_H
#define MPD_MERGE_TERMS_H

#include "format/sizes.h"
#include "merge/k_way.h"

#include <pthread.h>

/* With only `sizes` set, it is empty. */
typedef struct mpd_terms {
    mpd_term *items;
    size_t count, capacity;
    const mpd_sizes *sizes;
    int scratch_refusal; /* errno, if a scratch file was wanted and could not be made */
} mpd_terms;

void mpd_terms_free(mpd_terms *terms);

/* Takes over a cursor whose chains are the sum's own. If memory ran out, it frees the cursor and
 * gives false. */
bool mpd_terms_add(mpd_terms *terms, mpd_entry_cursor *cursor, size_t chain_count);

/* Moves `weight` copies of another sum's terms here. `chain_rows` has the row here of each of its
 * chains, or is NULL if they are the same. False if memory ran out. */
bool mpd_terms_take(mpd_terms *terms, mpd_terms *from, const uint32_t *chain_rows, uint64_t weight);

/* Wherever the terms of one level are too many or hold too much memory, replaces them with one
 * packed run of the next level. `tables` has the sum's chains. `lock` may be NULL; otherwise it
 * guards the terms and the tables, and is not held while contexts are summed. */
mpd_status mpd_terms_condense(mpd_terms *terms, const mpd_tables *tables, pthread_mutex_t *lock,
                              unsigned threads, mpd_error *err);

#endif
