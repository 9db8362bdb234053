#include "base/buffer.h"

#include <stdio.h>

void mpd_put_repeated(mpd_buffer *buffer, uint8_t byte, size_t count) {
    if (count && mpd_buffer_reserve(buffer, count)) {
        memset(buffer->items + buffer->count, byte, count);
        buffer->count += count;
    }
}

void mpd_put_decimal(mpd_buffer *buffer, uint64_t value) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    mpd_put(buffer, digits + start, sizeof digits - start);
}

void mpd_put_format(mpd_buffer *buffer, const char *format, ...) {
    for (size_t room = 128; mpd_buffer_reserve(buffer, room);) {
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf((char *)buffer->items + buffer->count, room, format, arguments);
        va_end(arguments);
        if (size < 0) {
            buffer->failed = true;
            return;
        }
        if ((size_t)size < room) {
            buffer->count += (size_t)size;
            return;
        }
        room = (size_t)size + 1;
    }
}

void mpd_patch_u64(mpd_buffer *buffer, size_t offset, uint64_t value) {
    if (!buffer->failed)
        mpd_store(buffer->items + offset, value, 8);
}
