#include "matcher/program/presence.h"

#include "base/buffer.h"
#include "format/coroutines.h"
#include "format/ids.h"

#include <mpdata/names.h>
#include <mpdata/place.h>

bool mpd_presence_start(mpd_presence *presence, const mpd_profile *profile) {
    const mpd_tables *tables = &profile->tables;
    *presence = (mpd_presence){.profile = profile,
                               .functions = mpd_new_array(mpd_sighting, tables->functions.count),
                               .is_present = mpd_new_array(bool, tables->locations.count),
                               .is_moved = mpd_new_array(bool, tables->locations.count)};
    return presence->functions && presence->is_present && presence->is_moved;
}

void mpd_presence_free(mpd_presence *presence) {
    free(presence->functions);
    free(presence->is_present);
    free(presence->is_moved);
}

static void mark_present(mpd_presence *presence, uint32_t function, uint32_t line_offset,
                         uint32_t column) {
    mpd_range run = mpd_locations_at(&presence->profile->tables, function, line_offset, column);
    for (size_t i = 0; i < run.count; i++)
        presence->is_present[run.first + i] = true;
}

static void add_frame(mpd_presence *presence, const mpd_debug_frame *source) {
    mpd_frame frame = mpd_frame_of(source);
    uint32_t function = mpd_profile_find_function(presence->profile, frame.function);
    if (function == MPD_NONE)
        return;
    mpd_sighting *sighting = &presence->functions[function];
    sighting->name = source->function;
    if (!sighting->file && source->file && source->line > frame.line_offset) {
        sighting->file = source->file;
        sighting->first_line = source->line - frame.line_offset;
    }
    mark_present(presence, function, frame.line_offset, frame.column);
    mark_present(presence, function, frame.line_offset, 0);
}

static void add_move(mpd_presence *presence, uint32_t location) {
    const mpd_tables *tables = &presence->profile->tables;
    const mpd_location *row = &tables->locations.items[location];
    uint32_t first = mpd_locations_at(tables, row->function, row->line_offset, row->column).first;
    presence->moved_positions += !presence->is_moved[first];
    presence->is_moved[first] = true;
    presence->is_present[location] = true;
}

static void add_part(mpd_presence *presence, const mpd_module *module,
                     const mpd_module_function *coroutine, uint32_t part) {
    presence->functions[part] = (mpd_sighting){.name = coroutine->name, .is_coroutine_part = true};
    for (size_t i = 0; i < coroutine->calls.count; i++) {
        const mpd_module_call *call = &module->calls.items[coroutine->calls.first + i];
        if (call->frame_count) {
            mpd_frame outermost = mpd_frame_of(&call->frames[call->frame_count - 1]);
            mark_present(presence, part, outermost.line_offset, outermost.column);
        }
    }
}

static void add_coroutine_parts(mpd_presence *presence, const mpd_module *module,
                                const mpd_module_function *function, mpd_buffer *name) {
    for (size_t i = 0; i < MPD_COROUTINE_PARTS; i++) {
        name->count = 0;
        mpd_put_text(name, function->name);
        mpd_put_text(name, mpd_coroutine_suffixes[i]);
        uint32_t part =
            name->failed
                ? MPD_NONE
                : mpd_profile_find_function(
                      presence->profile, mpd_guid_of_bytes((const char *)name->items, name->count));
        if (part != MPD_NONE &&
            (!presence->functions[part].name || presence->functions[part].is_coroutine_part))
            add_part(presence, module, function, part);
    }
}

bool mpd_presence_add(mpd_presence *presence, const mpd_module *module, const mpd_moves *moves) {
    mpd_buffer part_name = {0};
    for (size_t i = 0; i < module->functions.count; i++) {
        const char *name = module->functions.items[i].name;
        uint32_t function = mpd_profile_find_function(presence->profile, mpd_guid_verbatim(name));
        if (function != MPD_NONE)
            presence->functions[function].name = name;
        add_coroutine_parts(presence, module, &module->functions.items[i], &part_name);
    }
    for (size_t i = 0; i < module->calls.count; i++) {
        for (size_t j = 0; j < module->calls.items[i].frame_count; j++)
            add_frame(presence, &module->calls.items[i].frames[j]);
    }
    for (size_t i = 0; i < moves->count; i++)
        add_move(presence, moves->items[i].location);
    free(part_name.items);
    return !part_name.failed;
}

mpd_status mpd_presence_describe(const mpd_presence *presence, uint32_t location,
                                 mpd_debug_frame *frame, mpd_error *err) {
    const mpd_tables *tables = &presence->profile->tables;
    const mpd_location *row = &tables->locations.items[location];
    MPD_TRY(
        mpd_profile_need(presence->profile, MPD_PART_NAMES, (mpd_range){row->function, 1}, err));
    const mpd_function *about = &tables->functions.items[row->function].about;
    const mpd_sighting *seen = &presence->functions[row->function];
    *frame = (mpd_debug_frame){.function = about->name ? about->name : seen->name,
                               .line_offset = row->line_offset,
                               .column = row->column};
    mpd_frame wanted = mpd_frame_at(tables, location);
    mpd_place place = {seen->file, seen->first_line + row->line_offset};
    size_t count = 0;
    MPD_TRY(
        mpd_profile_places(presence->profile, &wanted, MPD_GROUP_SITES, &place, 1, &count, err));
    if (count <= 1 && place.file) {
        frame->file = place.file;
        frame->line = place.line <= INT32_MAX ? place.line : 0;
    }
    return MPD_OK;
}

mpd_status mpd_presence_find_site(const mpd_presence *presence, const mpd_stack *stack,
                                  uint32_t *site, mpd_error *err) {
    const mpd_tables *tables = &presence->profile->tables;
    uint32_t best = MPD_NONE, least = UINT32_MAX;
    mpd_stack_walk walk = mpd_walk_stack(tables, stack);
    for (uint32_t location; least && (location = mpd_next_location(&walk)) != MPD_NONE;) {
        uint32_t function = tables->locations.items[location].function;
        MPD_TRY(mpd_profile_need(presence->profile, MPD_PART_NAMES, (mpd_range){function, 1}, err));
        mpd_function about = tables->functions.items[function].about;
        about.name = about.name ? about.name : presence->functions[function].name;
        about.file = about.file ? about.file : presence->functions[function].file;
        uint32_t distance = mpd_mark_provenance(NULL, &about);
        if (distance < least) {
            least = distance;
            best = location;
        }
    }
    *site = best;
    return MPD_OK;
}

mpd_status mpd_presence_describe_frame(const mpd_presence *presence, uint32_t location,
                                       mpd_user_frame *out, mpd_error *err) {
    const mpd_tables *tables = &presence->profile->tables;
    *out = (mpd_user_frame){0};
    if (location == MPD_NONE)
        return MPD_OK;
    out->function_guid = mpd_guid_at(tables, tables->locations.items[location].function);
    return mpd_presence_describe(presence, location, &out->frame, err);
}

mpd_status mpd_presence_describe_site(const mpd_presence *presence, const mpd_stack *stack,
                                      mpd_user_frame *site, mpd_error *err) {
    uint32_t location;
    MPD_TRY(mpd_presence_find_site(presence, stack, &location, err));
    return mpd_presence_describe_frame(presence, location, site, err);
}
