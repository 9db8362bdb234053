#include "base/error.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/vec.h"
#include "pgo/order/layout.h"

#include <string.h>

/* Prices stay below twice this, so that their sums fit. */
#define LONGEST_PRICED_TRACE ((size_t)1 << 24)

/* Small inputs are ordered several times, because there one page more is a large share. */
enum {
    MOST_ATTEMPTS = 48,
    CALLS_OF_ALL_ATTEMPTS = 1 << 18
};

typedef struct function_use {
    uint64_t guid;
    uint64_t positions; /* their sum */
    uint32_t traces, last_trace;
} function_use;

typedef struct census {
    MPD_VEC(function_use) functions;
    mpd_map rows;
    size_t calls;
} census;

static bool count_call(census *self, uint64_t guid, uint32_t trace, size_t position) {
    uint32_t *row = mpd_map_at(&self->rows, guid);
    if (!row)
        return false;
    if (*row == MPD_NONE) {
        *row = (uint32_t)self->functions.count;
        if (!mpd_vec_push(&self->functions, (function_use){.guid = guid, .last_trace = MPD_NONE}))
            return false;
    }
    function_use *use = &self->functions.items[*row];
    if (use->last_trace != trace) {
        *use = (function_use){guid, use->positions + position, use->traces + 1, trace};
        self->calls++;
    }
    return true;
}

static bool take_census(census *self, const mpd_pgo_trace *traces, size_t trace_count) {
    for (uint32_t i = 0; i < trace_count; i++) {
        for (size_t j = 0; j < traces[i].function_count; j++) {
            if (!count_call(self, traces[i].functions[j], i, j))
                return false;
        }
    }
    return true;
}

static void price_trace(mpd_layout *layout, census *all, const mpd_pgo_trace *trace,
                        uint32_t index) {
    const size_t length = trace->function_count;
    const size_t left_at_start = MPD_MIN(length, LONGEST_PRICED_TRACE);
    layout->stage_prices[index] = (float)left_at_start / MPD_STAGE_COUNT;
    for (size_t i = 0; i < length; i++) {
        uint32_t row = mpd_map_get(&all->rows, trace->functions[i]);
        function_use *use = &all->functions.items[row];
        if (use->last_trace == index)
            continue;
        use->last_trace = index;
        size_t left = left_at_start - MPD_MIN(i, left_at_start);
        layout->calls[layout->starts[row + 1]++] = (mpd_first_call){
            index, layout->fault_price + (int32_t)left, (uint32_t)(i * MPD_STAGE_COUNT / length)};
    }
}

static bool list_calls(mpd_layout *layout, census *all, const mpd_pgo_trace *traces) {
    layout->calls = mpd_new_array(mpd_first_call, all->calls);
    layout->starts = mpd_new_array(size_t, layout->function_count + 2);
    layout->stage_prices = mpd_new_array(float, layout->trace_count);
    if (!layout->calls || !layout->starts || !layout->stage_prices)
        return false;
    size_t mean_length = all->calls / MPD_MAX(layout->trace_count, 1);
    layout->fault_price = 1 + (int32_t)(MPD_MIN(mean_length, LONGEST_PRICED_TRACE) / 3);
    /* Each start is kept one place late, and filling in the calls moves it to the next one's. */
    for (size_t i = 0; i < layout->function_count; i++) {
        layout->starts[i + 2] = layout->starts[i + 1] + all->functions.items[i].traces;
        all->functions.items[i].last_trace = MPD_NONE;
    }
    for (uint32_t i = 0; i < layout->trace_count; i++)
        price_trace(layout, all, &traces[i], i);
    return true;
}

static bool order_by_mean_position(mpd_layout *layout, const census *all) {
    const size_t count = layout->function_count;
    layout->order = mpd_new_array(uint32_t, count);
    mpd_keyed_row *rows = mpd_new_array(mpd_keyed_row, count);
    for (uint32_t i = 0; rows && i < count; i++) {
        const function_use *use = &all->functions.items[i];
        rows[i] = (mpd_keyed_row){use->positions * 16 / use->traces, use->guid, i};
    }
    bool has_memory = layout->order && rows && mpd_sort_keyed_rows(rows, count);
    for (size_t i = 0; has_memory && i < count; i++)
        layout->order[i] = rows[i].index;
    free(rows);
    return has_memory;
}

/* The pages that the traces touch, times the area under their curves. `highest` has a zero for each
 * trace, and is left so. */
