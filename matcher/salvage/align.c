/* Myers' greedy algorithm takes quadratic time for lists that differ much. Its pairs are also those
 * of a walk back through the table of longest common subsequences that skips an item of B wherever
 * it can, and otherwise one of A. That table can be computed 64 cells at a time: in the row for the
 * first X items of A, bit Y is clear if item Y of B makes the subsequence longer.
 *
 * Only a band around the diagonal is computed, which widens until no path outside it can be as
 * short. Of each block of rows only the first is kept; the walk computes the others again. */
#include "matcher/salvage/align.h"

#include "base/map.h"
#include "base/search.h"
#include "base/sort.h"

#include <string.h>

#define MAX_WORDS ((uint64_t)1 << 31)

enum {
    BLOCK_ROWS = 512,
    FIRST_SLACK = 256
};

/* Where an item is among 64 neighbours in B. */
typedef struct occurrence {
    uint64_t item, bits;
    size_t word;
} occurrence;

/* The words of a row that one block computes. */
typedef struct window {
    size_t first, end;
} window;

typedef struct alignment {
    const mpd_u64s *a, *b;
    MPD_VEC(occurrence) occurrences;
    size_t slack; /* how far the band reaches past the diagonals of the table's two corners */
    size_t width; /* of the widest window */
    uint64_t *row;
    uint64_t *first_rows, *block; /* windows, `width` apart */
} alignment;

static size_t words_for(size_t bits) {
    return (bits + 63) / 64;
}

static int compare_occurrences(const void *left, const void *right) {
    const occurrence *a = left, *b = right;
    return a->item != b->item ? MPD_ORDER(a->item, b->item) : MPD_ORDER(a->word, b->word);
}

static bool list_occurrences(alignment *self) {
    for (size_t y = 0; y < self->b->count; y++) {
        occurrence one = {self->b->items[y], (uint64_t)1 << y % 64, y / 64};
        if (!mpd_vec_push(&self->occurrences, one))
            return false;
    }
    occurrence *all = self->occurrences.items;
    size_t kept = 0;
    mpd_sort(all, self->occurrences.count, sizeof *all, compare_occurrences);
    for (size_t i = 0; i < self->occurrences.count; i++) {
        if (kept && compare_occurrences(&all[kept - 1], &all[i]) == 0)
            all[kept - 1].bits |= all[i].bits;
        else
            all[kept++] = all[i];
    }
    self->occurrences.count = kept;
    return true;
}

static size_t surplus(const mpd_u64s *list, const mpd_u64s *other) {
    return list->count - MPD_MIN(list->count, other->count);
}

static window window_of(const alignment *self, size_t block) {
    size_t x = block * BLOCK_ROWS;
    size_t first = x - MPD_MIN(x, surplus(self->a, self->b) + self->slack + 1);
    size_t end = x + BLOCK_ROWS + surplus(self->b, self->a) + self->slack + 1;
    return (window){first / 64, words_for(MPD_MIN(end, self->b->count))};
}

static const occurrence *first_from(const alignment *self, uint64_t item, size_t word) {
    const occurrence *all = self->occurrences.items, sought = {.item = item, .word = word};
    size_t index = 0;
    MPD_SEARCH(index, 0, self->occurrences.count, compare_occurrences(&all[index], &sought) < 0);
    return &all[index];
}

/* Gives the carry into the next word. */
static inline bool add_matches(uint64_t *word, uint64_t matches, bool carry) {
    uint64_t sum = 0;
    bool overflows = __builtin_add_overflow(*word, *word & matches, &sum);
    overflows |= __builtin_add_overflow(sum, carry, &sum);
    *word = sum | (*word & ~matches);
    return overflows;
}

/* Turns the window of a row into that of the next. */
static void advance(const alignment *self, uint64_t item, window part, uint64_t *words) {
    const occurrence *end = first_from(self, item, part.end);
    size_t word = part.first;
    bool carry = false;
    for (const occurrence *next = first_from(self, item, part.first); next < end; next++) {
        for (; word < next->word && carry; word++)
            carry = add_matches(&words[word - part.first], 0, carry);
        carry = add_matches(&words[next->word - part.first], next->bits, carry);
        word = next->word + 1;
    }
    for (; word < part.end && carry; word++)
        carry = add_matches(&words[word - part.first], 0, carry);
}

