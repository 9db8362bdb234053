#include "reader/symbolize/types/definitions.h"

#include "reader/symbolize/types/names.h"

static mpd_status note_definition(mpd_type_reader *types, mpd_die die) {
    if (mpd_die_has(&die, DW_AT_declaration) || !mpd_die_inherited_text(die, DW_AT_name))
        return MPD_OK;
    MPD_TRY(mpd_type_name(types, die));
    if (!types->name.count)
        return MPD_OK;
    uint32_t number =
        mpd_intern_add(&types->definition_names, types->name.items, types->name.count);
    MPD_TRY_ALLOC(number != MPD_NONE &&
                      (number < types->definitions.count || mpd_vec_push(&types->definitions, die)),
                  types->units->err);
    return MPD_OK;
}

static mpd_status list_definitions_in(mpd_type_reader *types, mpd_die root) {
    const mpd_split_part *part = NULL;
    MPD_TRY(mpd_unit_outcome(types->units, MPD_OK));
    mpd_status status = mpd_unit_enter_split(types->units, &root, &part);
    if (status != MPD_OK) /* no stack runs through this unit, or that would fail the merge */
        return mpd_is_shortage(types->units->err) ? status : (types->units->err->status = MPD_OK);
    types->units->pending.count = 0;
    MPD_TRY_ALLOC(mpd_vec_push(&types->units->pending, root), types->units->err);
    for (size_t visits = 0; types->units->pending.count;) {
        mpd_die scope = types->units->pending.items[--types->units->pending.count];
        MPD_TRY(mpd_unit_count_visit(types->units, &scope, &visits));
        mpd_child_list children;
        MPD_TRY(mpd_unit_children(types->units, &scope, &children));
        for (size_t i = 0; i < children.count; i++) {
            mpd_die die = children.items[i].die;
            bool is_class = mpd_is_class_tag(mpd_die_tag(&die));
            if (is_class)
                MPD_TRY(note_definition(types, die));
            if (is_class ||
                (mpd_die_tag(&die) == DW_TAG_namespace && mpd_die_has(&die, DW_AT_name)))
                MPD_TRY_ALLOC(mpd_vec_push(&types->units->pending, die), types->units->err);
        }
    }
    return MPD_OK;
}

/* Clang defines a class only in the unit that has its constructor or its virtual table. */
mpd_status mpd_type_find_definition(mpd_type_reader *types, mpd_die *type) {
    MPD_TRY(mpd_type_peel(types, type));
    if (!type->start || !mpd_die_has(type, DW_AT_declaration))
        return MPD_OK;
    for (size_t i = 0; !types->has_listed_definitions && i < types->units->program.units.count; i++)
        MPD_TRY(list_definitions_in(types, mpd_die_root(&types->units->program.units.items[i])));
    types->has_listed_definitions = true;
    MPD_TRY(mpd_type_name(types, *type));
    uint32_t number =
        mpd_intern_find(&types->definition_names, types->name.items, types->name.count);
    *type = number == MPD_NONE ? (mpd_die){0} : types->definitions.items[number];
    return MPD_OK;
}

uint64_t mpd_array_element_count(mpd_die *array) {
    uint64_t product = 1;
    MPD_EACH_CHILD (die, array) {
        product = mpd_multiply_saturating(product, mpd_subrange_count(&die));
    }
    return product;
}

mpd_status mpd_type_size(mpd_type_reader *types, mpd_die type, uint64_t *size) {
    uint64_t count = 1, each = MPD_UNKNOWN_SIZE;
    for (int step = 0; step < MPD_MAX_TYPE_STEPS; step++) {
        MPD_TRY(mpd_type_find_definition(types, &type));
        if (!type.start || mpd_die_value(&type, DW_AT_byte_size, &each))
            break;
        unsigned tag = mpd_die_tag(&type);
        if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
            tag == DW_TAG_rvalue_reference_type)
            each = sizeof(uint64_t); /* the runtime exists only for 64 bits */
        if (tag != DW_TAG_array_type)
            break;
        count = mpd_multiply_saturating(count, mpd_array_element_count(&type));
        MPD_TRY(mpd_type_follow(types, &type, DW_AT_type, &type));
    }
    *size = mpd_multiply_saturating(count, each);
    return MPD_OK;
}

/* Raises the alignment to what `die` itself needs, and queues the entries that it is made of. */
static mpd_status look_into(mpd_type_reader *types, mpd_die die, uint64_t *alignment) {
    *alignment = MPD_MAX(*alignment, mpd_die_number(&die, DW_AT_alignment));
    unsigned tag = mpd_die_tag(&die);
    if (mpd_is_class_tag(tag)) {
        MPD_TRY(mpd_type_find_definition(types, &die));
        *alignment = MPD_MAX(*alignment,
                             die.start ? mpd_die_number(&die, DW_AT_alignment) : sizeof(uint64_t));
        if (!die.start)
            return MPD_OK;
        MPD_EACH_CHILD (child, &die) {
            MPD_TRY_ALLOC(!mpd_takes_room(&child) || mpd_vec_push(&types->unaligned, child),
                          types->units->err);
        }
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
               tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_ptr_to_member_type ||
               tag == DW_TAG_unspecified_type) {
        *alignment = MPD_MAX(*alignment, sizeof(uint64_t));
    } else if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type ||
               mpd_die_has(&die, DW_AT_GNU_vector)) {
        uint64_t size = 0;
        MPD_TRY(mpd_type_size(types, die, &size));
        *alignment = MPD_MAX(*alignment, mpd_lowest_bit(size));
    } else {
        MPD_TRY(mpd_type_follow(types, &die, DW_AT_type, &die));
        MPD_TRY_ALLOC(!die.start || mpd_vec_push(&types->unaligned, die), types->units->err);
    }
    return MPD_OK;
}

mpd_status mpd_type_alignment(mpd_type_reader *types, mpd_die type, uint64_t *alignment) {
    enum {
        MOST_ENTRIES = 4096
    };
    *alignment = 1;
    types->unaligned.count = 0;
    if (type.start)
        MPD_TRY(look_into(types, type, alignment));
    for (size_t step = 0; types->unaligned.count && step < MOST_ENTRIES; step++)
        MPD_TRY(look_into(types, types->unaligned.items[--types->unaligned.count], alignment));
    if (!type.start || types->unaligned.count)
        *alignment = MPD_MAX(*alignment, sizeof(long double));
    return MPD_OK;
}
