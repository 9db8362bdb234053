#include "writer/llvm/tune.h"

#include "format/canonical.h"
#include "format/coroutines.h"
#include "format/ids.h"
#include "format/stack_walk.h"
#include "summary/cold_paths.h"
#include "summary/summary.h"

/* How far clang's inlining before it matches may go beyond that of the profiled build: the frames
 * in one call's location, and how many of the profiled build's real calls lie among them. */
enum {
    WIDEST_SITE = 16,
    MOST_CALLS_IN_ALLOCATION = 3,
    MOST_CALLS_WITH_CALLEE = 1
};

typedef struct tuner {
    const mpd_profile *profile;
    const mpd_tables *from;
    mpd_thresholds thresholds, clang_thresholds;
    mpd_cold_paths paths;
    mpd_builder builder;
    uint32_t *chain_rows; /* the builder's index of each chain */
    mpd_u32s scratch;
    mpd_map filed; /* the pairs of record and stack that have an entry */
} tuner;

static const mpd_location *location_at(const tuner *self, uint32_t location) {
    return &self->from->locations.items[location];
}

static uint32_t own_function(tuner *self, uint32_t function) {
    return mpd_builder_function(&self->builder, &self->from->functions.items[function].about);
}

/* Contexts */

/* Only a context that clang would class otherwise is changed, to averages far from any threshold.
 */
static mpd_counters with_class_kept(const tuner *self, const mpd_counters *counters) {
    static const struct {
        uint64_t lifetime_ms, density;
    } typical[] = {[MPD_COLD] = {400000, 0}, [MPD_WARM] = {0, 100}, [MPD_HOT] = {0, 1000000}};
    mpd_class class = mpd_classify_counters(counters, &self->thresholds);
    mpd_counters tuned = *counters;
    if (mpd_classify_counters(counters, &self->clang_thresholds) == class)
        return tuned;
    uint64_t count = MPD_MAX(1, MPD_MIN(counters->values[MPD_ALLOC_COUNT], UINT32_MAX));
    mpd_counters_set(&tuned, MPD_ALLOC_COUNT, count);
    mpd_counters_set(&tuned, MPD_TOTAL_LIFETIME_ACCESS_DENSITY, count * typical[class].density);
    mpd_counters_set(
        &tuned, MPD_TOTAL_LIFETIME,
        MPD_MAX(counters->values[MPD_TOTAL_LIFETIME], count * typical[class].lifetime_ms));
    return tuned;
}

static uint32_t own_stack(tuner *self, const mpd_stack *stack) {
    self->scratch.count = 0;
    if (!mpd_vec_reserve(&self->scratch, (size_t)stack->count + 1))
        return MPD_NONE;
    for (size_t i = 0; i < stack->count; i++)
        self->scratch.items[i] = self->chain_rows[stack->items[i]];
    return mpd_builder_stack(&self->builder, self->scratch.items, stack->count);
}

/* Does nothing if the function's record has the stack already. */
static bool file_under(tuner *self, uint32_t function, uint32_t stack,
                       const mpd_counters *counters) {
    uint32_t *seen = mpd_map_at(&self->filed, mpd_pair(function, stack));
    if (!seen || *seen != MPD_NONE)
        return seen != NULL;
    *seen = 0;
    uint32_t record_of = own_function(self, function);
    return record_of != MPD_NONE &&
           mpd_builder_entry(&self->builder, stack, record_of, counters, 1);
}

static bool is_in_first_chain(const tuner *self, const mpd_stack *stack, uint32_t function) {
    const mpd_chain *chain = mpd_chain_at(self->from, stack, 0);
    for (size_t i = 0; i < chain->count; i++) {
        if (location_at(self, chain->items[i])->function == function)
            return true;
    }
    return false;
}

/* clang looks for an allocation in the record of the function that holds it, which may be a caller
 * of the one that held it in the profiled build. Every context that goes along with a cold one is
 * filed there, or clang would take the allocation for wholly cold. */
