/* What the parts of tuning share. Functions that return a bool return false if memory ran out. */
#ifndef MPD_WRITER_TUNE_TUNER_H
#define MPD_WRITER_TUNE_TUNER_H

#include "format/builder.h"
#include "summary/cold_paths.h"

/* Counters that clang's default thresholds put in the class that `thresholds` give these. */
mpd_counters mpd_tuned_counters(const mpd_counters *counters, const mpd_thresholds *thresholds);

/* Gives `tuned` the entries of `original`, with tuned counters. `chain_rows` has the index in
 * `tuned` of each chain of `original`. This takes over `chain_rows` and, if it is not NULL,
 * `owned`, a profile that is freed with `tuned`. */
mpd_status mpd_tune_entries(mpd_profile *tuned, const mpd_profile *original,
                            const mpd_thresholds *thresholds, uint32_t *chain_rows,
                            mpd_profile *owned, mpd_error *err);

/* The call sites that let the link follow the cold paths. */
typedef struct mpd_site_adder {
    const mpd_cold_paths *paths;
    mpd_builder *builder;
    mpd_intern windows; /* the ends of paths whose sites have been added */
} mpd_site_adder;

/* Adds the sites whose outermost frame is the last step of the current path. Sets `wants_more` if
 * longer paths may need sites too. */
bool mpd_add_sites(mpd_site_adder *adder, bool *wants_more);

/* Which entries stand in each function's record. */
typedef struct mpd_record_filer {
    const mpd_cold_paths *paths;
    struct mpd_filing_state *functions;
    MPD_VEC(struct mpd_filing) filings; /* of the context at hand */
    MPD_VEC(struct mpd_filed_range) ranges;
} mpd_record_filer;

/* Free the filer even if this fails. */
bool mpd_record_filer_start(mpd_record_filer *filer, const mpd_cold_paths *paths);
void mpd_record_filer_free(mpd_record_filer *filer);

/* Files each context of the allocation at hand in the records that have it already, and in those
 * of the functions of its marked frames. */
bool mpd_file_contexts(mpd_record_filer *filer);

/* Puts the filed rows into an index that has no entries yet. */
bool mpd_record_filer_finish(mpd_record_filer *filer, mpd_record_index *index);

#endif
