#include "summary/cold_paths.h"

#include "format/stack_walk.h"
#include "summary/summary.h"

#define NO_TARGET MPD_NONE
#define SEVERAL_TARGETS (MPD_NONE - 1)

/* Positions and their targets */

/* Locations are sorted, so the inlined and the plain one of a position are neighbours. */
static void find_positions(mpd_cold_paths *paths) {
    const mpd_tables *tables = &paths->profile->tables;
    const mpd_location *rows = tables->locations.items;
    for (uint32_t i = 0; i < tables->locations.count; i++) {
        bool repeats = i > 0 && rows[i].function == rows[i - 1].function &&
                       rows[i].line_offset == rows[i - 1].line_offset &&
                       rows[i].column == rows[i - 1].column;
        paths->position_of[i] = repeats ? i - 1 : i;
        paths->target_at[i] = NO_TARGET;
    }
}

typedef struct chain_ends {
    uint32_t first_position, last_function;
    bool is_known;
} chain_ends;

typedef struct target_finder {
    mpd_cold_paths *paths;
    chain_ends *ends; /* by chain */
} target_finder;

static void note_target(mpd_cold_paths *paths, uint32_t position, uint32_t function) {
    uint32_t *target = &paths->target_at[position];
    if (*target != function)
        *target = *target == NO_TARGET ? function : SEVERAL_TARGETS;
}

static chain_ends note_inlined_targets(mpd_cold_paths *paths, const mpd_chain *chain) {
    const mpd_location *locations = paths->profile->tables.locations.items;
    for (size_t i = 1; i < chain->count; i++)
        note_target(paths, paths->position_of[chain->items[i]],
                    locations[chain->items[i - 1]].function);
    return (chain_ends){paths->position_of[chain->items[0]],
                        locations[chain->items[chain->count - 1]].function, true};
}

/* A few chains make up all stacks, so the inside of each is looked at only once. */
static bool note_targets(void *user, const mpd_entry *entry) {
    const target_finder *self = user;
    const mpd_stack *stack = &entry->stack;
    uint32_t callee = NO_TARGET;
    for (size_t depth = 0; depth < stack->count; depth++) {
        chain_ends *ends = &self->ends[stack->items[depth]];
        if (!ends->is_known)
            *ends = note_inlined_targets(self->paths,
                                         mpd_chain_at(&self->paths->profile->tables, stack, depth));
        if (depth)
            note_target(self->paths, ends->first_position, callee);
        callee = ends->last_function;
    }
    return true;
}

mpd_status mpd_cold_paths_start(mpd_cold_paths *paths, const mpd_profile *profile,
                                const mpd_thresholds *thresholds, mpd_error *err) {
    const mpd_tables *tables = &profile->tables;
    *paths = (mpd_cold_paths){.profile = profile, .thresholds = thresholds};
    MPD_TRY(mpd_profile_need_tables(profile, err));
    if (tables->entries.count > profile->inventory.contexts)
        MPD_TRY(mpd_profile_need_everything(profile, err));
    paths->position_of = mpd_new_array(uint32_t, tables->locations.count);
    paths->target_at = mpd_new_array(uint32_t, tables->locations.count);
    MPD_TRY_ALLOC(paths->position_of && paths->target_at, err);
    find_positions(paths);
    target_finder finder = {paths, mpd_new_array(chain_ends, tables->chains.count)};
    MPD_TRY_ALLOC(finder.ends, err);
    mpd_status status = mpd_profile_each_entry(profile, note_targets, &finder, err);
    free(finder.ends);
    return status;
}

void mpd_cold_paths_free(mpd_cold_paths *paths) {
    free(paths->position_of);
    free(paths->target_at);
    free(paths->entries.items);
    free(paths->steps.items);
    free(paths->cursors.items);
}

bool mpd_has_several_targets(const mpd_cold_paths *paths, uint32_t location) {
    return paths->target_at[paths->position_of[location]] == SEVERAL_TARGETS;
}

/* Splitting the entries of one allocation */

