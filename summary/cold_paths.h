/* The cold contexts of a profile as a tree, from each allocation out through its callers. Frames
 * are told apart as the compiler does it, without regard to whether they were inlined. */
#ifndef MPD_SUMMARY_COLD_PATHS_H
#define MPD_SUMMARY_COLD_PATHS_H

#include "format/profile.h"

typedef struct mpd_path_step {
    uint32_t callee;   /* the step beneath it; MPD_NONE at an allocation */
    uint32_t location; /* as the first cold context to come this way has it */
    bool is_shared;    /* a context that is not cold also comes this way */
} mpd_path_step;

typedef struct mpd_cold_paths {
    const mpd_tables *tables;
    MPD_VEC(mpd_path_step) steps;
    mpd_map step_by_callee_and_position;
    uint32_t *position_of; /* by location: the first that differs at most in is_inline */
    /* By position: the one function that contexts call there, or one of the two values below. */
    uint32_t *target_at;
} mpd_cold_paths;

#define MPD_NO_TARGET MPD_NONE
#define MPD_SEVERAL_TARGETS (MPD_NONE - 1)

/* Needs the whole profile. False if memory ran out. Free it either way. */
bool mpd_cold_paths_build(mpd_cold_paths *paths, const mpd_profile *profile,
                          const mpd_thresholds *thresholds);
void mpd_cold_paths_free(mpd_cold_paths *paths);

/* The step from `callee` to this location; MPD_NONE if no cold context takes it. */
static inline uint32_t mpd_cold_paths_follow(const mpd_cold_paths *paths, uint32_t callee,
                                             uint32_t location) {
    return mpd_map_get(&paths->step_by_callee_and_position,
                       mpd_pair(callee, paths->position_of[location]));
}

/* Whether the link has to follow this call to tell a cold context from the others. */
static inline bool mpd_step_decides(const mpd_cold_paths *paths, const mpd_path_step *step) {
    return step->callee != MPD_NONE && paths->steps.items[step->callee].is_shared;
}

#endif
