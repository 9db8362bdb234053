/* Splits functions into two halves, so that each stage of each trace needs mostly one of them. */
#include "base/arithmetic.h"
#include "base/sort.h"
#include "base/vec.h"
#include "pgo/order/layout.h"

#include <float.h>
#include <string.h>

enum {
    STARTS = 5,
    FEW_STARTS = 2,
    MOST_ROUNDS = 12,
    MOST_PENDING = 64 /* more than 2^32 functions can be halved */
};

typedef struct trace_balance {
    uint32_t calls[2][MPD_STAGE_COUNT]; /* by half and stage */
    float pull[2][MPD_STAGE_COUNT];     /* on such a call, towards the second half */
    bool is_listed;
} trace_balance;

typedef struct halving {
    const mpd_layout *layout;
    trace_balance *balances;
    mpd_u32s traces; /* that call any of the functions */
    mpd_keyed_row *rows;
    uint32_t *trial, *best;
} halving;

typedef struct span {
    uint32_t *functions;
    size_t count, first_half;
} span;

static void list_traces(halving *self, span all) {
    self->traces.count = 0;
    for (size_t i = 0; i < all.count; i++) {
        const mpd_first_call *end = mpd_calls_end(self->layout, all.functions[i]);
        for (const mpd_first_call *call = mpd_calls_of(self->layout, all.functions[i]); call < end;
             call++) {
            if (!self->balances[call->trace].is_listed)
                self->traces.items[self->traces.count++] = call->trace;
            self->balances[call->trace].is_listed = true;
        }
    }
    for (size_t i = 0; i < self->traces.count; i++)
        self->balances[self->traces.items[i]].is_listed = false;
}

static void count_calls(halving *self, span all) {
    for (size_t i = 0; i < self->traces.count; i++)
        memset(self->balances[self->traces.items[i]].calls, 0, sizeof self->balances->calls);
    for (size_t i = 0; i < all.count; i++) {
        const mpd_first_call *end = mpd_calls_end(self->layout, all.functions[i]);
        for (const mpd_first_call *call = mpd_calls_of(self->layout, all.functions[i]); call < end;
             call++)
            self->balances[call->trace].calls[i >= all.first_half][call->stage]++;
    }
}

/* The cost of a half of which a trace has called this share. It rises steeply at first, because a
 * few stray functions already touch many pages, and so it is lowest when the calls are together. */
#define STEEP 0.05F
#define GENTLE_WEIGHT 4.F

static float cost_of_share(float share) {
    return share / (share + STEEP) + GENTLE_WEIGHT * share / (share + 1);
}

static float slope_at_share(float share) {
    return STEEP / ((share + STEEP) * (share + STEEP)) +
           GENTLE_WEIGHT / ((share + 1) * (share + 1));
}

/* Sets the trace's pulls, and returns its cost. */
static float weigh_trace(const mpd_layout *layout, uint32_t trace, trace_balance *balance,
                         span all) {
    const float sizes[2] = {(float)all.first_half, (float)(all.count - all.first_half)};
    float called[2] = {0, 0};
    float cost = 0;
    for (size_t stage = 0; stage < MPD_STAGE_COUNT; stage++) {
        float price = layout->stage_prices[trace] +
                      (stage == MPD_STAGE_COUNT - 1 ? (float)layout->fault_price : 0);
        float joining[2];
        float staying[2];
        for (size_t half = 0; half < 2; half++) {
            called[half] += (float)balance->calls[half][stage];
            cost += price * sizes[half] * cost_of_share(called[half] / sizes[half]);
            joining[half] = slope_at_share(called[half] / sizes[half]);
            /* A function must not be held in its half by its own call. */
            staying[half] = slope_at_share(MPD_MAX(called[half] - 0.5F, 0) / (sizes[half] - 0.5F));
        }
        balance->pull[0][stage] = price * (staying[0] - joining[1]);
        balance->pull[1][stage] = price * (joining[0] - staying[1]);
    }
    /* A call counts in its own stage and in every later one. */
    for (size_t stage = MPD_STAGE_COUNT - 1; stage-- > 0;) {
        balance->pull[0][stage] += balance->pull[0][stage + 1];
        balance->pull[1][stage] += balance->pull[1][stage + 1];
    }
    return cost;
}

static double weigh_traces(halving *self, span all) {
    count_calls(self, all);
    double cost = 0;
    for (size_t i = 0; i < self->traces.count; i++) {
        uint32_t trace = self->traces.items[i];
        cost += (double)weigh_trace(self->layout, trace, &self->balances[trace], all);
    }
    return cost;
}

