/* What has no frames: unattributed bytes, and the code beneath a context's first frame. */
#ifndef MPDATA_TOOLS_VIEW_UNATTRIBUTED_H
#define MPDATA_TOOLS_VIEW_UNATTRIBUTED_H

#include "tools/text/json.h"
#include "tools/text/line.h"
#include "tools/view/glossary.h"

/* Start from a zeroed one. */
typedef struct unattributed_list {
    MPD_VEC(mpd_unattributed) rows; /* the most bytes first, with labels for symbols */
    uint64_t bytes;                 /* of the rows */
    uint64_t all_bytes;             /* of the profile, whatever was filtered out */
} unattributed_list;

/* Returns an exit status; free the list whatever it is. With `names`, their patterns apply. */
int unattributed_list_make(unattributed_list *list, const mpd_profile *profile, glossary *names);
void unattributed_list_clear(unattributed_list *list);

int compare_unattributed_names(const void *left, const void *right);

/* Continues the line with "SYMBOL in MODULE". */
void print_unattributed_source(line_printer *line, const mpd_unattributed *row);

/* A heading and the first `limit` rows, or all for 0; nothing if there are none. */
void print_unattributed(line_printer *line, const unattributed_list *list, uint64_t whole,
                        size_t limit);

/* These write members of the open object. */
void json_unattributed(json_writer *json, const unattributed_list *list, size_t limit);
void json_leaf(json_writer *json, const mpd_leaf *leaf);
void json_missing_frames(json_writer *json, const mpd_ranking *ranking, const mpd_rank_row *row);

/* What views say of a leaf besides its type, not yet escaped; often empty. */
typedef struct leaf_text {
    char text[1024];
} leaf_text;

/* False if memory ran out. */
bool spell_leaf(leaf_text *out, const mpd_leaf *leaf, bool is_one_context);

/* The same for one context, of which it needs the leaf and the calls. It also names the first place
 * further up the stack where frames are missing. */
bool spell_stack_remark(leaf_text *out, const mpd_ranking *ranking, const mpd_rank_row *row);

/* "SYMBOL in MODULE". */
bool spell_missing_frames(leaf_text *out, const mpd_missing_frames *missing);

#endif
