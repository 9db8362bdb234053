/* The values of an entry's attributes. */
#include "reader/symbolize/dwarf/entries.h"

#include <dwarf.h>

/* libdw checks an offset against its section, which it is not shown, so it is read as a constant.
 */
static bool stored_value(Dwarf_Attribute attribute, uint64_t *value) {
    uint8_t address_size = 8, offset_size = 4;
    if (attribute.form == DW_FORM_sec_offset || attribute.form == DW_FORM_addr) {
        dwarf_cu_info(attribute.cu, NULL, NULL, NULL, NULL, NULL, &address_size, &offset_size);
        uint8_t size = attribute.form == DW_FORM_addr ? address_size : offset_size;
        attribute.form = size == 8 ? DW_FORM_data8 : DW_FORM_data4;
    }
    attribute.code = 0;
    return dwarf_formudata(&attribute, value) == 0;
}

bool mpd_die_value(Dwarf_Die *die, unsigned name, uint64_t *value) {
    Dwarf_Attribute attribute;
    return dwarf_attr(die, name, &attribute) && stored_value(attribute, value);
}

bool mpd_die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target) {
    Dwarf_Attribute attribute;
    Dwarf_Die found;
    if (!dwarf_attr(die, name, &attribute))
        return false;
    if (attribute.form == DW_FORM_ref_sup4 || attribute.form == DW_FORM_ref_sup8) {
        /* libdw looks these up in the wrong file. */
        uint64_t offset = 0;
        attribute.form = attribute.form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
        if (!stored_value(attribute, &offset) ||
            !dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(attribute.cu)), offset, &found))
            return false;
    } else if (!dwarf_formref_die(&attribute, &found)) {
        return false;
    }
    *target = found;
    return true;
}

bool mpd_die_seek_attribute(Dwarf_Die *die, unsigned name) {
    enum {
        MAX_STEPS = 16
    };
    for (int step = 0; step < MAX_STEPS; step++) {
        if (dwarf_hasattr(die, name))
            return true;
        if (!mpd_die_follow(die, DW_AT_abstract_origin, die) &&
            !mpd_die_follow(die, DW_AT_specification, die))
            break;
    }
    return false;
}

static bool is_address_index(unsigned form) {
    return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static mpd_status read_attribute(Dwarf_Die *die, Dwarf_Attribute attribute,
                                 const mpd_addressing *unit, uint64_t *value, mpd_error *err) {
    if (!stored_value(attribute, value))
        return mpd_dwarf_failure(unit->program->path, dwarf_dieoffset(die), err);
    return is_address_index(attribute.form) ? mpd_indexed_address(unit, *value, value, err)
                                            : MPD_OK;
}

mpd_status mpd_die_address(Dwarf_Die *die, unsigned name, const mpd_addressing *unit,
                           uint64_t *address, mpd_error *err) {
    Dwarf_Attribute attribute;
    *address = 0;
    return dwarf_attr(die, name, &attribute) ? read_attribute(die, attribute, unit, address, err)
                                             : MPD_OK;
}

mpd_status mpd_die_addressing(Dwarf_Die *root, const mpd_debug_sections *sections,
                              mpd_addressing *unit, mpd_error *err) {
    *unit = (mpd_addressing){.program = sections,
                             .lists = sections,
                             .list_table = mpd_die_number(root, DW_AT_rnglists_base)};
    if (dwarf_cu_info(root->cu, &unit->version, NULL, NULL, NULL, NULL, &unit->address_size,
                      &unit->offset_size) != 0)
        return mpd_dwarf_failure(sections->path, dwarf_dieoffset(root), err);
    unit->address_size = unit->address_size == 4 ? 4 : 8;
    if (!mpd_die_value(root, DW_AT_addr_base, &unit->first_address))
        unit->first_address = mpd_die_number(root, DW_AT_GNU_addr_base);
    return mpd_die_address(root, DW_AT_low_pc, unit, &unit->base_address, err);
}

mpd_status mpd_die_ranges(Dwarf_Die *die, const mpd_addressing *unit, uint32_t index,
                          mpd_code_ranges *ranges, mpd_error *err) {
    Dwarf_Attribute attribute;
    uint64_t value = 0;
    if (dwarf_hasattr(die, DW_AT_high_pc) && dwarf_attr(die, DW_AT_high_pc, &attribute)) {
        uint64_t low = 0;
        MPD_TRY(read_attribute(die, attribute, unit, &value, err));
        MPD_TRY(mpd_die_address(die, DW_AT_low_pc, unit, &low, err));
        bool is_size = attribute.form != DW_FORM_addr && !is_address_index(attribute.form);
        MPD_TRY_ALLOC(
            mpd_ranges_add(ranges, (mpd_code_range){low, is_size ? low + value : value, index}),
            err);
    } else if (dwarf_hasattr(die, DW_AT_ranges) && dwarf_attr(die, DW_AT_ranges, &attribute)) {
        MPD_TRY(read_attribute(die, attribute, unit, &value, err));
        return mpd_ranges_add_list(ranges, unit, value, attribute.form == DW_FORM_rnglistx, index,
                                   err);
    }
    return MPD_OK;
}
