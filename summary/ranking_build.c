/* Making a ranking, in one pass over the contexts. What depends only on a chain is worked out the
 * first time that the chain is met. */
#include "base/intern.h"
#include "base/sized_options.h"
#include "format/ids.h"
#include "summary/context_rows.h"
#include "summary/instances.h"
#include "summary/summary.h"

#include <string.h>

#define FILTER_MARKS (MPD_MARK_FOCUSED | MPD_MARK_IGNORED)
#define MARKS_KNOWN 0x80

typedef struct chain_groups {
    uint32_t *groups;    /* for each frame; NULL when ranking contexts */
    uint64_t last_visit; /* the last context that was counted under all its frames */
} chain_groups;

typedef struct ranker {
    mpd_ranking *ranking;
    const mpd_tables *tables;
    mpd_rank_options options;
    mpd_thresholds thresholds;
    uint8_t *function_marks, *location_marks;
    chain_groups *chains;
    mpd_intern sites, sources;
    mpd_u32s group_of_site; /* groups are numbered as the ranking's rows are */
    mpd_u64s group_visits;  /* for each group, the last context that was counted under it */
    const char *type;       /* contexts come sorted, so neighbours share one */
    uint64_t type_hash;
    bool has_access_counts, has_cut_rows, out_of_memory;
} ranker;

static uint8_t marks_at(ranker *self, uint32_t location) {
    uint32_t function = self->tables->locations.items[location].function;
    uint8_t *marks = &self->function_marks[function];
    if (!*marks && self->options.mark) {
        const mpd_function *about = &self->tables->functions.items[function].about;
        *marks = (uint8_t)(self->options.mark(self->options.user, about) | MARKS_KNOWN);
    }
    return *marks;
}

static uint8_t frame_marks_at(ranker *self, uint32_t location, const mpd_frame *frame) {
    uint8_t *marks = &self->location_marks[location];
    if (!*marks && self->options.mark_frame)
        *marks = (uint8_t)(self->options.mark_frame(self->options.user, frame) | MARKS_KNOWN);
    return *marks;
}

static bool rejects_type(const ranker *self, const char *type) {
    return self->options.keeps_type && !self->options.keeps_type(self->options.user, type);
}

static uint32_t group_of(ranker *self, const mpd_frame *frame) {
    mpd_grouping grouping = self->options.grouping;
    mpd_frame site = {.function = frame->function};
    if (grouping == MPD_GROUP_SITES)
        site = (mpd_frame){frame->function, frame->line_offset, frame->column, false};
    uint64_t key[] = {site.function, mpd_pair(site.line_offset, site.column)};
    uint32_t number = mpd_intern_add(&self->sites, key, sizeof key);
    if (number != self->group_of_site.count)
        return number == MPD_NONE ? MPD_NONE : self->group_of_site.items[number];
    uint32_t group = number;
    if (self->options.join_instances && grouping != MPD_GROUP_TYPES)
        group = mpd_number_source(&self->sources, self->ranking->profile, &site, grouping);
    if (group == MPD_NONE || !mpd_vec_push(&self->group_of_site, group))
        return MPD_NONE;
    if (group < self->group_visits.count)
        return group;
    mpd_row_sums empty = {.row.site = site, .serial = group};
    bool added = mpd_vec_push(&self->group_visits, 0) && mpd_vec_push(&self->ranking->rows, empty);
    return added ? group : MPD_NONE;
}

static bool study_chain(ranker *self, uint32_t index) {
    const mpd_chain *chain = &self->tables->chains.items[index];
    mpd_chain_facts *facts = &self->ranking->chains[index];
    mpd_arena *storage = &self->ranking->storage;
    mpd_frame *frames = mpd_arena_array(storage, mpd_frame, chain->count);
    if (!frames)
        return false;
    facts->frames = frames;
    facts->leaf = mpd_leaf_of_chain(&self->tables->leaves, index);
    facts->type_is_rejected = facts->leaf.type ? rejects_type(self, facts->leaf.type)
                                               : self->ranking->unknown_type_is_rejected;
    facts->distance = UINT8_MAX;
    for (uint32_t i = 0; i < chain->count; i++) {
        frames[i] = mpd_frame_at(self->tables, chain->items[i]);
        uint8_t marks = marks_at(self, chain->items[i]);
        facts->marks |= (marks | frame_marks_at(self, chain->items[i], &frames[i])) & FILTER_MARKS;
        if ((marks & MPD_DISTANCE_MARKS) < facts->distance) {
            facts->distance = marks & MPD_DISTANCE_MARKS;
            facts->site = i;
        }
    }
    if (self->options.grouping == MPD_GROUP_CONTEXTS || self->options.grouping == MPD_GROUP_TYPES)
        return true;
    uint32_t *groups = self->chains[index].groups =
        mpd_arena_array(storage, uint32_t, chain->count);
    for (uint32_t i = 0; groups && i < chain->count; i++) {
        groups[i] = group_of(self, &frames[i]);
        if (groups[i] == MPD_NONE)
            return false;
    }
    return groups != NULL;
}

