#include "reader/symbolize/types/layouts.h"

#include "base/sort.h"
#include "reader/symbolize/types/names.h"

#include <stdio.h>

enum {
    LONGEST_NAME = 4096
};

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
static mpd_status find_definition(mpd_type_reader *types, mpd_die *type) {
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

static uint64_t element_count(mpd_die *array) {
    uint64_t product = 1;
    MPD_EACH_CHILD (die, array) {
        product = mpd_multiply_saturating(product, mpd_subrange_count(&die));
    }
    return product;
}

#define UNKNOWN_SIZE UINT64_MAX

static mpd_status size_of(mpd_type_reader *types, mpd_die type, uint64_t *size) {
    uint64_t count = 1, each = UNKNOWN_SIZE;
    for (int step = 0; step < MPD_MAX_TYPE_STEPS; step++) {
        MPD_TRY(find_definition(types, &type));
        if (!type.start || mpd_die_value(&type, DW_AT_byte_size, &each))
            break;
        unsigned tag = mpd_die_tag(&type);
        if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
            tag == DW_TAG_rvalue_reference_type)
            each = sizeof(uint64_t); /* the runtime exists only for 64 bits */
        if (tag != DW_TAG_array_type)
            break;
        count = mpd_multiply_saturating(count, element_count(&type));
        MPD_TRY(mpd_type_follow(types, &type, DW_AT_type, &type));
    }
    *size = mpd_multiply_saturating(count, each);
    return MPD_OK;
}

static mpd_status join_names(mpd_type_reader *types, const char *outer, const char *inner,
                             const char **out) {
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s%s%s", outer, *outer && inner ? "." : "", inner ? inner : "");
    *out = mpd_arena_copy(&types->units->results, name, strlen(name));
    MPD_TRY_ALLOC(*out, types->units->err);
    return MPD_OK;
}

static mpd_status add_member(mpd_type_reader *types, const char *name, uint64_t offset,
                             uint64_t size) {
    mpd_member member = {*name ? name : "(unnamed)", offset, size};
    MPD_TRY_ALLOC(!size || mpd_vec_push(&types->members, member), types->units->err);
    return MPD_OK;
}

/* A bit-field is given the bytes that it touches. */
static mpd_status add_bits(mpd_type_reader *types, mpd_die *die, const mpd_nested_type *field) {
    uint64_t width = mpd_die_number(die, DW_AT_bit_size), first = 0;
    if (!mpd_die_value(die, DW_AT_data_bit_offset, &first)) /* then it counts from the top bit */
        first = 8 * mpd_die_number(die, DW_AT_byte_size) - mpd_die_number(die, DW_AT_bit_offset) -
                width;
    return add_member(types, field->name, field->offset + first / 8, (first % 8 + width + 7) / 8);
}

/* In DWARF 2, an offset is an expression that adds it to the object's address. */
static uint64_t offset_of(const mpd_die *member) {
    mpd_value place = mpd_die_stored(member, DW_AT_data_member_location);
    if (place.meaning != MPD_VALUE_BLOCK)
        return place.number;
    mpd_cursor in = mpd_cursor_over(place.bytes, place.number, "an expression", NULL);
    return mpd_cursor_uint(&in, 1) == DW_OP_plus_uconst ? mpd_cursor_varint(&in) : 0;
}

static mpd_status add_parts(mpd_type_reader *types, mpd_nested_type *owner, bool is_users) {
    mpd_member object = {NULL, owner->object_offset, owner->object_size};
    if (!object.size)
        object = (mpd_member){NULL, owner->offset, mpd_die_number(&owner->die, DW_AT_byte_size)};
    MPD_EACH_CHILD (die, &owner->die) {
        bool is_base = mpd_die_tag(&die) == DW_TAG_inheritance;
        if (!is_base &&
            (mpd_die_tag(&die) != DW_TAG_member || mpd_die_has(&die, DW_AT_declaration)))
            continue;
        if (is_base && mpd_die_number(&die, DW_AT_virtuality)) {
            MPD_TRY(join_names(types, owner->name, "(virtual bases)", &object.name));
            MPD_TRY_ALLOC(mpd_vec_push(&types->tails, object), types->units->err);
            continue;
        }
        mpd_nested_type part = {.offset = owner->offset + offset_of(&die),
                                .object_offset = object.offset,
                                .object_size = is_base ? object.size : 0,
                                .is_users = is_users,
                                .is_anonymous = !mpd_die_has(&die, DW_AT_name)};
        MPD_TRY(join_names(types, owner->name, mpd_die_text(&die, DW_AT_name), &part.name));
        MPD_TRY(mpd_type_follow(types, &die, DW_AT_type, &part.die));
        if (mpd_die_has(&die, DW_AT_bit_size))
            MPD_TRY(add_bits(types, &die, &part));
        else
            MPD_TRY_ALLOC(mpd_vec_push(&types->pending, part), types->units->err);
    }
    return MPD_OK;
}

static bool is_standard(const char *type_name) {
    return mpd_starts_with(type_name, "std::") && !mpd_starts_with(type_name, "std::pair<") &&
           !mpd_starts_with(type_name, "std::__1::pair<");
}

