/* The finished counters of a profile, and what their readers and writers agree on. */
#ifndef MPD_PGO_COUNTERS_H
#define MPD_PGO_COUNTERS_H

#include "pgo/containers.h"
#include "pgo/hashes.h"

#include <mpdata/pgo.h>

/* Sums stop here, below the pseudo counts. */
#define MPD_PGO_MAX_COUNT (UINT64_MAX - 2)
#define MPD_PGO_UNKNOWN_TARGET "** External Symbol **"

enum {
    MPD_PGO_KIND_SHIFT = 55, /* where the kinds stand in a file's version word */
    MPD_PGO_KINDS = MPD_PGO_LOOP_ENTRIES | MPD_PGO_IR | MPD_PGO_CONTEXT_SENSITIVE |
                    MPD_PGO_ENTRY_FIRST | MPD_PGO_SINGLE_BYTE | MPD_PGO_ENTRY_ONLY |
                    MPD_PGO_TEMPORAL,
    MPD_PGO_MAX_SITE_VALUES = 255
};

typedef struct mpd_pgo_target {
    uint64_t guid;
    const char *name;
} mpd_pgo_target;

typedef struct mpd_pgo_counters {
    mpd_pgo visible;
    const mpd_pgo_target *targets; /* of values and traces, by GUID */
    size_t target_count;
    uint32_t container; /* the newest that an input's version goes with; 0 if all were text */
    const char *input_with[MPD_PGO_HASH_AGES]; /* the name of one, or NULL */
    bool is_as_listed;                         /* neither summed nor sorted */
} mpd_pgo_counters;

/* For a profile that has counters. */
static inline bool mpd_pgo_is_alone(const mpd_pgo *pgo, const mpd_origin *origin) {
    return pgo->inputs_without_heap == origin->inputs_used;
}

static inline bool mpd_pgo_is_pseudo(const mpd_pgo_record *record) {
    return record->counts[0] >= MPD_PGO_PSEUDO_WARM;
}

static inline bool mpd_pgo_has_only_counts(const mpd_pgo_record *record) {
    return !record->bitmap_size && !record->site_counts[MPD_PGO_CALL_TARGETS] &&
           !record->site_counts[MPD_PGO_MEMORY_SIZES] &&
           !record->site_counts[MPD_PGO_VTABLE_TARGETS];
}

static inline bool mpd_pgo_has_context_bit(const mpd_pgo_record *record) {
    return record->hash >> 60 & 1;
}

/* The end of the run of records that share the name of the one at `first`. */
static inline size_t mpd_pgo_name_end(const mpd_pgo_record *const *records, size_t count,
                                      size_t first) {
    size_t end = first + 1;
    while (end < count && records[end]->guid == records[first]->guid)
        end++;
    return end;
}

#endif
