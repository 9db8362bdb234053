/* A radix sort that starts with the most significant digit. Each pass spreads the rows over the
 * range that their keys really span, so most tables take two passes however wide their keys are. */
#include "base/arithmetic.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

enum {
    INSERTION_SORT_LIMIT = 16,
    WIDEST_DIGIT = 11,
    ROWS_WORTH_A_THREAD = 4096
};

typedef struct digit_rule {
    bool is_high;
    unsigned shift;
    uint64_t least;
    size_t count; /* of digits */
} digit_rule;

static inline bool is_before(const mpd_keyed_row *a, const mpd_keyed_row *b) {
    return ((mpd_u128)a->high << 64 | a->low) < ((mpd_u128)b->high << 64 | b->low);
}

static inline size_t digit_of(const mpd_keyed_row *row, digit_rule rule) {
    return ((rule.is_high ? row->high : row->low) - rule.least) >> rule.shift;
}

/* `value` is not 0. */
static unsigned width_of(uint64_t value) {
    return 64 - (unsigned)__builtin_clzll(value);
}

static bool is_sorted(const mpd_keyed_row *rows, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (is_before(&rows[i], &rows[i - 1]))
            return false;
    }
    return true;
}

/* `to` may be `from`. */
static void insertion_sort(const mpd_keyed_row *from, mpd_keyed_row *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        mpd_keyed_row moving = from[i];
        size_t place = i;
        for (; place > 0 && is_before(&moving, &to[place - 1]); place--)
            to[place] = to[place - 1];
        to[place] = moving;
    }
}

/* The rows' keys are not all equal. */
static digit_rule choose_digit(const mpd_keyed_row *rows, size_t count) {
    mpd_keyed_row least = rows[0], greatest = rows[0];
    for (size_t i = 1; i < count; i++) {
        least.high = MPD_MIN(least.high, rows[i].high);
        least.low = MPD_MIN(least.low, rows[i].low);
        greatest.high = MPD_MAX(greatest.high, rows[i].high);
        greatest.low = MPD_MAX(greatest.low, rows[i].low);
    }
    bool is_high = least.high != greatest.high;
    uint64_t span = is_high ? greatest.high - least.high : greatest.low - least.low;
    unsigned width = MPD_MIN(width_of(count), WIDEST_DIGIT);
    unsigned shift = MPD_MAX(width_of(span), width) - width;
    return (digit_rule){is_high, shift, is_high ? least.high : least.low, (span >> shift) + 1};
}

/* It is not inlined, so that its counts stay out of the frames of the recursion. */
__attribute__((noinline)) static void spread(const mpd_keyed_row *from, mpd_keyed_row *to,
                                             size_t count, digit_rule rule) {
    size_t next[(1 << WIDEST_DIGIT) + 1];
    memset(next, 0, (rule.count + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[digit_of(&from[i], rule) + 1]++;
    for (size_t digit = 1; digit < rule.count; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[digit_of(&from[i], rule)]++] = from[i];
}

/* Leaves the sorted rows at `result`, which is `rows` or `spare`. Each level takes at least five
 * bits of the key, which bounds the depth. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void sort_part(mpd_keyed_row *rows, mpd_keyed_row *spare, mpd_keyed_row *result,
                      size_t count) {
    if (count <= INSERTION_SORT_LIMIT || is_sorted(rows, count)) {
        insertion_sort(rows, result, count);
        return;
    }
    digit_rule rule = choose_digit(rows, count);
    spread(rows, spare, count, rule);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t digit = digit_of(&spare[first], rule);
        while (end < count && digit_of(&spare[end], rule) == digit)
            end++;
        sort_part(spare + first, rows + first, result + first, end - first);
    }
}

/* Threads sort a run of rows each, and then merge the runs in pairs until one is left. */
typedef struct sorted_runs {
    mpd_keyed_row *rows, *from, *to;
    size_t run_size;
} sorted_runs;

static mpd_status sort_run(void *user, size_t first, size_t end, unsigned worker, mpd_error *err) {
    (void)worker, (void)err;
    const sorted_runs *self = user;
    mpd_keyed_row *spare = self->rows == self->from ? self->to : self->from;
    sort_part(self->rows + first, spare + first, self->from + first, end - first);
    return MPD_OK;
}

static mpd_status merge_runs(void *user, size_t first, size_t end, unsigned worker,
                             mpd_error *err) {
    (void)worker, (void)err;
    const sorted_runs *self = user;
    const mpd_keyed_row *left = self->from + first, *right_end = self->from + end;
    const mpd_keyed_row *left_end = left + MPD_MIN(self->run_size, end - first), *right = left_end;
    mpd_keyed_row *to = self->to + first;
    while (left < left_end && right < right_end) {
        bool takes_right = is_before(right, left);
        *to++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(to, left, (size_t)(left_end - left) * sizeof *to);
    memcpy(to + (left_end - left), right, (size_t)(right_end - right) * sizeof *to);
    return MPD_OK;
}

bool mpd_sort_keyed_rows_on(unsigned threads, mpd_keyed_row *rows, size_t count) {
    if (is_sorted(rows, count))
        return true;
    mpd_keyed_row *spare = mpd_array_to_fill(mpd_keyed_row, count);
    if (!spare)
        return false;
    size_t run_size = MPD_MAX(count / MPD_MAX(threads, 1) + 1, ROWS_WORTH_A_THREAD);
    bool has_odd_rounds = false;
    for (size_t size = run_size; size < count; size *= 2)
        has_odd_rounds = !has_odd_rounds;
    sorted_runs runs = {rows, has_odd_rounds ? spare : rows, has_odd_rounds ? rows : spare,
                        run_size};
    mpd_parallel_slices(count, run_size, threads, sort_run, &runs, NULL);
    for (; runs.run_size < count; runs = (sorted_runs){rows, runs.to, runs.from, 2 * runs.run_size})
        mpd_parallel_slices(count, 2 * runs.run_size, threads, merge_runs, &runs, NULL);
    free(spare);
    return true;
}

bool mpd_sort_keyed_rows(mpd_keyed_row *rows, size_t count) {
    return mpd_sort_keyed_rows_on(1, rows, count);
}
