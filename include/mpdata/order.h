/* Orders a program's functions for the linker, so that the program starts with few page faults.
 * The input is traces, each of which lists the functions of one run in the order of their first
 * calls. The order lets those runs touch few pages of code, and touch them as late as possible.
 * spec/order.md describes the method. */
#ifndef MPDATA_ORDER_H
#define MPDATA_ORDER_H

#include <mpdata/pgo.h>

/* Traces do not record the sizes of functions, so every page is assumed to hold this many. */
#define MPD_PGO_FUNCTIONS_PER_PAGE 32

typedef struct mpd_pgo_order {
    const uint64_t *functions; /* every GUID that occurs in the traces, once */
    size_t function_count;
} mpd_pgo_order;

/* Makes an order. The weights of the traces are ignored. The same traces always give the same
 * order. */
MPD_API mpd_status mpd_pgo_order_make(mpd_pgo_order **out, const mpd_pgo_trace *traces,
                                      size_t trace_count, mpd_error *err);
MPD_API void mpd_pgo_order_free(mpd_pgo_order *order);

/* Measures an order; a smaller area is better. At each call in each trace, this counts the pages
 * that the trace has touched so far, and `area` is the sum of those counts. LLVM calls it the
 * area under the page fault curve. Calls of functions that are not in the order are skipped. */
MPD_API mpd_status mpd_pgo_order_cost(const mpd_pgo_order *order, const mpd_pgo_trace *traces,
                                      size_t trace_count, uint64_t *area, mpd_error *err);

#endif
