/* Follows the cold contexts of a profile from each allocation out through its callers, to find the
 * frame at which they part from the other contexts.
 *
 * The paths form a tree, but it is never built. Entries come sorted by stack, so they are taken one
 * allocation at a time and split frame by frame, and only the current path is kept. matcher/trie.h
 * cannot serve here: it copies LLVM's tree for one call of a module, which is ordered by hashes and
 * ends where the classes part, while tuning needs the frames beyond that point.
 *
 * As in the compiler, frames are told apart by their position: the function, line and column,
 * whether or not the frame was inlined. */
#ifndef MPD_SUMMARY_COLD_PATHS_H
#define MPD_SUMMARY_COLD_PATHS_H

#include "format/profile.h"

/* What is kept of an entry of the profile. */
typedef struct mpd_path_entry {
    mpd_stack stack;
    uint64_t bytes;
    uint32_t row, record_of;
    uint32_t marked_frames; /* set by mpd_cold_paths_mark; 0 until then */
    bool is_cold;
} mpd_path_entry;

/* One frame of a path that at least one cold entry takes. */
typedef struct mpd_path_step {
    uint32_t location; /* as the first cold entry to come this way has it */
    uint32_t calls;    /* how many of the steps up to this one, itself included, are not inlined */
    bool is_shared;    /* an entry that is not cold also comes this way */
    mpd_range cursors; /* of the entries that come this way */
} mpd_path_step;

typedef struct mpd_cold_paths {
    const mpd_profile *profile;
    const mpd_thresholds *thresholds;
    uint32_t *position_of; /* by location: the first location that has the same position */
    uint32_t *target_at;   /* by position: the function that stacks call there */

    /* The entries of the allocation at hand, in the order of their rows: first its contexts, and
     * then the further copies of those. */
    MPD_VEC(mpd_path_entry) entries;
    size_t context_count;
    MPD_VEC(mpd_path_step) steps; /* the current path, from the allocation outwards */
    MPD_VEC(struct mpd_path_cursor) cursors;
} mpd_cold_paths;

/* Reads the profile once, and borrows it and the thresholds. Free `paths` even if this fails. */
mpd_status mpd_cold_paths_start(mpd_cold_paths *paths, const mpd_profile *profile,
                                const mpd_thresholds *thresholds, mpd_error *err);
void mpd_cold_paths_free(mpd_cold_paths *paths);

/* Whether stacks call several functions at this location, which shows that the call is indirect. */
bool mpd_has_several_targets(const mpd_cold_paths *paths, uint32_t location);

/* Reads the profile again, and calls `visit` for each position at which stacks start. Each call
 * finds that allocation's entries in `paths`, and an empty path. */
typedef mpd_status mpd_allocation_fn(void *user, mpd_error *err);
mpd_status mpd_cold_paths_each_allocation(mpd_cold_paths *paths, mpd_allocation_fn *visit,
                                          void *user, mpd_error *err);

/* Moves to the next path in depth-first order, and returns its last step, or NULL after the last
 * path. Without `go_further`, it skips the paths that continue the current one. */
const mpd_path_step *mpd_cold_paths_next(mpd_cold_paths *paths, bool go_further);

/* Sets `marked_frames` to the length of the current path in every entry that takes that path. */
void mpd_cold_paths_mark(mpd_cold_paths *paths);

#endif
