/* Which of a profile's functions and locations the modules still have. */
#ifndef MPD_MATCHER_PROGRAM_PRESENCE_H
#define MPD_MATCHER_PROGRAM_PRESENCE_H

#include "format/module.h"
#include "matcher/hashed_frames.h"

#include <mpdata/match.h>

typedef struct mpd_sighting {
    const char *name; /* NULL unless a module defines the function or has it inlined */
    const char *file;
    uint32_t first_line;
    bool is_coroutine_part;
} mpd_sighting;

typedef struct mpd_presence {
    const mpd_profile *profile;
    mpd_sighting *functions;
    bool *is_present, *is_moved; /* by location */
    uint64_t moved_positions;
} mpd_presence;

/* False if memory ran out. Free it either way. */
bool mpd_presence_start(mpd_presence *presence, const mpd_profile *profile);
void mpd_presence_free(mpd_presence *presence);

/* False if memory ran out. */
bool mpd_presence_add(mpd_presence *presence, const mpd_module *module, const mpd_moves *moves);

static inline bool mpd_presence_has_function_of(const mpd_presence *presence, uint32_t location) {
    return presence->functions[presence->profile->tables.locations.items[location].function].name;
}

/* The modules have the location's function, but no call at its position. */
static inline bool mpd_presence_is_stale(const mpd_presence *presence, uint32_t location) {
    return !presence->is_present[location] && mpd_presence_has_function_of(presence, location);
}

/* A location for people, from what the profile knows of its function or else the modules. */
mpd_status mpd_presence_describe(const mpd_presence *presence, uint32_t location,
                                 mpd_debug_frame *frame, mpd_error *err);

/* The same with its function's GUID; zeroed for MPD_NONE. */
mpd_status mpd_presence_describe_frame(const mpd_presence *presence, uint32_t location,
                                       mpd_user_frame *out, mpd_error *err);

/* The location of the stack's site; MPD_NONE for an empty stack. */
mpd_status mpd_presence_find_site(const mpd_presence *presence, const mpd_stack *stack,
                                  uint32_t *site, mpd_error *err);

/* That site for people; zeroed for an empty stack. */
mpd_status mpd_presence_describe_site(const mpd_presence *presence, const mpd_stack *stack,
                                      mpd_user_frame *site, mpd_error *err);

#endif
