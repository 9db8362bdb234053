/* Turns a stack into a list of numbers, one for each frame. The caller chooses the numbers, so two
 * stacks that differ only in what the caller ignores give equal lists. */
#ifndef MPD_SUMMARY_STACK_KEYS_H
#define MPD_SUMMARY_STACK_KEYS_H

#include "summary/ranking.h"

/* MPD_NONE if memory ran out. */
typedef uint32_t mpd_frame_number_fn(void *user, const mpd_frame *frame);

/* Likewise, for the name of a frame that stands for missing ones. */
typedef uint32_t mpd_name_number_fn(void *user, const char *name);

/* Set the first three fields, perhaps the fourth, and zero the rest. */
typedef struct mpd_stack_keys {
    const mpd_ranking *ranking;
    mpd_frame_number_fn *number;
    void *user;
    mpd_name_number_fn *number_missing; /* NULL leaves missing frames out */
    mpd_u32s key;                       /* of the last row, leaf first */
    mpd_sequence *calls;
    mpd_arena storage;
    mpd_map number_by_missing;
} mpd_stack_keys;

/* Spells the stack of a context, or the site of any other row. False if memory ran out. */
bool mpd_stack_keys_make(mpd_stack_keys *self, const mpd_rank_row *row);
void mpd_stack_keys_free(mpd_stack_keys *self);

#endif
