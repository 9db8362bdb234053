/* Writing contexts in the formats of other viewers. */
#ifndef MPDATA_EXPORT_H
#define MPDATA_EXPORT_H

#include <mpdata/rank.h>

#include <stdio.h>

typedef enum mpd_export_format {
    /* A line for each distinct stack of names: "root;...;leaf VALUE". Zero values are left out. */
    MPD_EXPORT_FOLDED = 0,
    /* pprof's compressed protocol buffer, with alloc_objects, alloc_space and cold_space. */
    MPD_EXPORT_PPROF = 1
} mpd_export_format;

typedef enum mpd_export_value {
    MPD_VALUE_BYTES = 0,
    MPD_VALUE_ALLOCATIONS = 1,
    MPD_VALUE_COLD_BYTES = 2
} mpd_export_value;

typedef struct mpd_export_options {
    size_t size;
    mpd_export_format format;
    mpd_export_value value; /* what folded lines count, and what pprof shows first */
    mpd_name_fn *name;      /* NULL gives linkage names, or else GUIDs */
    void *user;

    /* Written after the contexts, as the stacks "[unattributed];MODULE;SYMBOL". */
    const mpd_unattributed *unattributed;
    size_t unattributed_count;
} mpd_export_options;

#define MPD_EXPORT_OPTIONS_INIT                                                                    \
    { sizeof(mpd_export_options), MPD_EXPORT_FOLDED, MPD_VALUE_BYTES, NULL, NULL, NULL, 0 }

/* Writes the rows of a ranking of contexts, and flushes the stream. Names are escaped as by
 * mpd_escape; in folded stacks, so are semicolons. */
MPD_API mpd_status mpd_ranking_export(const mpd_ranking *ranking, FILE *stream,
                                      const mpd_export_options *options, mpd_error *err);

#endif
