/* Little-endian integers at any alignment. */
#ifndef MPD_BASE_ENDIAN_H
#define MPD_BASE_ENDIAN_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* `width` is 1 to 8 bytes. */
static inline uint64_t mpd_load(const uint8_t *bytes, size_t width) {
    uint64_t value = 0;
    memcpy(&value, bytes, width);
    return le64toh(value);
}

static inline void mpd_store(uint8_t *bytes, uint64_t value, size_t width) {
    value = htole64(value);
    memcpy(bytes, &value, width);
}

#endif
