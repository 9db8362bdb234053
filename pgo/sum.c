#include "pgo/sum.h"

#include "base/pages.h"
#include "base/random.h"
#include "base/sort.h"

#include <string.h>

/* One record on its way into its total. */
typedef struct addition {
    mpd_pgo_sum *sum;
    mpd_pgo_total *total;
    const mpd_pgo_record *from;
    uint64_t weight;
    const char *input;
    bool overflowed;
} addition;

static bool note_trouble(addition *self, mpd_pgo_trouble trouble, const char *input) {
    mpd_pgo_total *total = self->total;
    self->sum->has_troubles = true;
    if (!total->troubles) {
        total->troubles = mpd_arena_array(&self->sum->storage, const char *, MPD_PGO_TROUBLE_COUNT);
        if (!total->troubles)
            return false;
        memset(total->troubles, 0, MPD_PGO_TROUBLE_COUNT * sizeof *total->troubles);
    }
    if (!total->troubles[trouble] || strcmp(input, total->troubles[trouble]) < 0)
        total->troubles[trouble] = input;
    return true;
}

static void *zeroed(addition *self, size_t count, size_t item_size) {
    void *items = mpd_arena_alloc(&self->sum->storage, count, item_size);
    return items ? memset(items, 0, count * item_size) : NULL;
}

static inline uint64_t add_count(addition *self, uint64_t sum, uint64_t count, uint64_t most) {
    if (__builtin_mul_overflow(count, self->weight, &count) ||
        __builtin_add_overflow(sum, count, &sum) || sum > most) {
        self->overflowed = true;
        return most;
    }
    return sum;
}

/* As in LLVM, a count that is never added to stays as it is, even above the cap. */
static void add_counts(addition *self, bool is_new) {
    uint64_t *sums = (uint64_t *)self->total->record.counts;
    const uint64_t *counts = self->from->counts;
    size_t count = self->from->counter_count;
    if (mpd_pgo_is_pseudo(self->from) || (is_new && self->weight == 1)) {
        for (size_t i = 0; i < count; i++)
            sums[i] = MPD_MAX(sums[i], counts[i]);
        return;
    }
    for (size_t i = 0; i < count; i++)
        sums[i] = add_count(self, sums[i], counts[i], MPD_PGO_MAX_COUNT);
}

static bool add_bitmap(addition *self, bool is_new) {
    mpd_pgo_record *record = &self->total->record;
    size_t size = self->from->bitmap_size;
    if (size != record->bitmap_size && !is_new &&
        !note_trouble(self, MPD_PGO_BITMAP_MISMATCH,
                      size < record->bitmap_size ? self->input : self->total->input))
        return false;
    if (size > record->bitmap_size) {
        record->bitmap = zeroed(self, size, 1);
        record->bitmap_size = size;
        if (!record->bitmap)
            return false;
    }
    for (size_t i = 0; size == record->bitmap_size && i < size; i++)
        ((uint8_t *)record->bitmap)[i] |= self->from->bitmap[i];
    return true;
}

/* The value 0 stands once for each unknown target. Those are paired off by rank. */
static int by_value_then_rank(const void *left, const void *right) {
    const mpd_pgo_value *a = left;
    const mpd_pgo_value *b = right;
    return a->value != b->value ? MPD_ORDER(a->value, b->value) : MPD_ORDER(b->count, a->count);
}

static mpd_pgo_value *sorted_values(const mpd_pgo_site *site) {
    mpd_pgo_value *values = (mpd_pgo_value *)site->values;
    for (size_t i = 1; i < site->value_count; i++) {
        if (by_value_then_rank(&values[i - 1], &values[i]) > 0) {
            mpd_sort(values, site->value_count, sizeof *values, by_value_then_rank);
            break;
        }
    }
    return values;
}

/* A site has room up to the next power of two. */
static bool push_value(addition *self, mpd_pgo_site *site, mpd_pgo_value value) {
    size_t count = site->value_count;
    mpd_pgo_value *values = (mpd_pgo_value *)site->values;
    if ((count & (count - 1)) == 0) {
        values = mpd_arena_array(&self->sum->storage, mpd_pgo_value, count ? 2 * count : 1);
        if (!values)
            return false;
        if (count)
            memcpy(values, site->values, count * sizeof *values);
    }
    values[count] = (mpd_pgo_value){value.value, add_count(self, 0, value.count, UINT64_MAX)};
    *site = (mpd_pgo_site){values, count + 1};
    return true;
}

static bool add_site(addition *self, mpd_pgo_site *site, const mpd_pgo_site *from, bool is_new) {
    /* As in LLVM, a site that is never added to keeps the order of its values with equal counts. */
    const mpd_pgo_value *values = is_new && self->weight == 1 ? from->values : sorted_values(from);
    size_t known = site->value_count;
    sorted_values(site);
    for (size_t i = 0, at = 0; i < from->value_count; i++) {
        mpd_pgo_value *sums = (mpd_pgo_value *)site->values;
        while (at < known && sums[at].value < values[i].value)
            at++;
        if (at < known && sums[at].value == values[i].value) {
            sums[at].count = add_count(self, sums[at].count, values[i].count, UINT64_MAX);
            at++;
        } else if (!push_value(self, site, values[i])) {
            return false;
        }
    }
    if (!is_new && site->value_count > known)
        sorted_values(site);
    return true;
}

