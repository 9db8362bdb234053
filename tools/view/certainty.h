/* Peak, live and held bytes as JSON, which never gives the sum of some inputs as the whole. */
#ifndef MPDATA_TOOLS_VIEW_CERTAINTY_H
#define MPDATA_TOOLS_VIEW_CERTAINTY_H

#include "tools/text/json.h"

#include <mpdata/summary.h>

/* Whether every input of the profile had the counter, if only as an estimate. */
bool knows_wholly(const mpd_profile *profile, mpd_counter counter);

/* Whether densities and classes mean something. */
bool knows_classes(const mpd_profile *profile);

/* Writes the keys peak_bytes, live_bytes and held_bytes, with null for what is not wholly known. */
void json_occupancy(json_writer *json, const mpd_profile *profile, uint64_t peak, uint64_t live,
                    uint64_t held);

/* Writes the object "certainty", which says how well those three and the accesses are known. */
void json_certainty(json_writer *json, const mpd_profile *profile);

#endif
