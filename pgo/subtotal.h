/* The counters of the inputs that one thread has read. A zeroed subtotal is empty. */
#ifndef MPD_PGO_SUBTOTAL_H
#define MPD_PGO_SUBTOTAL_H

#include "pgo/reservoir.h"
#include "pgo/sum.h"

enum {
    MPD_PGO_KIND_BITS = 9
};

typedef struct mpd_pgo_subtotal {
    mpd_pgo_listing listing; /* of the input at hand */
    mpd_pgo_sum sum;
    mpd_pgo_reservoir traces;
    mpd_intern binary_ids, vtable_names, callee_names;
    uint64_t inputs, inputs_without_heap;
    uint32_t version, container;
    /* For each bit of the kinds, the first name of an input without it, and of one with it. */
    const char *witnesses[MPD_PGO_KIND_BITS][2];
    const char *input_with[MPD_PGO_HASH_AGES]; /* likewise */
} mpd_pgo_subtotal;

/* The listing to read the next input into. */
mpd_pgo_listing *mpd_pgo_subtotal_next(mpd_pgo_subtotal *subtotal, const mpd_read_options *options);

/* Adds that listing, whose file must still be open. The name is borrowed. This and the next are
 * false if memory ran out. */
bool mpd_pgo_subtotal_add(mpd_pgo_subtotal *subtotal, const mpd_read_options *options,
                          const char *name, uint64_t weight, bool has_heap);

/* Moves all of `other` into the subtotal. */
bool mpd_pgo_subtotal_absorb(mpd_pgo_subtotal *subtotal, mpd_pgo_subtotal *other);

void mpd_pgo_subtotal_free(mpd_pgo_subtotal *subtotal);

#endif
