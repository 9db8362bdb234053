/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#ifndef MPD_BASE_ARENA_H
#define MPD_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct mpd_arena {
    struct mpd_arena_chunk *chunks;
    char *next;
    size_t left, chunk_size;
} mpd_arena;

/* Uninitialized, aligned to 8 bytes. NULL only if memory ran out. */
void *mpd_arena_alloc(mpd_arena *arena, size_t count, size_t item_size);

/* Gets room for about `size` bytes of allocations in one piece, if they are so many that this saves
 * page faults. False if memory ran out. */
bool mpd_arena_expect(mpd_arena *arena, size_t size);

/* A copy with a NUL after it. */
void *mpd_arena_copy(mpd_arena *arena, const void *data, size_t size);

/* Moves all of `from`'s allocations to `arena`. */
void mpd_arena_adopt(mpd_arena *arena, mpd_arena *from);

void mpd_arena_free(mpd_arena *arena);

#define mpd_arena_array(arena, type, count) ((type *)mpd_arena_alloc(arena, count, sizeof(type)))

#endif
