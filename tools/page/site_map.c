#include "tools/page/site_map.h"

#include "base/arithmetic.h"

typedef struct site_key {
    uint64_t function, line_and_column;
} site_key;

static site_key key_of(const mpd_frame *site) {
    return (site_key){site->function, mpd_pair(site->line_offset, site->column)};
}

/* Pairs say best where a site went. A site in no pair is taken to have stayed where it was. */
bool site_map_learn(site_map *self, const mpd_change *change) {
    if (!change->after)
        return true;
    new_site learned = {change->after->site, change->before != NULL};
    site_key key = key_of(change->before ? &change->before->site : &change->after->site);
    uint32_t number = mpd_intern_add(&self->old_sites, &key, sizeof key);
    if (number >= self->new_sites.count)
        return number != MPD_NONE && mpd_vec_push(&self->new_sites, learned);
    if (learned.is_from_pair && !self->new_sites.items[number].is_from_pair)
        self->new_sites.items[number] = learned;
    return true;
}

const mpd_frame *site_map_find(const site_map *self, const mpd_frame *old_site) {
    site_key key = key_of(old_site);
    uint32_t number = mpd_intern_find(&self->old_sites, &key, sizeof key);
    return number < self->new_sites.count ? &self->new_sites.items[number].frame : NULL;
}

void site_map_free(site_map *self) {
    mpd_intern_free(&self->old_sites);
    free(self->new_sites.items);
}
