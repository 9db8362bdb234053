/* Sections `figures` and `figure_rows`. */
#include "reader/mpd/file.h"

mpd_status mpd_file_read_figures(mpd_file *file, mpd_runs *runs, mpd_figures *sums,
                                 mpd_error *err) {
    if (!file->sections[MPD_SECTION_FIGURES].offset) {
        runs->kinds = file->sections[MPD_SECTION_ENTRIES].size ? MPD_RUNS_PLAIN : 0;
        return MPD_OK;
    }
    mpd_cursor in;
    MPD_TRY(mpd_file_open_plain(file, MPD_SECTION_FIGURES, &in, err));
    uint64_t kinds = mpd_cursor_varint(&in);
    if (kinds <= MPD_RUNS_PLAIN)
        return mpd_cursor_fail(&in, "it names no kind of input that has figures");
    /* Nothing is known about a kind of input that a later release adds. */
    runs->kinds = (kinds & MPD_RUNS_ALL_KINDS) | (kinds > MPD_RUNS_ALL_KINDS ? MPD_RUNS_PLAIN : 0U);
    sums->peak_bytes = mpd_cursor_varint(&in);
    sums->live_bytes = mpd_cursor_varint(&in);
    sums->held_bytes = mpd_cursor_varint(&in);
    sums->cold_held_bytes = mpd_cursor_varint(&in);
    runs->duration_ms = mpd_cursor_varint(&in);
    for (size_t count = MPD_SERIES_POINTS; count; count /= 2) {
        for (size_t point = 0, used = mpd_runs_points_used(runs, count); point < used; point++)
            runs->live[count + point] = mpd_cursor_varint(&in);
    }
    file->figure_list = in;
    file->figure_list.err = NULL;
    return in.status;
}

mpd_status mpd_file_read_figure_list(mpd_file *file, mpd_error *err) {
    if (!file->sections[MPD_SECTION_FIGURES].offset)
        return MPD_OK;
    mpd_cursor in = file->figure_list;
    in.err = err;
    mpd_extent rest = file->sections[MPD_SECTION_FIGURE_ROWS];
    for (size_t i = 0; i < file->entry_blocks.count; i++) {
        mpd_block *block = &file->entry_blocks.items[i];
        block->figures_size = mpd_cursor_varint(&in);
        block->figures.offset = rest.offset;
        block->figures.size = mpd_cursor_varint(&in);
        block->figures.checksum = mpd_cursor_u64(&in);
        if (block->figures.size > rest.size || block->figures_size == 0)
            return mpd_cursor_fail(&in, "a block's sizes are impossible");
        rest.offset += block->figures.size;
        rest.size -= block->figures.size;
        MPD_TRY(mpd_file_add_load(file, MPD_SECTION_FIGURES,
                                  mpd_file_load(block->figures_size, 0, 0), err));
    }
    if (rest.size)
        return mpd_cursor_fail(&in, "blocks do not fill section 'figure_rows'");
    return mpd_cursor_finish(&in);
}

mpd_status mpd_file_read_figure_rows(const mpd_file *file, const mpd_block *block,
                                     mpd_entry *entries, mpd_arena *scratch, mpd_error *err) {
    if (block->figures_size == 0)
        return MPD_OK;
    mpd_cursor in;
    MPD_TRY(mpd_file_unpack(file, block->figures, block->figures_size,
                            "a block of section 'figure_rows'", scratch, &in, err));
    uint32_t columns = mpd_cursor_varint_below(&in, 1U << MPD_FIGURE_COUNT, "a set of figures");
    for (; columns; columns &= columns - 1) {
        mpd_counter figure = (mpd_counter)(MPD_COUNTER_COUNT + __builtin_ctz(columns));
        for (size_t i = 0; i < block->rows.count; i++)
            mpd_counters_set_figure(&entries[i].counters, figure, mpd_cursor_varint(&in));
    }
    return mpd_cursor_finish(&in);
}
