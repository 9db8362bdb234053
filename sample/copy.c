/* Adds parts of a finished profile to a builder. */
#include "sample/builder.h"

#include <string.h>

void mpd_sample_add_body(mpd_sample_builder *builder, mpd_sample_node *node,
                         const mpd_sample_function *function) {
    for (size_t i = 0; i < function->line_count; i++) {
        const mpd_sample_line *line = &function->lines[i];
        uint64_t location = mpd_sample_pack(line->location);
        mpd_sample_add_count(builder, node, location, MPD_CELL_LINE, 0, line->count);
        for (size_t k = 0; k < line->target_count; k++)
            mpd_sample_add_count(builder, node, location, MPD_CELL_TARGET,
                                 mpd_sample_name_like(builder, line->targets[k].name),
                                 line->targets[k].count);
    }
    for (size_t i = 0; i < function->vtable_count; i++) {
        const mpd_sample_vtable *vtable = &function->vtables[i];
        mpd_sample_add_count(builder, node, mpd_sample_pack(vtable->location), MPD_CELL_VTABLE,
                             mpd_sample_name_like(builder, vtable->name), vtable->count);
    }
}

void mpd_sample_add_tree(mpd_sample_builder *builder, mpd_sample_node *node,
                         const mpd_sample_function *function) {
    mpd_sample_node *path[MPD_SAMPLE_MAX_DEPTH + 1];
    size_t depth = 0;
    for (const mpd_sample_function *at = function; node;) {
        path[depth] = node;
        mpd_sample_add(builder, &node->total, at->total);
        mpd_sample_add(builder, &node->head, at->head);
        node->attributes |= at->attributes;
        node->checksum = node->checksum ? node->checksum : at->checksum;
        mpd_sample_add_body(builder, node, at);

        const mpd_sample_function *next = mpd_sample_next(function, at);
        if (!next)
            return;
        for (; depth && at != next->parent; at = at->parent)
            depth--;
        at = next;
        node = mpd_sample_inlinee_at(builder, path[depth++], mpd_sample_pack(at->location),
                                     mpd_sample_name_like(builder, at->name));
    }
}

void mpd_sample_inherit(mpd_sample_builder *builder, const mpd_sample_profile *profile) {
    builder->kinds = profile->kinds;
    for (size_t i = 0; i < profile->symbol_count; i++)
        mpd_sample_add_symbol(builder, profile->symbols[i], strlen(profile->symbols[i]));
}
