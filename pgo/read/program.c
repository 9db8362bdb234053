#include "pgo/read/program.h"

static bool add_named(mpd_pgo_program *program, mpd_pgo_raw_function function) {
    uint32_t *row = mpd_map_at(&program->offsets, function.counter_offset);
    if (!row || *row != MPD_NONE)
        return row != NULL;
    *row = (uint32_t)program->functions.count;
    return mpd_vec_push(&program->functions, function);
}

bool mpd_pgo_program_add(mpd_pgo_program *program, mpd_pgo_raw_function function) {
    function.name = mpd_arena_copy(&program->names.storage, function.name, strlen(function.name));
    return function.name && add_named(program, function);
}

mpd_status mpd_pgo_program_read(mpd_pgo_program *program, const mpd_pgo_program_sections *sections,
                                mpd_pgo_raw_layout layout) {
    mpd_pgo_names names;
    MPD_TRY(mpd_pgo_decode_names(&program->names, sections->names, &names));
    program->has_bitmaps = true;
    layout.records = sections->records;
    layout.has_relative_pointers = false;
    layout.counters_delta = sections->counters_address;
    layout.bitmaps_delta = sections->bitmaps_address;
    mpd_cursor rows = sections->records;
    while (mpd_cursor_left(&rows)) {
        size_t offset = rows.position - layout.records.position;
        const uint8_t *row = mpd_cursor_bytes(&rows, layout.record_size);
        if (!row)
            return rows.status;
        mpd_pgo_raw_function function = mpd_pgo_load_function(&layout, offset);
        /* The linker leaves a record behind when it discards the function and its counters. */
        if (mpd_pgo_load_pointer(&layout, row + 16) < sections->counters_address)
            continue;
        function.name = mpd_pgo_find_name(&names, function.guid);
        if (!function.name)
            return mpd_cursor_fail(&rows, "a function's name is not among the names");
        MPD_TRY_ALLOC(add_named(program, function), rows.err);
    }
    return rows.status;
}

void mpd_pgo_program_free(mpd_pgo_program *program) {
    free(program->functions.items);
    mpd_map_free(&program->offsets);
    mpd_pgo_name_cache_free(&program->names);
}
