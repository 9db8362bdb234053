/* The texts are sorted by their first 16 bytes, those that tie by the next 16, and so on. */
#include "base/text_ranks.h"

#include "base/arithmetic.h"
#include "base/pages.h"
#include "base/sort.h"
#include "base/vec.h"

#include <endian.h>
#include <string.h>

enum {
    KEY_SIZE = 16
};

/* Rows whose texts agree in their first `depth` bytes. */
typedef struct tie {
    size_t first, count, depth;
} tie;

typedef MPD_VEC(tie) ties;

static void set_key(mpd_keyed_row *row, const char *text) {
    uint64_t key[2] = {0};
    memcpy(key, text, strnlen(text, KEY_SIZE));
    row->high = be64toh(key[0]);
    row->low = be64toh(key[1]);
}

/* Sorts the tie, and sets the rank of each text that differs from the one before it to 1. */
static bool split(const char *const *texts, mpd_keyed_row *all, tie part, uint32_t *ranks,
                  ties *pending) {
    mpd_keyed_row *rows = all + part.first;
    for (size_t i = 0; i < part.count; i++)
        set_key(&rows[i], texts[rows[i].index] + part.depth);
    if (!mpd_sort_keyed_rows(rows, part.count))
        return false;
    for (size_t first = 0, end = 0; first < part.count; first = end) {
        const char *text = texts[rows[first].index];
        bool are_one = true;
        for (; end < part.count && mpd_same_key(&rows[end], &rows[first]); end++)
            are_one &= texts[rows[end].index] == text;
        bool have_ended = (uint8_t)rows[first].low == 0;
        if (are_one || have_ended)
            ranks[rows[first].index] = 1;
        else if (!mpd_vec_push(pending,
                               (tie){part.first + first, end - first, part.depth + KEY_SIZE}))
            return false;
    }
    return true;
}

bool mpd_rank_texts(const char *const *texts, size_t count, uint32_t *ranks) {
    mpd_keyed_row *rows = count < MPD_NONE ? mpd_array_to_fill(mpd_keyed_row, count) : NULL;
    if (!rows)
        return false;
    size_t row_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = 0;
        if (texts[i])
            rows[row_count++].index = i;
    }
    ties pending = {0};
    bool done = split(texts, rows, (tie){0, row_count, 0}, ranks, &pending);
    while (done && pending.count)
        done = split(texts, rows, pending.items[--pending.count], ranks, &pending);
    for (size_t i = 1; i < row_count; i++)
        ranks[rows[i].index] += ranks[rows[i - 1].index];
    free(pending.items);
    free(rows);
    return done;
}
