#include "matcher/program/presence.h"

bool mpd_survey_start(mpd_survey *survey, const mpd_profile *profile) {
    const mpd_tables *tables = &profile->tables;
    *survey = (mpd_survey){.profile = profile,
                           .functions = mpd_new_array(mpd_sighting, tables->functions.count),
                           .is_present = mpd_new_array(bool, tables->locations.count),
                           .is_moved = mpd_new_array(bool, tables->locations.count)};
    return survey->functions && survey->is_present && survey->is_moved;
}

void mpd_survey_free(mpd_survey *survey) {
    free(survey->functions);
    free(survey->is_present);
    free(survey->is_moved);
}

static void mark_present(mpd_survey *survey, uint32_t function, uint32_t line_offset,
                         uint32_t column) {
    mpd_run run = mpd_locations_at(&survey->profile->tables, function, line_offset, column);
    for (size_t i = 0; i < run.count; i++)
        survey->is_present[run.first + i] = true;
}

static void add_frame(mpd_survey *survey, const mpd_debug_frame *source) {
    mpd_frame frame = mpd_frame_of(source);
    uint32_t function = mpd_profile_find_function(survey->profile, frame.function);
    if (function == MPD_NONE)
        return;
    mpd_sighting *sighting = &survey->functions[function];
    sighting->name = source->function;
    if (!sighting->file && source->file && source->line > frame.line_offset) {
        sighting->file = source->file;
        sighting->first_line = source->line - frame.line_offset;
    }
    mark_present(survey, function, frame.line_offset, frame.column);
    mark_present(survey, function, frame.line_offset, 0);
}

static void add_move(mpd_survey *survey, uint32_t location) {
    const mpd_tables *tables = &survey->profile->tables;
    const mpd_location *row = &tables->locations.items[location];
    uint32_t first = mpd_locations_at(tables, row->function, row->line_offset, row->column).first;
    survey->moved_positions += !survey->is_moved[first];
    survey->is_moved[first] = true;
    survey->is_present[location] = true;
}

void mpd_survey_add(mpd_survey *survey, const mpd_module *module, const mpd_moves *moves) {
    for (size_t i = 0; i < module->functions.count; i++) {
        const char *name = module->functions.items[i].name;
        uint32_t function = mpd_profile_find_function(survey->profile, mpd_guid_verbatim(name));
        if (function != MPD_NONE)
            survey->functions[function].name = name;
    }
    for (size_t i = 0; i < module->calls.count; i++) {
        for (size_t j = 0; j < module->calls.items[i].frame_count; j++)
            add_frame(survey, &module->calls.items[i].frames[j]);
    }
    for (size_t i = 0; i < moves->count; i++)
        add_move(survey, moves->items[i].location);
}

mpd_status mpd_survey_describe(const mpd_survey *survey, uint32_t location, mpd_debug_frame *frame,
                               mpd_error *err) {
    const mpd_tables *tables = &survey->profile->tables;
    const mpd_location *row = &tables->locations.items[location];
    MPD_TRY(mpd_profile_need(survey->profile, MPD_PART_NAMES, (mpd_run){row->function, 1}, err));
    const mpd_function *about = &tables->functions.items[row->function].about;
    const mpd_sighting *seen = &survey->functions[row->function];
    bool has_file = about->file && *about->file;
    *frame = (mpd_debug_frame){.function = about->name ? about->name : seen->name,
                               .line_offset = row->line_offset,
                               .column = row->column,
                               .file = has_file ? about->file : seen->file};
    if (frame->file)
        frame->line = (has_file ? about->line : seen->first_line) + row->line_offset;
    return MPD_OK;
}
