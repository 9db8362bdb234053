#include "reader/symbolize/dwarf/package.h"

#include "base/arithmetic.h"
#include "reader/symbolize/dwarf/codes.h"

/* GNU's version 2 and DWARF 5 number the sections alike, but for two. */
static mpd_debug_section section_of_column(uint64_t column, uint64_t version) {
    enum {
        GNU_TYPES = 2
    };
    switch (column) {
    case DW_SECT_INFO:
        return MPD_DEBUG_INFO;
    case GNU_TYPES:
        return MPD_DEBUG_TYPES;
    case DW_SECT_ABBREV:
        return MPD_DEBUG_ABBREV;
    case DW_SECT_STR_OFFSETS:
        return MPD_DEBUG_STR_OFFSETS;
    case DW_SECT_RNGLISTS:
        return version == 5 ? MPD_DEBUG_RNGLISTS : MPD_DEBUG_SECTION_COUNT;
    default:
        return MPD_DEBUG_SECTION_COUNT;
    }
}

/* Rows count from 1; 0 means none. */
static uint64_t find_row(const uint8_t *ids, const uint8_t *rows, uint64_t slots, uint64_t id) {
    uint64_t mask = slots - 1, slot = id & mask;
    for (uint64_t probes = 0; probes < slots; probes++, slot = (slot + (id >> 32 | 1)) & mask) {
        uint64_t row = mpd_load(rows + 4 * slot, 4);
        if (!row || mpd_load(ids + 8 * slot, 8) == id)
            return row;
    }
    return 0;
}

mpd_status mpd_package_find(const mpd_debug_sections *package, mpd_debug_section index, uint64_t id,
                            mpd_debug_sections *unit, mpd_error *err) {
    *unit = (mpd_debug_sections){0};
    if (!package->of[index].size)
        return MPD_OK;
    mpd_cursor in = mpd_debug_cursor(package, index, 0);
    uint64_t version = mpd_cursor_u32(&in) & UINT16_MAX;
    uint64_t columns = mpd_cursor_u32(&in);
    uint64_t units = mpd_cursor_u32(&in);
    uint64_t slots = mpd_cursor_u32(&in);
    const uint8_t *ids = mpd_cursor_bytes(&in, 8 * slots);
    const uint8_t *rows = mpd_cursor_bytes(&in, 4 * slots);
    const uint8_t *kinds = mpd_cursor_bytes(&in, 4 * columns);
    const uint8_t *offsets = mpd_cursor_bytes(&in, mpd_multiply_saturating(4 * columns, units));
    const uint8_t *sizes = mpd_cursor_bytes(&in, mpd_multiply_saturating(4 * columns, units));
    uint64_t row = sizes ? find_row(ids, rows, slots, id) : 0;
    if ((version != 2 && version != 5) || row > units)
        mpd_cursor_set_failure(&in, "its header is wrong");
    for (size_t i = 0; row && i < columns && in.status == MPD_OK; i++) {
        mpd_debug_section which = section_of_column(mpd_load(kinds + 4 * i, 4), version);
        size_t cell = 4 * ((row - 1) * columns + i);
        uint64_t offset = mpd_load(offsets + cell, 4), size = mpd_load(sizes + cell, 4);
        if (which == MPD_DEBUG_SECTION_COUNT || !size)
            continue;
        if (offset + size > package->of[which].size) {
            mpd_cursor_set_failure(&in, "a unit lies outside its section");
            break;
        }
        unit->of[which].data = package->of[which].data + offset;
        unit->of[which].size = size;
    }
    MPD_TRY(mpd_debug_check(package, &in, 0, err));
    unit->of[MPD_DEBUG_STR] = package->of[MPD_DEBUG_STR];
    unit->path = row ? package->path : NULL;
    return MPD_OK;
}