static double cost_of(const mpd_layout *layout, int32_t *highest) {
    uint64_t faults = 0;
    uint64_t area = 0;
    for (size_t first = 0; first < layout->function_count; first += MPD_PAGE) {
        const size_t end = MPD_MIN(first + MPD_PAGE, layout->function_count);
        for (size_t i = first; i < end; i++) {
            for (const mpd_first_call *call = mpd_calls_of(layout, layout->order[i]);
                 call < mpd_calls_end(layout, layout->order[i]); call++)
                highest[call->trace] = MPD_MAX(highest[call->trace], call->price);
        }
        for (size_t i = first; i < end; i++) {
            for (const mpd_first_call *call = mpd_calls_of(layout, layout->order[i]);
                 call < mpd_calls_end(layout, layout->order[i]); call++) {
                faults += highest[call->trace] > 0;
                area += (uint64_t)MPD_MAX(highest[call->trace] - layout->fault_price, 0);
                highest[call->trace] = 0;
            }
        }
    }
    return (double)faults * (double)area;
}

static bool fill_pages(mpd_layout *layout) {
    const size_t count = layout->function_count;
    if (count <= MPD_PAGE)
        return true;
    const size_t attempts =
        MPD_MIN(1 + CALLS_OF_ALL_ATTEMPTS / layout->starts[count], MOST_ATTEMPTS);
    mpd_layout trial = *layout;
    trial.order = mpd_new_array(uint32_t, count);
    int32_t *highest = mpd_new_array(int32_t, layout->trace_count);
    bool has_memory = trial.order && highest;
    double lowest = has_memory ? cost_of(layout, highest) : 0;
    for (; has_memory && trial.attempt < attempts; trial.attempt++) {
        memcpy(trial.order, layout->order, count * sizeof *trial.order);
        has_memory = mpd_order_by_halving(&trial, count, MPD_PAGE) && mpd_order_by_swapping(&trial);
        double cost = cost_of(&trial, highest);
        if (cost < lowest) {
            memcpy(layout->order, trial.order, count * sizeof *trial.order);
            lowest = cost;
        }
    }
    free(trial.order);
    free(highest);
    return has_memory;
}

static bool arrange(mpd_layout *layout) {
    return fill_pages(layout) && mpd_order_by_halving(layout, MPD_PAGE, 2);
}

/* The functions follow the struct, in one allocation. */
static mpd_pgo_order *publish(const mpd_layout *layout, const census *all) {
    mpd_pgo_order *order = malloc(sizeof *order + layout->function_count * sizeof(uint64_t));
    if (!order)
        return NULL;
    uint64_t *functions = (uint64_t *)(order + 1);
    for (size_t i = 0; i < all->functions.count; i++)
        functions[i] = all->functions.items[layout->order[i]].guid;
    *order = (mpd_pgo_order){functions, layout->function_count};
    return order;
}

mpd_status mpd_pgo_order_make(mpd_pgo_order **out, const mpd_pgo_trace *traces, size_t trace_count,
                              mpd_error *err) {
    *out = NULL;
    uint64_t size = trace_count;
    for (size_t i = 0; i < trace_count; i++)
        size = mpd_add_saturating(size, traces[i].function_count);
    if (size >= MPD_NONE)
        return mpd_fail(
            err, MPD_E_LIMIT,
            "the traces have more than the limit of 2^32 calls; keep fewer or shorter ones");
    census all = {0};
    bool has_memory = take_census(&all, traces, trace_count);
    mpd_layout layout = {.function_count = all.functions.count, .trace_count = trace_count};
    if (has_memory && order_by_mean_position(&layout, &all) && list_calls(&layout, &all, traces) &&
        arrange(&layout))
        *out = publish(&layout, &all);
    free(layout.calls);
    free(layout.starts);
    free(layout.stage_prices);
    free(layout.order);
    free(all.functions.items);
    mpd_map_free(&all.rows);
    return *out ? MPD_OK : mpd_out_of_memory(err);
}

void mpd_pgo_order_free(mpd_pgo_order *order) {
    free(order);
}

static bool number_pages(mpd_map *pages, const mpd_pgo_order *order) {
    for (size_t i = 0; i < order->function_count; i++) {
        uint32_t *page = mpd_map_at(pages, order->functions[i]);
        if (!page)
            return false;
        *page = (uint32_t)(i / MPD_PAGE);
    }
    return true;
}

mpd_status mpd_pgo_order_cost(const mpd_pgo_order *order, const mpd_pgo_trace *traces,
                              size_t trace_count, uint64_t *area, mpd_error *err) {
    *area = 0;
    mpd_map pages = {0};
    size_t *traces_done_at_touch = mpd_new_array(size_t, order->function_count / MPD_PAGE + 1);
    bool has_memory = traces_done_at_touch && number_pages(&pages, order);
    for (size_t i = 0; has_memory && i < trace_count; i++) {
        uint64_t touched = 0;
        for (size_t j = 0; j < traces[i].function_count; j++) {
            uint32_t page = mpd_map_get(&pages, traces[i].functions[j]);
            if (page == MPD_NONE)
                continue;
            touched += traces_done_at_touch[page] != i + 1;
            traces_done_at_touch[page] = i + 1;
            *area = mpd_add_saturating(*area, touched);
        }
    }
    free(traces_done_at_touch);
    mpd_map_free(&pages);
    return has_memory ? MPD_OK : mpd_out_of_memory(err);
}
