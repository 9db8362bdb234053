/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#ifndef MPD_BASE_ARENA_H
#define MPD_BASE_ARENA_H

#include <stddef.h>

typedef struct mpd_arena {
    struct mpd_arena_chunk *chunks;
    char *next;
    size_t left, chunk_size;
} mpd_arena;

/* Uninitialized, aligned to 8 bytes. NULL only if memory ran out. */
void *mpd_arena_alloc(mpd_arena *arena, size_t count, size_t item_size);

/* A copy with a NUL after it. */
void *mpd_arena_copy(mpd_arena *arena, const void *data, size_t size);

/* Moves all of `from`'s allocations to `arena`. */
void mpd_arena_adopt(mpd_arena *arena, mpd_arena *from);

void mpd_arena_free(mpd_arena *arena);

#define mpd_arena_array(arena, type, count) ((type *)mpd_arena_alloc(arena, count, sizeof(type)))

#endif
