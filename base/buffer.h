/* Bytes being put together. A zeroed buffer is empty; free its `items` when done.
 *
 * Running out of memory sets `failed` and later appends may be lost, so a writer checks once,
 * before it uses the bytes. */
#ifndef MPD_BASE_BUFFER_H
#define MPD_BASE_BUFFER_H

#include "base/endian.h"
#include "base/error.h"
#include "base/vec.h"

typedef struct mpd_buffer {
    uint8_t *items;
    size_t count, capacity;
    bool failed;
} mpd_buffer;

static inline bool mpd_buffer_reserve(mpd_buffer *buffer, size_t size) {
    if (mpd_vec_reserve(buffer, size))
        return true;
    buffer->failed = true;
    return false;
}

static inline void mpd_put(mpd_buffer *buffer, const void *data, size_t size) {
    if (size && mpd_buffer_reserve(buffer, size)) {
        memcpy(buffer->items + buffer->count, data, size);
        buffer->count += size;
    }
}

/* Without the NUL. */
static inline void mpd_put_text(mpd_buffer *buffer, const char *text) {
    mpd_put(buffer, text, strlen(text));
}

static inline void mpd_put_uint(mpd_buffer *buffer, uint64_t value, size_t width) {
    if (mpd_buffer_reserve(buffer, 8)) {
        mpd_store(buffer->items + buffer->count, value, 8);
        buffer->count += width;
    }
}

static inline void mpd_put_u32(mpd_buffer *buffer, uint32_t value) {
    mpd_put_uint(buffer, value, 4);
}

static inline void mpd_put_u64(mpd_buffer *buffer, uint64_t value) {
    mpd_put_uint(buffer, value, 8);
}

#define MPD_LONGEST_VARINT 10

/* Gives the end of what it stored. */
static inline uint8_t *mpd_store_varint(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline void mpd_put_varint(mpd_buffer *buffer, uint64_t value) {
    if (mpd_buffer_reserve(buffer, MPD_LONGEST_VARINT))
        buffer->count =
            (size_t)(mpd_store_varint(buffer->items + buffer->count, value) - buffer->items);
}

void mpd_put_repeated(mpd_buffer *buffer, uint8_t byte, size_t count);
void mpd_put_decimal(mpd_buffer *buffer, uint64_t value);
void mpd_put_format(mpd_buffer *buffer, const char *format, ...) MPD_PRINTF(2);

/* Overwrites 8 bytes that were put earlier. */
void mpd_patch_u64(mpd_buffer *buffer, size_t offset, uint64_t value);

#endif