/* How far one entry's stack has been read. */
typedef struct mpd_path_cursor {
    uint32_t key;           /* of the frame that was read last; see key_of */
    uint32_t entry;         /* an index into mpd_cold_paths.entries */
    uint32_t depth, offset; /* that frame's chain, and how many of its frames have been read */
} path_cursor;

/* Orders positions as the entries are ordered, with the end of a stack first. */
static uint32_t key_of(const mpd_cold_paths *paths, uint32_t location) {
    return location == MPD_NONE ? 0 : paths->position_of[location] + 1;
}

static uint32_t read_frame(const mpd_cold_paths *paths, path_cursor *cursor) {
    const mpd_stack *stack = &paths->entries.items[cursor->entry].stack;
    for (; cursor->depth < stack->count; cursor->depth++, cursor->offset = 0) {
        const mpd_chain *chain = mpd_chain_at(&paths->profile->tables, stack, cursor->depth);
        if (cursor->offset < chain->count)
            return chain->items[cursor->offset++];
    }
    return MPD_NONE;
}

static int compare_cursors(const void *left, const void *right) {
    const path_cursor *a = left, *b = right;
    return MPD_ORDER(mpd_pair(a->key, a->entry), mpd_pair(b->key, b->entry));
}

/* Moves cursors on by one frame, and brings those with the same frame together. They are in order
 * already, unless a frame beneath is inlined in some of their stacks and not in others. */
static void advance(mpd_cold_paths *paths, mpd_range range) {
    path_cursor *cursors = paths->cursors.items + range.first;
    bool is_sorted = true;
    for (size_t i = 0; i < range.count; i++) {
        cursors[i].key = key_of(paths, read_frame(paths, &cursors[i]));
        is_sorted &= i == 0 || cursors[i - 1].key <= cursors[i].key;
    }
    if (!is_sorted)
        mpd_sort(cursors, range.count, sizeof *cursors, compare_cursors);
}

/* The step of the cursors that have the same frame as `first`. Its location is MPD_NONE if none of
 * them is cold, or if their stacks have ended. */
static mpd_path_step gather_step(const mpd_cold_paths *paths, uint32_t first, uint32_t end) {
    const path_cursor *cursors = paths->cursors.items;
    mpd_path_step step = {.location = MPD_NONE, .cursors.first = first};
    for (uint32_t i = first; i < end && cursors[i].key == cursors[first].key; i++) {
        const mpd_path_entry *entry = &paths->entries.items[cursors[i].entry];
        step.cursors.count++;
        step.is_shared |= !entry->is_cold;
        if (entry->is_cold && cursors[i].key && step.location == MPD_NONE)
            step.location = mpd_chain_at(&paths->profile->tables, &entry->stack, cursors[i].depth)
                                ->items[cursors[i].offset - 1];
    }
    return step;
}

static mpd_range current_cursors(const mpd_cold_paths *paths) {
    return paths->steps.count ? paths->steps.items[paths->steps.count - 1].cursors
                              : (mpd_range){0, (uint32_t)paths->cursors.count};
}

static const mpd_path_step *push_step(mpd_cold_paths *paths, mpd_path_step step) {
    mpd_path_step *place = &paths->steps.items[paths->steps.count];
    step.calls = (paths->steps.count ? place[-1].calls : 0) +
                 !paths->profile->tables.locations.items[step.location].is_inline;
    *place = step;
    paths->steps.count++;
    return place;
}

const mpd_path_step *mpd_cold_paths_next(mpd_cold_paths *paths, bool go_further) {
    mpd_range range = current_cursors(paths);
    if (go_further && range.count)
        advance(paths, range);
    for (uint32_t next = range.first + (go_further ? 0 : range.count);;) {
        while (next < range.first + range.count) {
            mpd_path_step step = gather_step(paths, next, range.first + range.count);
            if (step.location != MPD_NONE)
                return push_step(paths, step);
            next += step.cursors.count;
        }
        if (paths->steps.count == 0)
            return NULL;
        paths->steps.count--;
        range = current_cursors(paths);
    }
}

