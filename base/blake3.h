/* The first 8 bytes of the unkeyed BLAKE3 hash, which is all that LLVM's ids use. */
#ifndef MPD_BASE_BLAKE3_H
#define MPD_BASE_BLAKE3_H

#include <stddef.h>
#include <stdint.h>

typedef struct mpd_blake3 {
    uint32_t chaining[8];     /* of the chunk being read */
    uint32_t subtrees[54][8]; /* roots of the complete subtrees so far, largest first */
    size_t subtree_count;
    uint64_t blocks_done;
    uint8_t block[64]; /* held back until it is known not to be the last */
    size_t block_size;
} mpd_blake3;

void mpd_blake3_start(mpd_blake3 *hash);
void mpd_blake3_add(mpd_blake3 *hash, const void *data, size_t size);
uint64_t mpd_blake3_finish(mpd_blake3 *hash);

#endif
