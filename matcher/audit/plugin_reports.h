/* What the lines of our plug-in in build logs say. Zeroed, it has seen none. */
#ifndef MPD_MATCHER_AUDIT_PLUGIN_REPORTS_H
#define MPD_MATCHER_AUDIT_PLUGIN_REPORTS_H

#include "base/intern.h"

#include <mpdata/audit.h>

/* A frame of a call that went without its hint. It is a key, so it has no padding. */
typedef struct mpd_dropped_frame {
    uint64_t function, line_offset, column;
    uint64_t inlined; /* the number of the frame that is inlined here, or MPD_NONE */
} mpd_dropped_frame;

typedef struct mpd_plugin_reports {
    mpd_intern frames;
    MPD_VEC(bool) is_whole_call; /* by frame: it is the outermost of some call */
    mpd_intern awaited_files, linked_files;
    uint64_t lines, hopeless_files, files_of_inline_functions;
    bool has_passed_hints;
} mpd_plugin_reports;

/* Cuts what the plug-in wrote off the end of the line. False if memory ran out. */
bool mpd_plugin_reports_take(mpd_plugin_reports *reports, char *line);

/* The frame's number; MPD_NONE if no dropped call has it. */
static inline uint32_t mpd_plugin_reports_find(const mpd_plugin_reports *reports,
                                               const mpd_dropped_frame *frame) {
    return mpd_intern_find(&reports->frames, frame, sizeof *frame);
}

/* Once all logs have been read. */
void mpd_plugin_reports_count(const mpd_plugin_reports *reports, mpd_audit_totals *totals);

void mpd_plugin_reports_free(mpd_plugin_reports *reports);

#endif
