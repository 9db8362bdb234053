/* Reading one input, apart from all others, so that a bad input leaves no trace.
 *
 * A format's reader puts what it finds in `builder`, and that is all it has to do. A reader whose
 * inputs can be too large for memory puts only the small tables there, and yields the contexts as
 * cursors. Its errors give a position; the caller adds the file's name. */
#ifndef MPD_READER_READING_H
#define MPD_READER_READING_H

#include "format/builder.h"
#include "format/entry_cursor.h"
#include "format/profile.h"
#include "format/raw_listing.h"
#include "pgo/subtotal.h"
#include "reader/raw/gaps.h"
#include "reader/source.h"

#include <mpdata/summary.h>

/* What a dump of the recorder says is missing from it. */
typedef struct mpd_recording_losses {
    uint64_t allocations, bytes;
    bool is_cut;
} mpd_recording_losses;

typedef struct mpd_reading {
    mpd_source *source;
    const char *name; /* for messages */
    const mpd_read_options *options;
    struct mpd_symbolizer *symbolizer;
    struct mpd_correlator *correlator;
    bool is_only_input;         /* debug info can be let go once this input has used it */
    unsigned threads;           /* that this input may use */
    mpd_pgo_subtotal *subtotal; /* this thread's */
    const mpd_sizes *sizes;
    /* Takes over a cursor, even on failure, whose chains are those of mpd_reading_tables. Unless it
     * is the last, the cursor may be read and freed at once, to make room for the next. */
    mpd_status (*yield)(struct mpd_reading *reading, mpd_entry_cursor *cursor, bool is_last,
                        mpd_error *err);

    mpd_builder builder;
    bool builder_is_whole; /* no entries were taken out of it, so more data can be added */
    mpd_profile *mapped;   /* in place of the builder, for a .mpd file */
    mpd_format format;
    uint32_t version;
    mpd_summary stored_summary;
    bool lacks_heap_profile, has_counters;
    mpd_pgo_listing *counters; /* NULL unless they are kept; it borrows from the source */
    mpd_raw_listing *listing;  /* of the only input, if it is raw and the options ask for it */
    mpd_gaps gaps;
    mpd_recording_losses recording_losses;
} mpd_reading;

static inline const mpd_tables *mpd_reading_tables(const mpd_reading *reading) {
    return reading->mapped ? &reading->mapped->tables : mpd_builder_tables(&reading->builder);
}

/* Follows a format's reader. It yields the entries in their usual records that are still in the
 * tables, and leaves the others there. Its errors name the file. */
mpd_status mpd_reading_finish(mpd_reading *reading, mpd_error *err);

void mpd_reading_clear(mpd_reading *reading);

mpd_status mpd_read_yaml(mpd_reading *reading, mpd_error *err);
mpd_status mpd_read_llvm(mpd_reading *reading, mpd_error *err);
mpd_status mpd_read_raw(mpd_reading *reading, mpd_error *err);
mpd_status mpd_read_recording(mpd_reading *reading, mpd_error *err);

/* Only one thread at a time may report. */
void mpd_report_recording_losses(const mpd_reading *reading);

#endif
