/* The reports of `mpdata audit`. */
#ifndef MPDATA_TOOLS_COMMANDS_AUDIT_REPORT_H
#define MPDATA_TOOLS_COMMANDS_AUDIT_REPORT_H

#include "tools/cli/console.h"

typedef struct audit_report {
    const mpd_audit *audit;
    const uint64_t *arrived;  /* cold bytes in the allocator's tally; NULL without one */
    uint64_t misplaced_bytes; /* the part of those that stayed in ordinary memory */
    uint64_t unattributed_bytes;
    bool is_forecast;
    uint32_t limit; /* of the losses in the text; 0 for all */
} audit_report;

/* Returns an exit status. */
int print_audit_text(FILE *stream, const audit_report *report);
void print_audit_json(FILE *stream, const audit_report *report);

#endif