static bool file_under_callers(tuner *self, const mpd_entry *entry, uint32_t stack,
                               const mpd_counters *counters) {
    mpd_stack_walk walk = mpd_walk_stack(self->from, &entry->stack);
    uint32_t step = MPD_NONE;
    for (uint32_t calls = 0; calls <= MOST_CALLS_IN_ALLOCATION;) {
        uint32_t location = mpd_next_location(&walk);
        step =
            location == MPD_NONE ? MPD_NONE : mpd_cold_paths_follow(&self->paths, step, location);
        if (step == MPD_NONE)
            break;
        uint32_t function = location_at(self, location)->function;
        bool has_it = entry->record_of == MPD_USUAL_RECORDS &&
                      is_in_first_chain(self, &entry->stack, function);
        if (!has_it && !file_under(self, function, stack, counters))
            return false;
        /* The step's own inlining counts, so that all contexts through it stop at one place. */
        calls += !location_at(self, self->paths.steps.items[step].location)->is_inline;
    }
    return true;
}

/* Backwards, so that the records that a stack has are known before its context gets more. */
static bool add_contexts(tuner *self) {
    for (size_t row = self->from->entries.count; row-- > 0;) {
        const mpd_entry *entry = self->from->entries.items[row];
        mpd_counters counters = with_class_kept(self, &entry->counters);
        uint32_t stack = own_stack(self, &entry->stack);
        bool done = stack != MPD_NONE &&
                    (entry->record_of == MPD_USUAL_RECORDS
                         ? mpd_builder_entry(&self->builder, stack, MPD_USUAL_RECORDS, &counters, 1)
                         : file_under(self, entry->record_of, stack, &counters));
        if (!done || (row < self->profile->inventory.contexts &&
                      !file_under_callers(self, entry, stack, &counters)))
            return false;
    }
    return true;
}

/* Call sites */

static bool add_callee(tuner *self, uint32_t site, uint64_t guid) {
    const mpd_local_ids *ids = &self->from->local_ids;
    bool done = mpd_builder_callee(&self->builder, site, guid);
    for (size_t i = mpd_local_ids_find(ids, guid);
         done && i < ids->count && ids->items[i].guid == guid; i++)
        done = mpd_builder_callee(&self->builder, site, ids->items[i].link_guid);
    return done;
}

/* `steps` are those of the site, outermost first. */
static bool add_site(tuner *self, const mpd_path_step *const *steps, size_t count,
                     bool with_callee) {
    uint32_t locations[WIDEST_SITE];
    uint32_t record_of = MPD_NONE;
    for (size_t i = 0; i < count; i++) {
        mpd_location location = *location_at(self, steps[count - 1 - i]->location);
        record_of = location.function = own_function(self, location.function);
        location.is_inline = i + 1 < count;
        if (record_of == MPD_NONE ||
            (locations[i] = mpd_builder_location(&self->builder, location)) == MPD_NONE)
            return false;
    }
    uint32_t stack = mpd_builder_stack_of_locations(&self->builder, locations, count);
    uint32_t site =
        stack == MPD_NONE ? MPD_NONE : mpd_builder_call_site(&self->builder, stack, record_of);
    if (site == MPD_NONE || !with_callee)
        return site != MPD_NONE;
    const mpd_path_step *callee = &self->paths.steps.items[steps[count - 1]->callee];
    return add_callee(self, site,
                      mpd_guid_at(self->from, location_at(self, callee->location)->function));
}

/* A call with several targets is indirect, so nothing is inlined there before matching. */
static bool may_be_inlined(const tuner *self, const mpd_path_step *step) {
    return self->paths.target_at[self->paths.position_of[step->location]] != MPD_SEVERAL_TARGETS;
}

/* The sites that end at this step. clang also matches the tails of a site, but only up to the first
 * frame of the record's function, and takes a site's callees for those of its tails. So a narrower
 * site is added only where the wider one would not serve, and wide ones name no callee. */