static bool study_stack(ranker *self, const mpd_stack *stack) {
    for (uint32_t i = 0; i < stack->count; i++) {
        if (!self->ranking->chains[stack->items[i]].frames && !study_chain(self, stack->items[i]))
            return false;
    }
    return true;
}

static int compare_rows(const void *left, const void *right) {
    const mpd_row_sums *a = left, *b = right;
    if (a->key != b->key)
        return MPD_ORDER(b->key, a->key);
    if (a->row.bytes != b->row.bytes)
        return MPD_ORDER(b->row.bytes, a->row.bytes);
    return MPD_ORDER(a->serial, b->serial);
}

static void cut_to(mpd_ranking *ranking, size_t count) {
    while (ranking->rows.count > count) {
        const mpd_rank_row *row = &ranking->rows.items[--ranking->rows.count].row;
        free((void *)row->calls);
        free((void *)row->histogram);
    }
}

static void sort_and_cut(mpd_ranking *ranking, size_t limit) {
    mpd_sort(ranking->rows.items, ranking->rows.count, sizeof(mpd_row_sums), compare_rows);
    if (limit)
        cut_to(ranking, limit);
}

static bool add_histogram(mpd_rank_row *row, const mpd_counters *counters) {
    uint64_t *sums = (uint64_t *)row->histogram;
    size_t size = counters->histogram_size;
    if (size > row->histogram_size) {
        sums = realloc(sums, size * sizeof *sums);
        if (!sums)
            return false;
        memset(sums + row->histogram_size, 0, (size - row->histogram_size) * sizeof *sums);
        row->histogram = sums;
        row->histogram_size = size;
    }
    for (size_t i = 0; i < size; i++)
        sums[i] = mpd_add_saturating(sums[i], counters->histogram[i]);
    return true;
}

/* With a limit, a row must beat the last one that survived a cut, so few stacks are copied. */
static bool keep_context(ranker *self, const mpd_entry *entry, mpd_row_sums *summed) {
    mpd_ranking *ranking = self->ranking;
    size_t limit = self->options.limit;
    summed->serial = ranking->row_count++;
    mpd_row_sums_set_key(summed, &self->options);
    if (mpd_is_time_to_cut(ranking->rows.count, limit)) {
        sort_and_cut(ranking, limit);
        self->has_cut_rows = true;
    }
    if (self->has_cut_rows && compare_rows(summed, &ranking->rows.items[limit - 1]) > 0)
        return true;
    if (!mpd_vec_push(&ranking->rows, *summed))
        return false;
    mpd_rank_row *row = &ranking->rows.items[ranking->rows.count - 1].row;
    uint32_t *calls = mpd_new_array(uint32_t, entry->stack.count);
    if (!calls)
        return false;
    mpd_vec_copy(calls, sizeof *calls, &row->call_count, entry->stack.items, entry->stack.count);
    row->calls = calls;
    return add_histogram(row, &entry->counters);
}

static void count_under_callers(ranker *self, const mpd_stack *stack, const mpd_row_sums *summed,
                                uint8_t distance) {
    uint64_t visit = self->ranking->total.row.contexts;
    for (uint32_t depth = 0; depth < stack->count; depth++) {
        chain_groups *facts = &self->chains[stack->items[depth]];
        if (facts->last_visit == visit ||
            self->ranking->chains[stack->items[depth]].distance > distance)
            continue;
        facts->last_visit = visit;
        const mpd_chain *chain = mpd_chain_at(self->tables, stack, depth);
        for (uint32_t i = 0; i < chain->count; i++) {
            uint32_t group = facts->groups[i];
            if (self->group_visits.items[group] == visit ||
                (marks_at(self, chain->items[i]) & MPD_DISTANCE_MARKS) > distance)
                continue;
            self->group_visits.items[group] = visit;
            mpd_row_sums_add(&self->ranking->rows.items[group], summed);
        }
    }
}

static uint64_t hash_of_type(ranker *self, const char *type) {
    if (type != self->type)
        self->type_hash = type ? mpd_guid_of_bytes(type, strlen(type)) : 0;
    self->type = type;
    return self->type_hash;
}

/* False if memory ran out. */
static bool count_context(ranker *self, const mpd_entry *entry) {
    mpd_ranking *ranking = self->ranking;
    const mpd_counters *counters = &entry->counters;
    self->has_access_counts |= (counters->present & MPD_COUNTER_BIT(MPD_TOTAL_ACCESS_COUNT)) != 0;
    mpd_row_sums summed;
    if (!mpd_row_sums_of_counters(&summed, ranking, counters))
        return true;
    if (!study_stack(self, &entry->stack))
        return false;
    mpd_site_place place = mpd_find_site(ranking, &entry->stack);
    if (!mpd_stack_passes(ranking, &entry->stack, &place))
        return true;
    mpd_row_sums_place(&summed, ranking, &entry->stack, &place);
    mpd_row_sums_add(&ranking->total, &summed);

    if (self->options.grouping == MPD_GROUP_CONTEXTS)
        return keep_context(self, entry, &summed);
    if (self->options.grouping == MPD_GROUP_TYPES) {
        summed.row.site = (mpd_frame){.function = hash_of_type(self, summed.row.leaf.type)};
        place.chain = MPD_NONE;
    }
    if (place.chain != MPD_NONE && self->options.cumulative) {
        count_under_callers(self, &entry->stack, &summed, place.distance);
        return true;
    }
    /* An empty stack is counted under GUID 0, so that rows still add up to the total. */
    uint32_t group = place.chain == MPD_NONE
                         ? group_of(self, &summed.row.site)
                         : self->chains[place.chain].groups[ranking->chains[place.chain].site];
    if (group == MPD_NONE)
        return false;
    mpd_row_sums_add(&ranking->rows.items[group], &summed);
    return add_histogram(&ranking->rows.items[group].row, counters);
}