static void copy_window(uint64_t *to, const uint64_t *from, window part) {
    memcpy(to, from, (part.end - part.first) * sizeof *to);
}

/* Gives the length of the longest common subsequence within the band. */
static size_t fill_band(alignment *self) {
    size_t words = words_for(self->b->count), length = 0;
    memset(self->row, 0xff, words * sizeof *self->row);
    for (size_t x = 0; x < self->a->count; x++) {
        window part = window_of(self, x / BLOCK_ROWS);
        uint64_t *inside = self->row + part.first;
        if (x % BLOCK_ROWS == 0)
            copy_window(self->first_rows + x / BLOCK_ROWS * self->width, inside, part);
        advance(self, self->a->items[x], part, inside);
    }
    for (size_t word = 0; word < words; word++)
        length += (size_t)__builtin_popcountll(~self->row[word]);
    return length;
}

static void walk_back(alignment *self, uint32_t *partners) {
    for (size_t x = self->a->count, y = self->b->count; x && y;) {
        size_t block = (x - 1) / BLOCK_ROWS, first_x = block * BLOCK_ROWS;
        window part = window_of(self, block);
        uint64_t *row = self->block;
        copy_window(row, self->first_rows + block * self->width, part);
        for (size_t i = first_x; i < x; i++, row += self->width) {
            copy_window(row + self->width, row, part);
            advance(self, self->a->items[i], part, row + self->width);
        }
        while (x > first_x && y) {
            const uint64_t *word = row + ((y - 1) / 64 - part.first);
            uint64_t bit = (uint64_t)1 << (y - 1) % 64;
            if (*word & bit) {
                y--;
                continue;
            }
            x--;
            row -= self->width;
            if (*(word - self->width) & bit)
                partners[x] = (uint32_t)--y;
        }
    }
}

static mpd_status widen_band(alignment *self, mpd_error *err) {
    const mpd_u64s *a = self->a, *b = self->b;
    self->slack = self->slack ? self->slack * 4 : FIRST_SLACK;
    size_t cells = BLOCK_ROWS + surplus(a, b) + surplus(b, a) + 2 * (self->slack + 1);
    self->width = MPD_MIN(words_for(cells) + 1, words_for(b->count));
    if ((uint64_t)a->count * self->width > MAX_WORDS)
        return mpd_fail(err, MPD_E_LIMIT,
                        "cannot salvage a function with %zu calls in the profile and %zu in the "
                        "module: they differ too much",
                        a->count, b->count);
    free(self->first_rows);
    free(self->block);
    self->first_rows = mpd_new_array(uint64_t, (a->count / BLOCK_ROWS + 1) * self->width);
    self->block = mpd_new_array(uint64_t, (MPD_MIN(a->count, BLOCK_ROWS) + 1) * self->width);
    MPD_TRY_ALLOC(self->first_rows && self->block, err);
    return MPD_OK;
}

static mpd_status search(alignment *self, uint32_t *partners, mpd_error *err) {
    self->row = mpd_new_array(uint64_t, words_for(self->b->count));
    MPD_TRY_ALLOC(self->row && list_occurrences(self), err);
    /* A path that leaves the band skips more than `slack` items even of the shorter list. */
    do
        MPD_TRY(widen_band(self, err));
    while (fill_band(self) + self->slack < MPD_MIN(self->a->count, self->b->count));
    walk_back(self, partners);
    return MPD_OK;
}

mpd_status mpd_align(const mpd_u64s *a, const mpd_u64s *b, mpd_u32s *partners, mpd_error *err) {
    partners->count = 0;
    for (size_t i = 0; i < a->count; i++)
        MPD_TRY_ALLOC(mpd_vec_push(partners, MPD_NONE), err);
    if (!a->count || !b->count)
        return MPD_OK;
    alignment self = {.a = a, .b = b};
    mpd_status status = search(&self, partners->items, err);
    free(self.occurrences.items);
    free(self.row);
    free(self.first_rows);
    free(self.block);
    return status;
}
