/* The lines of diff that say where two stacks differ. */
#ifndef MPDATA_TOOLS_VIEW_DIFFERENCES_H
#define MPDATA_TOOLS_VIEW_DIFFERENCES_H

#include "base/intern.h"
#include "tools/view/rows.h"

/* Prints a line on the innermost frame of a moved row that an edit moved. */
void print_move(const row_printer *printer, const view *before, const view *after,
                const mpd_change *change);

/* Finds the rows that appeared and vanished but read alike. Start from a zeroed one, add the rows
 * that are listed, settle, and then print. */
typedef struct lookalikes {
    MPD_VEC(struct listed_row) rows;
    MPD_VEC(struct distinction) distinctions;
    MPD_VEC(struct prefix) prefixes;
    MPD_VEC(struct spelling_use) spelling_uses;
    mpd_intern prefix_keys, spellings;
    mpd_map row_of_address;
    mpd_grouping grouping;
} lookalikes;

/* `printer` is at the column where the row's source will start. These two are false if memory ran
 * out. */
bool lookalikes_add(lookalikes *self, row_printer printer, const view *from,
                    const mpd_change *change);
bool lookalikes_settle(lookalikes *self);

/* Prints the frames that tell a row from each that reads like it in the other section. */
void print_distinctions(const lookalikes *self, const row_printer *printer,
                        const mpd_change *change);

void lookalikes_free(lookalikes *self);

#endif
