#include "reader/symbolize/dwarf/ranges.h"

#include "base/arithmetic.h"
#include "base/search.h"
#include "base/sort.h"
#include "reader/symbolize/dwarf/codes.h"

/* Where GNU ld has pointed several copies of a function at one, the first sorts last. */
static int compare_ranges(const void *left, const void *right) {
    const mpd_code_range *a = left;
    const mpd_code_range *b = right;
    if (a->low != b->low)
        return MPD_ORDER(a->low, b->low);
    return a->high != b->high ? MPD_ORDER(a->high, b->high) : MPD_ORDER(b->index, a->index);
}

void mpd_ranges_sort(mpd_code_ranges *ranges) {
    mpd_sort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const mpd_code_range *last = kept ? &ranges->items[kept - 1] : NULL;
        bool is_inside_last =
            last && last->low < ranges->items[i].low && ranges->items[i].high <= last->high;
        if (!is_inside_last)
            ranges->items[kept++] = ranges->items[i];
    }
    ranges->count = kept;
}

uint32_t mpd_ranges_find(const mpd_code_ranges *ranges, uint64_t address, size_t *near) {
    const mpd_code_range *all = ranges->items;
    size_t after = *near;
    if (after == 0 || after > ranges->count || all[after - 1].low > address ||
        (after < ranges->count && all[after].low <= address))
        MPD_SEARCH(after, 0, ranges->count, all[after].low <= address);
    *near = after;
    return after && address < all[after - 1].high ? all[after - 1].index : MPD_NONE;
}

mpd_status mpd_indexed_address(const mpd_addressing *unit, uint64_t index, uint64_t *address,
                               mpd_error *err) {
    uint64_t offset = mpd_add_copies(unit->first_address, index, unit->address_size);
    size_t size = unit->program->of[MPD_DEBUG_ADDR].size;
    if (unit->address_size == 8 && offset < size && size - offset >= 8) {
        *address = mpd_load(unit->program->of[MPD_DEBUG_ADDR].data + offset, 8);
        return MPD_OK;
    }
    mpd_cursor in = mpd_debug_cursor(unit->program, MPD_DEBUG_ADDR, offset);
    *address = mpd_cursor_uint(&in, unit->address_size);
    return mpd_debug_check(unit->program, &in, offset, err);
}

/* Before DWARF 5, a list is pairs of addresses. A base of 0 is in order, and 1 marks discarded
 * code. */
static mpd_status add_pairs(mpd_code_ranges *ranges, const mpd_addressing *unit, mpd_cursor *in,
                            uint32_t index, mpd_error *err) {
    uint64_t sets_base = unit->address_size == 8 ? UINT64_MAX : UINT32_MAX;
    for (uint64_t base = unit->base_address;;) {
        uint64_t low = mpd_cursor_uint(in, unit->address_size);
        uint64_t high = mpd_cursor_uint(in, unit->address_size);
        if (!low && !high)
            return MPD_OK;
        if (low == sets_base)
            base = high;
        else if (base != 1)
            MPD_TRY_ALLOC(mpd_ranges_add(ranges, (mpd_code_range){base + low, base + high, index}),
                          err);
    }
}

static mpd_status read_address(const mpd_addressing *unit, mpd_cursor *in, uint64_t kind,
                               uint64_t *address, mpd_error *err) {
    if (kind < DW_RLE_offset_pair)
        return mpd_indexed_address(unit, mpd_cursor_varint(in), address, err);
    *address = mpd_cursor_uint(in, unit->address_size);
    return MPD_OK;
}

static mpd_status add_entries(mpd_code_ranges *ranges, const mpd_addressing *unit, mpd_cursor *in,
                              uint32_t index, mpd_error *err) {
    uint64_t base = unit->base_address;
    bool is_discarded = false;
    for (uint64_t kind; (kind = mpd_cursor_uint(in, 1)) != DW_RLE_end_of_list;) {
        mpd_code_range range = {.index = index};
        switch (kind) {
        case DW_RLE_base_addressx:
        case DW_RLE_base_address:
            MPD_TRY(read_address(unit, in, kind, &base, err));
            is_discarded = base <= 1;
            break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
            MPD_TRY(read_address(unit, in, kind, &range.low, err));
            MPD_TRY(read_address(unit, in, kind, &range.high, err));
            break;
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
            MPD_TRY(read_address(unit, in, kind, &range.low, err));
            range.high = range.low + mpd_cursor_varint(in);
            break;
        case DW_RLE_offset_pair:
            range.low = base + mpd_cursor_varint(in);
            range.high = base + mpd_cursor_varint(in);
            range.low = is_discarded ? 0 : range.low;
            break;
        default:
            mpd_cursor_set_failure(in, "an entry is of no known kind");
        }
        MPD_TRY_ALLOC(mpd_ranges_add(ranges, range), err);
    }
    return MPD_OK;
}

mpd_status mpd_ranges_add_list(mpd_code_ranges *ranges, const mpd_addressing *unit, uint64_t list,
                               bool is_number, uint32_t index, mpd_error *err) {
    uint64_t offset = is_number ? mpd_add_copies(unit->list_table, list, unit->offset_size)
                                : mpd_add_saturating(unit->list_shift, list);
    mpd_cursor in = mpd_debug_cursor(
        unit->lists, unit->version < 5 ? MPD_DEBUG_RANGES : MPD_DEBUG_RNGLISTS, offset);
    if (is_number)
        mpd_cursor_seek(
            &in, mpd_add_saturating(unit->list_table, mpd_cursor_uint(&in, unit->offset_size)),
            in.part);
    MPD_TRY((unit->version < 5 ? add_pairs : add_entries)(ranges, unit, &in, index, err));
    return mpd_debug_check(unit->lists, &in, offset, err);
}
