#include "summary/cold_paths.h"

#include "format/stack_walk.h"
#include "summary/summary.h"

/* Locations are sorted, so the inlined and the plain one of a position are neighbours. */
static void find_positions(mpd_cold_paths *paths) {
    const mpd_location *rows = paths->tables->locations.items;
    for (uint32_t i = 0; i < paths->tables->locations.count; i++) {
        bool repeats = i > 0 && rows[i].function == rows[i - 1].function &&
                       rows[i].line_offset == rows[i - 1].line_offset &&
                       rows[i].column == rows[i - 1].column;
        paths->position_of[i] = repeats ? i - 1 : i;
        paths->target_at[i] = MPD_NO_TARGET;
    }
}

static void note_targets(mpd_cold_paths *paths, const mpd_stack *stack) {
    mpd_stack_walk walk = mpd_walk_stack(paths->tables, stack);
    uint32_t inner = mpd_next_location(&walk);
    for (uint32_t outer; (outer = mpd_next_location(&walk)) != MPD_NONE; inner = outer) {
        uint32_t *target = &paths->target_at[paths->position_of[outer]];
        uint32_t function = paths->tables->locations.items[inner].function;
        *target = *target == MPD_NO_TARGET || *target == function ? function : MPD_SEVERAL_TARGETS;
    }
}

static bool add_cold_stack(mpd_cold_paths *paths, const mpd_stack *stack) {
    mpd_stack_walk walk = mpd_walk_stack(paths->tables, stack);
    uint32_t step = MPD_NONE;
    for (uint32_t location; (location = mpd_next_location(&walk)) != MPD_NONE;) {
        uint32_t *next = mpd_map_at(&paths->step_by_callee_and_position,
                                    mpd_pair(step, paths->position_of[location]));
        if (!next)
            return false;
        if (*next == MPD_NONE) {
            if (paths->steps.count == MPD_NONE ||
                !mpd_vec_push(&paths->steps, (mpd_path_step){step, location, false}))
                return false;
            *next = (uint32_t)paths->steps.count - 1;
        }
        step = *next;
    }
    return true;
}

static void mark_shared(mpd_cold_paths *paths, const mpd_stack *stack) {
    mpd_stack_walk walk = mpd_walk_stack(paths->tables, stack);
    uint32_t step = MPD_NONE;
    for (uint32_t location; (location = mpd_next_location(&walk)) != MPD_NONE;) {
        step = mpd_cold_paths_follow(paths, step, location);
        if (step == MPD_NONE)
            return;
        paths->steps.items[step].is_shared = true;
    }
}

bool mpd_cold_paths_build(mpd_cold_paths *paths, const mpd_profile *profile,
                          const mpd_thresholds *thresholds) {
    const mpd_tables *tables = &profile->tables;
    *paths = (mpd_cold_paths){.tables = tables,
                              .position_of = mpd_new_array(uint32_t, tables->locations.count),
                              .target_at = mpd_new_array(uint32_t, tables->locations.count)};
    if (!paths->position_of || !paths->target_at)
        return false;
    find_positions(paths);
    for (size_t row = 0; row < tables->entries.count; row++) {
        const mpd_entry *entry = tables->entries.items[row];
        note_targets(paths, &entry->stack);
        if (mpd_classify_counters(&entry->counters, thresholds) == MPD_COLD &&
            !add_cold_stack(paths, &entry->stack))
            return false;
    }
    for (size_t row = 0; paths->steps.count && row < tables->entries.count; row++) {
        const mpd_entry *entry = tables->entries.items[row];
        if (mpd_classify_counters(&entry->counters, thresholds) != MPD_COLD)
            mark_shared(paths, &entry->stack);
    }
    return true;
}

void mpd_cold_paths_free(mpd_cold_paths *paths) {
    free(paths->steps.items);
    mpd_map_free(&paths->step_by_callee_and_position);
    free(paths->position_of);
    free(paths->target_at);
}
