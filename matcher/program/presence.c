#include "matcher/program/presence.h"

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

void mpd_presence_add(mpd_presence *presence, const mpd_module *module, const mpd_moves *moves) {
    for (size_t i = 0; i < module->functions.count; i++) {
        const char *name = module->functions.items[i].name;
        uint32_t function = mpd_profile_find_function(presence->profile, mpd_guid_verbatim(name));
        if (function != MPD_NONE)
            presence->functions[function].name = name;
    }
    for (size_t i = 0; i < module->calls.count; i++) {
        for (size_t j = 0; j < module->calls.items[i].frame_count; j++)
            add_frame(presence, &module->calls.items[i].frames[j]);
    }
    for (size_t i = 0; i < moves->count; i++)
        add_move(presence, moves->items[i].location);
}

mpd_status mpd_presence_describe(const mpd_presence *presence, uint32_t location,
                                 mpd_debug_frame *frame, mpd_error *err) {
    const mpd_tables *tables = &presence->profile->tables;
    const mpd_location *row = &tables->locations.items[location];
    MPD_TRY(
        mpd_profile_need(presence->profile, MPD_PART_NAMES, (mpd_range){row->function, 1}, err));
    const mpd_function *about = &tables->functions.items[row->function].about;
    const mpd_sighting *seen = &presence->functions[row->function];
    bool has_file = about->file && *about->file;
    *frame = (mpd_debug_frame){.function = about->name ? about->name : seen->name,
                               .line_offset = row->line_offset,
                               .column = row->column,
                               .file = has_file ? about->file : seen->file};
    if (frame->file)
        frame->line = (has_file ? about->line : seen->first_line) + row->line_offset;
    return MPD_OK;
}
