#include "tools/view/comparison.h"

#include <string.h>

int check_compared_paths(const char *old_path, const char *new_path) {
    if (strcmp(old_path, "-") == 0 && (!new_path || strcmp(new_path, "-") == 0))
        return fail_usage("only one of the two profiles can be standard input");
    return EXIT_OK;
}

int rank_for_comparison(view *side, const view_settings *settings, mpd_grouping grouping,
                        uint32_t *classes) {
    mpd_rank_options options = view_rank_options(side, settings);
    options.grouping = grouping;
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

bool same_thresholds(const mpd_thresholds *a, const mpd_thresholds *b) {
    return a->cold_density == b->cold_density && a->cold_lifetime == b->cold_lifetime &&
           a->use_hot_hints == b->use_hot_hints &&
           (!a->use_hot_hints || a->hot_density == b->hot_density);
}
