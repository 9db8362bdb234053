/* Mangled names share long beginnings, which comparing them pair by pair would read again and
 * again. So runs of rows are sorted by the next 16 bytes of their names, until they are short. */
#include "pgo/record_order.h"

#include "base/sort.h"

#include <endian.h>
#include <string.h>

enum {
    STEP = 16,
    SHORT_RUN = 24
};

/* Rows whose names agree in their first `depth` bytes. */
typedef struct run {
    size_t first, count, depth;
} run;

typedef struct sorter {
    const mpd_pgo_row *rows;
    mpd_keyed_row *keys;
    MPD_VEC(run) runs; /* still to be sorted */
} sorter;

static bool precedes(const mpd_pgo_row *a, const mpd_pgo_row *b, size_t depth) {
    int order = strcmp(a->name + depth, b->name + depth);
    return order ? order < 0 : a->hash < b->hash;
}

static void sort_short_run(const sorter *self, run rows) {
    mpd_keyed_row *keys = self->keys + rows.first;
    for (size_t i = 1; i < rows.count; i++) {
        uint32_t moved = keys[i].index;
        size_t to = i;
        for (; to && precedes(&self->rows[moved], &self->rows[keys[to - 1].index], rows.depth);
             to--)
            keys[to].index = keys[to - 1].index;
        keys[to].index = moved;
    }
}

/* A name that has ended is followed by its hash. */
static void load_key(const sorter *self, mpd_keyed_row *key, size_t depth) {
    const mpd_pgo_row *row = &self->rows[key->index];
    uint64_t words[2] = {0};
    if (row->name_size >= depth + STEP)
        memcpy(words, row->name + depth, STEP);
    else
        memcpy(words, row->name + depth, row->name_size - depth);
    key->high = be64toh(words[0]);
    key->low = row->name_size == depth ? row->hash : be64toh(words[1]);
}

static bool split_run(sorter *self, run rows) {
    mpd_keyed_row *keys = self->keys + rows.first;
    for (size_t i = 0; i < rows.count; i++)
        load_key(self, &keys[i], rows.depth);
    if (!mpd_sort_keyed_rows(keys, rows.count))
        return false;
    for (size_t first = 0, end; first < rows.count; first = end) {
        for (end = first + 1; end < rows.count && keys[end].high == keys[first].high &&
                              keys[end].low == keys[first].low;)
            end++;
        size_t depth = MPD_MIN(rows.depth + STEP, self->rows[keys[first].index].name_size);
        if (end - first > 1 && depth > rows.depth &&
            !mpd_vec_push(&self->runs, (run){rows.first + first, end - first, depth}))
            return false;
    }
    return true;
}

bool mpd_pgo_order_records(const mpd_pgo_row *rows, size_t count, const mpd_pgo_record **out) {
    sorter self = {.rows = rows, .keys = mpd_new_array(mpd_keyed_row, count)};
    bool has_memory = self.keys && mpd_vec_push(&self.runs, (run){0, count, 0});
    for (uint32_t i = 0; has_memory && i < count; i++)
        self.keys[i].index = i;
    while (has_memory && self.runs.count) {
        run next = self.runs.items[--self.runs.count];
        if (next.count <= SHORT_RUN)
            sort_short_run(&self, next);
        else
            has_memory = split_run(&self, next);
    }
    for (size_t i = 0; has_memory && i < count; i++)
        out[i] = &rows[self.keys[i].index].total->record;
    free(self.keys);
    free(self.runs.items);
    return has_memory;
}
