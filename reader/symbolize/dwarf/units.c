#include "reader/symbolize/dwarf/units.h"

#include "base/search.h"
#include "reader/symbolize/dwarf/codes.h"

enum {
    /* Tables that start inside one another could take memory out of all proportion. */
    MOST_PASSES_OVER_ABBREVIATIONS = 16
};

/* The units of a link with LTO, and type units, share their tables. */
static mpd_status share_table(mpd_dwarf_unit *unit, uint64_t offset) {
    mpd_dwarf *dwarf = unit->dwarf;
    mpd_dwarf_encoding encoding = unit->encoding;
    uint64_t key = offset << 3 | (encoding.version == 2 ? 4U : 0) |
                   (encoding.address_size == 8 ? 2U : 0) | (encoding.offset_size == 8 ? 1U : 0);
    uint32_t *row = mpd_map_at(&dwarf->table_by_key, key);
    MPD_TRY_ALLOC(row, dwarf->fault);
    if (*row == MPD_NONE) {
        mpd_abbreviations *table = mpd_arena_array(&dwarf->storage, mpd_abbreviations, 1);
        MPD_TRY_ALLOC(table && mpd_vec_push(&dwarf->tables, table), dwarf->fault);
        *table = (mpd_abbreviations){.sections = dwarf->sections,
                                     .encoding = encoding,
                                     .position = offset,
                                     .strides[0] = {1, -1}};
        *row = (uint32_t)dwarf->tables.count - 1;
    }
    unit->abbreviations = dwarf->tables.items[*row];
    return MPD_OK;
}

static mpd_status unknown(const mpd_dwarf_unit *unit, const char *what, uint64_t number) {
    mpd_cursor in = mpd_dwarf_cursor(unit, unit->start);
    return mpd_fail(unit->dwarf->fault, MPD_E_BINARY,
                    "%s: the debug info at offset 0x%zx of %s has %s %" PRIu64
                    ", which this release does not know; " MPD_UNKNOWN_DWARF_ADVICE,
                    unit->dwarf->sections->path, in.position, in.part, what, number);
}

/* Reads what follows the length. */
static mpd_status read_header(mpd_dwarf_unit *unit, mpd_cursor *in) {
    const mpd_debug_sections *sections = unit->dwarf->sections;
    size_t start = (size_t)(unit->start - in->data), offset_size = unit->encoding.offset_size;
    uint64_t version = mpd_cursor_uint(in, 2);
    if (version < 2)
        return mpd_debug_damage(sections, unit->section, start, unit->dwarf->fault);
    if (version > 5)
        return unknown(unit, "DWARF version", version);
    uint64_t kind = unit->section == MPD_DEBUG_TYPES ? DW_UT_type : DW_UT_compile;
    kind = version == 5 ? mpd_cursor_uint(in, 1) : kind;
    uint64_t address_size = version == 5 ? mpd_cursor_uint(in, 1) : 0;
    uint64_t table = mpd_cursor_uint(in, offset_size);
    address_size = version == 5 ? address_size : mpd_cursor_uint(in, 1);
    bool is_type = kind == DW_UT_type || kind == DW_UT_split_type;
    if (is_type || kind == DW_UT_skeleton || kind == DW_UT_split_compile)
        unit->id = mpd_cursor_u64(in);
    unit->type_offset = is_type ? mpd_cursor_uint(in, offset_size) : 0;
    if (in->status != MPD_OK || table > sections->of[MPD_DEBUG_ABBREV].size)
        return mpd_debug_damage(sections, unit->section, start, unit->dwarf->fault);
    if (kind < DW_UT_compile || kind > DW_UT_split_type)
        return unknown(unit, "unit type", kind);
    if (address_size != 4 && address_size != 8)
        return unknown(unit, "address size", address_size);
    unit->encoding.version = (uint8_t)version;
    unit->encoding.address_size = (uint8_t)address_size;
    unit->root = in->data + in->position;
    return share_table(unit, table);
}

/* gold marks the room that an incremental link keeps free with an empty unit of this kind. */
static bool is_filler(const mpd_dwarf_unit *unit) {
    if (unit->encoding.version != 4 || unit->encoding.address_size != 4 ||
        unit->abbreviations->position != 0)
        return false;
    const uint8_t *place = unit->root;
    while (place < unit->end && !*place)
        place++;
    return place == unit->end;
}

