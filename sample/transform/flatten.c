#include "sample/finish.h"
#include "sample/transform/contexts.h"

#include <mpdata/sample_transform.h>

/* Adds a function or an inlinee to the function's own record, with calls in place of inlinees. */
static void add_outlined(mpd_sample_builder *builder, const mpd_sample_profile *profile,
                         const mpd_sample_function *function) {
    mpd_sample_node *node = mpd_sample_function_like(builder, function->name, NULL, 0);
    /* A copy without a checksum joins the others now, so that the head is estimated once. */
    if (function->checksum)
        node = mpd_sample_version(builder, node, function->checksum);
    if (!node)
        return;
    mpd_sample_share_attributes(node, function->attributes);
    mpd_sample_add_body(builder, node, function);
    uint64_t total = function->total;
    for (const mpd_sample_function *inlinee = function->inlinees; inlinee;
         inlinee = inlinee->next) {
        uint64_t location = mpd_sample_pack(inlinee->location);
        uint64_t calls = mpd_sample_entry_count(profile, inlinee);
        mpd_sample_add_count(builder, node, location, MPD_CELL_LINE, 0, calls);
        mpd_sample_add_count(builder, node, location, MPD_CELL_TARGET,
                             mpd_sample_name_like(builder, inlinee->name), calls);
        total -= MPD_MIN(total, inlinee->total);
        mpd_sample_add(builder, &total, calls);
    }
    mpd_sample_add(builder, &node->total, total);
}

/* Inlinees have no head count, so the first line stands in for the sum of them. */
static void estimate_head(mpd_sample_node *node) {
    const mpd_sample_cell *first = NULL;
    for (uint32_t i = 0; i < node->cell_count; i++) {
        const mpd_sample_cell *cell = &node->cells[i];
        if (cell->what == mpd_pair(MPD_CELL_LINE, 0) &&
            (!first || cell->location < first->location))
            first = cell;
    }
    node->head = first && first->count ? first->count : node->total != 0;
}

static void outline_all(mpd_sample_builder *builder, const mpd_sample_profile *profile) {
    for (size_t i = 0; i < profile->function_count; i++) {
        const mpd_sample_function *root = profile->functions[i];
        for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at))
            add_outlined(builder, profile, at);
    }
    for (size_t i = 0; !builder->failed && i < builder->functions.count; i++)
        for (mpd_sample_node *node = builder->functions.items[i]; node; node = node->other_version)
            estimate_head(node);
}

mpd_status mpd_sample_flatten(mpd_sample_profile **out, const mpd_sample_profile *profile,
                              const mpd_diagnostics *diagnostics, mpd_error *err) {
    mpd_sample_builder builder = {0};
    mpd_sample_inherit(&builder, profile);
    builder.kinds &= ~(uint64_t)MPD_SAMPLE_CONTEXTS;
    if (profile->kinds & MPD_SAMPLE_CONTEXTS) {
        for (size_t i = 0; i < profile->function_count; i++)
            mpd_sample_add_shortened(&builder, profile->functions[i], 0);
    } else {
        outline_all(&builder, profile);
    }
    return mpd_sample_finish(out, &builder, diagnostics, err);
}
