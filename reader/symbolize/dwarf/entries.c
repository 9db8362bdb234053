/* Finding entries and their values. Most of a merge's debug info is only passed over, so the short
 * values that make up most of it are passed without a cursor. Every place lies within its unit, and
 * a NULL one means that a failure was noted. */
#include "reader/symbolize/dwarf/entries.h"

/* Moves `place` past the value. */
static mpd_value read_value(const mpd_dwarf_unit *unit, const uint8_t **place, mpd_form form) {
    mpd_cursor in = mpd_dwarf_cursor(unit, *place);
    size_t start = in.position;
    mpd_value value = mpd_value_read(&in, form, unit->encoding);
    mpd_dwarf *dwarf = unit->dwarf;
    if (in.status != MPD_OK)
        mpd_dwarf_damage(unit, *place);
    else if (value.meaning == MPD_VALUE_UNKNOWN && dwarf->fault->status == MPD_OK)
        mpd_unknown_form(dwarf->sections, &in, start, value.number, dwarf->fault);
    bool is_read = in.status == MPD_OK && value.meaning != MPD_VALUE_UNKNOWN;
    *place = is_read ? in.data + in.position : NULL;
    return is_read ? value : (mpd_value){0};
}

static inline const uint8_t *pass_bytes(const mpd_dwarf_unit *unit, const uint8_t *place,
                                        size_t size) {
    if (size <= (size_t)(unit->end - place))
        return place + size;
    mpd_dwarf_damage(unit, place);
    return NULL;
}

static const uint8_t *pass_any_value(const mpd_dwarf_unit *unit, const uint8_t *place,
                                     mpd_form form) {
    read_value(unit, &place, form);
    return place;
}

static inline const uint8_t *pass_value(const mpd_dwarf_unit *unit, const uint8_t *place,
                                        mpd_form form) {
    if (unit->end - place >= 2) {
        if (form.layout == MPD_LAYOUT_LEB && (place[0] & place[1]) < 0x80)
            return place + 1 + (place[0] >> 7);
        if (form.layout == MPD_LAYOUT_BLOCK_LEB && place[0] < 0x80)
            return pass_bytes(unit, place, place[0] + 1U);
    }
    return pass_any_value(unit, place, form);
}

static inline const uint8_t *pass_values(const mpd_dwarf_unit *unit, const uint8_t *place,
                                         const mpd_hop *hops, size_t count, size_t last_gap) {
    for (size_t i = 0; i < count; i++) {
        if (!(place = pass_bytes(unit, place, hops[i].gap)) ||
            !(place = pass_value(unit, place, hops[i].form)))
            return NULL;
    }
    return pass_bytes(unit, place, last_gap);
}

static const mpd_abbreviation *read_any_code(mpd_dwarf_unit *unit, const uint8_t *place,
                                             const uint8_t **values) {
    *values = place;
    uint64_t code = read_value(unit, values, (mpd_form){MPD_LAYOUT_LEB, MPD_VALUE_CONSTANT}).number;
    const mpd_abbreviation *shape = code ? mpd_abbreviations_peek(unit->abbreviations, code) : NULL;
    if (code && !shape && !(shape = mpd_dwarf_abbreviation(unit, place, code)))
        *values = NULL;
    return shape;
}

/* The shape of the entry at `place`, which is before the unit's end, and where its values start.
 * The end of a list has no shape, and a failure no values. */
static inline const mpd_abbreviation *read_code(mpd_dwarf_unit *unit, const uint8_t *place,
                                                const uint8_t **values) {
    uint64_t code = *place;
    size_t size = 1;
    if (code >= 0x80) {
        if (unit->end - place < 2 || place[1] >= 0x80)
            return read_any_code(unit, place, values);
        code = (code & 0x7f) | (uint64_t)place[size++] << 7;
    }
    const mpd_abbreviation *shape = mpd_abbreviations_peek(unit->abbreviations, code);
    *values = place + size;
    return shape || !code ? shape : read_any_code(unit, place, values);
}

