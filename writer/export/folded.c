/* Folded stacks. Contexts that differ only in lines or columns become one line, so lines are summed
 * in a table. A table that outgrows its budget is dealt into bins by a hash of each stack. Equal
 * stacks then share a bin, and the bins are summed and written one at a time. */
#include "base/bins.h"
#include "base/cursor.h"
#include "summary/context_rows.h"
#include "summary/stack_keys.h"
#include "writer/export/formats.h"

#include <xxhash.h>

enum {
    TABLE_BUDGET = 16 << 20,
    LINE_OVERHEAD = 80, /* the table's bytes for a line, besides its stack */
    CONTEXTS_IN_A_BIN = 32 << 10,
    MAX_BINS = 4096
};

/* Lines are written in the order in which the ranking sorts the best of their contexts. */
typedef struct rank {
    uint64_t key, bytes, serial;
} rank;

typedef struct line {
    rank best;
    uint64_t sum;
    uint32_t stack;
} line;

typedef struct folder {
    mpd_exporter *exporter;
    mpd_stack_keys speller;
    mpd_intern stacks; /* of name numbers, leaf first; they number the lines */
    MPD_VEC(line) lines;
    size_t table_size;
    mpd_bins bins; /* not started while everything fits in the table */
    mpd_buffer bytes;
} folder;

static uint32_t name_frame(void *user, const mpd_frame *frame) {
    mpd_exporter *exporter = user;
    return mpd_export_name(exporter,
                           mpd_profile_find_function(exporter->ranking->profile, frame->function));
}

static uint32_t name_missing(void *exporter, const char *name) {
    return mpd_export_string(exporter, name);
}

static int compare_ranks(const void *left, const void *right) {
    const rank *a = left, *b = right;
    if (a->key != b->key)
        return MPD_ORDER(b->key, a->key);
    return a->bytes != b->bytes ? MPD_ORDER(b->bytes, a->bytes) : MPD_ORDER(a->serial, b->serial);
}

static bool add_line(folder *self, const mpd_u32s *names, rank best, uint64_t value) {
    size_t size = names->count * sizeof *names->items;
    uint32_t stack = mpd_intern_add(&self->stacks, names->items, size);
    if (stack == MPD_NONE)
        return false;
    if (stack == self->lines.count) {
        self->table_size += size + LINE_OVERHEAD;
        return mpd_vec_push(&self->lines, (line){best, value, stack});
    }
    line *known = &self->lines.items[stack];
    known->sum = mpd_add_saturating(known->sum, value);
    if (compare_ranks(&best, &known->best) < 0)
        known->best = best;
    return true;
}

static void clear_table(folder *self) {
    mpd_intern_free(&self->stacks);
    self->lines.count = self->table_size = 0;
}

static mpd_status deal_table(folder *self, mpd_error *err) {
    size_t contexts = self->exporter->ranking->row_count;
    if (!self->bins.count)
        MPD_TRY(
            mpd_bins_start(&self->bins, MPD_MIN(contexts / CONTEXTS_IN_A_BIN + 2, MAX_BINS), err));
    mpd_buffer *bytes = &self->bytes;
    for (size_t i = 0; i < self->lines.count; i++) {
        const line *each = &self->lines.items[i];
        const mpd_interned *stack = &self->stacks.keys.items[i];
        const uint32_t *names = stack->data;
        size_t count = stack->size / sizeof *names;
        bytes->count = 0;
        mpd_put_varint(bytes, count);
        for (size_t depth = 0; depth < count; depth++)
            mpd_put_varint(bytes, names[depth]);
        MPD_TRY_ALLOC(!bytes->failed, err);
        size_t bin = XXH3_64bits(bytes->items, bytes->count) % self->bins.count;
        const uint64_t figures[] = {each->best.key, each->best.bytes, each->best.serial, each->sum};
        for (size_t figure = 0; figure < MPD_COUNT_OF(figures); figure++)
            mpd_put_varint(bytes, figures[figure]);
        MPD_TRY_ALLOC(!bytes->failed, err);
        MPD_TRY(mpd_bins_add(&self->bins, bin, bytes->items, bytes->count, err));
    }
    clear_table(self);
    return MPD_OK;
}

