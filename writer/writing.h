/* One profile on its way out, in one of the formats that can be read back. */
#ifndef MPD_WRITER_WRITING_H
#define MPD_WRITER_WRITING_H

#include "summary/summary.h"
#include "writer/sink.h"

#include <mpdata/write.h>

typedef struct mpd_writing {
    const mpd_profile *profile; /* all of it is loaded... */
    bool streams;               /* ...but with this, which is not for YAML, the entries */
    const mpd_tables *tables;
    mpd_write_options options;
    mpd_thresholds thresholds;
    mpd_summary summary;
    mpd_figures figures;
    mpd_sink sink;
    mpd_error *err;
} mpd_writing;

mpd_status mpd_write_mpd(mpd_writing *writing);
mpd_status mpd_write_llvm(mpd_writing *writing);
mpd_status mpd_write_yaml(mpd_writing *writing);

/* The "---" line and LLVM's six summary lines. */
void mpd_put_summary_comment(mpd_buffer *out, const mpd_summary *summary);

#endif
