#include "format/tables.h"

#include "base/path.h"
#include "format/ids.h"

#include <string.h>

void mpd_tables_free_indexed(mpd_tables *tables) {
    free(tables->functions.items);
    free(tables->locations.items);
    free(tables->chains.items);
    free(tables->entries.items);
    free(tables->call_sites.items);
    free(tables->callees.items);
    free(tables->build_ids.items);
    mpd_places_free(&tables->places);
    mpd_leaves_free(&tables->leaves);
    free(tables->local_ids.items);
    free(tables->accesses.items);
    mpd_arena_free(&tables->storage);
    memset(tables, 0, offsetof(mpd_tables, unattributed));
}

void mpd_tables_free(mpd_tables *tables) {
    mpd_tables_free_indexed(tables);
    free(tables->unattributed.items);
    mpd_arena_free(&tables->unattributed.storage);
    *tables = (mpd_tables){0};
}

bool mpd_same_base_name(const char *a, const char *b) {
    return strcmp(mpd_base_name(a), mpd_base_name(b)) == 0;
}

void mpd_function_learn(mpd_function *known, const mpd_function *about) {
    if (about->name && (!known->name || strcmp(about->name, known->name) < 0))
        known->name = about->name;
    if (!about->file)
        return;
    int order = known->file ? strcmp(about->file, known->file) : -1;
    if (known->file && order != 0 && !mpd_same_base_name(known->file, about->file)) {
        known->file = "";
        known->line = 0;
        return;
    }
    if (order < 0 || (order == 0 && about->line < known->line)) {
        known->file = about->file;
        known->line = about->line;
    }
}

mpd_entry *mpd_entry_copy(const mpd_entry *entry, mpd_arena *storage) {
    mpd_entry *copy = mpd_arena_array(storage, mpd_entry, 1);
    if (!copy)
        return NULL;
    *copy = *entry;
    const mpd_counters *counters = &entry->counters;
    if (counters->histogram_size &&
        !(copy->counters.histogram = mpd_arena_copy(storage, counters->histogram,
                                                    counters->histogram_size * sizeof(uint64_t))))
        return NULL;
    copy->stack.items =
        mpd_arena_copy(storage, entry->stack.items, entry->stack.count * sizeof(uint32_t));
    return copy->stack.items ? copy : NULL;
}

size_t mpd_stack_frame_count(const mpd_tables *tables, const mpd_stack *stack) {
    size_t count = 0;
    for (size_t depth = 0; depth < stack->count; depth++)
        count += mpd_chain_at(tables, stack, depth)->count;
    return count;
}

size_t mpd_stack_expand(const mpd_tables *tables, const mpd_stack *stack, mpd_frame *frames) {
    size_t count = 0;
    for (size_t depth = 0; depth < stack->count; depth++) {
        const mpd_chain *chain = mpd_chain_at(tables, stack, depth);
        for (size_t i = 0; i < chain->count; i++)
            frames[count++] = mpd_frame_at(tables, chain->items[i]);
    }
    return count;
}

uint64_t mpd_stack_context_id(const mpd_tables *tables, const mpd_stack *stack) {
    mpd_blake3 hash;
    mpd_blake3_start(&hash);
    for (size_t depth = 0; depth < stack->count; depth++) {
        const mpd_chain *chain = mpd_chain_at(tables, stack, depth);
        for (size_t i = 0; i < chain->count; i++) {
            mpd_frame frame = mpd_frame_at(tables, chain->items[i]);
            mpd_hash_frame(&hash, &frame);
        }
    }
    return mpd_blake3_finish(&hash);
}

bool mpd_stack_leaf_functions(const mpd_tables *tables, const mpd_stack *stack,
                              mpd_u32s *functions) {
    functions->count = 0;
    if (stack->count == 0)
        return true;
    const mpd_chain *leaf = mpd_chain_at(tables, stack, 0);
    for (size_t i = 0; i < leaf->count; i++) {
        if (!mpd_vec_push(functions, tables->locations.items[leaf->items[i]].function))
            return false;
    }
    mpd_sort(functions->items, functions->count, sizeof *functions->items, mpd_compare_u32);
    return true;
}