static bool add_sites_ending_at(tuner *self, const mpd_path_step *last) {
    const mpd_path_step *steps[WIDEST_SITE];
    uint32_t function = location_at(self, last->location)->function;
    uint32_t calls = 0;
    const mpd_path_step *step = last;
    for (size_t count = 1; step->callee != MPD_NONE; count++) {
        steps[count - 1] = step;
        const mpd_path_step *callee = &self->paths.steps.items[step->callee];
        const mpd_location *inner = location_at(self, callee->location);
        bool is_widest =
            count == WIDEST_SITE || callee->callee == MPD_NONE || !may_be_inlined(self, step);
        bool with_callee = calls <= MOST_CALLS_WITH_CALLEE && (!inner->is_inline || count == 1);
        if (mpd_step_decides(&self->paths, step) &&
            (is_widest || with_callee || inner->function == function) &&
            !add_site(self, steps, count, with_callee))
            return false;
        if (is_widest)
            break;
        calls += !inner->is_inline;
        step = callee;
    }
    return true;
}

static bool build(tuner *self) {
    bool done = self->chain_rows &&
                mpd_cold_paths_build(&self->paths, self->profile, &self->thresholds) &&
                mpd_builder_absorb_tables(&self->builder, self->from, 1, self->chain_rows) &&
                add_contexts(self);
    for (size_t i = 0; done && i < self->paths.steps.count; i++)
        done = add_sites_ending_at(self, &self->paths.steps.items[i]);
    return done;
}

static mpd_status tune(mpd_profile **out, const mpd_profile *profile,
                       const mpd_thresholds *thresholds, mpd_error *err) {
    tuner self = {.profile = profile,
                  .from = &profile->tables,
                  .thresholds = *thresholds,
                  .clang_thresholds = mpd_clang_thresholds(thresholds),
                  .chain_rows = mpd_new_array(uint32_t, profile->tables.chains.count)};
    *out = NULL;
    mpd_status status =
        build(&self) ? mpd_builder_to_profile(&self.builder, out, err) : mpd_out_of_memory(err);
    mpd_builder_clear(&self.builder);
    mpd_cold_paths_free(&self.paths);
    mpd_map_free(&self.filed);
    free(self.chain_rows);
    free(self.scratch.items);
    return status;
}

/* Gives the parts of each coroutine its own name. `out` stays NULL if there are none. */
static mpd_status join_coroutines(mpd_profile **out, const mpd_profile *profile, mpd_error *err) {
    mpd_tables renamed = profile->tables;
    size_t count = renamed.functions.count;
    mpd_builder builder = {0};
    bool has_parts = false;
    mpd_function_row *rows = mpd_new_array(mpd_function_row, count);
    bool done = rows != NULL;
    for (size_t i = 0; done && i < count; i++) {
        rows[i] = renamed.functions.items[i];
        mpd_function *about = &rows[i].about;
        size_t size = mpd_coroutine_name_size(about->name);
        if (size) {
            about->guid = mpd_guid_of_bytes(about->name, size);
            done = (about->name = mpd_builder_text(&builder, about->name, size)) != NULL;
            has_parts = true;
        }
    }
    renamed.functions.items = rows;
    mpd_status status = MPD_OK;
    if (!done || (has_parts && !mpd_builder_absorb(&builder, &renamed, 1)))
        status = mpd_out_of_memory(err);
    else if (has_parts)
        status = mpd_builder_to_profile(&builder, out, err);
    mpd_builder_clear(&builder);
    free(rows);
    return status;
}

mpd_status mpd_tune(mpd_profile **out, const mpd_profile *profile, const mpd_thresholds *thresholds,
                    mpd_error *err) {
    mpd_profile *joined = NULL;
    *out = NULL;
    MPD_TRY(join_coroutines(&joined, profile, err));
    mpd_status status = tune(out, joined ? joined : profile, thresholds, err);
    mpd_profile_free(joined);
    return status;
}
