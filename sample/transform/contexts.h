/* What the transformations of calling contexts share. */
#ifndef MPD_SAMPLE_TRANSFORM_CONTEXTS_H
#define MPD_SAMPLE_TRANSFORM_CONTEXTS_H

#include "sample/builder.h"

/* Numbers the contexts of one profile from 0, in order of first sight. A zeroed one is empty. */
typedef struct mpd_context_numbers {
    mpd_intern numbers;
    MPD_VEC(mpd_sample_frame) key;
} mpd_context_numbers;

/* MPD_NONE if memory ran out. */
uint32_t mpd_context_number(mpd_context_numbers *table, const mpd_sample_name *name,
                            const mpd_sample_caller *callers, size_t caller_count);

void mpd_context_numbers_free(mpd_context_numbers *table);

/* A record that several are added to keeps the attributes that all of them have. Call this before
 * adding anything else. */
static inline void mpd_sample_share_attributes(mpd_sample_node *node, uint32_t attributes) {
    bool is_new = node->total == 0 && node->head == 0 && node->cell_count == 0;
    node->attributes = is_new ? attributes : node->attributes & attributes;
}

/* Adds a function to the record of a shorter context. Its attributes tell of the callers that are
 * cut off, so they stay behind. */
void mpd_sample_add_shortened(mpd_sample_builder *builder, const mpd_sample_function *function,
                              size_t caller_count);

#endif
