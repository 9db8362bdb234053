/* What the size reports in build logs say of each context. */
#ifndef MPD_MATCHER_AUDIT_REPORTS_H
#define MPD_MATCHER_AUDIT_REPORTS_H

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "matcher/audit/plugin_reports.h"

#include <mpdata/audit.h>

/* A context has a line for each inlined copy of its allocation, so it can have several of these. */
enum {
    MPD_SAID_COLD_AT_ONCE = 1,
    MPD_SAID_COLD_CLONE = 2,
    MPD_SAID_NOT_CLONED = 4,
    MPD_SAID_SHADOWED = 8,
    MPD_SAID_NOT_COLD = 16, /* as clang classes it */
    MPD_SAID_GARBLED = 32,
    MPD_SAID_DROPPED = 64 /* the plug-in refutes the claim of a hint */
};

typedef struct mpd_reported {
    uint64_t bytes; /* in the profile */
    bool is_cold;
    uint8_t said;
} mpd_reported;

typedef struct mpd_reports {
    mpd_map by_id;
    MPD_VEC(mpd_reported) contexts;
    mpd_plugin_reports plugin;
    mpd_audit_totals *totals; /* for the counts of lines */
    bool has_other_class;     /* clang classes some context otherwise than the profile does */
    bool has_garbled_failure; /* garbled text has words other than those of a hint at once */
} mpd_reports;

/* Announces a context of the profile. False if memory ran out. */
bool mpd_reports_expect(mpd_reports *reports, uint64_t id, uint64_t bytes, bool is_cold);

mpd_status mpd_reports_read(mpd_reports *reports, const mpd_input *log, mpd_error *err);

/* For an id that was announced, once all logs have been read. */
unsigned mpd_reports_on(const mpd_reports *reports, uint64_t id);

void mpd_reports_free(mpd_reports *reports);

#endif
