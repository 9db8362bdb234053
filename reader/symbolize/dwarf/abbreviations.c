#include "reader/symbolize/dwarf/abbreviations.h"

#include "reader/symbolize/dwarf/codes.h"

typedef struct declared_attribute {
    uint64_t name, form, constant;
} declared_attribute;

/* False at the end of a declaration. */
static inline bool next_attribute(mpd_cursor *in, declared_attribute *attribute) {
    attribute->name = mpd_cursor_varint(in);
    attribute->form = mpd_cursor_varint(in);
    attribute->constant = attribute->form == DW_FORM_implicit_const ? mpd_read_leb(in, true) : 0;
    return attribute->name || attribute->form;
}

/* Returns the number of its attributes. */
static size_t pass_declaration(mpd_cursor *in) {
    size_t count = 0;
    mpd_cursor_varint(in);
    mpd_cursor_bytes(in, 1);
    for (declared_attribute attribute; next_attribute(in, &attribute);)
        count++;
    return count;
}

static uint32_t row_of(const mpd_abbreviations *table, uint64_t code) {
    return code - 1 < table->in_order ? (uint32_t)(code - 1)
                                      : mpd_map_get(&table->row_by_code, code);
}

static mpd_status list_up_to(mpd_abbreviations *table, uint64_t wanted, mpd_error *err) {
    mpd_cursor in = mpd_debug_cursor(table->sections, MPD_DEBUG_ABBREV, table->position);
    for (uint64_t code = 0; code != wanted && mpd_cursor_left(&in); table->position = in.position) {
        if (!(code = mpd_cursor_varint(&in)))
            break;
        mpd_declaration declaration = {.position = in.position};
        pass_declaration(&in);
        MPD_TRY(mpd_debug_check(table->sections, &in, table->position, err));
        size_t row = table->listed.count;
        MPD_TRY_ALLOC(row < MPD_NONE && mpd_vec_push(&table->listed, declaration), err);
        if (row == table->in_order && code == row + 1) {
            table->in_order++;
            continue;
        }
        uint32_t *slot = mpd_map_at(&table->row_by_code, code);
        MPD_TRY_ALLOC(slot, err);
        *slot = (uint32_t)row;
    }
    return mpd_debug_check(table->sections, &in, table->position, err);
}

static mpd_status read_declaration(const mpd_abbreviations *table, mpd_declaration *declaration,
                                   mpd_arena *storage, mpd_error *err) {
    mpd_cursor in = mpd_debug_cursor(table->sections, MPD_DEBUG_ABBREV, declaration->position);
    mpd_cursor ahead = in;
    size_t count = pass_declaration(&ahead);
    uint64_t tag = mpd_cursor_varint(&in), has_children = mpd_cursor_uint(&in, 1);
    if (count > UINT16_MAX || !tag || tag > UINT16_MAX || has_children > 1)
        return mpd_debug_damage(table->sections, MPD_DEBUG_ABBREV, declaration->position, err);
    mpd_abbreviation *shape = mpd_arena_array(storage, mpd_abbreviation, 1);
    mpd_attribute *attributes = mpd_arena_array(storage, mpd_attribute, count);
    mpd_hop *hops = mpd_arena_array(storage, mpd_hop, count);
    MPD_TRY_ALLOC(shape && attributes && hops, err);
    *shape = (mpd_abbreviation){
        .tag = (uint32_t)tag, .has_children = has_children, .attributes = attributes, .hops = hops};
    for (declared_attribute declared; next_attribute(&in, &declared);) {
        mpd_form form = mpd_form_of(declared.form, table->encoding);
        if (form.meaning == MPD_VALUE_UNKNOWN)
            return mpd_unknown_form(table->sections, &in, declaration->position, declared.form,
                                    err);
        if (declared.name == DW_AT_sibling && form.meaning == MPD_VALUE_UNIT_REFERENCE)
            shape->sibling = &attributes[shape->attribute_count];
        shape->name_bits |= mpd_name_bit(declared.name);
        attributes[shape->attribute_count++] =
            (mpd_attribute){(uint32_t)MPD_MIN(declared.name, UINT32_MAX), shape->last_gap,
                            shape->hop_count, form, declared.constant};
        if (form.layout <= MPD_LAYOUT_LARGEST_FIXED) {
            shape->last_gap += form.layout;
        } else {
            hops[shape->hop_count++] = (mpd_hop){shape->last_gap, form};
            shape->last_gap = 0;
        }
    }
    declaration->read = shape;
    return MPD_OK;
}

mpd_status mpd_abbreviations_find(mpd_abbreviations *table, uint64_t code, mpd_arena *storage,
                                  const mpd_abbreviation **found, mpd_error *err) {
    *found = NULL;
    if (row_of(table, code) == MPD_NONE)
        MPD_TRY(list_up_to(table, code, err));
    uint32_t row = row_of(table, code);
    if (row == MPD_NONE)
        return MPD_OK;
    mpd_declaration *declaration = &table->listed.items[row];
    if (!declaration->read)
        MPD_TRY(read_declaration(table, declaration, storage, err));
    const mpd_abbreviation *shape = *found = declaration->read;
    if (shape && code < MPD_ONE_BYTE_CODES && code - 1 < table->in_order && !shape->hop_count &&
        !shape->sibling && shape->last_gap < UINT8_MAX)
        table->strides[code] =
            (mpd_stride){(uint8_t)(shape->last_gap + 1), shape->has_children ? 1 : 0};
    return MPD_OK;
}

void mpd_abbreviations_free(mpd_abbreviations *table) {
    free(table->listed.items);
    mpd_map_free(&table->row_by_code);
}
