/* For the sites of a comparison's old profile, the same site in the new one. */
#ifndef MPDATA_TOOLS_PAGE_SITE_MAP_H
#define MPDATA_TOOLS_PAGE_SITE_MAP_H

#include "base/intern.h"

#include <mpdata/diff.h>

typedef struct new_site {
    mpd_frame frame;
    bool is_from_pair;
} new_site;

/* A zeroed one is empty. */
typedef struct site_map {
    mpd_intern old_sites;
    MPD_VEC(new_site) new_sites;
} site_map;

/* Returns false if memory ran out. */
bool site_map_learn(site_map *self, const mpd_change *change);

/* Returns NULL if the new profile has no such site. */
const mpd_frame *site_map_find(const site_map *self, const mpd_frame *old_site);

void site_map_free(site_map *self);

#endif
