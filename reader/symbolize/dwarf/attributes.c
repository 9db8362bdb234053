/* What the values of an entry's attributes mean. */
#include "reader/symbolize/dwarf/entries.h"

bool mpd_die_value(const mpd_die *die, unsigned name, uint64_t *value) {
    mpd_value stored = mpd_die_stored(die, name);
    if (stored.meaning == MPD_VALUE_CONSTANT)
        *value = stored.number;
    return stored.meaning == MPD_VALUE_CONSTANT;
}

/* A split unit names no table, as it has a section to itself. GNU's has no header. */
static uint64_t string_table(mpd_dwarf_unit *unit) {
    if (!unit->has_string_table) {
        mpd_die root = mpd_die_root(unit);
        if (!mpd_die_value(&root, DW_AT_str_offsets_base, &unit->string_table))
            unit->string_table = unit->encoding.version < 5 ? 0 : 2U * unit->encoding.offset_size;
        unit->has_string_table = true;
    }
    return unit->string_table;
}

static mpd_value indexed_string(mpd_dwarf_unit *unit, uint64_t index) {
    size_t width = unit->encoding.offset_size;
    mpd_cursor in = mpd_debug_cursor(unit->dwarf->sections, MPD_DEBUG_STR_OFFSETS,
                                     mpd_add_copies(string_table(unit), index, width));
    uint64_t offset = mpd_cursor_uint(&in, width);
    return (mpd_value){.meaning = in.status == MPD_OK ? MPD_VALUE_STRING_OFFSET : MPD_VALUE_UNKNOWN,
                       .number = offset};
}

const char *mpd_die_text(const mpd_die *die, unsigned name) {
    mpd_value value = mpd_die_stored(die, name);
    if (value.meaning == MPD_VALUE_UNKNOWN)
        return NULL;
    if (value.meaning == MPD_VALUE_STRING_INDEX)
        value = indexed_string(die->unit, value.number);
    const mpd_dwarf *dwarf = die->unit->dwarf;
    const char *text =
        mpd_value_text(value, dwarf->sections, dwarf->common ? dwarf->common->sections : NULL);
    if (!text)
        mpd_dwarf_damage(die->unit, die->start);
    return text;
}

static mpd_die die_in_file(const mpd_die *from, const mpd_dwarf *dwarf, uint64_t offset) {
    if (offset == 0) /* what a linker leaves of a reference to something that it discarded */
        return (mpd_die){0};
    mpd_dwarf_unit *unit = dwarf ? mpd_dwarf_unit_at(dwarf, offset) : NULL;
    if (unit)
        return mpd_die_in_unit(unit, offset - mpd_dwarf_cursor(unit, unit->start).position);
    mpd_dwarf_damage(from->unit, from->start);
    return (mpd_die){0};
}

static mpd_die referent(const mpd_die *die, mpd_value value) {
    switch (value.meaning) {
    case MPD_VALUE_UNIT_REFERENCE:
        return mpd_die_in_unit(die->unit, value.number);
    case MPD_VALUE_FILE_REFERENCE:
        return die_in_file(die, die->unit->dwarf, value.number);
    case MPD_VALUE_COMMON_REFERENCE:
        return die_in_file(die, die->unit->dwarf->common, value.number);
    case MPD_VALUE_SIGNATURE: {
        mpd_dwarf_unit *unit = mpd_dwarf_type_unit(die->unit->dwarf, value.number);
        return unit ? mpd_die_in_unit(unit, unit->type_offset) : (mpd_die){0};
    }
    default:
        return (mpd_die){0};
    }
}

bool mpd_die_follow(const mpd_die *die, unsigned name, mpd_die *target) {
    mpd_die found = referent(die, mpd_die_stored(die, name));
    if (found.start)
        *target = found;
    return found.start != NULL;
}

bool mpd_die_seek_attribute(mpd_die *die, unsigned name) {
    enum {
        MAX_STEPS = 16
    };
    for (int step = 0; step < MAX_STEPS; step++) {
        if (mpd_die_has(die, name))
            return true;
        if (!mpd_die_follow(die, DW_AT_abstract_origin, die) &&
            !mpd_die_follow(die, DW_AT_specification, die))
            break;
    }
    return false;
}

static mpd_status address_of(mpd_value value, const mpd_addressing *unit, uint64_t *address,
                             mpd_error *err) {
    *address = value.number;
    if (value.meaning == MPD_VALUE_ADDRESS_INDEX)
        MPD_TRY(mpd_indexed_address(unit, value.number, address, err));
    if (*address > 1) /* else the code was discarded, and must not seem to be elsewhere */
        *address += value.addend;
    return MPD_OK;
}

mpd_status mpd_die_address(const mpd_die *die, unsigned name, const mpd_addressing *unit,
                           uint64_t *address, mpd_error *err) {
    return address_of(mpd_die_stored(die, name), unit, address, err);
}

mpd_status mpd_die_addressing(const mpd_die *root, mpd_addressing *unit, mpd_error *err) {
    *unit = (mpd_addressing){0};
    if (!root->start)
        return MPD_OK;
    const mpd_debug_sections *sections = root->unit->dwarf->sections;
    *unit = (mpd_addressing){.program = sections,
                             .lists = sections,
                             .version = root->unit->encoding.version,
                             .address_size = root->unit->encoding.address_size,
                             .offset_size = root->unit->encoding.offset_size,
                             .list_table = mpd_die_number(root, DW_AT_rnglists_base)};
    if (!mpd_die_value(root, DW_AT_addr_base, &unit->first_address))
        unit->first_address = mpd_die_number(root, DW_AT_GNU_addr_base);
    return mpd_die_address(root, DW_AT_low_pc, unit, &unit->base_address, err);
}

mpd_status mpd_die_ranges(const mpd_die *die, const mpd_addressing *unit, uint32_t index,
                          mpd_code_ranges *ranges, mpd_error *err) {
    if (mpd_die_has(die, DW_AT_high_pc)) {
        mpd_value end = mpd_die_stored(die, DW_AT_high_pc);
        mpd_code_range range = {.index = index};
        MPD_TRY(mpd_die_address(die, DW_AT_low_pc, unit, &range.low, err));
        MPD_TRY(address_of(end, unit, &range.high, err));
        range.high += end.meaning == MPD_VALUE_CONSTANT ? range.low : 0;
        MPD_TRY_ALLOC(mpd_ranges_add(ranges, range), err);
        return MPD_OK;
    }
    mpd_value list = mpd_die_stored(die, DW_AT_ranges);
    return list.meaning == MPD_VALUE_UNKNOWN
               ? MPD_OK
               : mpd_ranges_add_list(ranges, unit, list.number,
                                     list.meaning == MPD_VALUE_LIST_INDEX, index, err);
}
