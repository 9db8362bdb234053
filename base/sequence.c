/* A radix sort in place, which compares no shared prefix twice. Its digit is as many items as fit
 * into 64 bits, kept beside the sequences, whose own items are all over memory. Each pass deals a
 * partition into buckets over the range that its digits span. */
#include "base/sequence.h"

#include "base/arithmetic.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "base/vec.h"

#include <string.h>

enum {
    INSERTION_SORT_LIMIT = 20,
    BUCKET_BITS = 8,
    LEAST_JOB_SIZE = 2048,
    DIGITS_AT_ONCE = 16384
};

/* Sequences that agree in their first `depth` items. */
typedef struct partition {
    size_t first, count;
    uint32_t depth;
    bool has_digits;
} partition;

typedef struct sorter {
    mpd_sequence *sequences;
    uint64_t *digits;
    unsigned item_bits, digit_size;
    MPD_VEC(partition) jobs;
    partition filling; /* whose digits are being made in parallel */
} sorter;

/* 0 past the end, so that a prefix sorts first. */
static uint32_t key_at(const mpd_sequence *sequence, uint32_t depth) {
    return depth < sequence->count ? sequence->items[depth] + 1 : 0;
}

static int compare_from(const mpd_sequence *a, const mpd_sequence *b, uint32_t depth) {
    depth = mpd_sequence_shared_from(a, b, depth);
    return MPD_ORDER(key_at(a, depth), key_at(b, depth));
}

int mpd_sequence_compare(const mpd_sequence *a, const mpd_sequence *b) {
    return compare_from(a, b, 0);
}

static int compare_tags(const void *a, const void *b) {
    return MPD_ORDER(((const mpd_sequence *)a)->tag, ((const mpd_sequence *)b)->tag);
}

static void make_digits(const sorter *self, size_t first, size_t end, uint32_t depth) {
    for (size_t i = first; i < end; i++) {
        const mpd_sequence *ahead = &self->sequences[MPD_MIN(i + MPD_PREFETCH_DISTANCE, end - 1)];
        if (depth < ahead->count)
            __builtin_prefetch(ahead->items + depth);
        uint64_t digit = 0;
        for (uint32_t at = depth; at < depth + self->digit_size; at++)
            digit = digit << self->item_bits | key_at(&self->sequences[i], at);
        self->digits[i] = digit;
    }
}

static void insertion_sort(const sorter *self, partition part) {
    mpd_sequence *all = self->sequences + part.first;
    uint64_t *digits = self->digits + part.first;
    for (size_t i = 1; i < part.count; i++) {
        mpd_sequence moving = all[i];
        uint64_t digit = digits[i];
        size_t place = i;
        for (; place > 0 && digits[place - 1] >= digit; place--) {
            int order =
                digits[place - 1] > digit ? 1 : compare_from(&all[place - 1], &moving, part.depth);
            if ((order ? order : compare_tags(&all[place - 1], &moving)) <= 0)
                break;
            all[place] = all[place - 1];
            digits[place] = digits[place - 1];
        }
        all[place] = moving;
        digits[place] = digit;
    }
}

/* The parts of a partition, which follow each other. */
typedef struct buckets {
    partition whole; /* with the depth of the parts, and whether they have digits */
    size_t count;
    uint32_t ends[1 << BUCKET_BITS];
} buckets;

static partition bucket_at(const buckets *all, size_t index) {
    uint32_t start = index ? all->ends[index - 1] : 0;
    return (partition){all->whole.first + start, all->ends[index] - start, all->whole.depth,
                       all->whole.has_digits};
}

static unsigned width_of(uint64_t value) {
    return 64 - (unsigned)__builtin_clzll(value | 1);
}

/* Every swap puts one sequence into its bucket for good. Swapping with each place in turn, and
 * coming back for what landed there, lets the processor overlap the swaps. */
static void deal(const sorter *self, buckets *into, uint64_t least, unsigned shift) {
    mpd_sequence *all = self->sequences + into->whole.first;
    uint64_t *digits = self->digits + into->whole.first;
    uint32_t next[1 << BUCKET_BITS], *ends = into->ends;
    memset(ends, 0, into->count * sizeof *ends);
    for (size_t i = 0; i < into->whole.count; i++)
        ends[(digits[i] - least) >> shift]++;
    for (uint32_t bucket = 0, total = 0; bucket < into->count; bucket++) {
        next[bucket] = total;
        ends[bucket] = total += ends[bucket];
    }
    for (size_t left = into->whole.count; left;) {
        for (size_t bucket = 0; bucket < into->count; bucket++) {
            left -= ends[bucket] - next[bucket];
            for (uint32_t i = next[bucket]; i < ends[bucket]; i++) {
                mpd_sequence moving = all[i];
                uint64_t digit = digits[i];
                uint32_t place = next[(digit - least) >> shift]++;
                all[i] = all[place];
                digits[i] = digits[place];
                all[place] = moving;
                digits[place] = digit;
            }
        }
    }
}

