/* Addresses and range lists. Those of a split unit lie partly in its program's file. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_RANGES_H
#define MPD_READER_SYMBOLIZE_DWARF_RANGES_H

#include "base/vec.h"
#include "reader/symbolize/dwarf/sections.h"

typedef struct mpd_code_range {
    uint64_t low, high;
    uint32_t index;
} mpd_code_range;

typedef MPD_VEC(mpd_code_range) mpd_code_ranges;

/* Leaves out code that the linker discarded. False if memory ran out. */
static inline bool mpd_ranges_add(mpd_code_ranges *ranges, mpd_code_range range) {
    return range.low <= 1 || range.high <= range.low || mpd_vec_push(ranges, range);
}

void mpd_ranges_sort(mpd_code_ranges *ranges);

/* The index of the range that holds the address, or MPD_NONE. `near` may start as any number,
 * and spares the search while addresses stay in one range. */
uint32_t mpd_ranges_find(const mpd_code_ranges *ranges, uint64_t address, size_t *near);

/* What the addresses of a unit's entries refer to. */
typedef struct mpd_addressing {
    const mpd_debug_sections *program, *lists; /* with .debug_addr, and with the range lists */
    uint16_t version;
    uint8_t address_size, offset_size; /* 4 or 8 */
    uint64_t base_address;
    uint64_t first_address; /* the unit's offset in .debug_addr */
    uint64_t list_table;    /* the offset of its table of range lists */
    uint64_t list_shift;    /* is added to the offset of a range list */
} mpd_addressing;

mpd_status mpd_indexed_address(const mpd_addressing *unit, uint64_t index, uint64_t *address,
                               mpd_error *err);

/* Appends the ranges of a list, each with this `index`. `list` is an offset unless `is_number`. */
mpd_status mpd_ranges_add_list(mpd_code_ranges *ranges, const mpd_addressing *unit, uint64_t list,
                               bool is_number, uint32_t index, mpd_error *err);

#endif