static bool visit_entry(void *user, const mpd_entry *entry) {
    ranker *self = user;
    self->out_of_memory = !count_context(self, entry);
    return !self->out_of_memory;
}

/* Drops the groups that no context was counted under. */
static void finish_groups(mpd_ranking *ranking, const mpd_rank_options *options) {
    for (size_t i = 0; i < ranking->rows.count; i++) {
        mpd_row_sums summed = ranking->rows.items[i];
        if (summed.row.contexts == 0)
            continue;
        mpd_row_sums_finish(&summed);
        mpd_row_sums_set_key(&summed, options);
        ranking->rows.items[ranking->row_count++] = summed;
    }
    ranking->rows.count = ranking->row_count;
}

static mpd_status take_options(ranker *self, const mpd_rank_options *given, mpd_error *err) {
    const mpd_rank_options *options = &self->options;
    MPD_TRY(mpd_take_options(&self->options, given, err));
    if ((unsigned)options->grouping > MPD_GROUP_TYPES || (unsigned)options->order > MPD_BY_HELD)
        return mpd_fail(err, MPD_E_MISUSE, "unknown grouping or order for a ranking");
    if (options->cumulative && options->grouping != MPD_GROUP_SITES &&
        options->grouping != MPD_GROUP_FUNCTIONS)
        return mpd_fail(err, MPD_E_MISUSE, "only sites and functions can be ranked cumulatively");
    return mpd_take_thresholds(&self->thresholds, options->thresholds, err);
}

static mpd_status rank(ranker *self, const mpd_profile *profile, mpd_error *err) {
    const mpd_tables *tables = self->tables;
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_LEAVES, err));
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_MISSING, err));
    if (self->options.join_instances)
        MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_PLACES, err));
    mpd_range functions = {0, (uint32_t)tables->functions.count};
    MPD_TRY(mpd_profile_need(profile, MPD_PART_NAMES, functions, err));

    mpd_ranking *ranking = self->ranking = mpd_new_array(mpd_ranking, 1);
    MPD_TRY_ALLOC(ranking, err);
    ranking->profile = profile;
    ranking->options = self->options;
    ranking->options.thresholds = NULL;
    ranking->options.mark = NULL;
    ranking->options.mark_frame = NULL;
    ranking->options.keeps_type = NULL;
    ranking->unknown_type_is_rejected = rejects_type(self, NULL);
    ranking->thresholds = self->thresholds;
    ranking->chains = mpd_new_array(mpd_chain_facts, tables->chains.count);
    self->chains = mpd_new_array(chain_groups, tables->chains.count);
    self->function_marks = mpd_new_array(uint8_t, functions.count);
    self->location_marks = mpd_new_array(uint8_t, tables->locations.count);
    MPD_TRY_ALLOC(ranking->chains && self->chains && self->function_marks && self->location_marks,
                  err);

    MPD_TRY(mpd_profile_each_entry(profile, visit_entry, self, err));
    MPD_TRY_ALLOC(!self->out_of_memory, err);
    if (self->options.never_accessed && profile->inventory.contexts && !self->has_access_counts)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "the profile has no access counts. They need an instrumented program, and "
                        "LLVM's formats leave them out by default; merge the raw profiles into a "
                        ".mpd file");
    if (self->options.grouping != MPD_GROUP_CONTEXTS)
        finish_groups(ranking, &self->options);
    sort_and_cut(ranking, self->options.limit);
    mpd_row_sums_finish(&ranking->total);
    return MPD_OK;
}

mpd_status mpd_profile_rank(const mpd_profile *profile, const mpd_rank_options *options,
                            mpd_ranking **out, mpd_error *err) {
    *out = NULL;
    ranker self = {.tables = &profile->tables, .options = MPD_RANK_OPTIONS_INIT};
    MPD_TRY(take_options(&self, options, err));
    mpd_status status = rank(&self, profile, err);
    free(self.function_marks);
    free(self.chains);
    free(self.group_visits.items);
    free(self.location_marks);
    free(self.group_of_site.items);
    mpd_intern_free(&self.sites);
    mpd_intern_free(&self.sources);
    if (status == MPD_OK)
        *out = self.ranking;
    else
        mpd_ranking_free(self.ranking);
    return status;
}

void mpd_ranking_free(mpd_ranking *ranking) {
    if (!ranking)
        return;
    cut_to(ranking, 0);
    free(ranking->rows.items);
    free(ranking->chains);
    mpd_arena_free(&ranking->storage);
    free(ranking);
}
