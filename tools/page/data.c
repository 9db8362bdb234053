#include "tools/page/data.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    MAX_PACKED_SIZE = 3500000, /* with base64 and the page around it, under 5 MB */
    MAX_CONTEXTS = 200000,     /* these two bound the browser's time and memory */
    MAX_FRAMES = 24000000,
    CHUNK_SIZE = 1 << 14
};

/* Numbers things from 0 in order of first use. */
typedef struct numbering {
    uint32_t *numbers; /* for each thing, its number plus one */
    uint32_t *things;
    uint32_t count;
} numbering;

typedef struct packer {
    const view *from;
    const mpd_rank_row **rows;
    size_t row_count;
    numbering calls, functions;
    z_stream stream;
    unsigned char pending[CHUNK_SIZE], overflow[CHUNK_SIZE];
    size_t pending_size;
    bool out_of_memory;
} packer;

static bool numbering_start(numbering *self, size_t thing_count) {
    self->numbers = calloc(2 * thing_count + 1, sizeof *self->numbers);
    self->things = self->numbers ? self->numbers + thing_count : NULL;
    return self->numbers != NULL;
}

static uint32_t number_of(numbering *self, uint32_t thing) {
    if (!self->numbers[thing]) {
        self->things[self->count++] = thing;
        self->numbers[thing] = self->count;
    }
    return self->numbers[thing] - 1;
}

/* Output past the limit is only counted, which tells how much too large it is. */
static void compress_pending(packer *self, int flush) {
    self->stream.next_in = self->pending;
    self->stream.avail_in = (uInt)self->pending_size;
    do {
        if (self->stream.avail_out == 0) {
            self->stream.next_out = self->overflow;
            self->stream.avail_out = sizeof self->overflow;
        }
    } while (deflate(&self->stream, flush) == Z_OK && self->stream.avail_out == 0);
    self->pending_size = 0;
}

static void put_byte(packer *self, unsigned byte) {
    if (self->pending_size == sizeof self->pending)
        compress_pending(self, Z_NO_FLUSH);
    self->pending[self->pending_size++] = (unsigned char)byte;
}

static void put_number(packer *self, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        put_byte(self, (unsigned)value | 0x80);
    put_byte(self, (unsigned)value);
}

static void put_float(packer *self, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    for (int shift = 0; shift < 32; shift += 8)
        put_byte(self, bits >> shift);
}

static void put_text(packer *self, const char *text) {
    size_t size = mpd_escape(NULL, 0, text);
    char *escaped = malloc(size + 1);
    self->out_of_memory |= !escaped;
    if (!escaped)
        return;
    mpd_escape(escaped, size + 1, text);
    put_number(self, size);
    for (size_t i = 0; i < size; i++)
        put_byte(self, (unsigned char)escaped[i]);
    free(escaped);
}

static uint32_t function_number(packer *self, const mpd_frame *frame) {
    glossary *names = self->from->glossary;
    return number_of(&self->functions,
                     (uint32_t)(glossary_find(names, frame->function) - names->functions.items));
}

/* Returns the number of calls in all stacks. */
static size_t number_everything(packer *self) {
    size_t total = 0, frame_count;
    for (size_t row = 0; row < self->row_count; row++) {
        for (size_t i = 0; i < self->rows[row]->call_count; i++, total++)
            number_of(&self->calls, self->rows[row]->calls[i]);
    }
    for (size_t call = 0; call < self->calls.count; call++) {
        const mpd_frame *frames =
            mpd_ranking_call(self->from->ranking, self->calls.things[call], &frame_count);
        for (size_t i = 0; i < frame_count; i++)
            function_number(self, &frames[i]);
    }
    return total;
}

static void put_functions(packer *self) {
    glossary *names = self->from->glossary;
    put_number(self, self->functions.count);
    for (size_t i = 0; i < self->functions.count; i++) {
        const mpd_function *function = &names->functions.items[self->functions.things[i]].about;
        put_text(self, glossary_label(names, function->guid));
        put_text(self, function->file ? function->file : "");
        put_number(self, function->line);
        put_number(self, glossary_distance(names, function->guid));
    }
}

static void put_calls(packer *self) {
    put_number(self, self->calls.count);
    for (size_t call = 0; call < self->calls.count; call++) {
        size_t frame_count;
        const mpd_frame *frames =
            mpd_ranking_call(self->from->ranking, self->calls.things[call], &frame_count);
        put_number(self, frame_count);
        for (size_t i = 0; i < frame_count; i++) {
            put_number(self, function_number(self, &frames[i]));
            put_number(self, frames[i].line_offset);
            put_number(self, frames[i].is_inline);
        }
    }
}

