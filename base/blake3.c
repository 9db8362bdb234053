#include "base/blake3.h"

#include "base/arithmetic.h"
#include "base/endian.h"

enum {
    BLOCK_SIZE = 64,
    BLOCKS_PER_CHUNK = 16,
    CHUNK_START = 1,
    CHUNK_END = 2,
    PARENT = 4,
    ROOT = 8
};

static const uint32_t initial_value[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static uint32_t rotate_right(uint32_t word, unsigned bits) {
    return word >> bits | word << (32 - bits);
}

static inline void mix(uint32_t *v, int a, int b, int c, int d, const uint32_t *message) {
    v[a] += v[b] + message[0];
    v[d] = rotate_right(v[d] ^ v[a], 16);
    v[c] += v[d];
    v[b] = rotate_right(v[b] ^ v[c], 12);
    v[a] += v[b] + message[1];
    v[d] = rotate_right(v[d] ^ v[a], 8);
    v[c] += v[d];
    v[b] = rotate_right(v[b] ^ v[c], 7);
}

/* Replaces `chaining` with the next chaining value. Scrambles `message`. */
static void compress(uint32_t chaining[8], uint32_t message[16], uint64_t chunk, size_t size,
                     uint32_t flags) {
    static const uint8_t permutation[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    uint32_t v[16] = {[12] = (uint32_t)chunk, (uint32_t)(chunk >> 32), (uint32_t)size, flags};
    memcpy(v, chaining, 32);
    memcpy(v + 8, initial_value, 16);
#pragma GCC unroll 7
    for (int round = 0; round < 7; round++) {
        mix(v, 0, 4, 8, 12, message);
        mix(v, 1, 5, 9, 13, message + 2);
        mix(v, 2, 6, 10, 14, message + 4);
        mix(v, 3, 7, 11, 15, message + 6);
        mix(v, 0, 5, 10, 15, message + 8);
        mix(v, 1, 6, 11, 12, message + 10);
        mix(v, 2, 7, 8, 13, message + 12);
        mix(v, 3, 4, 9, 14, message + 14);
        uint32_t before[16];
        memcpy(before, message, sizeof before);
        for (int i = 0; i < 16; i++)
            message[i] = before[permutation[i]];
    }
    for (int i = 0; i < 8; i++)
        chaining[i] = v[i] ^ v[i + 8];
}

static void compress_block(mpd_blake3 *hash, uint32_t flags) {
    uint32_t message[16];
    memset(hash->block + hash->block_size, 0, BLOCK_SIZE - hash->block_size);
    for (size_t i = 0; i < 16; i++)
        message[i] = (uint32_t)mpd_load(hash->block + 4 * i, 4);
    if (hash->blocks_done % BLOCKS_PER_CHUNK == 0) {
        memcpy(hash->chaining, initial_value, sizeof initial_value);
        flags |= CHUNK_START;
    }
    compress(hash->chaining, message, hash->blocks_done / BLOCKS_PER_CHUNK, hash->block_size,
             flags);
    hash->blocks_done++;
    hash->block_size = 0;
}

/* Makes `chaining` the parent of the last subtree and itself. */
static void join_subtree(mpd_blake3 *hash, uint32_t flags) {
    uint32_t children[16];
    memcpy(children, hash->subtrees[--hash->subtree_count], 32);
    memcpy(children + 8, hash->chaining, 32);
    memcpy(hash->chaining, initial_value, sizeof initial_value);
    compress(hash->chaining, children, 0, BLOCK_SIZE, PARENT | flags);
}

static void compress_inner_block(mpd_blake3 *hash) {
    if (hash->blocks_done % BLOCKS_PER_CHUNK != BLOCKS_PER_CHUNK - 1) {
        compress_block(hash, 0);
        return;
    }
    compress_block(hash, CHUNK_END);
    for (uint64_t chunks = hash->blocks_done / BLOCKS_PER_CHUNK; chunks % 2 == 0; chunks /= 2)
        join_subtree(hash, 0);
    memcpy(hash->subtrees[hash->subtree_count++], hash->chaining, 32);
}

void mpd_blake3_start(mpd_blake3 *hash) {
    hash->subtree_count = 0;
    hash->blocks_done = 0;
    hash->block_size = 0;
}

void mpd_blake3_add(mpd_blake3 *hash, const void *data, size_t size) {
    for (const uint8_t *bytes = data; size;) {
        if (hash->block_size == BLOCK_SIZE)
            compress_inner_block(hash);
        size_t taken = MPD_MIN(size, BLOCK_SIZE - hash->block_size);
        memcpy(hash->block + hash->block_size, bytes, taken);
        hash->block_size += taken;
        bytes += taken;
        size -= taken;
    }
}

uint64_t mpd_blake3_finish(mpd_blake3 *hash) {
    compress_block(hash, CHUNK_END | (hash->subtree_count ? 0 : ROOT));
    while (hash->subtree_count)
        join_subtree(hash, hash->subtree_count == 1 ? ROOT : 0);
    return mpd_pair(hash->chaining[1], hash->chaining[0]);
}
