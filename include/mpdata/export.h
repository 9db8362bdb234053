/* Writing contexts in the formats of other viewers. */
#ifndef MPDATA_EXPORT_H
#define MPDATA_EXPORT_H

#include <mpdata/rank.h>

#include <stdio.h>

typedef enum mpd_export_format {
    /* The input of flame graph tools: a line "root;...;leaf VALUE" for each distinct stack of
     * names. Stacks whose value is 0 are left out. */
    MPD_EXPORT_FOLDED = 0,
    /* pprof's compressed protocol buffer. Its sample types are alloc_objects and alloc_space, and
     * those of cold_space, peak_space, inuse_space and held_space that the profile knows. */
    MPD_EXPORT_PPROF = 1
} mpd_export_format;

typedef enum mpd_export_value {
    MPD_VALUE_BYTES = 0,
    MPD_VALUE_ALLOCATIONS = 1,
    MPD_VALUE_COLD_BYTES = 2,
    MPD_VALUE_PEAK_BYTES = 3,
    MPD_VALUE_LIVE_BYTES = 4,
    MPD_VALUE_HELD_BYTES = 5
} mpd_export_value;

typedef struct mpd_export_options {
    size_t size;
    mpd_export_format format;
    mpd_export_value value; /* what folded lines count, and what pprof shows first */
    mpd_name_fn *name;      /* if NULL, a function is shown by its linkage name or else its GUID */
    void *user;

    /* These are written after the contexts, as the stacks "[unattributed];MODULE;SYMBOL". */
    const mpd_unattributed *unattributed;
    size_t unattributed_count;

    /* If not 0, the export covers all contexts that pass the ranking's filters, as
     * mpd_ranking_each_row does. A ranking with a limit of 1 then keeps memory low. */
    uint64_t ignore_limit;
} mpd_export_options;

#define MPD_EXPORT_OPTIONS_INIT                                                                    \
    { sizeof(mpd_export_options), MPD_EXPORT_FOLDED, MPD_VALUE_BYTES, NULL, NULL, NULL, 0, 0 }

/* Writes the rows of a ranking of contexts, and flushes the stream. It returns MPD_E_UNSUPPORTED if
 * the profile lacks the figure that `value` names, or has it from only some of its inputs. Names
 * are escaped as mpd_escape does it, and in folded stacks so are semicolons. If there are very many
 * folded stacks, they wait in an unlinked file in TMPDIR. */
MPD_API mpd_status mpd_ranking_export(const mpd_ranking *ranking, FILE *stream,
                                      const mpd_export_options *options, mpd_error *err);

#endif
