#include "format/profile.h"

#include "base/search.h"

static void free_one(mpd_profile *profile) {
    if (profile->loader)
        profile->loader->close(profile->loader);
    mpd_tables_free(&profile->tables);
    mpd_record_index_free(&profile->index);
    mpd_raw_listing_free(profile->raw_listing);
    free(profile);
}

void mpd_profile_free(mpd_profile *profile) {
    if (!profile)
        return;
    mpd_profile *copy = profile->for_compiler; /* which has no copy of its own */
    if (copy && copy != profile)
        free_one(copy);
    free_one(profile);
}

const mpd_origin *mpd_profile_origin(const mpd_profile *profile) {
    return &profile->origin;
}

void mpd_profile_take_inventory(mpd_profile *profile) {
    const mpd_tables *tables = &profile->tables;
    mpd_inventory *inventory = &profile->inventory;
    *inventory = (mpd_inventory){.contexts = inventory->contexts,
                                 .functions = tables->functions.count,
                                 .call_sites = tables->call_sites.count,
                                 .build_ids = tables->build_ids.items,
                                 .build_id_count = tables->build_ids.count};
    for (size_t i = 0; i < tables->functions.count; i++)
        inventory->records += tables->functions.items[i].has_record;
    for (size_t i = 0; i < tables->accesses.count; i++)
        inventory->data_accesses += tables->accesses.items[i].kind != MPD_ACCESS_LOCATION;
}

void mpd_profile_mark_records(mpd_profile *profile) {
    mpd_tables *tables = &profile->tables;
    for (size_t i = 0; i < tables->functions.count; i++) {
        const mpd_record_row *record = &profile->index.records[i];
        tables->functions.items[i].has_record |= record->ranges.count || record->call_sites.count;
    }
    mpd_profile_take_inventory(profile);
}

mpd_status mpd_profile_inventory(const mpd_profile *profile, const mpd_inventory **out,
                                 mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_profile_need_index(profile, err));
    *out = &profile->inventory;
    return MPD_OK;
}

uint32_t mpd_profile_find_function(const mpd_profile *profile, uint64_t guid) {
    const mpd_tables *tables = &profile->tables;
    size_t row;
    MPD_SEARCH(row, 0, tables->functions.count, tables->functions.items[row].about.guid < guid);
    bool found = row < tables->functions.count && tables->functions.items[row].about.guid == guid;
    return found ? (uint32_t)row : MPD_NONE;
}

mpd_status mpd_profile_function(const mpd_profile *profile, uint64_t guid, const mpd_function **out,
                                mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_profile_need_index(profile, err));
    uint32_t function = mpd_profile_find_function(profile, guid);
    if (function == MPD_NONE)
        return mpd_fail(err, MPD_E_NOT_FOUND, "the profile has no function 0x%" PRIx64, guid);
    MPD_TRY(mpd_profile_need(profile, MPD_PART_NAMES, (mpd_range){function, 1}, err));
    *out = &profile->tables.functions.items[function].about;
    return MPD_OK;
}

mpd_status mpd_profile_each_function(const mpd_profile *profile, mpd_function_fn *visit, void *user,
                                     mpd_error *err) {
    MPD_TRY(mpd_profile_need_index(profile, err));
    mpd_range all = {0, (uint32_t)profile->tables.functions.count};
    MPD_TRY(mpd_profile_need(profile, MPD_PART_NAMES, all, err));
    for (size_t i = 0; i < all.count; i++) {
        if (!visit(user, &profile->tables.functions.items[i].about))
            break;
    }
    return MPD_OK;
}

mpd_status mpd_profile_each_access(const mpd_profile *profile, mpd_access_fn *visit, void *user,
                                   mpd_error *err) {
    MPD_TRY(mpd_profile_need_index(profile, err));
    for (size_t i = 0; i < profile->tables.accesses.count; i++) {
        if (!visit(user, &profile->tables.accesses.items[i]))
            break;
    }
    return MPD_OK;
}

mpd_status mpd_profile_each_entry(const mpd_profile *profile, mpd_entry_fn *visit, void *user,
                                  mpd_error *err) {
    MPD_TRY(mpd_profile_need_index(profile, err));
    if (profile->loader)
        return profile->loader->stream(profile->loader, visit, user, err);
    for (size_t i = 0, count = profile->inventory.contexts; i < count; i++) {
        if (!visit(user, mpd_entry_in_turn(profile->tables.entries.items, count, i)))
            break;
    }
    return MPD_OK;
}

typedef struct context_visit {
    const mpd_tables *tables;
    mpd_context_fn *visit;
    void *user;
    MPD_VEC(mpd_frame) frames;
    bool out_of_memory;
} context_visit;

static bool visit_as_context(void *user, const mpd_entry *entry) {
    context_visit *self = user;
    self->out_of_memory = !mpd_vec_reserve(&self->frames, entry->frame_count);
    if (self->out_of_memory)
        return false;
    mpd_context context = mpd_counters_view(&entry->counters);
    context.frames = self->frames.items;
    context.frame_count = mpd_stack_expand(self->tables, &entry->stack, self->frames.items);
    return self->visit(self->user, &context);
}

mpd_status mpd_profile_each_context(const mpd_profile *profile, mpd_context_fn *visit, void *user,
                                    mpd_error *err) {
    context_visit self = {.tables = &profile->tables, .visit = visit, .user = user};
    mpd_status status = mpd_profile_each_entry(profile, visit_as_context, &self, err);
    free(self.frames.items);
    MPD_TRY_ALLOC(!self.out_of_memory, err);
    return status;
}
