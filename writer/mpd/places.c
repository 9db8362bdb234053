/* Section `places`. The frames of a function stand together and share their file and first line, so
 * most of the stored differences are 0. */
#include "base/arithmetic.h"
#include "writer/mpd/encoding.h"

static void put_difference(mpd_buffer *out, uint32_t value, uint32_t *previous) {
    mpd_put_varint(out, mpd_zigzag((uint64_t)(int64_t)(int32_t)(value - *previous)));
    *previous = value;
}

void mpd_encode_places(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_places *places = &from->tables->places;
    const mpd_place_row *rows = places->rows.items;
    size_t count = places->rows.count;
    if (count == 0)
        return;
    mpd_put_varint(out, places->files.count);
    mpd_encode_strings(out, places->files.items, places->files.count);
    mpd_put_varint(out, count);
    for (size_t i = 0; i < count; i++)
        mpd_put_varint(out, rows[i].location - (i ? rows[i - 1].location : 0));
    uint32_t file = 0, first_line = 0;
    for (size_t i = 0; i < count; i++)
        put_difference(out, rows[i].file, &file);
    for (size_t i = 0; i < count; i++)
        put_difference(out,
                       rows[i].line - from->tables->locations.items[rows[i].location].line_offset,
                       &first_line);
}