/* Unsigned, and in the order of the numbers. */
static uint64_t sort_key(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

static bool sort_by_rows(halving *self, span all) {
    if (!mpd_sort_keyed_rows(self->rows, all.count))
        return false;
    for (size_t i = 0; i < all.count; i++)
        all.functions[i] = self->rows[i].index;
    return true;
}

static bool follow_pulls(halving *self, span all) {
    for (size_t i = 0; i < all.count; i++) {
        float pull = 0;
        const mpd_first_call *end = mpd_calls_end(self->layout, all.functions[i]);
        for (const mpd_first_call *call = mpd_calls_of(self->layout, all.functions[i]); call < end;
             call++)
            pull += self->balances[call->trace].pull[i >= all.first_half][call->stage];
        self->rows[i] = (mpd_keyed_row){sort_key(pull), 0, all.functions[i]};
    }
    return sort_by_rows(self, all);
}

static bool start_from_trace(halving *self, span all, uint32_t trace) {
    for (size_t i = 0; i < all.count; i++) {
        int32_t price = 0;
        const mpd_first_call *end = mpd_calls_end(self->layout, all.functions[i]);
        for (const mpd_first_call *call = mpd_calls_of(self->layout, all.functions[i]); call < end;
             call++)
            price = call->trace == trace ? call->price : price;
        self->rows[i] = (mpd_keyed_row){
            (uint64_t)(self->layout->attempt % 2 ? price : INT32_MAX - price), 0, all.functions[i]};
    }
    return sort_by_rows(self, all);
}

/* Follows the pulls while the cost falls, and keeps in `best` any split below `*lowest`. */
static bool descend(halving *self, span trial, double *lowest) {
    double before = DBL_MAX;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        double cost = weigh_traces(self, trial);
        if (cost < *lowest)
            memcpy(self->best, trial.functions, trial.count * sizeof *trial.functions);
        *lowest = MPD_MIN(*lowest, cost);
        if (cost >= before)
            break;
        before = cost;
        if (!follow_pulls(self, trial))
            return false;
    }
    return true;
}

/* The first attempt starts from the order as it is, from that of first mention, and from those of a
 * few traces. Later ones take only two other traces, so that they end in different places. */
static bool prepare_start(halving *self, span trial, size_t start) {
    const size_t attempt = self->layout->attempt;
    if (!attempt && start == 1)
        mpd_sort(trial.functions, trial.count, sizeof *trial.functions, mpd_compare_u32);
    if (!attempt && start <= 1)
        return true;
    uint64_t draw =
        mpd_scramble(mpd_pair((uint32_t)(attempt * STARTS + start), trial.functions[0]), 1) >> 32;
    return start_from_trace(self, trial, self->traces.items[draw * self->traces.count >> 32]);
}

static bool halve(halving *self, span all) {
    list_traces(self, all);
    const size_t starts = self->layout->attempt || all.count <= MPD_PAGE ? FEW_STARTS : STARTS;
    span trial = {self->trial, all.count, all.first_half};
    double lowest = DBL_MAX;
    for (size_t start = 0; start < starts; start++) {
        memcpy(trial.functions, all.functions, all.count * sizeof *all.functions);
        if (!prepare_start(self, trial, start) || !descend(self, trial, &lowest))
            return false;
    }
    memcpy(all.functions, self->best, all.count * sizeof *all.functions);
    return true;
}

static bool halve_down_to(halving *self, span whole, size_t leaf_size) {
    span pending[MOST_PENDING] = {whole};
    for (size_t count = 1; count;) {
        span all = pending[--count];
        if (all.count <= leaf_size)
            continue;
        all.first_half = (all.count + leaf_size - 1) / leaf_size / 2 * leaf_size;
        if (!halve(self, all))
            return false;
        pending[count++] = (span){all.functions + all.first_half, all.count - all.first_half, 0};
        pending[count++] = (span){all.functions, all.first_half, 0};
    }
    return true;
}

bool mpd_order_by_halving(mpd_layout *layout, size_t run_size, size_t leaf_size) {
    halving self = {.layout = layout,
                    .balances = mpd_new_array(trace_balance, layout->trace_count),
                    .rows = mpd_new_array(mpd_keyed_row, run_size),
                    .trial = mpd_new_array(uint32_t, run_size),
                    .best = mpd_new_array(uint32_t, run_size)};
    bool has_memory = self.balances && self.rows && self.trial && self.best &&
                      mpd_vec_reserve(&self.traces, layout->trace_count);
    for (size_t first = 0; has_memory && first < layout->function_count; first += run_size)
        has_memory = halve_down_to(
            &self,
            (span){layout->order + first, MPD_MIN(run_size, layout->function_count - first), 0},
            leaf_size);
    free(self.balances);
    free(self.traces.items);
    free(self.rows);
    free(self.trial);
    free(self.best);
    return has_memory;
}
