#include "base/vec.h"

#include "base/arithmetic.h"
#include "base/pages.h"

#include <string.h>

void *mpd_vec_grow(void *items, size_t item_size, size_t count, size_t extra, size_t *capacity) {
    uint64_t needed = mpd_add_saturating(count, extra);
    uint64_t doubled = mpd_add_saturating(*capacity, MPD_MAX(*capacity, 16));
    uint64_t wanted = MPD_MAX(needed, doubled);
    uint64_t bytes = mpd_multiply_saturating(wanted, item_size);
    void *grown = bytes > PTRDIFF_MAX ? NULL
                  : items             ? realloc(items, bytes)
                                      : mpd_block_to_fill(wanted, item_size);
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}

void mpd_vec_copy(void *items, size_t item_size, size_t *count, const void *source, size_t extra) {
    if (extra)
        memcpy((char *)items + *count * item_size, source, extra * item_size);
    *count += extra;
}
