/* Integer operations that cannot overflow. */
#ifndef MPD_BASE_ARITHMETIC_H
#define MPD_BASE_ARITHMETIC_H

#include <stddef.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 mpd_u128;

/* In place of an index: there is none. */
#define MPD_NONE UINT32_MAX

#define MPD_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MPD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MPD_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, as qsort wants. */
#define MPD_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline uint64_t mpd_add_saturating(uint64_t a, uint64_t b) {
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t mpd_multiply_saturating(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* `sum` plus `weight` copies of `value`, saturating. */
static inline uint64_t mpd_add_copies(uint64_t sum, uint64_t value, uint64_t weight) {
    return mpd_add_saturating(sum, mpd_multiply_saturating(value, weight));
}

static inline uint64_t mpd_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

/* Small differences of either sign become small numbers. */
static inline uint64_t mpd_zigzag(uint64_t difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t mpd_unzigzag(uint64_t coded) {
    return coded >> 1 ^ (0 - (coded & 1));
}

/* Spreads the bits of `value` over the whole result. */
static inline uint64_t mpd_scramble(uint64_t value, uint64_t seed) {
    mpd_u128 product = (mpd_u128)(value ^ seed) * 0x9e3779b97f4a7c15U;
    uint64_t folded = (uint64_t)product ^ (uint64_t)(product >> 64);
    return folded * (seed | 1);
}

/* The greatest power of two that divides the number; 0 for 0. */
static inline uint64_t mpd_lowest_bit(uint64_t number) {
    return number & (0 - number);
}

#endif