static size_t shared_at_leaf(const mpd_rank_row *a, const mpd_rank_row *b) {
    size_t shared = 0;
    while (shared < a->call_count && shared < b->call_count && a->calls[shared] == b->calls[shared])
        shared++;
    return shared;
}

static int compare_stacks(const void *left, const void *right) {
    const mpd_rank_row *a = *(const mpd_rank_row *const *)left;
    const mpd_rank_row *b = *(const mpd_rank_row *const *)right;
    size_t shared = shared_at_leaf(a, b);
    if (shared == a->call_count || shared == b->call_count)
        return (a->call_count > shared) - (b->call_count > shared);
    return a->calls[shared] < b->calls[shared] ? -1 : 1;
}

/* The part of a row's stack that the previous row does not supply. */
typedef struct stretch {
    size_t start, end;
} stretch;

static stretch unshared_calls(const packer *self, size_t index) {
    const mpd_rank_row *row = self->rows[index];
    if (index == 0)
        return (stretch){0, row->call_count};
    const mpd_rank_row *previous = self->rows[index - 1];
    stretch own = {shared_at_leaf(previous, row), row->call_count};
    for (size_t other = previous->call_count;
         other > 0 && own.end > own.start && previous->calls[other - 1] == row->calls[own.end - 1];
         other--)
        own.end--;
    return own;
}

static void put_contexts(packer *self) {
    for (size_t row = 0; row < self->row_count; row++) {
        stretch own = unshared_calls(self, row);
        put_number(self, own.start);
        put_number(self, own.end - own.start);
        put_number(self, self->rows[row]->call_count - own.end);
    }
    for (size_t row = 0; row < self->row_count; row++) {
        for (stretch own = unshared_calls(self, row); own.start < own.end; own.start++)
            put_number(self, number_of(&self->calls, self->rows[row]->calls[own.start]));
    }
    for (size_t row = 0; row < self->row_count; row++)
        put_number(self, self->rows[row]->bytes);
    for (size_t row = 0; row < self->row_count; row++)
        put_number(self, self->rows[row]->allocations);
    for (size_t row = 0; row < self->row_count; row++)
        put_float(self, self->rows[row]->lifetime_ms);
    for (size_t row = 0; row < self->row_count; row++)
        put_float(self, self->rows[row]->density);
}

static void put_everything(packer *self, size_t row_count) {
    for (size_t i = 0; i < row_count; i++) {
        const mpd_rank_row *row = mpd_ranking_row(self->from->ranking, i);
        if (row->call_count)
            self->rows[self->row_count++] = row;
    }
    qsort(self->rows, self->row_count, sizeof(const mpd_rank_row *), compare_stacks);
    size_t call_total = number_everything(self);
    put_number(self, self->row_count);
    put_functions(self);
    put_calls(self);
    put_number(self, call_total);
    put_contexts(self);
    compress_pending(self, Z_FINISH);
}

/* Sets the size that the rows take, even if that is more than there is room for. */
static bool pack_rows(page_data *out, const view *from) {
    packer self = {.from = from, .rows = calloc(out->row_count + 1, sizeof(const mpd_rank_row *))};
    bool started = self.rows &&
                   numbering_start(&self.calls, mpd_ranking_call_count(from->ranking)) &&
                   numbering_start(&self.functions, from->glossary->functions.count) &&
                   deflateInit(&self.stream, Z_DEFAULT_COMPRESSION) == Z_OK;
    if (started) {
        self.stream.next_out = out->bytes;
        self.stream.avail_out = MAX_PACKED_SIZE;
        put_everything(&self, out->row_count);
        out->size = self.stream.total_out;
        deflateEnd(&self.stream);
    }
    free((void *)self.rows);
    free(self.calls.numbers);
    free(self.functions.numbers);
    return started && !self.out_of_memory;
}

static size_t rows_within_limits(const mpd_ranking *ranking, size_t limit) {
    size_t count = 0, frames = 0;
    for (const mpd_rank_row *row; (row = mpd_ranking_row(ranking, count)); count++) {
        for (size_t i = 0, frame_count; i < row->call_count; i++) {
            mpd_ranking_call(ranking, row->calls[i], &frame_count);
            frames += frame_count;
        }
        if (count == limit || count == MAX_CONTEXTS || frames > MAX_FRAMES)
            break;
    }
    return count;
}

bool pack_page_data(page_data *out, const view *from, size_t limit) {
    *out = (page_data){malloc(MAX_PACKED_SIZE), 0, rows_within_limits(from->ranking, limit)};
    while (out->bytes && pack_rows(out, from)) {
        if (out->size <= MAX_PACKED_SIZE)
            return true;
        /* Aim a tenth low: fewer contexts have less to share. */
        out->row_count = out->row_count * (MAX_PACKED_SIZE / 10 * 9) / out->size;
    }
    return false;
}
