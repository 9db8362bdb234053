/* Binary search. */
#ifndef MPD_BASE_SEARCH_H
#define MPD_BASE_SEARCH_H

#include <stddef.h>

/* Sets the size_t variable `index` to the first value from `first` on for which `is_before` is
 * false, or to `end`. `is_before` is an expression of `index` that is true only for a prefix. */
#define MPD_SEARCH(index, first, end, is_before)                                                   \
    do {                                                                                           \
        size_t search_low = (first);                                                               \
        for (size_t search_high = (end); search_low < search_high;) {                              \
            (index) = search_low + (search_high - search_low) / 2;                                 \
            if (is_before)                                                                         \
                search_low = (index) + 1;                                                          \
            else                                                                                   \
                search_high = (index);                                                             \
        }                                                                                          \
        (index) = search_low;                                                                      \
    } while (0)

#endif
