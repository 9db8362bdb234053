#include "base/arena.h"

#include "base/arithmetic.h"
#include "base/pages.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CHUNK_SIZE = 2 << 10,
    LARGEST_SMALL_CHUNK_SIZE = 512 << 10,
    LARGEST_CHUNK_SIZE = (2 << 20) - 64 /* with its header, a huge page */
};

typedef struct mpd_arena_chunk {
    struct mpd_arena_chunk *next;
    uint64_t data[];
} mpd_arena_chunk;

static char *add_chunk(mpd_arena *arena, size_t size) {
    mpd_arena_chunk *chunk = mpd_block_to_fill(sizeof *chunk + size, 1);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return (char *)chunk->data;
}

void *mpd_arena_alloc(mpd_arena *arena, size_t count, size_t item_size) {
    uint64_t size = mpd_multiply_saturating(count, item_size);
    if (size > PTRDIFF_MAX / 2)
        return NULL;
#ifdef MPD_UNPOOLED /* for fuzzing: ASan sees no overrun inside a chunk */
    return add_chunk(arena, size);
#endif
    size = size ? (size + 7) & ~(uint64_t)7 : 8;
    if (size > arena->left) {
        size_t doubled = arena->chunk_size ? arena->chunk_size * 2 : FIRST_CHUNK_SIZE;
        arena->chunk_size = doubled <= LARGEST_SMALL_CHUNK_SIZE ? doubled : LARGEST_CHUNK_SIZE;
        if (size > arena->chunk_size / 4)
            return add_chunk(arena, size);
        char *chunk = add_chunk(arena, arena->chunk_size);
        if (!chunk)
            return NULL;
        arena->next = chunk;
        arena->left = arena->chunk_size;
    }
    char *result = arena->next;
    arena->next += size;
    arena->left -= size;
    return result;
}

bool mpd_arena_expect(mpd_arena *arena, size_t size) {
    if (size <= LARGEST_CHUNK_SIZE || size <= arena->left)
        return true;
    char *room = mpd_arena_alloc(arena, size, 1);
    if (room) {
        arena->next = room;
        arena->left = size;
    }
    return room != NULL;
}

void *mpd_arena_copy(mpd_arena *arena, const void *data, size_t size) {
    char *copy = mpd_arena_alloc(arena, size + 1, 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

void mpd_arena_adopt(mpd_arena *arena, mpd_arena *from) {
    mpd_arena_chunk **end = &from->chunks;
    while (*end)
        end = &(*end)->next;
    *end = arena->chunks;
    arena->chunks = from->chunks;
    *from = (mpd_arena){0};
}

void mpd_arena_free(mpd_arena *arena) {
    while (arena->chunks) {
        mpd_arena_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    *arena = (mpd_arena){0};
}
