#include "sample/transform/contexts.h"

uint32_t mpd_context_number(mpd_context_numbers *table, const mpd_sample_name *name,
                            const mpd_sample_caller *callers, size_t caller_count) {
    if (!mpd_vec_reserve(&table->key, caller_count + 1))
        return MPD_NONE;
    mpd_sample_frame *key = table->key.items;
    for (size_t i = 0; i < caller_count; i++)
        key[i] = (mpd_sample_frame){callers[i].name->rank, mpd_sample_pack(callers[i].location)};
    key[caller_count] = (mpd_sample_frame){name->rank, 0};
    return mpd_intern_add(&table->numbers, key, (caller_count + 1) * sizeof *key);
}

void mpd_context_numbers_free(mpd_context_numbers *table) {
    mpd_intern_free(&table->numbers);
    free(table->key.items);
}

void mpd_sample_add_shortened(mpd_sample_builder *builder, const mpd_sample_function *function,
                              size_t caller_count) {
    const mpd_sample_caller *callers =
        caller_count ? function->callers + (function->caller_count - caller_count) : NULL;
    mpd_sample_node *node = mpd_sample_version(
        builder, mpd_sample_function_like(builder, function->name, callers, caller_count),
        function->checksum);
    if (!node)
        return;
    uint32_t attributes = node->attributes;
    mpd_sample_add_tree(builder, node, function);
    node->attributes = attributes;
}
