/* Fitting counters into the fields of LLVM's format. */
#ifndef MPD_WRITER_LLVM_COUNTERS_H
#define MPD_WRITER_LLVM_COUNTERS_H

#include "writer/writing.h"

typedef struct mpd_schema {
    uint8_t counters[MPD_COUNTER_COUNT];
    size_t count;
    bool has_histogram_pointer;
} mpd_schema;

mpd_schema mpd_choose_schema(const mpd_write_options *options, uint32_t version);
void mpd_put_schema(mpd_buffer *out, const mpd_schema *schema);
void mpd_put_block(mpd_buffer *out, const mpd_schema *schema, const mpd_counters *counters,
                   const mpd_thresholds *thresholds);

/* Says which contexts mpd_put_block cannot write as they are. */
void mpd_report_misfits(const mpd_writing *writing, const mpd_schema *schema);

#endif
