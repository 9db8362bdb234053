#include "tools/page/entries.h"

#include "base/arithmetic.h"
#include "base/sort.h"
#include "tools/page/site_map.h"
#include "tools/view/comparison.h"

#include <math.h>
#include <string.h>

/* These two bound the browser's time and memory. */
enum {
    MAX_CONTEXTS = 200000,
    MAX_FRAMES = 24000000
};

typedef struct collector {
    page_entries *entries;
    uint32_t classes;
    size_t limit;
    double totals[SUM_COUNT]; /* of the greater side */
    size_t seen, frame_count;
    double folded_weight; /* of the largest entry that was cut, which a newcomer must beat */
    site_map sites;
    bool out_of_memory;
} collector;

static void fold(page_entries *self, const page_entry *entry) {
    bool has_classes = sides_have_classes(self->sides);
    for (int side = 0; side < self->sides->count; side++) {
        const entry_figures *figures = &entry->figures[side];
        int group = has_classes ? (int)figures->class : FOLDED_WITHOUT_CLASS;
        for (int which = 0; which < SUM_COUNT; which++)
            self->folded[side][group].sums[which] += (double)figures->sums[which];
    }
    self->folded_count++;
}

void page_entries_fold(page_entries *self, size_t count) {
    while (self->list.count > count) {
        page_entry *last = &self->list.items[--self->list.count];
        fold(self, last);
        free(last->calls);
    }
}

static int compare_weights(const void *left, const void *right) {
    const page_entry *a = left, *b = right;
    int order = MPD_ORDER(b->weight, a->weight);
    return order ? order : MPD_ORDER(a->serial, b->serial);
}

static void cut_to_limits(collector *self) {
    page_entries *entries = self->entries;
    const page_entry *list = entries->list.items;
    mpd_sort(entries->list.items, entries->list.count, sizeof *list, compare_weights);
    size_t count = 0;
    self->frame_count = 0;
    while (count < MPD_MIN(entries->list.count, self->limit) &&
           self->frame_count + list[count].frame_count <= MAX_FRAMES)
        self->frame_count += list[count++].frame_count;
    if (count < entries->list.count)
        self->folded_weight = list[count].weight;
    page_entries_fold(entries, count);
}

/* A quarter more than the limits is let in, so that there are few sorts. */
static bool is_overfull(const collector *self) {
    return self->entries->list.count > self->limit + self->limit / 4 ||
           self->frame_count > MAX_FRAMES + MAX_FRAMES / 4;
}

static const entry_figures absent_figures = {.lifetime_ms = NAN, .density = NAN};

static entry_figures figures_of(const mpd_rank_row *row) {
    entry_figures figures = {
        .lifetime_ms = row->lifetime_ms, .density = row->density, .class = row->main_class};
    for (page_sum which = 0; which < SUM_COUNT; which++)
        figures.sums[which] = row_sum(row, which);
    return figures;
}

/* A table that is most of the peak may be a trifle among all the bytes that were allocated. */
static double weigh(const collector *self, const page_entry *entry) {
    double weight = 0;
    for (int which = SUM_BYTES; which < SUM_COUNT; which++) {
        uint64_t sum =
            MPD_MAX(entry->figures[SIDE_NEW].sums[which], entry->figures[SIDE_OLD].sums[which]);
        if (self->totals[which] > 0)
            weight = MPD_MAX(weight, (double)sum / self->totals[which]);
    }
    return weight;
}

static bool keep(collector *self, page_entry *entry, const uint32_t *calls) {
    const mpd_ranking *ranking = self->entries->sides->views[entry->side]->ranking;
    for (size_t i = 0, frame_count; i < entry->call_count; i++) {
        mpd_ranking_call(ranking, calls[i], &frame_count);
        entry->frame_count += frame_count;
    }
    entry->calls = mpd_new_array(uint32_t, entry->call_count);
    if (!entry->calls || !mpd_vec_push(&self->entries->list, *entry)) {
        free(entry->calls);
        return false;
    }
    memcpy(entry->calls, calls, entry->call_count * sizeof *calls);
    self->frame_count += entry->frame_count;
    if (is_overfull(self))
        cut_to_limits(self);
    return true;
}

