#include "sample/profile.h"

#include "sample/builder.h"

static mpd_sample_caller frame_of(const mpd_sample_function *function, size_t index) {
    return index < function->caller_count ? function->callers[index]
                                          : (mpd_sample_caller){.name = function->name};
}

int mpd_sample_compare_contexts(const mpd_sample_function *a, const mpd_sample_function *b) {
    for (size_t i = 0; i <= MPD_MIN(a->caller_count, b->caller_count); i++) {
        mpd_sample_caller left = frame_of(a, i), right = frame_of(b, i);
        if (left.name != right.name)
            return MPD_ORDER(left.name->rank, right.name->rank);
        int order = MPD_ORDER(mpd_sample_pack(left.location), mpd_sample_pack(right.location));
        if (order)
            return order;
    }
    return MPD_ORDER(a->caller_count, b->caller_count);
}

const mpd_sample_function *mpd_sample_skip(const mpd_sample_function *root,
                                           const mpd_sample_function *at) {
    while (at != root && !at->next)
        at = at->parent;
    return at == root ? NULL : at->next;
}

const mpd_sample_function *mpd_sample_next(const mpd_sample_function *root,
                                           const mpd_sample_function *at) {
    return at->inlinees ? at->inlinees : mpd_sample_skip(root, at);
}

bool mpd_sample_set_file(mpd_sample_profile *profile, const mpd_sample_file *file) {
    mpd_arena *storage = &((mpd_sample_stored *)profile)->storage;
    mpd_sample_file *copy = mpd_arena_copy(storage, file, sizeof *file);
    if (!copy)
        return false;
    copy->sections =
        mpd_arena_copy(storage, file->sections, file->section_count * sizeof *file->sections);
    if (file->summary) {
        mpd_sample_summary summary = *file->summary;
        summary.cutoffs = mpd_arena_copy(storage, summary.cutoffs,
                                         summary.cutoff_count * sizeof *summary.cutoffs);
        copy->summary = mpd_arena_copy(storage, &summary, sizeof summary);
        if (!summary.cutoffs || !copy->summary)
            return false;
    }
    profile->file = copy;
    return copy->sections != NULL;
}

void mpd_sample_free(mpd_sample_profile *profile) {
    if (profile)
        mpd_arena_free(&((mpd_sample_stored *)profile)->storage);
    free(profile);
}
