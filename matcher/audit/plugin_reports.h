/* What the lines of our plug-in in build logs say of the final code. Zeroed, it has seen none. */
#ifndef MPD_MATCHER_AUDIT_PLUGIN_REPORTS_H
#define MPD_MATCHER_AUDIT_PLUGIN_REPORTS_H

#include "base/intern.h"
#include "format/tables.h"

#include <mpdata/audit.h>

/* Calls as a tree of their frames, from the innermost out. */
typedef struct mpd_reported_calls {
    mpd_intern frames;
    MPD_VEC(bool) is_outermost; /* by frame */
} mpd_reported_calls;

typedef struct mpd_plugin_reports {
    mpd_intern allocations;             /* the first frames of the profile's contexts */
    mpd_reported_calls dropped, passed; /* the second without lines and columns */
    mpd_map merged;                     /* functions that pass a hint in a merged call */
    uint64_t lines, hopeless_files, awaiting_files;
    bool has_seen_link;
} mpd_plugin_reports;

/* Announces a context of the profile. False if memory ran out. */
bool mpd_plugin_reports_expect(mpd_plugin_reports *reports, const mpd_tables *tables,
                               const mpd_stack *stack);

/* Cuts what the plug-in wrote off the end of the line. False if memory ran out. */
bool mpd_plugin_reports_take(mpd_plugin_reports *reports, char *line);

/* These two are for when all logs have been read. */
void mpd_plugin_reports_count(const mpd_plugin_reports *reports, mpd_audit_totals *totals);
/* Whether the code shows that this stack gets no cold hint, whatever LLVM claims. */
bool mpd_plugin_reports_refute(const mpd_plugin_reports *reports, const mpd_tables *tables,
                               const mpd_stack *stack);

void mpd_plugin_reports_free(mpd_plugin_reports *reports);

#endif
