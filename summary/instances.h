/* Telling which sites or functions are one piece of source, as the instances of a template are. */
#ifndef MPD_SUMMARY_INSTANCES_H
#define MPD_SUMMARY_INSTANCES_H

#include "summary/pairing.h"

/* Gives the same number in `sources` to sites that have the same short name and the same single
 * place. Any other site gets a number of its own. Returns MPD_NONE if memory ran out. The profile's
 * names and places must be loaded. */
uint32_t mpd_number_source(mpd_intern *sources, const mpd_profile *profile, const mpd_frame *site,
                           mpd_grouping grouping);

/* Sums the pairs of sites or functions that are one piece of source on either side. The two builds
 * may have different instances, and the source may have moved, so this must follow the pairing.
 * Returns false if memory ran out. */
bool mpd_join_paired_instances(mpd_pairing *pairing);

#endif
