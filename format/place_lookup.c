/* Finding the places of a frame, a site or a function. */
#include "base/search.h"
#include "format/profile.h"

#include <mpdata/place.h>

#include <string.h>

typedef MPD_VEC(mpd_place) place_list;

typedef struct query {
    const mpd_tables *tables;
    const mpd_function *function;
    mpd_location wanted;
    mpd_grouping grouping;
} query;

static int compare_location(const query *self, size_t place) {
    const mpd_location *row =
        &self->tables->locations.items[self->tables->places.rows.items[place].location];
    const mpd_location *wanted = &self->wanted;
    if (row->function != wanted->function || self->grouping == MPD_GROUP_FUNCTIONS)
        return MPD_ORDER(row->function, wanted->function);
    int order = MPD_ORDER(mpd_pair(row->line_offset, row->column),
                          mpd_pair(wanted->line_offset, wanted->column));
    return order || self->grouping == MPD_GROUP_SITES
               ? order
               : MPD_ORDER(row->is_inline, wanted->is_inline);
}

static bool collect_stored(const query *self, place_list *found) {
    const mpd_places *places = &self->tables->places;
    const char *own_file = self->function->file;
    size_t index;
    MPD_SEARCH(index, 0, places->rows.count, compare_location(self, index) < 0);
    for (; index < places->rows.count && compare_location(self, index) == 0; index++) {
        const mpd_place_row *row = &places->rows.items[index];
        mpd_place place = {places->files.items[row->file], row->line};
        if (self->grouping == MPD_GROUP_FUNCTIONS) {
            /* Code that #line or #include brings into a function does not say where it starts. */
            if (own_file && *own_file && !mpd_same_base_name(own_file, place.file))
                continue;
            place.line -= self->tables->locations.items[row->location].line_offset;
        }
        if (!mpd_vec_push(found, place))
            return false;
    }
    return true;
}

/* Profiles that never met their debug info, and files without the section, know only where each
 * function starts. */
static bool collect_derived(const query *self, place_list *found) {
    const mpd_function *function = self->function;
    int64_t line = function->line;
    if (self->grouping != MPD_GROUP_FUNCTIONS)
        line += (int32_t)self->wanted.line_offset;
    return !function->file || !*function->file ||
           mpd_vec_push(found, (mpd_place){function->file, line > 0 ? (uint32_t)line : 0});
}

static int compare_places(const void *left, const void *right) {
    const mpd_place *a = left, *b = right;
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);
    return order ? order : MPD_ORDER(a->line, b->line);
}

mpd_status mpd_profile_places(const mpd_profile *profile, const mpd_frame *frame,
                              mpd_grouping grouping, mpd_place *places, size_t room, size_t *count,
                              mpd_error *err) {
    *count = 0;
    if ((unsigned)grouping > MPD_GROUP_FUNCTIONS)
        return mpd_fail(err, MPD_E_MISUSE, "only contexts, sites and functions have places");
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_PLACES, err));
    uint32_t function = mpd_profile_find_function(profile, frame->function);
    if (function == MPD_NONE)
        return MPD_OK;
    MPD_TRY(mpd_profile_need(profile, MPD_PART_NAMES, (mpd_range){function, 1}, err));
    query self = {&profile->tables,
                  &profile->tables.functions.items[function].about,
                  {function, frame->line_offset, frame->column, frame->is_inline},
                  grouping};
    place_list found = {0};
    bool done = collect_stored(&self, &found) && (found.count || collect_derived(&self, &found));
    if (done && found.items) {
        *count = mpd_sort_unique(found.items, found.count, sizeof *found.items, compare_places);
        for (size_t i = 0; i < MPD_MIN(*count, room); i++)
            places[i] = found.items[i];
    }
    free(found.items);
    MPD_TRY_ALLOC(done, err);
    return MPD_OK;
}
