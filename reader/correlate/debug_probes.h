/* The counters that debug info describes: each function has a variable at its counters, whose
 * annotations give the rest of its record. */
#ifndef MPD_READER_CORRELATE_DEBUG_PROBES_H
#define MPD_READER_CORRELATE_DEBUG_PROBES_H

#include "reader/symbolize/unit.h"

#include <mpdata/pgo.h>

typedef struct mpd_probe_walk {
    const char *const *directories; /* to search for split debug info */
    size_t directory_count;
    uint64_t counters_address, counters_size;
    bool wants_places; /* linkage names, files and lines */
    /* The probe's texts last only for the call. False if memory ran out. */
    bool (*visit)(void *user, const mpd_pgo_probe *probe);
    void *user;

    uint64_t incomplete; /* counts the probes that were passed over for want of an annotation */
} mpd_probe_walk;

/* Visits the probes of a file, which need not have debug info. */
mpd_status mpd_walk_probes(mpd_probe_walk *walk, const char *path, mpd_error *err);

/* The same for debug info that is open. */
mpd_status mpd_walk_opened_probes(mpd_probe_walk *walk, mpd_debug_info *info, mpd_error *err);

#endif
