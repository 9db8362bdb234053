/* The steps that diff and the page's comparison share. An int is an exit status. */
#ifndef MPDATA_TOOLS_VIEW_COMPARISON_H
#define MPDATA_TOOLS_VIEW_COMPARISON_H

#include "tools/view/view.h"

int check_compared_paths(const char *old_path, const char *new_path);

/* Ranks without the class filters, and gives those as `classes`: they apply after pairing, or a
 * context that changed class would seem to vanish. `limit` applies only to contexts. */
int rank_for_comparison(view *side, const view_settings *settings, mpd_grouping grouping,
                        size_t limit, uint32_t *classes);

/* Whether the class filters admit either side. */
bool change_has_class(const mpd_change *change, uint32_t classes);

/* Whether both profiles have the same build ids, so that no edit can have moved a line. */
bool same_build(const mpd_profile *a, const mpd_profile *b);

#endif
