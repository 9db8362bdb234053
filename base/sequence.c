/* A three-way radix quicksort, which compares no shared prefix twice. Its digit is as many items as
 * fit into 64 bits, kept beside the sequences, whose own items are all over memory. */
#include "base/sequence.h"

#include "base/arithmetic.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/vec.h"

enum {
    INSERTION_SORT_LIMIT = 12,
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
    uint64_t seed;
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

/* Moves those below the bound to the front, without a branch to mispredict, and counts them. */
static size_t move_to_front(mpd_sequence *all, uint64_t *digits, size_t count, uint64_t bound) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        mpd_sequence moving = all[i];
        uint64_t digit = digits[i];
        all[i] = all[front];
        digits[i] = digits[front];
        all[front] = moving;
        digits[front] = digit;
        front += digit < bound;
    }
    return front;
}

static uint64_t median(uint64_t a, uint64_t b, uint64_t c) {
    return MPD_MAX(MPD_MIN(a, b), MPD_MIN(MPD_MAX(a, b), c));
}

/* Sets `parts` to those below, at and above a pivot, and returns the index of the largest. */
static size_t split(const sorter *self, partition part, partition parts[3]) {
    mpd_sequence *all = self->sequences + part.first;
    uint64_t *digits = self->digits + part.first;
    uint64_t random = mpd_scramble(part.first + (part.count << 32) + part.depth, self->seed);
    uint64_t pivot = median(digits[(uint32_t)random % part.count],
                            digits[(random >> 32) % part.count], digits[part.count / 2]);
    size_t up_to = move_to_front(all, digits, part.count, pivot + 1);
    size_t below = move_to_front(all, digits, up_to, pivot);
    parts[0] = (partition){part.first, below, part.depth, true};
    parts[1] = (partition){part.first + below, up_to - below, part.depth + self->digit_size, false};
    parts[2] = (partition){part.first + up_to, part.count - up_to, part.depth, true};
    if ((pivot & (((uint64_t)1 << self->item_bits) - 1)) == 0) { /* they have ended */
        qsort(all + below, parts[1].count, sizeof *all, compare_tags);
        parts[1].count = 0;
    }
    size_t largest = parts[1].count > parts[0].count;
    return parts[2].count > parts[largest].count ? 2 : largest;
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
        partition parts[3];
        size_t largest = split(self, part, parts);
        for (size_t i = 0; i < 3; i++) {
            if (i != largest)
                sort_part(self, parts[i]);
        }
        part = parts[largest];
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
        while (self->jobs.items[i].count > job_size) {
            partition parts[3];
            self->filling = self->jobs.items[i];
            if (!self->filling.has_digits)
                mpd_parallel_slices(self->filling.count, DIGITS_AT_ONCE, threads, digits_job, self,
                                    NULL);
            split(self, self->filling, parts);
            self->jobs.items[i] = parts[0];
            if (!mpd_vec_append(&self->jobs, parts + 1, 2))
                return false;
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
                   .item_bits = 64 - (unsigned)__builtin_clzll(bound | 1),
                   .seed = mpd_random_seed()};
    self.digit_size = 63 / self.item_bits; /* so that one more than a digit is a number too */
    bool done = self.digits != NULL;
    if (done && threads > 1)
        done = sort_in_parallel(&self, count, threads);
    else if (done)
        sort_part(&self, (partition){.count = count});
    free(self.digits);
    free(self.jobs.items);
    return done;
}
