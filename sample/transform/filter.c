#include "sample/finish.h"

#include <mpdata/sample_transform.h>

mpd_status mpd_sample_filter(mpd_sample_profile **out, const mpd_sample_profile *profile,
                             mpd_sample_filter_fn *keep, void *user, mpd_error *err) {
    mpd_sample_builder builder = {0};
    mpd_sample_inherit(&builder, profile);
    for (size_t i = 0; i < profile->function_count; i++) {
        const mpd_sample_function *function = profile->functions[i];
        if (!keep(user, function))
            continue;
        mpd_sample_node *node = mpd_sample_function_like(&builder, function->name,
                                                         function->callers, function->caller_count);
        mpd_sample_add_tree(&builder, node, function);
    }
    return mpd_sample_finish(out, &builder, NULL, err);
}