void mpd_cold_paths_mark(mpd_cold_paths *paths) {
    mpd_range range = current_cursors(paths);
    for (size_t i = range.first; i < range.first + range.count; i++)
        paths->entries.items[paths->cursors.items[i].entry].marked_frames =
            (uint32_t)paths->steps.count;
}

/* Reading the profile one allocation at a time */

typedef struct allocation_reader {
    mpd_cold_paths *paths;
    mpd_allocation_fn *visit;
    void *user;
    uint32_t next_context, next_copy; /* rows */
    uint32_t key;                     /* of the allocation at hand */
    size_t most_cold_frames;          /* in one of its stacks */
    mpd_arena stacks;
    mpd_status status;
    mpd_error *err;
} allocation_reader;

static uint32_t allocation_key(const mpd_cold_paths *paths, const mpd_entry *entry) {
    return key_of(paths, mpd_first_location(&paths->profile->tables, &entry->stack));
}

static bool keep_entry(allocation_reader *self, const mpd_entry *entry, uint32_t row) {
    mpd_cold_paths *paths = self->paths;
    mpd_path_entry kept = {.stack = entry->stack,
                           .bytes = entry->counters.values[MPD_TOTAL_SIZE],
                           .row = row,
                           .record_of = entry->record_of,
                           .is_cold = mpd_classify_counters(&entry->counters, paths->thresholds) ==
                                      MPD_COLD};
    if (kept.is_cold)
        self->most_cold_frames = MPD_MAX(self->most_cold_frames, entry->frame_count);
    if (paths->profile->loader &&
        !(kept.stack.items = mpd_arena_copy(&self->stacks, entry->stack.items,
                                            entry->stack.count * sizeof(uint32_t))))
        return false;
    return mpd_vec_push(&paths->entries, kept);
}

static bool keep_copies(allocation_reader *self) {
    const mpd_tables *tables = &self->paths->profile->tables;
    for (; self->next_copy < tables->entries.count; self->next_copy++) {
        const mpd_entry *copy = tables->entries.items[self->next_copy];
        if (allocation_key(self->paths, copy) != self->key)
            break;
        if (!keep_entry(self, copy, self->next_copy))
            return false;
    }
    return true;
}

static mpd_status finish_allocation(allocation_reader *self) {
    mpd_cold_paths *paths = self->paths;
    paths->context_count = paths->entries.count;
    MPD_TRY_ALLOC(keep_copies(self), self->err);
    size_t count = self->most_cold_frames ? paths->entries.count : 0;
    MPD_TRY_ALLOC(mpd_vec_reserve(&paths->cursors, count) &&
                      mpd_vec_reserve(&paths->steps, self->most_cold_frames),
                  self->err);
    for (uint32_t i = 0; i < count; i++)
        paths->cursors.items[paths->cursors.count++] = (path_cursor){.entry = i};
    MPD_TRY(self->visit(self->user, self->err));
    paths->entries.count = paths->cursors.count = paths->steps.count = 0;
    self->most_cold_frames = 0;
    mpd_arena_free(&self->stacks);
    return MPD_OK;
}

static bool take_context(void *user, const mpd_entry *entry) {
    allocation_reader *self = user;
    uint32_t key = allocation_key(self->paths, entry);
    if (key != self->key && self->paths->entries.count)
        self->status = finish_allocation(self);
    self->key = key;
    if (self->status == MPD_OK && !keep_entry(self, entry, self->next_context++))
        self->status = mpd_out_of_memory(self->err);
    return self->status == MPD_OK;
}

mpd_status mpd_cold_paths_each_allocation(mpd_cold_paths *paths, mpd_allocation_fn *visit,
                                          void *user, mpd_error *err) {
    allocation_reader self = {.paths = paths,
                              .visit = visit,
                              .user = user,
                              .next_copy = (uint32_t)paths->profile->inventory.contexts,
                              .err = err};
    mpd_status status = mpd_profile_each_entry(paths->profile, take_context, &self, err);
    if (status == MPD_OK)
        status = self.status;
    if (status == MPD_OK && paths->entries.count)
        status = finish_allocation(&self);
    mpd_arena_free(&self.stacks);
    return status;
}
