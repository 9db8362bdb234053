/* <mpdata/leaf.h>. */
#include "base/search.h"
#include "format/canonical.h"
#include "format/profile.h"

static int compare_chain(const mpd_tables *tables, size_t index, const mpd_frame *frames,
                         size_t count) {
    const mpd_chain *chain = &tables->chains.items[index];
    for (size_t i = 0; i < chain->count && i < count; i++) {
        mpd_location stored = tables->locations.items[chain->items[i]];
        mpd_location wanted = {stored.function, frames[i].line_offset, frames[i].column,
                               frames[i].is_inline};
        int order = MPD_ORDER(mpd_guid_at(tables, stored.function), frames[i].function);
        order = order ? order : mpd_location_compare(&stored, &wanted);
        if (order)
            return order;
    }
    return MPD_ORDER(chain->count, count);
}

static uint32_t find_chain(const mpd_tables *tables, const mpd_frame *frames, size_t count) {
    size_t at;
    MPD_SEARCH(at, 0, tables->chains.count, compare_chain(tables, at, frames, count) < 0);
    return at < tables->chains.count && compare_chain(tables, at, frames, count) == 0 ? (uint32_t)at
                                                                                      : MPD_NONE;
}

mpd_status mpd_profile_leaf(const mpd_profile *profile, const mpd_frame *frames, size_t frame_count,
                            mpd_leaf *out, mpd_error *err) {
    *out = (mpd_leaf){0};
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_LEAVES, err));
    const mpd_tables *tables = &profile->tables;
    for (size_t start = 0, end = 1, chains = 0; end <= frame_count; end++) {
        if (frames[end - 1].is_inline && end < frame_count)
            continue;
        if (chains++ == 0)
            *out = mpd_leaf_of_chain(&tables->leaves, find_chain(tables, frames, end));
        if (end == frame_count)
            out->is_cut = mpd_leaves_has_cut(
                &tables->leaves, find_chain(tables, frames + start, end - start), chains);
        start = end;
    }
    return MPD_OK;
}

mpd_status mpd_profile_unattributed(const mpd_profile *profile, const mpd_unattributed **rows,
                                    size_t *count, mpd_error *err) {
    *rows = NULL;
    *count = 0;
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_UNATTRIBUTED, err));
    *rows = profile->tables.unattributed.items;
    *count = profile->tables.unattributed.count;
    return MPD_OK;
}
