/* How `match` and `audit` report the cold bytes that get no hint. */
#ifndef MPDATA_TOOLS_VIEW_LOSSES_H
#define MPDATA_TOOLS_VIEW_LOSSES_H

#include "tools/cli/console.h"

/* What the two commands' losses have in common. */
typedef struct loss_row {
    size_t cause;
    uint64_t contexts, bytes;
} loss_row;

typedef struct loss_report {
    const void *source; /* for the two functions */
    /* Losses come largest first. False after the last one. */
    bool (*get)(const void *source, size_t index, loss_row *row);
    /* Returns an exit status. */
    int (*print_place)(FILE *stream, const void *source, size_t index);
    const char *place_heading;
    const char *const *labels; /* by cause */
    size_t cause_count;
} loss_report;

/* Prints a table of the `limit` largest losses, or of all if `limit` is 0. Prints nothing if there
 * is no loss. Returns an exit status. */
int print_loss_table(FILE *stream, const loss_report *report, uint32_t limit);

/* Prints the cold bytes that are not hinted, and beneath them each cause's share, from `lost`. */
void print_loss_shares(FILE *stream, const loss_report *report, const char *label,
                       const uint64_t *lost, uint64_t hinted_bytes, uint64_t cold_bytes);

/* Ends a table with the number of rows that it leaves out, if any, and an empty line. */
void end_table(FILE *stream, size_t left_out);

/* Whether a share passes a gate such as --min-hinted. Rounding never makes a share 100%. */
bool reaches_percent(uint64_t part, uint64_t whole, float percent);

#endif