static bool add_sites(addition *self, size_t kind, bool is_new) {
    mpd_pgo_record *record = &self->total->record;
    size_t count = self->from->site_counts[kind];
    size_t had = record->site_counts[kind];
    if (count != had && !is_new &&
        !note_trouble(self, MPD_PGO_SITE_MISMATCH, count < had ? self->input : self->total->input))
        return false;
    if (count > had) {
        record->sites[kind] = zeroed(self, count, sizeof(mpd_pgo_site));
        record->site_counts[kind] = count;
        if (!record->sites[kind])
            return false;
    }
    mpd_pgo_site *sites = (mpd_pgo_site *)record->sites[kind];
    for (size_t i = 0; count >= had && i < count; i++) {
        const mpd_pgo_site *from = &self->from->sites[kind][i];
        if ((from->value_count || sites[i].value_count > 1) &&
            !add_site(self, &sites[i], from, count > had))
            return false;
    }
    return true;
}

/* Of records that cannot be added, the greater by this order stays. */
static int compare_shapes(const mpd_pgo_record *a, const mpd_pgo_record *b) {
    if (mpd_pgo_is_pseudo(a) != mpd_pgo_is_pseudo(b))
        return mpd_pgo_is_pseudo(a) ? -1 : 1;
    return MPD_ORDER(a->counter_count, b->counter_count);
}

static bool add_record(addition *self) {
    mpd_pgo_record *record = &self->total->record;
    int order = record->counts ? compare_shapes(self->from, record) : 1;
    if (order && record->counts &&
        !note_trouble(self, MPD_PGO_COUNTER_MISMATCH, order < 0 ? self->input : self->total->input))
        return false;
    if (order < 0)
        return true;
    bool is_new = order > 0;
    if (is_new) {
        size_t count = self->from->counter_count;
        *record = (mpd_pgo_record){.name = record->name,
                                   .guid = record->guid,
                                   .hash = record->hash,
                                   .counts = zeroed(self, count, sizeof(uint64_t)),
                                   .counter_count = count};
        self->total->input = self->input;
        if (!record->counts)
            return false;
    }
    add_counts(self, is_new);
    if (!add_bitmap(self, is_new))
        return false;
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++) {
        if (!add_sites(self, kind, is_new))
            return false;
    }
    return !self->overflowed || note_trouble(self, MPD_PGO_OVERFLOW, self->input);
}

static size_t first_slot(const mpd_pgo_sum *sum, uint64_t guid, uint64_t hash) {
    return mpd_scramble(mpd_scramble(hash, sum->seed) ^ guid, sum->seed) >> 32 &
           (sum->slot_count - 1);
}

void mpd_pgo_sum_prefetch(const mpd_pgo_sum *sum, const mpd_pgo_record *record) {
    if (sum->slots)
        __builtin_prefetch(&sum->slots[first_slot(sum, record->guid, record->hash)]);
}

static uint32_t *slot_for(const mpd_pgo_sum *sum, uint64_t guid, uint64_t hash) {
    for (size_t at = first_slot(sum, guid, hash);; at++) {
        uint32_t *slot = &sum->slots[at & (sum->slot_count - 1)];
        if (!*slot ||
            (sum->rows.items[*slot - 1].guid == guid && sum->rows.items[*slot - 1].hash == hash))
            return slot;
    }
}

const mpd_pgo_row *mpd_pgo_sum_search(mpd_pgo_sum *sum, uint64_t guid, uint64_t hash) {
    uint32_t number = sum->slots ? *slot_for(sum, guid, hash) : 0;
    if (number == 0)
        return NULL;
    sum->expected = number;
    return &sum->rows.items[number - 1];
}

static bool reserve_rows(mpd_pgo_sum *sum, size_t rows) {
    if (rows >= MPD_NONE / 2 || !mpd_vec_reserve(&sum->rows, rows - MPD_MIN(rows, sum->rows.count)))
        return false;
    if (rows <= sum->slot_count / 2)
        return true;
    size_t count = 32;
    while (count / 2 < rows)
        count *= 2;
    uint32_t *slots = mpd_new_array(uint32_t, count);
    if (!slots)
        return false;
    free(sum->slots);
    sum->slots = slots;
    sum->slot_count = count;
    sum->seed = mpd_random_seed();
    for (uint32_t i = 0; i < sum->rows.count; i++)
        *slot_for(sum, sum->rows.items[i].guid, sum->rows.items[i].hash) = i + 1;
    return true;
}

