/* The bytes requested with each hint, for `report`. */
#ifndef MPD_ALLOCATOR_TALLY_H
#define MPD_ALLOCATOR_TALLY_H

#include <stddef.h>
#include <stdint.h>

void mpd_tally_add(uint8_t hint, size_t size);

/* For a cold block that the cold heap could not take. */
void mpd_tally_add_misplaced(size_t size);

/* Notes that this process is the one whose tally is wanted. */
void mpd_tally_start(void);

#endif
