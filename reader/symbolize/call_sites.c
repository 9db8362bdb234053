/* The call sites of chains. A counting sort by function puts them in canonical order. */
#include "reader/symbolize/frame_tables.h"

typedef struct call {
    uint32_t function, chain;
} call;

typedef MPD_VEC(call) calls;

/* Lists them by chain, and counts those of each function in the next function's `starts`. */
static bool list_calls(const mpd_tables *tables, const uint8_t *uses, calls *found,
                       size_t *starts) {
    if (!mpd_vec_reserve(found, tables->chains.count))
        return false;
    for (uint32_t row = 0; row < tables->chains.count; row++) {
        const mpd_chain *chain = &tables->chains.items[row];
        for (size_t i = !(uses[row] & MPD_USED_AS_CALLER); uses[row] && i < chain->count; i++) {
            uint32_t function = tables->locations.items[chain->items[i]].function;
            if (!mpd_vec_push(found, (call){function, row}))
                return false;
            starts[function + 1]++;
        }
    }
    return true;
}

static bool add_by_search(mpd_builder *builder, const calls *found) {
    for (size_t i = 0; i < found->count; i++) {
        uint32_t stack = mpd_builder_stack(builder, &found->items[i].chain, 1);
        if (stack == MPD_NONE ||
            mpd_builder_call_site(builder, stack, found->items[i].function) == MPD_NONE)
            return false;
    }
    return true;
}

static bool add_in_order(mpd_tables *tables, const calls *found, size_t *starts) {
    uint32_t *chains = mpd_arena_array(&tables->storage, uint32_t, found->count);
    if (!chains || found->count >= MPD_NONE || !mpd_vec_reserve(&tables->call_sites, found->count))
        return false;
    for (size_t function = 1; function < tables->functions.count; function++)
        starts[function] += starts[function - 1];
    for (size_t i = 0; i < found->count; i++)
        chains[starts[found->items[i].function]++] = found->items[i].chain;
    size_t next = 0;
    for (uint32_t function = 0; function < tables->functions.count; function++) {
        for (uint32_t last = MPD_NONE; next < starts[function]; last = chains[next++]) {
            if (chains[next] != last) /* a function can be inlined into itself */
                tables->call_sites.items[tables->call_sites.count++] =
                    (mpd_call_site_row){.stack = {&chains[next], 1, 0}, .record_of = function};
        }
    }
    return true;
}

bool mpd_add_call_sites(mpd_builder *builder, const uint8_t *uses) {
    mpd_tables *tables = &builder->tables;
    calls found = {0};
    size_t *starts = mpd_new_array(size_t, tables->functions.count + 1);
    bool keeps_order = builder->has_sorted_frames && tables->call_sites.count == 0;
    bool done =
        starts && list_calls(tables, uses, &found, starts) &&
        (keeps_order ? add_in_order(tables, &found, starts) : add_by_search(builder, &found));
    free(found.items);
    free(starts);
    return done;
}
