/* The unattributed bytes of two profiles, compared. */
#ifndef MPDATA_TOOLS_VIEW_UNATTRIBUTED_CHANGES_H
#define MPDATA_TOOLS_VIEW_UNATTRIBUTED_CHANGES_H

#include "tools/view/unattributed.h"

/* Start from a zeroed one, and free the list's items. */
typedef struct unattributed_changes {
    uint64_t old_bytes, new_bytes;
    MPD_VEC(struct unattributed_change) list; /* the largest first */
} unattributed_changes;

/* Borrows the lists. False if memory ran out. */
bool unattributed_changes_find(unattributed_changes *changes, const unattributed_list *before,
                               const unattributed_list *after);

/* A `limit` of 0 lists all. */
void print_unattributed_changes(line_printer *line, const unattributed_changes *changes,
                                size_t limit);
void json_unattributed_changes(json_writer *json, const unattributed_changes *changes,
                               size_t limit);

#endif