static void split(const sorter *self, partition part, buckets *into) {
    const uint64_t *digits = self->digits + part.first;
    uint64_t least = digits[0], greatest = digits[0];
    for (size_t i = 1; i < part.count; i++) {
        least = MPD_MIN(least, digits[i]);
        greatest = MPD_MAX(greatest, digits[i]);
    }
    into->whole = (partition){part.first, part.count, part.depth, true};
    if (least < greatest) {
        unsigned width = MPD_MIN(width_of(part.count), BUCKET_BITS);
        unsigned shift = MPD_MAX(width_of(greatest - least), width) - width;
        into->count = ((greatest - least) >> shift) + 1;
        deal(self, into, least, shift);
    } else if (least & (((uint64_t)1 << self->item_bits) - 1)) {
        into->whole = (partition){part.first, part.count, part.depth + self->digit_size, false};
        into->count = 1;
        into->ends[0] = (uint32_t)part.count;
    } else { /* they have ended */
        qsort(self->sequences + part.first, part.count, sizeof(mpd_sequence), compare_tags);
        into->count = 0;
    }
}

/* Recursing into all but the largest part keeps the depth logarithmic. */
static void sort_part(const sorter *self, partition part) { /* NOLINT(misc-no-recursion) */
    while (part.count > 1) {
        if (!part.has_digits)
            make_digits(self, part.first, part.first + part.count, part.depth);
        if (part.count <= INSERTION_SORT_LIMIT) {
            insertion_sort(self, part);
            return;
        }
        buckets parts;
        split(self, part, &parts);
        part.count = 0;
        for (size_t i = 0; i < parts.count; i++) {
            partition next = bucket_at(&parts, i), smaller = next.count > part.count ? part : next;
            part = next.count > part.count ? next : part;
            if (smaller.count > 1)
                sort_part(self, smaller);
        }
    }
}

static mpd_status sort_job(void *user, size_t job, unsigned worker, mpd_error *err) {
    (void)worker, (void)err;
    const sorter *self = user;
    sort_part(self, self->jobs.items[job]);
    return MPD_OK;
}

static mpd_status digits_job(void *user, size_t first, size_t end, unsigned worker,
                             mpd_error *err) {
    (void)worker, (void)err;
    const sorter *self = user;
    make_digits(self, self->filling.first + first, self->filling.first + end, self->filling.depth);
    return MPD_OK;
}

static int largest_first(const void *a, const void *b) {
    return MPD_ORDER(((const partition *)b)->count, ((const partition *)a)->count);
}

static bool sort_in_parallel(sorter *self, size_t count, unsigned threads) {
    size_t job_size = MPD_MAX(count / ((size_t)threads * 2), LEAST_JOB_SIZE);
    if (!mpd_vec_push(&self->jobs, (partition){.count = count}))
        return false;
    for (size_t i = 0; i < self->jobs.count; i++) {
        if (self->jobs.items[i].count > job_size) {
            buckets parts;
            self->filling = self->jobs.items[i];
            if (!self->filling.has_digits)
                mpd_parallel_slices(self->filling.count, DIGITS_AT_ONCE, threads, digits_job, self,
                                    NULL);
            split(self, self->filling, &parts);
            self->jobs.items[i].count = 0;
            for (size_t part = 0; part < parts.count; part++) {
                partition next = bucket_at(&parts, part);
                if (next.count > 1 && !mpd_vec_push(&self->jobs, next))
                    return false;
            }
        }
    }
    qsort(self->jobs.items, self->jobs.count, sizeof(partition), largest_first);
    return mpd_parallel_for(self->jobs.count, threads, sort_job, self, NULL) == MPD_OK;
}

bool mpd_sort_sequences(mpd_sequence *sequences, size_t count, size_t bound, unsigned threads) {
    if (count < 2)
        return true;
    sorter self = {.sequences = sequences,
                   .digits = mpd_with_huge_pages(malloc(count * 8), count * 8),
                   .item_bits = width_of(bound)};
    self.digit_size = 64 / self.item_bits;
    bool done = self.digits != NULL;
    if (done && threads > 1)
        done = sort_in_parallel(&self, count, threads);
    else if (done)
        sort_part(&self, (partition){.count = count});
    free(self.digits);
    free(self.jobs.items);
    return done;
}
