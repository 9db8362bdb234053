/* The canonical order of records. */
#ifndef MPD_PGO_RECORD_ORDER_H
#define MPD_PGO_RECORD_ORDER_H

#include "pgo/sum.h"

/* Fills `out` with the rows' records, by name and then by hash. False if memory ran out. */
bool mpd_pgo_order_records(const mpd_pgo_row *rows, size_t count, const mpd_pgo_record **out);

#endif
