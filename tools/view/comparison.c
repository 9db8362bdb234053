#include "tools/view/comparison.h"

#include <string.h>

int check_compared_paths(const char *old_path, const char *new_path) {
    if (strcmp(old_path, "-") == 0 && (!new_path || strcmp(new_path, "-") == 0))
        return fail_usage("only one of the two profiles can be standard input");
    return EXIT_OK;
}

int rank_for_comparison(view *side, const view_settings *settings, mpd_grouping grouping,
                        size_t limit, uint32_t *classes) {
    mpd_rank_options options = view_rank_options(side, settings);
    options.grouping = grouping;
    options.limit = grouping == MPD_GROUP_CONTEXTS ? limit : 0;
    *classes = options.classes;
    options.classes = 0;
    return view_rank(side, &options);
}

static uint32_t class_bit(const mpd_rank_row *row) {
    return row ? 1U << row->main_class : 0;
}

bool change_has_class(const mpd_change *change, uint32_t classes) {
    return !classes || classes & (class_bit(change->before) | class_bit(change->after));
}

bool same_build(const mpd_profile *a, const mpd_profile *b) {
    const mpd_inventory *old, *new;
    if (mpd_profile_inventory(a, &old, NULL) != MPD_OK ||
        mpd_profile_inventory(b, &new, NULL) != MPD_OK)
        return false;
    bool same = old->build_id_count && old->build_id_count == new->build_id_count;
    for (size_t i = 0; same && i < old->build_id_count; i++)
        same = strcmp(old->build_ids[i], new->build_ids[i]) == 0;
    return same;
}
