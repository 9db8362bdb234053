/* Growable arrays. A zeroed one is empty; free its `items` when done. */
#ifndef MPD_BASE_VEC_H
#define MPD_BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define MPD_VEC(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

typedef MPD_VEC(uint32_t) mpd_u32s;
typedef MPD_VEC(uint64_t) mpd_u64s;

/* Makes room for `extra` more items. This and the next two are false if memory ran out. */
#define mpd_vec_reserve(vec, extra)                                                                \
    ((vec)->capacity - (vec)->count >= (extra) ||                                                  \
     ((vec)->items =                                                                               \
          mpd_vec_grow((vec)->items, sizeof *(vec)->items, (vec)->count, extra, &(vec)->capacity), \
      (vec)->capacity - (vec)->count >= (extra)))

#define mpd_vec_push(vec, ...)                                                                     \
    (mpd_vec_reserve(vec, 1) && ((vec)->items[(vec)->count++] = (__VA_ARGS__), true))

#define mpd_vec_append(vec, source, extra)                                                         \
    (mpd_vec_reserve(vec, extra) &&                                                                \
     (mpd_vec_copy((vec)->items, sizeof *(vec)->items, &(vec)->count, source, extra), true))

/* An array of `count` zeroed items; never NULL for want of items. */
#define mpd_new_array(type, count) ((type *)calloc((count) != 0 ? (count) : 1, sizeof(type)))

/* Leaves `items` and `capacity` as they were if memory ran out. */
void *mpd_vec_grow(void *items, size_t item_size, size_t count, size_t extra, size_t *capacity);
void mpd_vec_copy(void *items, size_t item_size, size_t *count, const void *source, size_t extra);

#endif
