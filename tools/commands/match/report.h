/* The reports of `mpdata match`. Functions that return an int return an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_MATCH_REPORT_H
#define MPDATA_TOOLS_COMMANDS_MATCH_REPORT_H

#include "tools/cli/console.h"

typedef struct sweep_row {
    uint32_t matching, callsite;
    mpd_match_totals totals;
} sweep_row;

typedef struct match_report {
    const mpd_match *match;
    const char *const *module_paths;
    size_t module_count;
    const sweep_row *sweep; /* the first row has both thresholds off */
    size_t sweep_count;
    uint32_t limit; /* of the rows in each list of the text report; 0 for all */
    bool shows_entries;
} match_report;

int print_match_text(FILE *stream, const match_report *report);
void print_match_json(FILE *stream, const match_report *report);

/* Cold bytes that a row of the sweep hints beyond the first row's. */
static inline uint64_t sweep_gain(const match_report *report, const sweep_row *row) {
    uint64_t base = report->sweep->totals.cold_bytes_hinted;
    return row->totals.cold_bytes_hinted > base ? row->totals.cold_bytes_hinted - base : 0;
}

#endif