/* `row` has the stack that is shown, and belongs to `side`. */
static page_entry entry_of(const mpd_rank_row *row, uint8_t side) {
    page_entry entry = {.figures = {absent_figures, absent_figures},
                        .call_count = row->call_count,
                        .site_depth = row->site_depth,
                        .site = row->site,
                        .leaf = row->leaf,
                        .side = side,
                        .site_side = side};
    entry.figures[side] = figures_of(row);
    return entry;
}

static void add(collector *self, page_entry *entry, const uint32_t *calls) {
    entry->serial = self->seen++;
    entry->weight = weigh(self, entry);
    if (!entry->call_count || entry->weight <= self->folded_weight)
        fold(self->entries, entry);
    else
        self->out_of_memory |= !keep(self, entry, calls);
}

static bool visit_row(void *user, const mpd_rank_row *row) {
    collector *self = user;
    page_entry entry = entry_of(row, SIDE_NEW);
    add(self, &entry, row->calls);
    return !self->out_of_memory;
}

static void visit_change(void *user, const mpd_change *change) {
    collector *self = user;
    self->out_of_memory = self->out_of_memory || !site_map_learn(&self->sites, change);
    if (self->out_of_memory || !change_has_class(change, self->classes))
        return;
    const mpd_rank_row *shown = change->after ? change->after : change->before;
    page_entry entry = entry_of(shown, change->after ? SIDE_NEW : SIDE_OLD);
    if (change->before)
        entry.figures[SIDE_OLD] = figures_of(change->before);
    entry.moved = change->moved;
    add(self, &entry, shown->calls);
}

static void move_vanished_sites(page_entries *entries, const site_map *sites) {
    for (size_t i = 0; i < entries->list.count; i++) {
        page_entry *entry = &entries->list.items[i];
        const mpd_frame *site = entry->side == SIDE_OLD ? site_map_find(sites, &entry->site) : NULL;
        if (site) {
            entry->site = *site;
            entry->site_side = SIDE_NEW;
        }
    }
}

static mpd_status collect_changes(collector *self, mpd_error *err) {
    const view *const *views = self->entries->sides->views;
    mpd_diff_options options = MPD_DIFF_OPTIONS_INIT;
    options.pair_moved = !same_build(views[SIDE_OLD]->profile, views[SIDE_NEW]->profile);
    options.limit = 1; /* the visitor sees every change */
    options.visit = visit_change;
    options.user = self;
    mpd_diff *diff;
    mpd_status status = mpd_ranking_compare(views[SIDE_OLD]->ranking, views[SIDE_NEW]->ranking,
                                            &options, &diff, err);
    if (status == MPD_OK) {
        self->entries->cold_overlap = mpd_diff_cold_overlap(diff);
        move_vanished_sites(self->entries, &self->sites);
    }
    mpd_diff_free(diff);
    site_map_free(&self->sites);
    return status;
}

static double greater_total(const page_sides *sides, page_sum which) {
    uint64_t total = 0;
    for (int side = 0; side < sides->count && sides_know(sides, which); side++)
        total = MPD_MAX(total, row_sum(mpd_ranking_total(sides->views[side]->ranking), which));
    return (double)total;
}

int page_entries_make(page_entries *self, const page_sides *sides, uint32_t classes, size_t limit) {
    *self = (page_entries){.sides = sides, .cold_overlap = NAN};
    collector collecting = {.entries = self,
                            .classes = classes,
                            .limit = MPD_MIN(limit, MAX_CONTEXTS),
                            .folded_weight = -1};
    for (page_sum which = SUM_BYTES; which < SUM_COUNT; which++)
        collecting.totals[which] = greater_total(sides, which);
    mpd_error err;
    mpd_status status = sides->count > 1 ? collect_changes(&collecting, &err)
                                         : mpd_ranking_each_row(sides->views[SIDE_NEW]->ranking,
                                                                visit_row, &collecting, &err);
    if (status != MPD_OK)
        return fail_with(&err);
    cut_to_limits(&collecting);
    return collecting.out_of_memory ? fail_out_of_memory() : EXIT_OK;
}

void page_entries_free(page_entries *self) {
    for (size_t i = 0; i < self->list.count; i++)
        free(self->list.items[i].calls);
    free(self->list.items);
}