static mpd_status sum_bin(folder *self, size_t bin, mpd_error *err) {
    MPD_TRY(mpd_bins_take(&self->bins, bin, &self->bytes, err));
    mpd_cursor cursor =
        mpd_cursor_over(self->bytes.items, self->bytes.count, "the scratch file", err);
    mpd_u32s *names = &self->speller.key;
    while (cursor.status == MPD_OK && mpd_cursor_left(&cursor)) {
        size_t count = mpd_cursor_varint_count(&cursor, 1);
        names->count = 0;
        MPD_TRY_ALLOC(mpd_vec_reserve(names, count), err);
        while (names->count < count)
            names->items[names->count++] =
                mpd_cursor_varint_below(&cursor, self->exporter->strings.keys.count, "a name");
        rank best;
        best.key = mpd_cursor_varint(&cursor);
        best.bytes = mpd_cursor_varint(&cursor);
        best.serial = mpd_cursor_varint(&cursor);
        MPD_TRY_ALLOC(add_line(self, names, best, mpd_cursor_varint(&cursor)), err);
    }
    return cursor.status;
}

static mpd_status add_context(void *user, const mpd_row_sums *summed, mpd_error *err) {
    folder *self = user;
    uint64_t value = mpd_export_value_of(&summed->row, self->exporter->options.value);
    if (value == 0)
        return MPD_OK;
    rank place = {summed->key, summed->row.bytes, summed->serial};
    MPD_TRY_ALLOC(mpd_stack_keys_make(&self->speller, &summed->row) &&
                      add_line(self, &self->speller.key, place, value),
                  err);
    return self->table_size < TABLE_BUDGET ? MPD_OK : deal_table(self, err);
}

static bool add_unattributed(folder *self, size_t index) {
    mpd_exporter *exporter = self->exporter;
    const mpd_unattributed *row = &exporter->options.unattributed[index];
    mpd_rank_row figures = {.allocations = row->allocations, .bytes = row->bytes};
    uint64_t value = mpd_export_value_of(&figures, exporter->options.value);
    uint32_t names[3];
    mpd_u32s stack = {.items = names, .count = mpd_export_unattributed(exporter, row, names)};
    return stack.count && (value == 0 || add_line(self, &stack, (rank){.serial = index}, value));
}

static void put_name(mpd_buffer *out, const char *name) {
    for (const char *semicolon; (semicolon = strchr(name, ';')); name = semicolon + 1) {
        mpd_put(out, name, (size_t)(semicolon - name));
        mpd_put_text(out, "\\x3b");
    }
    mpd_put_text(out, name);
}

static mpd_status write_line(mpd_exporter *exporter, const mpd_interned *stack, uint64_t sum) {
    mpd_buffer *out = &exporter->sink.pending;
    const uint32_t *names = stack->data;
    for (size_t depth = stack->size / sizeof *names; depth-- > 0;) {
        put_name(out, exporter->strings.keys.items[names[depth]].data);
        mpd_put(out, depth ? ";" : " ", 1);
        MPD_TRY(mpd_sink_drain(&exporter->sink));
    }
    mpd_put_decimal(out, sum);
    mpd_put_text(out, "\n");
    return MPD_OK;
}

/* Leaves the table empty. */
static mpd_status write_table(folder *self) {
    mpd_sort(self->lines.items, self->lines.count, sizeof(line), compare_ranks);
    for (size_t i = 0; i < self->lines.count; i++) {
        const line *each = &self->lines.items[i];
        MPD_TRY(write_line(self->exporter, &self->stacks.keys.items[each->stack], each->sum));
    }
    clear_table(self);
    return MPD_OK;
}

static mpd_status fold(folder *self, mpd_error *err) {
    const mpd_export_options *options = &self->exporter->options;
    MPD_TRY(
        mpd_each_row_sums(self->exporter->ranking, options->ignore_limit, add_context, self, err));
    MPD_TRY(self->bins.count ? deal_table(self, err) : write_table(self));
    for (size_t bin = 0; bin < self->bins.count; bin++) {
        MPD_TRY(sum_bin(self, bin, err));
        MPD_TRY(write_table(self));
    }
    for (size_t i = 0; i < options->unattributed_count; i++)
        MPD_TRY_ALLOC(add_unattributed(self, i), err);
    return write_table(self);
}

mpd_status mpd_export_folded(mpd_exporter *self, mpd_error *err) {
    folder lines = {.exporter = self,
                    .speller = {.ranking = self->ranking,
                                .number = name_frame,
                                .user = self,
                                .number_missing = name_missing}};
    mpd_status status = fold(&lines, err);
    mpd_stack_keys_free(&lines.speller);
    mpd_intern_free(&lines.stacks);
    mpd_bins_free(&lines.bins);
    free(lines.lines.items);
    free(lines.bytes.items);
    return status;
}
