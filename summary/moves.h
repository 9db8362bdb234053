/* Pairing rows that an edit moved. */
#ifndef MPD_SUMMARY_MOVES_H
#define MPD_SUMMARY_MOVES_H

#include "summary/pairing.h"

/* Rearranges the pairs, after which `stacks` no longer numbers them. False if memory ran out. */
bool mpd_pair_moved_rows(mpd_pairing *pairing);

#endif
