/* A profile's locations as the matcher sees them, with their stack ids and perhaps moved by
 * salvage, and stacks read as lists of those ids. */
#ifndef MPD_MATCHER_HASHED_FRAMES_H
#define MPD_MATCHER_HASHED_FRAMES_H

#include "format/profile.h"
#include "format/stack_walk.h"

typedef struct mpd_hashed_frame {
    mpd_frame frame;
    uint64_t id;
} mpd_hashed_frame;

typedef struct mpd_hashed_frames {
    const mpd_tables *tables;
    mpd_hashed_frame *items; /* one for each location */
} mpd_hashed_frames;

/* Stack ids, innermost first. */
typedef struct mpd_ids {
    const uint64_t *items;
    size_t count;
} mpd_ids;

typedef struct mpd_move {
    uint32_t location;
    mpd_hashed_frame hashed;
} mpd_move;

typedef MPD_VEC(mpd_move) mpd_moves;

static inline mpd_hashed_frame mpd_hashed_frame_of(mpd_frame frame) {
    return (mpd_hashed_frame){frame, mpd_context_id(&frame, 1)};
}

/* False if memory ran out. Free `items` when done. */
bool mpd_hashed_frames_start(mpd_hashed_frames *hashed_frames, const mpd_tables *tables);

/* Exchanges the frames with those of the moves, so a second call undoes the first. */
void mpd_hashed_frames_swap(mpd_hashed_frames *hashed_frames, mpd_moves *moves);

/* The locations that the profile has at a position, inlined or not. */
mpd_range mpd_locations_at(const mpd_tables *tables, uint32_t function, uint32_t line_offset,
                           uint32_t column);

/* Orders the rest of a walk against a key; 0 if it starts with the key. */
int mpd_compare_with_key(const mpd_hashed_frames *hashed_frames, mpd_stack_walk walk, mpd_ids key);

/* Orders stacks by their ids, a prefix first. `shared`, unless NULL, gets how many ids agree. */
int mpd_compare_stacks(const mpd_hashed_frames *hashed_frames, const mpd_stack *a,
                       const mpd_stack *b, uint32_t *shared);

uint64_t mpd_hashed_context_id(const mpd_hashed_frames *hashed_frames, const mpd_stack *stack);

#endif