/* Only of the first records is it known that they are new. */
bool mpd_pgo_sum_expect(mpd_pgo_sum *sum, const mpd_pgo_record *records, size_t count) {
    enum {
        LONG_NAME = 1024 /* records may repeat a name, so its size must not count in full */
    };
    if (sum->rows.count == 0) {
        size_t name_bytes = 0, counters = 0;
        for (size_t i = 0; i < count; i++) {
            name_bytes += strnlen(records[i].name, LONG_NAME) + 8;
            counters += records[i].counter_count;
        }
        if (!mpd_vec_expect(&sum->rows, count) || !mpd_arena_expect(&sum->names, name_bytes) ||
            !mpd_arena_expect(&sum->totals, count * sizeof(mpd_pgo_total)) ||
            !mpd_arena_expect(&sum->storage, counters * sizeof(uint64_t)))
            return false;
    }
    return reserve_rows(sum, count);
}

static mpd_pgo_row *new_row(mpd_pgo_sum *sum, const mpd_pgo_record *record) {
    size_t size = strlen(record->name);
    mpd_pgo_row row = {.guid = record->guid,
                       .hash = record->hash,
                       .name = mpd_arena_copy(&sum->names, record->name, size),
                       .name_size = (uint32_t)size,
                       .total = mpd_arena_array(&sum->totals, mpd_pgo_total, 1)};
    if (!row.name || !row.total || !mpd_vec_push(&sum->rows, row))
        return NULL;
    *row.total = (mpd_pgo_total){.record = {.name = row.name, .guid = row.guid, .hash = row.hash}};
    return &sum->rows.items[sum->rows.count - 1];
}

static mpd_pgo_row *row_for(mpd_pgo_sum *sum, const mpd_pgo_record *record) {
    mpd_pgo_row *row = (mpd_pgo_row *)mpd_pgo_sum_find(sum, record->guid, record->hash);
    if (row || !reserve_rows(sum, sum->rows.count + 1))
        return row;
    row = new_row(sum, record);
    if (row)
        *slot_for(sum, record->guid, record->hash) = (uint32_t)sum->rows.count;
    return row;
}

static bool add_to_row(addition *self, mpd_pgo_row *row) {
    self->total = row ? row->total : NULL;
    if (!row || !add_record(self))
        return false;
    const mpd_pgo_record *record = &row->total->record;
    bool is_plain = mpd_pgo_has_only_counts(record) && record->counter_count <= UINT32_MAX;
    for (size_t i = 0; i < record->counter_count; i++)
        is_plain &= record->counts[i] <= MPD_PGO_MAX_COUNT;
    row->plain_count = is_plain ? (uint32_t)record->counter_count : 0;
    return true;
}

bool mpd_pgo_sum_add(mpd_pgo_sum *sum, const mpd_pgo_record *record, uint64_t weight,
                     const char *input) {
    addition self = {sum, NULL, record, weight, input, false};
    return add_to_row(&self, row_for(sum, record));
}

bool mpd_pgo_sum_increase(mpd_pgo_sum *sum, const mpd_pgo_increment *increments, size_t count,
                          uint64_t weight, const char *input) {
    enum {
        AHEAD = 8
    };
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * AHEAD < count) {
            __builtin_prefetch(&increments[i + 2 * AHEAD].total->record.counts);
            __builtin_prefetch(increments[i + AHEAD].total->record.counts);
            __builtin_prefetch(increments[i + AHEAD].counts);
        }
        addition self = {sum, increments[i].total, NULL, weight, input, false};
        uint64_t *sums = (uint64_t *)self.total->record.counts;
        for (size_t j = 0; j < self.total->record.counter_count; j++) {
            uint64_t added;
            memcpy(&added, (const char *)increments[i].counts + 8 * j, 8);
            sums[j] = add_count(&self, sums[j], added, MPD_PGO_MAX_COUNT);
        }
        if (self.overflowed && !note_trouble(&self, MPD_PGO_OVERFLOW, input))
            return false;
    }
    return true;
}

bool mpd_pgo_sum_add_total(mpd_pgo_sum *sum, const mpd_pgo_total *from) {
    addition self = {sum, NULL, &from->record, 1, from->input, false};
    if (!add_to_row(&self, row_for(sum, &from->record)))
        return false;
    for (int trouble = 0; from->troubles && trouble < MPD_PGO_TROUBLE_COUNT; trouble++) {
        if (from->troubles[trouble] &&
            !note_trouble(&self, (mpd_pgo_trouble)trouble, from->troubles[trouble]))
            return false;
    }
    return true;
}

bool mpd_pgo_sum_absorb(mpd_pgo_sum *sum, const mpd_pgo_sum *other) {
    for (size_t i = 0; i < other->rows.count; i++) {
        if (!mpd_pgo_sum_add_total(sum, other->rows.items[i].total))
            return false;
    }
    return true;
}

bool mpd_pgo_sum_append(mpd_pgo_sum *sum, const mpd_pgo_record *record) {
    addition self = {sum, NULL, record, 1, "", false};
    return add_to_row(&self, new_row(sum, record));
}

void mpd_pgo_sum_free(mpd_pgo_sum *sum) {
    free(sum->rows.items);
    free(sum->slots);
    mpd_arena_free(&sum->totals);
    mpd_arena_free(&sum->names);
    mpd_arena_free(&sum->storage);
    *sum = (mpd_pgo_sum){0};
}