/* A short array of the program's structs is listed element by element. */
static mpd_status open_array(mpd_type_reader *types, mpd_nested_type array, bool *opened) {
    enum {
        MOST_ELEMENTS = 8
    };
    mpd_die dimension = mpd_die_child(&array.die), element;
    uint64_t count = element_count(&array.die);
    if (count == 0 || count > MOST_ELEMENTS || mpd_subrange_count(&dimension) != count)
        return MPD_OK;
    MPD_TRY(mpd_type_follow(types, &array.die, DW_AT_type, &element));
    MPD_TRY(find_definition(types, &element));
    if (!element.start || !mpd_is_class_tag(mpd_die_tag(&element)))
        return MPD_OK;
    MPD_TRY(mpd_type_name(types, element));
    *opened = !is_standard((const char *)types->name.items);
    for (uint64_t i = 0; *opened && i < count; i++) {
        char name[LONGEST_NAME];
        snprintf(name, sizeof name, "%s[%d]", array.name, (int)i);
        mpd_nested_type part = {.die = element,
                                .name = mpd_arena_copy(&types->units->results, name, strlen(name)),
                                .offset =
                                    array.offset + i * mpd_die_number(&element, DW_AT_byte_size),
                                .is_users = array.is_users};
        MPD_TRY_ALLOC(part.name && mpd_vec_push(&types->pending, part), types->units->err);
    }
    return MPD_OK;
}

/* A standard type inside one of the program's stays whole, as nobody can move its members. Those
 * around the program's, such as the node of a map, are opened. */
static mpd_status open_type(mpd_type_reader *types, mpd_nested_type type) {
    mpd_die declared = type.die;
    MPD_TRY(find_definition(types, &type.die));
    unsigned tag = type.die.start ? mpd_die_tag(&type.die) : 0;
    bool opened = false;
    if (tag == DW_TAG_array_type)
        MPD_TRY(open_array(types, type, &opened));
    if (opened)
        return MPD_OK;
    if (mpd_is_class_tag(tag) && (tag != DW_TAG_union_type || type.is_anonymous)) {
        MPD_TRY(mpd_type_name(types, type.die));
        const char *name = (const char *)types->name.items;
        if (mpd_starts_with(name, "__gnu_cxx::__aligned_")) { /* raw room for its argument */
            MPD_TRY(mpd_type_argument(types, &type.die, &type.die));
            MPD_TRY_ALLOC(mpd_vec_push(&types->pending, type), types->units->err);
            return MPD_OK;
        }
        bool is_users = !is_standard(name);
        if (is_users || !type.is_users)
            return add_parts(types, &type, is_users);
    }
    uint64_t size = 0;
    MPD_TRY(size_of(types, declared, &size));
    if (!*type.name && type.object_size && declared.start) { /* a base goes by its type */
        MPD_TRY(mpd_type_name(types, declared));
        MPD_TRY(join_names(types, (const char *)types->name.items, NULL, &type.name));
    }
    return add_member(types, type.name, type.offset, size);
}

static int compare_members(const void *left, const void *right) {
    const mpd_member *a = left, *b = right;
    return a->offset != b->offset ? MPD_ORDER(a->offset, b->offset) : strcmp(a->name, b->name);
}

/* A member whose type is defined nowhere reaches to the next. False if one lies outside. */
static bool settle_members(mpd_type_reader *types, uint64_t size) {
    mpd_member *members = types->members.items;
    size_t count = types->members.count =
        mpd_sort_unique(members, types->members.count, sizeof *members, compare_members);
    for (size_t i = count, next = size; i-- > 0;) {
        if (members[i].offset >= size)
            return false;
        next = i + 1 < count && members[i + 1].offset > members[i].offset ? members[i + 1].offset
                                                                          : next;
        if (members[i].size == UNKNOWN_SIZE)
            members[i].size = next - members[i].offset;
        if (members[i].size > size - members[i].offset)
            return false;
    }
    return count <= MPD_MAX_MEMBERS;
}

/* Only a running program knows where each virtual base is, but they follow all else. */
static mpd_status add_virtual_bases(mpd_type_reader *types, mpd_member object) {
    uint64_t start = object.offset, end = object.offset + object.size;
    for (size_t i = 0; i < types->members.count; i++) {
        const mpd_member *member = &types->members.items[i];
        if (member->offset < end)
            start = MPD_MAX(start, member->offset + member->size);
    }
    return start < end ? add_member(types, object.name, start, end - start) : MPD_OK;
}

/* A destructor that does nothing leaves the class fit to pass in registers. */
static bool needs_destruction(mpd_die *type) {
    if (mpd_die_number(type, DW_AT_calling_convention) != DW_CC_pass_by_reference)
        return false;
    MPD_EACH_CHILD (die, type) {
        if (mpd_starts_with(mpd_die_text(&die, DW_AT_name), "~"))
            return true;
    }
    return false;
}

mpd_status mpd_type_layout(mpd_type_reader *types, mpd_die type, mpd_type *head) {
    uint64_t *size = &head->size;
    types->members.count = types->tails.count = types->pending.count = 0;
    MPD_TRY(size_of(types, type, size));
    MPD_TRY(find_definition(types, &type));
    if (*size == UNKNOWN_SIZE)
        *size = 0;
    else if (type.start && mpd_is_class_tag(mpd_die_tag(&type)))
        MPD_TRY_ALLOC(
            mpd_vec_push(&types->pending,
                         (mpd_nested_type){.die = type, .name = "", .is_anonymous = true}),
            types->units->err);
    for (size_t step = 0; types->pending.count && step < 4 * MPD_MAX_MEMBERS; step++)
        MPD_TRY(open_type(types, types->pending.items[--types->pending.count]));
    bool is_whole = !types->pending.count && settle_members(types, *size);
    for (size_t i = 0; is_whole && i < types->tails.count; i++)
        MPD_TRY(add_virtual_bases(types, types->tails.items[i]));
    if (!is_whole || !settle_members(types, *size))
        *size = 0;
    if (*size && types->members.count) {
        head->alignment = mpd_die_number(&type, DW_AT_alignment);
        head->array_header =
            needs_destruction(&type) ? MPD_MAX(head->alignment, sizeof(uint64_t)) : 0;
    }
    return MPD_OK;
}
