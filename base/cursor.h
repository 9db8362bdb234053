/* Bounds-checked reading of untrusted bytes.
 *
 * The first failure is kept in `status`, and described in `err` with its position. After it every
 * read gives 0, so a parser checks `status` only before it acts on what it has read. */
#ifndef MPD_BASE_CURSOR_H
#define MPD_BASE_CURSOR_H

#include "base/endian.h"
#include "base/error.h"

typedef struct mpd_cursor {
    const uint8_t *data;
    size_t position, end; /* position <= end; both count from `data` */
    const char *part;     /* what is being read, such as "the stack section" */
    bool unpacked;        /* `data` is not the file but was unpacked from it... */
    size_t packed_at;     /* ...at this offset */
    mpd_status status;
    mpd_error *err;
} mpd_cursor;

static inline mpd_cursor mpd_cursor_over(const void *data, size_t size, const char *part,
                                         mpd_error *err) {
    return (mpd_cursor){.data = data, .end = size, .part = part, .err = err};
}

/* Records that the data at the current position is damaged. */
#define mpd_cursor_fail(cursor, ...) (mpd_cursor_set_failure(cursor, __VA_ARGS__), (cursor)->status)
void mpd_cursor_set_failure(mpd_cursor *cursor, const char *format, ...) MPD_PRINTF(2);

/* Moves to an offset that the input gave. */
void mpd_cursor_seek(mpd_cursor *cursor, uint64_t offset, const char *part);

/* Passes `count` if that many items of at least `item_size` bytes can still follow. */
size_t mpd_cursor_fit(mpd_cursor *cursor, uint64_t count, size_t item_size);

/* Passes `value` if it is below `limit`. */
uint32_t mpd_cursor_below(mpd_cursor *cursor, uint64_t value, uint64_t limit, const char *what);

/* Fails unless everything has been read. */
mpd_status mpd_cursor_finish(mpd_cursor *cursor);

uint64_t mpd_cursor_long_varint(mpd_cursor *cursor);

#define MPD_MAX_TEXT_SIZE ((size_t)1 << 20)

/* A NUL-terminated string, in place; "" after a failure. */
const char *mpd_cursor_text(mpd_cursor *cursor);

static inline size_t mpd_cursor_left(const mpd_cursor *cursor) {
    return cursor->end - cursor->position;
}

/* NULL after a failure. */
static inline const uint8_t *mpd_cursor_bytes(mpd_cursor *cursor, uint64_t size) {
    if (size > mpd_cursor_left(cursor) || cursor->status != MPD_OK) {
        mpd_cursor_set_failure(cursor, "it ends too early");
        return NULL;
    }
    cursor->position += size;
    return cursor->data + cursor->position - size;
}

static inline uint64_t mpd_cursor_uint(mpd_cursor *cursor, size_t width) {
    const uint8_t *bytes = mpd_cursor_bytes(cursor, width);
    return bytes ? mpd_load(bytes, width) : 0;
}

static inline uint32_t mpd_cursor_u32(mpd_cursor *cursor) {
    return (uint32_t)mpd_cursor_uint(cursor, 4);
}

static inline uint64_t mpd_cursor_u64(mpd_cursor *cursor) {
    return mpd_cursor_uint(cursor, 8);
}

/* Unsigned LEB128. */
static inline uint64_t mpd_cursor_varint(mpd_cursor *cursor) {
    if (cursor->position < cursor->end && cursor->data[cursor->position] < 0x80)
        return cursor->data[cursor->position++];
    if (mpd_cursor_left(cursor) >= 2 && cursor->data[cursor->position + 1] < 0x80) {
        const uint8_t *bytes = cursor->data + cursor->position;
        cursor->position += 2;
        return (bytes[0] & 0x7fU) | (uint64_t)bytes[1] << 7;
    }
    return mpd_cursor_long_varint(cursor);
}

/* A u64 or varint count of items that follow. */
static inline size_t mpd_cursor_count(mpd_cursor *cursor, size_t item_size) {
    return mpd_cursor_fit(cursor, mpd_cursor_u64(cursor), item_size);
}

static inline size_t mpd_cursor_varint_count(mpd_cursor *cursor, size_t item_size) {
    return mpd_cursor_fit(cursor, mpd_cursor_varint(cursor), item_size);
}

static inline uint32_t mpd_cursor_varint_below(mpd_cursor *cursor, uint64_t limit,
                                               const char *what) {
    uint64_t value = mpd_cursor_varint(cursor);
    return value < limit ? (uint32_t)value : mpd_cursor_below(cursor, value, limit, what);
}

#endif
