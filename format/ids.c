#include "format/ids.h"

#include "base/endian.h"

#include <md5.h>

/* Cuts `marker` and what follows it, if that holds no further dot. */
static size_t without_suffix(const char *name, size_t size, const char *marker) {
    const char *last_dot = memrchr(name, '.', size);
    size_t marker_size = strlen(marker);
    size_t end = last_dot ? (size_t)(last_dot - name) + 1 : 0;
    if (end >= marker_size && memcmp(name + end - marker_size, marker, marker_size) == 0)
        return end - marker_size;
    return size;
}

size_t mpd_canonical_name_size(const char *name, size_t size) {
    return without_suffix(name, without_suffix(name, size, ".llvm."), ".part.");
}

size_t mpd_canonical_symbol_size(const char *symbol) {
    static const char unique[] = ".__uniq.";
    const char *marker = strstr(symbol, unique);
    const char *dot = strchr(marker ? marker + sizeof unique - 1 : symbol, '.');
    return dot && dot != symbol ? (size_t)(dot - symbol) : strlen(symbol);
}

uint64_t mpd_guid_of_bytes(const char *name, size_t size) {
    MD5_CTX md5;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&md5);
    MD5Update(&md5, (const uint8_t *)name, size);
    MD5Final(digest, &md5);
    return mpd_load(digest, 8);
}

uint64_t mpd_guid(const char *name) {
    return mpd_guid_of_bytes(name, mpd_canonical_name_size(name, strlen(name)));
}

uint64_t mpd_guid_verbatim(const char *name) {
    return mpd_guid_of_bytes(name, strlen(name));
}

void mpd_hash_frame(mpd_blake3 *hash, const mpd_frame *frame) {
    uint8_t packed[16];
    mpd_store(packed, frame->function, 8);
    mpd_store(packed + 8, frame->line_offset, 4);
    mpd_store(packed + 12, frame->column, 4);
    mpd_blake3_add(hash, packed, sizeof packed);
}

uint64_t mpd_context_id(const mpd_frame *frames, size_t count) {
    mpd_blake3 hash;
    mpd_blake3_start(&hash);
    for (size_t i = 0; i < count; i++)
        mpd_hash_frame(&hash, &frames[i]);
    return mpd_blake3_finish(&hash);
}

void mpd_build_id_text(char text[MPD_BUILD_ID_TEXT_SIZE], const uint8_t *id, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < MPD_MIN(size, MPD_MAX_BUILD_ID_SIZE); i++) {
        *text++ = digits[id[i] >> 4];
        *text++ = digits[id[i] & 15];
    }
    *text = '\0';
}
