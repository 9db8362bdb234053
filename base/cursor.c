#include "base/cursor.h"

#include "base/arithmetic.h"

#include <stdio.h>

void mpd_cursor_set_failure(mpd_cursor *cursor, const char *format, ...) {
    if (cursor->status != MPD_OK)
        return;
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    char inside[48] = "";
    if (cursor->unpacked)
        snprintf(inside, sizeof inside, " (unpacked byte %zu)", cursor->position);
    cursor->status = mpd_fail(
        cursor->err, MPD_E_CORRUPT,
        "byte %zu%s: %s is damaged: %s; copy the file again or make a new one",
        cursor->unpacked ? cursor->packed_at : cursor->position, inside, cursor->part, cause);
    cursor->position = cursor->end;
}

void mpd_cursor_seek(mpd_cursor *cursor, uint64_t offset, const char *part) {
    if (cursor->status != MPD_OK)
        return;
    cursor->part = part;
    if (offset > cursor->end)
        mpd_cursor_set_failure(cursor, "it should start at byte %" PRIu64 ", but the end is at %zu",
                               offset, cursor->end);
    else
        cursor->position = offset;
}

size_t mpd_cursor_fit(mpd_cursor *cursor, uint64_t count, size_t item_size) {
    if (mpd_multiply_saturating(count, item_size) <= mpd_cursor_left(cursor))
        return count;
    mpd_cursor_set_failure(cursor, "a count of %" PRIu64 " cannot fit in the %zu bytes left", count,
                           mpd_cursor_left(cursor));
    return 0;
}

uint32_t mpd_cursor_below(mpd_cursor *cursor, uint64_t value, uint64_t limit, const char *what) {
    if (value < limit && value <= UINT32_MAX)
        return (uint32_t)value;
    mpd_cursor_set_failure(cursor, "%s is %" PRIu64 " but must be below %" PRIu64, what, value,
                           limit);
    return 0;
}

mpd_status mpd_cursor_finish(mpd_cursor *cursor) {
    if (mpd_cursor_left(cursor))
        mpd_cursor_set_failure(cursor, "%zu bytes are left over", mpd_cursor_left(cursor));
    return cursor->status;
}

uint64_t mpd_cursor_long_varint(mpd_cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; cursor->position < cursor->end; shift += 7) {
        uint8_t byte = cursor->data[cursor->position++];
        if (shift == 63 && byte > 1) {
            mpd_cursor_set_failure(cursor, "a number has more than 64 bits");
            return 0;
        }
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    mpd_cursor_set_failure(cursor, "it ends too early");
    return 0;
}

const char *mpd_cursor_text(mpd_cursor *cursor) {
    const char *text = (const char *)cursor->data + cursor->position;
    size_t size = strnlen(text, mpd_cursor_left(cursor));
    if (size > MPD_MAX_TEXT_SIZE)
        mpd_cursor_set_failure(cursor, "a name is longer than the limit of 1 MiB");
    return mpd_cursor_bytes(cursor, size + 1) ? text : "";
}
