/* Section `places`. */
#include "base/arithmetic.h"
#include "reader/mpd/decoding.h"

static uint32_t read_difference(mpd_cursor *in, uint32_t *previous) {
    return *previous +=
           (uint32_t)mpd_unzigzag(mpd_cursor_varint_below(in, MPD_U32_LIMIT, "a difference"));
}

static mpd_status read_files(mpd_decoding *self, mpd_places *places) {
    MPD_SIZE_TABLE(self, &places->files, mpd_cursor_varint_count(&self->in, 2));
    const char **files = places->files.items;
    for (size_t i = 0; i < places->files.count; i++) {
        files[i] = mpd_cursor_text(&self->in);
        if (strcmp(i ? files[i - 1] : "", files[i]) >= 0)
            return mpd_cursor_fail(&self->in, "its files are not in ascending order");
    }
    return self->in.status;
}

mpd_status mpd_decode_places(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    mpd_places *places = &self->tables->places;
    MPD_TRY(read_files(self, places));
    MPD_SIZE_TABLE(self, &places->rows, mpd_cursor_varint_count(in, 3));
    mpd_place_row *rows = places->rows.items;
    size_t count = places->rows.count;
    uint32_t location = 0, file = 0, first_line = 0;
    for (size_t i = 0; i < count; i++)
        rows[i].location = location += mpd_cursor_varint_below(
            in, self->tables->locations.count - location, "the step to a frame");
    for (size_t i = 0; i < count; i++)
        rows[i].file = mpd_cursor_below(in, read_difference(in, &file), places->files.count,
                                        "a file's number");
    MPD_TRY(in->status);
    for (size_t i = 0; i < count; i++) {
        rows[i].line = read_difference(in, &first_line) +
                       self->tables->locations.items[rows[i].location].line_offset;
        if (i > 0 && rows[i - 1].location == rows[i].location &&
            mpd_pair(rows[i - 1].file, rows[i - 1].line) >= mpd_pair(rows[i].file, rows[i].line))
            return mpd_cursor_fail(in, "its places are not in ascending order");
    }
    return MPD_OK;
}
