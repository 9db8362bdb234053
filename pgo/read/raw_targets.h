/* A raw profile records call and vtable targets as addresses, which mean nothing outside their
 * process. */
#ifndef MPD_PGO_READ_RAW_TARGETS_H
#define MPD_PGO_READ_RAW_TARGETS_H

#include "pgo/read/raw_layout.h"

/* Turns them into GUIDs, or 0, in the listing's records from `first` on, which are those of the
 * profile with this layout. */
mpd_status mpd_pgo_resolve_targets(mpd_pgo_listing *listing, size_t first,
                                   const mpd_pgo_raw_layout *layout, mpd_error *err);

#endif