static mpd_status list_units(mpd_dwarf *dwarf, mpd_debug_section section) {
    mpd_cursor in = mpd_debug_cursor(dwarf->sections, section, 0);
    while (mpd_cursor_left(&in)) {
        size_t start = in.position;
        mpd_dwarf_unit unit = {.dwarf = dwarf, .start = in.data + start, .section = section};
        uint64_t size = mpd_cursor_u32(&in);
        unit.encoding.offset_size = size == UINT32_MAX ? 8 : 4;
        size = size == UINT32_MAX ? mpd_cursor_u64(&in) : size;
        const uint8_t *header = mpd_cursor_bytes(&in, size);
        MPD_TRY(mpd_debug_check(dwarf->sections, &in, start, dwarf->fault));
        unit.end = in.data + in.position;
        mpd_cursor inside = mpd_dwarf_cursor(&unit, header);
        MPD_TRY(read_header(&unit, &inside));
        if (unit.root == unit.end || is_filler(&unit))
            continue;
        MPD_TRY_ALLOC(dwarf->units.count < MPD_NONE && mpd_vec_push(&dwarf->units, unit),
                      dwarf->fault);
        if (!unit.type_offset)
            continue;
        uint32_t *row = mpd_map_at(&dwarf->unit_by_signature, unit.id);
        MPD_TRY_ALLOC(row, dwarf->fault);
        *row = MPD_MIN(*row, (uint32_t)dwarf->units.count - 1);
    }
    return MPD_OK;
}

mpd_status mpd_dwarf_open(mpd_dwarf *dwarf, const mpd_debug_sections *sections, mpd_error *fault) {
    *dwarf = (mpd_dwarf){.sections = sections,
                         .fault = fault,
                         .table_bytes_left = mpd_multiply_saturating(
                             MOST_PASSES_OVER_ABBREVIATIONS, sections->of[MPD_DEBUG_ABBREV].size)};
    MPD_TRY(fault->status);
    MPD_TRY(list_units(dwarf, MPD_DEBUG_INFO));
    dwarf->info_unit_count = dwarf->units.count;
    return list_units(dwarf, MPD_DEBUG_TYPES);
}

void mpd_dwarf_close(mpd_dwarf *dwarf) {
    for (size_t i = 0; i < dwarf->tables.count; i++)
        mpd_abbreviations_free(dwarf->tables.items[i]);
    free(dwarf->tables.items);
    free(dwarf->units.items);
    mpd_map_free(&dwarf->unit_by_signature);
    mpd_map_free(&dwarf->table_by_key);
    mpd_arena_free(&dwarf->storage);
    *dwarf = (mpd_dwarf){0};
}

mpd_dwarf_unit *mpd_dwarf_unit_at(const mpd_dwarf *dwarf, uint64_t offset) {
    mpd_dwarf_unit *units = dwarf->units.items;
    const uint8_t *data = dwarf->sections->of[MPD_DEBUG_INFO].data;
    size_t row;
    MPD_SEARCH(row, 0, dwarf->info_unit_count, (uint64_t)(units[row].end - data) <= offset);
    return row < dwarf->info_unit_count && (uint64_t)(units[row].start - data) <= offset
               ? &units[row]
               : NULL;
}

mpd_dwarf_unit *mpd_dwarf_type_unit(const mpd_dwarf *dwarf, uint64_t signature) {
    uint32_t row = mpd_map_get(&dwarf->unit_by_signature, signature);
    return row == MPD_NONE ? NULL : &dwarf->units.items[row];
}

const mpd_abbreviation *mpd_dwarf_abbreviation(mpd_dwarf_unit *unit, const uint8_t *place,
                                               uint64_t code) {
    mpd_dwarf *dwarf = unit->dwarf;
    mpd_abbreviations *table = unit->abbreviations;
    const mpd_abbreviation *found = NULL;
    size_t before = table->position;
    if (dwarf->fault->status == MPD_OK)
        mpd_abbreviations_find(table, code, &dwarf->storage, &found, dwarf->fault);
    if (!found || table->position - before > dwarf->table_bytes_left) {
        mpd_dwarf_damage(unit, place);
        return NULL;
    }
    dwarf->table_bytes_left -= table->position - before;
    return found;
}

void mpd_dwarf_damage(const mpd_dwarf_unit *unit, const uint8_t *place) {
    if (unit->dwarf->fault->status == MPD_OK)
        mpd_debug_damage(unit->dwarf->sections, unit->section,
                         mpd_dwarf_cursor(unit, place).position, unit->dwarf->fault);
}
