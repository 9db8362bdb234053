#include "tools/page/entries.h"

#include "base/intern.h"
#include "base/sort.h"
#include "tools/view/comparison.h"

/* For sites of the old profile, the same site in the new one. */
typedef struct site_map {
    mpd_intern old_sites;
    MPD_VEC(mpd_rank_row const *) new_rows;
} site_map;

static uint32_t number_site(site_map *map, const mpd_frame *site) {
    uint64_t key[] = {site->function, mpd_pair(site->line_offset, site->column)};
    uint32_t number = mpd_intern_add(&map->old_sites, key, sizeof key);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    return number == map->new_rows.count && !mpd_vec_push(&map->new_rows, NULL) ? MPD_NONE : number;
}

/* Pairs say best where a site went. A site in no pair is taken to have stayed where it was. */
static bool map_sites(site_map *map, const mpd_diff *diff, bool paired) {
    const mpd_change *change;
    for (size_t i = 0; (change = mpd_diff_change(diff, i)); i++) {
        if (!change->after || paired != (change->before != NULL))
            continue;
        uint32_t number = number_site(map, paired ? &change->before->site : &change->after->site);
        if (number == MPD_NONE)
            return false;
        if (!map->new_rows.items[number])
            map->new_rows.items[number] = change->after;
    }
    return true;
}

static bool add_change(page_entries *self, site_map *map, const mpd_change *change) {
    page_entry entry = {.rows = {[SIDE_NEW] = change->after, [SIDE_OLD] = change->before},
                        .side = change->after ? SIDE_NEW : SIDE_OLD,
                        .moved = change->moved,
                        .serial = self->list.count};
    const mpd_rank_row *new_row = change->after;
    if (!new_row) {
        uint32_t number = number_site(map, &change->before->site);
        if (number == MPD_NONE)
            return false;
        new_row = map->new_rows.items[number];
    }
    entry.new_site = new_row ? &new_row->site : NULL;
    return mpd_vec_push(&self->list, entry);
}

static uint64_t greater_bytes(const page_entry *entry) {
    const mpd_rank_row *old = entry->rows[SIDE_OLD];
    return MPD_MAX(shown_row(entry)->bytes, old ? old->bytes : 0);
}

static int compare_entries(const void *left, const void *right) {
    const page_entry *a = left, *b = right;
    int order = MPD_ORDER(greater_bytes(b), greater_bytes(a));
    return order ? order : MPD_ORDER(a->serial, b->serial);
}

static int list_changes(page_entries *self, uint32_t classes) {
    mpd_error err;
    mpd_diff_options options = MPD_DIFF_OPTIONS_INIT;
    options.pair_moved =
        !same_build(self->sides[SIDE_OLD]->profile, self->sides[SIDE_NEW]->profile);
    if (mpd_ranking_compare(self->sides[SIDE_OLD]->ranking, self->sides[SIDE_NEW]->ranking,
                            &options, &self->diff, &err) != MPD_OK)
        return fail_with(&err);
    site_map map = {0};
    bool done = map_sites(&map, self->diff, true) && map_sites(&map, self->diff, false);
    const mpd_change *change;
    for (size_t i = 0; done && (change = mpd_diff_change(self->diff, i)); i++)
        done = !change_has_class(change, classes) || add_change(self, &map, change);
    mpd_intern_free(&map.old_sites);
    free((void *)map.new_rows.items);
    mpd_sort(self->list.items, self->list.count, sizeof(page_entry), compare_entries);
    return done ? EXIT_OK : fail_out_of_memory();
}

int page_entries_make(page_entries *self, const view *from, const view *base, uint32_t classes) {
    *self = (page_entries){.sides = {[SIDE_NEW] = from, [SIDE_OLD] = base},
                           .side_count = base ? MAX_SIDES : 1};
    if (base)
        return list_changes(self, classes);
    const mpd_rank_row *row;
    for (size_t i = 0; (row = mpd_ranking_row(from->ranking, i)); i++) {
        page_entry entry = {.rows[SIDE_NEW] = row, .new_site = &row->site, .serial = i};
        if (!mpd_vec_push(&self->list, entry))
            return fail_out_of_memory();
    }
    return EXIT_OK;
}

void page_entries_free(page_entries *self) {
    mpd_diff_free(self->diff);
    free(self->list.items);
}
