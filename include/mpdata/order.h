/* An order of functions for the linker, under which the traced runs touch few pages, and touch them
 * late. */
#ifndef MPDATA_ORDER_H
#define MPDATA_ORDER_H

#include <mpdata/pgo.h>

/* Traces do not know sizes, so a page is taken to hold this many functions. */
#define MPD_PGO_FUNCTIONS_PER_PAGE 32

typedef struct mpd_pgo_order {
    const uint64_t *functions; /* each GUID of the traces, once */
    size_t function_count;
} mpd_pgo_order;

/* Every trace counts alike, whatever its weight. The same traces give the same order. */
MPD_API mpd_status mpd_pgo_order_make(mpd_pgo_order **out, const mpd_pgo_trace *traces,
                                      size_t trace_count, mpd_error *err);
MPD_API void mpd_pgo_order_free(mpd_pgo_order *order);

/* The area under the page fault curve: for each call of each trace, the pages that the trace has
 * touched so far. Calls of functions that the order lacks do not count. */
MPD_API mpd_status mpd_pgo_order_cost(const mpd_pgo_order *order, const mpd_pgo_trace *traces,
                                      size_t trace_count, uint64_t *area, mpd_error *err);

#endif
