/* The canonical order of the chains of tables that are still growing, and so cannot be sorted. */
#ifndef MPD_MERGE_CHAIN_RANKS_H
#define MPD_MERGE_CHAIN_RANKS_H

#include "format/tables.h"

/* The place of each chain in that order. NULL if memory ran out. */
uint32_t *mpd_chain_ranks(const mpd_tables *tables);

#endif
