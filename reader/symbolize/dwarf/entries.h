/* Debug info entries and their attributes.
 *
 * As with a cursor, a call that cannot read something answers as if that were absent, and keeps the
 * first such failure in the handle's `fault`. Look there before you use what you have found. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_ENTRIES_H
#define MPD_READER_SYMBOLIZE_DWARF_ENTRIES_H

#include "reader/symbolize/dwarf/codes.h"
#include "reader/symbolize/dwarf/ranges.h"
#include "reader/symbolize/dwarf/units.h"

/* A zeroed one is none: it has no tag, attributes or children. */
typedef struct mpd_die {
    const uint8_t *start, *values;
    mpd_dwarf_unit *unit;
    const mpd_abbreviation *shape;
} mpd_die;

typedef MPD_VEC(mpd_die) mpd_dies;

static inline unsigned mpd_die_tag(const mpd_die *die) {
    return die->shape ? die->shape->tag : 0;
}

static inline bool mpd_die_has_children(const mpd_die *die) {
    return die->shape && die->shape->has_children;
}

/* entries.c: moving about. */

mpd_die mpd_die_root(mpd_dwarf_unit *unit);

/* `offset` counts from the unit's start. */
mpd_die mpd_die_in_unit(mpd_dwarf_unit *unit, uint64_t offset);

/* The entry at a place that a call below gave; none at the end of a list of children. */
mpd_die mpd_die_at(mpd_dwarf_unit *unit, const uint8_t *place);

/* The place after the entry's own values, where its children start if it has any. */
const uint8_t *mpd_die_own_end(const mpd_die *die);

/* The place after all of the entry's descendants. */
const uint8_t *mpd_die_end(const mpd_die *die);

static inline mpd_die mpd_die_child(const mpd_die *parent) {
    return mpd_die_has_children(parent) ? mpd_die_at(parent->unit, mpd_die_own_end(parent))
                                        : (mpd_die){0};
}

static inline mpd_die mpd_die_sibling(const mpd_die *die) {
    return mpd_die_at(die->unit, mpd_die_end(die));
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MPD_EACH_CHILD(die, parent)                                                                \
    for (mpd_die die = mpd_die_child(parent); die.start; die = mpd_die_sibling(&die))
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL if the entry lacks it. */
static inline const mpd_attribute *mpd_die_attribute(const mpd_die *die, unsigned name) {
    if (!die->shape || !(die->shape->name_bits & mpd_name_bit(name)))
        return NULL;
    for (size_t i = 0; i < die->shape->attribute_count; i++) {
        if (die->shape->attributes[i].name == name)
            return &die->shape->attributes[i];
    }
    return NULL;
}

static inline bool mpd_die_has(const mpd_die *die, unsigned name) {
    return mpd_die_attribute(die, name) != NULL;
}

/* A value as it is stored. Its meaning is MPD_VALUE_UNKNOWN if it is absent. */
mpd_value mpd_die_stored(const mpd_die *die, unsigned name);

/* attributes.c: what values mean. */

/* A constant or an offset. False if there is none. */
bool mpd_die_value(const mpd_die *die, unsigned name, uint64_t *value);

/* 0 if it is absent. */
static inline uint64_t mpd_die_number(const mpd_die *die, unsigned name) {
    uint64_t value = 0;
    return mpd_die_value(die, name, &value) ? value : 0;
}

/* NULL if it is absent. */
const char *mpd_die_text(const mpd_die *die, unsigned name);

/* Follows a reference. `target` may be `die`, and stays as it is if there is none. */
bool mpd_die_follow(const mpd_die *die, unsigned name, mpd_die *target);

/* Moves `die` on to its abstract origin or declaration until it has the attribute. */
bool mpd_die_seek_attribute(mpd_die *die, unsigned name);

static inline const char *mpd_die_inherited_text(mpd_die die, unsigned name) {
    return mpd_die_seek_attribute(&die, name) ? mpd_die_text(&die, name) : NULL;
}

/* For the entries of a unit in the program's own file. */
mpd_status mpd_die_addressing(const mpd_die *root, mpd_addressing *unit, mpd_error *err);

/* 0 if it is absent. */
mpd_status mpd_die_address(const mpd_die *die, unsigned name, const mpd_addressing *unit,
                           uint64_t *address, mpd_error *err);

/* Appends the entry's ranges, each with this `index`. */
mpd_status mpd_die_ranges(const mpd_die *die, const mpd_addressing *unit, uint32_t index,
                          mpd_code_ranges *ranges, mpd_error *err);

#endif
