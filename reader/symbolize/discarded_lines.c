/* A linker that discards a function leaves its line table rows behind, from address 0. libdw sorts
 * all of a unit's rows together, so those would hide the rows of real code at low addresses, where
 * a shared library has it. Moving them away before libdw reads the table avoids that. */
#include "reader/symbolize/unit.h"

#include "base/cursor.h"

#include <dwarf.h>

/* No function is this long, so the rows of a discarded one do not reach further. */
#define REACH_OF_DISCARDED_CODE ((uint64_t)2 << 20)

static bool has_low_code(Dwarf_Die *unit) {
    Dwarf_Addr base;
    Dwarf_Addr low;
    Dwarf_Addr high;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &low, &high)) > 0;) {
        if (low > 1 && low < REACH_OF_DISCARDED_CODE)
            return true;
    }
    return false;
}

void mpd_move_discarded_lines(const mpd_dwarf_handle *handle, Dwarf_Die *unit) {
    static const uint8_t set_address_0[11] = {0, 9, DW_LNE_set_address};
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (!handle->line_tables || !handle->line_tables->d_buf || !has_low_code(unit) ||
        dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) != 0)
        return;
    uint8_t *section = handle->line_tables->d_buf;
    mpd_cursor table = mpd_cursor_over(section, handle->line_tables->d_size, "", NULL);
    mpd_cursor_seek(&table, offset, "");
    uint64_t size = mpd_cursor_u32(&table);
    size = mpd_cursor_fit(&table, size == UINT32_MAX ? mpd_cursor_u64(&table) : size, 1);
    uint8_t *next = section + table.position;
    const uint8_t *end = next + size;
    while ((next = memmem(next, (size_t)(end - next), set_address_0, sizeof set_address_0))) {
        next += sizeof set_address_0;
        next[-1] = 0x7f;
    }
}
