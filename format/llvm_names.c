#include "format/llvm_names.h"

#include "format/limits.h"
#include "format/llvm_layout.h"

#include <zlib.h>

enum {
    ZLIB_MAX_RATIO = 1032,
    NAMES_PER_BYTE = 4 /* distinct names cannot be packed tighter */
};

static mpd_status split(mpd_cursor *blob, const char *text, size_t size, size_t stored_size,
                        mpd_llvm_name_fn *visit, void *user) {
    for (size_t start = 0, count = 0; start <= size; count++) {
        const char *separator = memchr(text + start, MPD_LLVM_NAME_SEPARATOR, size - start);
        size_t end = separator ? (size_t)(separator - text) : size;
        if (end - start > MPD_MAX_NAME_SIZE || memchr(text + start, 0, end - start) ||
            count / NAMES_PER_BYTE > stored_size)
            return mpd_cursor_fail(blob, "its names are too many, too long or hold a NUL");
        MPD_TRY(visit(user, text + start, end - start));
        start = end + 1;
    }
    return MPD_OK;
}

mpd_status mpd_llvm_read_names(mpd_cursor *blob, mpd_llvm_name_fn *visit, void *user) {
    uint64_t size = mpd_cursor_varint(blob);
    uint64_t packed_size = mpd_cursor_varint(blob);
    const uint8_t *stored = mpd_cursor_bytes(blob, packed_size ? packed_size : size);
    if (!stored)
        return blob->status;
    if (!packed_size)
        return split(blob, (const char *)stored, size, size, visit, user);
    if (size > packed_size * ZLIB_MAX_RATIO)
        return mpd_cursor_fail(blob, "its names cannot unpack to %" PRIu64 " bytes", size);
    uint8_t *text = malloc(size + 1);
    uLongf got = size;
    int result = text ? uncompress(text, &got, stored, packed_size) : Z_MEM_ERROR;
    mpd_status status = MPD_OK;
    if (result == Z_MEM_ERROR)
        status = mpd_out_of_memory(blob->err);
    else if (result != Z_OK || got != size)
        status = mpd_cursor_fail(blob, "its names cannot be unpacked");
    else
        status = split(blob, (const char *)text, size, packed_size, visit, user);
    free(text);
    return status;
}

void mpd_llvm_put_names(mpd_buffer *out, const mpd_buffer *joined, bool is_empty) {
    mpd_put_u64(out, 0);
    size_t start = out->count;
    if (!is_empty) {
        mpd_put_varint(out, joined->count);
        mpd_put_varint(out, 0); /* not compressed */
        mpd_put(out, joined->items, joined->count);
    }
    mpd_patch_u64(out, start - 8, out->count - start);
    mpd_put_repeated(out, 0, (start - out->count) % 8);
    out->failed |= joined->failed;
}
