/* Functions on their way into an order. spec/order.md has the method. */
#ifndef MPD_PGO_ORDER_LAYOUT_H
#define MPD_PGO_ORDER_LAYOUT_H

#include <mpdata/order.h>

#define MPD_PAGE ((size_t)MPD_PGO_FUNCTIONS_PER_PAGE)

/* Each trace is cut into this many stages of equal length. */
#define MPD_STAGE_COUNT 16

/* A trace's first call of a function. For each trace, a page costs the highest price among its
 * functions. */
typedef struct mpd_first_call {
    uint32_t trace;
    int32_t price; /* above 0, and higher for an earlier call */
    uint32_t stage;
} mpd_first_call;

typedef struct mpd_layout {
    size_t function_count, trace_count;
    /* Functions are numbered as the traces first mention them. */
    mpd_first_call *calls; /* by function */
    size_t *starts;        /* of each function's calls, and then their end */
    int32_t fault_price;   /* what any call costs; each call that is left in its trace adds 1 */
    float *stage_prices;   /* by trace: the calls in one stage */
    size_t attempt;        /* from 0; each starts its search elsewhere */
    uint32_t *order;
} mpd_layout;

static inline const mpd_first_call *mpd_calls_of(const mpd_layout *layout, uint32_t function) {
    return layout->calls + layout->starts[function];
}

static inline const mpd_first_call *mpd_calls_end(const mpd_layout *layout, uint32_t function) {
    return layout->calls + layout->starts[function + 1];
}

/* These rearrange `order`, and are false if memory ran out. */

/* Halves each run of `run_size` functions, and its halves, until they have at most `leaf_size`. */
bool mpd_order_by_halving(mpd_layout *layout, size_t run_size, size_t leaf_size);

/* Swaps functions between pages while that lowers the cost. */
bool mpd_order_by_swapping(mpd_layout *layout);

#endif