mpd_die mpd_die_at(mpd_dwarf_unit *unit, const uint8_t *place) {
    const uint8_t *values = NULL;
    const mpd_abbreviation *shape =
        place && place < unit->end ? read_code(unit, place, &values) : NULL;
    return shape ? (mpd_die){place, values, unit, shape} : (mpd_die){0};
}

mpd_die mpd_die_in_unit(mpd_dwarf_unit *unit, uint64_t offset) {
    bool is_inside = offset >= (uint64_t)(unit->root - unit->start) &&
                     offset < (uint64_t)(unit->end - unit->start);
    mpd_die die = mpd_die_at(unit, is_inside ? unit->start + offset : NULL);
    if (!die.start)
        mpd_dwarf_damage(unit, unit->start + (is_inside ? offset : 0));
    return die;
}

mpd_die mpd_die_root(mpd_dwarf_unit *unit) {
    return mpd_die_in_unit(unit, (uint64_t)(unit->root - unit->start));
}

static inline mpd_value value_of(const mpd_die *die, const mpd_attribute *attribute) {
    if (attribute->form.layout == 0)
        return (mpd_value){.meaning = attribute->form.meaning, .number = attribute->constant};
    const uint8_t *place =
        pass_values(die->unit, die->values, die->shape->hops, attribute->hops, attribute->gap);
    if (!place)
        return (mpd_value){0};
    mpd_form form = attribute->form;
    if (die->unit->end - place >= 8) {
        uint64_t bytes = mpd_load(place, 8);
        if (form.layout <= 8)
            return (mpd_value){.meaning = form.meaning,
                               .number = bytes & UINT64_MAX >> (64 - 8 * form.layout)};
        if (form.layout == MPD_LAYOUT_LEB && !(bytes & 0x80))
            return (mpd_value){.meaning = form.meaning, .number = bytes & 0x7f};
    }
    return read_value(die->unit, &place, form);
}

mpd_value mpd_die_stored(const mpd_die *die, unsigned name) {
    const mpd_attribute *attribute = mpd_die_attribute(die, name);
    return attribute ? value_of(die, attribute) : (mpd_value){0};
}

const uint8_t *mpd_die_own_end(const mpd_die *die) {
    const mpd_abbreviation *shape = die->shape;
    return pass_values(die->unit, die->values, shape->hops, shape->hop_count, shape->last_gap);
}

/* GCC says where an entry's sibling is. Clang does not. */
static const uint8_t *named_sibling(mpd_die die) {
    const mpd_dwarf_unit *unit = die.unit;
    uint64_t offset = value_of(&die, die.shape->sibling).number;
    if (offset > (uint64_t)(die.values - unit->start) &&
        offset <= (uint64_t)(unit->end - unit->start))
        return unit->start + offset;
    mpd_dwarf_damage(unit, die.start);
    return NULL;
}

/* Goes on until `depth` lists have ended, or until an entry has no stride. */
static inline const uint8_t *pass_fixed_entries(const mpd_dwarf_unit *unit, const uint8_t *place,
                                                size_t *depth) {
    const mpd_stride *strides = unit->abbreviations->strides;
    const uint8_t *end = unit->end;
    size_t levels = *depth;
    while (levels && end - place > UINT8_MAX && *place < MPD_ONE_BYTE_CODES &&
           strides[*place].size) {
        mpd_stride stride = strides[*place];
        levels += (size_t)stride.levels;
        place += stride.size;
    }
    *depth = levels;
    return place;
}

/* Some compilers leave out the ends of the lists that are open when their unit ends. */
const uint8_t *mpd_die_end(const mpd_die *outermost) {
    mpd_dwarf_unit *unit = outermost->unit;
    const uint8_t *start = outermost->start, *place = outermost->values;
    const mpd_abbreviation *shape = outermost->shape;
    for (size_t depth = 0;;) {
        if (!shape) {
            depth--;
        } else if (shape->sibling) {
            place = named_sibling((mpd_die){start, place, unit, shape});
        } else {
            place = pass_values(unit, place, shape->hops, shape->hop_count, shape->last_gap);
            depth += shape->has_children;
        }
        start = place ? pass_fixed_entries(unit, place, &depth) : NULL;
        if (!depth || !start || start == unit->end)
            return start;
        shape = read_code(unit, start, &place);
    }
}
