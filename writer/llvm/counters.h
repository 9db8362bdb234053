/* Fitting counters into the fields of LLVM's format. */
#ifndef MPD_WRITER_LLVM_COUNTERS_H
#define MPD_WRITER_LLVM_COUNTERS_H

#include "writer/writing.h"

typedef struct mpd_schema {
    uint8_t counters[MPD_COUNTER_COUNT];
    size_t count;
    size_t block_size; /* bytes */
    bool has_histogram_pointer;
} mpd_schema;

mpd_schema mpd_choose_schema(const mpd_write_options *options, uint32_t version);
void mpd_put_schema(mpd_buffer *out, const mpd_schema *schema);

/* How many contexts could not be written as they are. */
typedef struct mpd_misfits {
    uint64_t scaled, capped, zeroed;
} mpd_misfits;

void mpd_put_block(mpd_buffer *out, const mpd_schema *schema, const mpd_counters *counters,
                   const mpd_thresholds *thresholds, mpd_misfits *misfits);
void mpd_report_misfits(const mpd_misfits *misfits, const mpd_diagnostics *diagnostics);

#endif
