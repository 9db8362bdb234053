#include "reader/symbolize/types/layouts.h"

#include "base/sort.h"
#include "format/ids.h"
#include "reader/symbolize/types/definitions.h"
#include "reader/symbolize/types/names.h"

#include <stdio.h>

enum {
    LONGEST_NAME = 4096
};

static mpd_status join_names(mpd_type_reader *types, const char *outer, const char *inner,
                             const char **out) {
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s%s%s", outer, *outer && inner ? "." : "", inner ? inner : "");
    *out = mpd_arena_copy(&types->units->results, name, strlen(name));
    MPD_TRY_ALLOC(*out, types->units->err);
    return MPD_OK;
}

/* The debug info of a damaged binary may state anything. */
static uint32_t as_alignment(uint64_t stated) {
    return (uint32_t)mpd_lowest_bit(stated | (uint64_t)1 << 31);
}

/* `size` bytes at `offset` are what the field takes. */
static mpd_status add_member(mpd_type_reader *types, const mpd_nested_type *field, uint64_t offset,
                             uint64_t size) {
    mpd_member member = {*field->name ? field->name : "(unnamed)", offset, size, field->traits};
    uint64_t alignment = 0;
    MPD_TRY(mpd_type_alignment(types, field->die, &alignment));
    member.traits.alignment = MPD_MAX(member.traits.alignment, as_alignment(alignment));
    MPD_TRY_ALLOC(!size || mpd_vec_push(&types->members, member), types->units->err);
    return MPD_OK;
}

/* A bit-field is given the bytes that it touches. */
static mpd_status add_bits(mpd_type_reader *types, mpd_die *die, const mpd_nested_type *field) {
    uint64_t width = mpd_die_number(die, DW_AT_bit_size), first = 0;
    if (!mpd_die_value(die, DW_AT_data_bit_offset, &first)) /* then it counts from the top bit */
        first = 8 * mpd_die_number(die, DW_AT_byte_size) - mpd_die_number(die, DW_AT_bit_offset) -
                width;
    return add_member(types, field, field->offset + first / 8, (first % 8 + width + 7) / 8);
}

/* In DWARF 2, an offset is an expression that adds it to the object's address. */
static uint64_t offset_of(const mpd_die *member) {
    mpd_value place = mpd_die_stored(member, DW_AT_data_member_location);
    if (place.meaning != MPD_VALUE_BLOCK)
        return place.number;
    mpd_cursor in = mpd_cursor_over(place.bytes, place.number, "an expression", NULL);
    return mpd_cursor_uint(&in, 1) == DW_OP_plus_uconst ? mpd_cursor_varint(&in) : 0;
}

static bool is_standard(const char *type_name) {
    return mpd_starts_with(type_name, "std::") && !mpd_starts_with(type_name, "std::pair<") &&
           !mpd_starts_with(type_name, "std::__1::pair<");
}

/* Whether the user cannot edit the class whose name was read last. */
static mpd_status check_for_library(mpd_type_reader *types, mpd_die type, bool *is_librarys) {
    const char *name = (const char *)types->name.items, *file = NULL;
    MPD_TRY(mpd_unit_declaring_file(types->units, type, &file));
    *is_librarys = mpd_starts_with(name, "std::") || mpd_starts_with(name, "__gnu_cxx::") ||
                   mpd_starts_with(file, "/usr/include/") ||
                   mpd_starts_with(file, "/usr/local/include/");
    return MPD_OK;
}

/* What all members of the class inherit from the way to it. */
static mpd_member_traits traits_within(mpd_nested_type *owner) {
    uint64_t stated = mpd_die_number(&owner->die, DW_AT_alignment);
    bool is_whole = !*owner->name && !owner->object_size;
    uint32_t own = MPD_MAX(owner->traits.alignment, stated && !is_whole ? as_alignment(stated) : 0);
    return (mpd_member_traits){.struct_alignment = MPD_MAX(owner->traits.struct_alignment, own),
                               .library_levels = owner->traits.library_levels};
}

static uint32_t hash_of(const char *name) {
    return name ? (uint32_t)mpd_guid_of_bytes(name, strlen(name)) : 0;
}

/* The owner's name must be the one that was read last. */
static mpd_status add_parts(mpd_type_reader *types, mpd_nested_type *owner, bool is_users) {
    uint32_t owner_hash = hash_of((const char *)types->name.items);
    bool is_librarys = false;
    MPD_TRY(check_for_library(types, owner->die, &is_librarys));
    mpd_member object = {.offset = owner->object_offset, .size = owner->object_size};
    if (!object.size)
        object = (mpd_member){.offset = owner->offset,
                              .size = mpd_die_number(&owner->die, DW_AT_byte_size)};
    MPD_EACH_CHILD (die, &owner->die) {
        bool is_base = mpd_die_tag(&die) == DW_TAG_inheritance;
        if (!mpd_takes_room(&die))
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
        const char *name = mpd_die_text(&die, DW_AT_name);
        uint64_t stated = mpd_die_number(&die, DW_AT_alignment);
        part.level = owner->level + !part.is_anonymous;
        part.traits = traits_within(owner);
        part.traits.alignment = stated ? as_alignment(stated) : 0;
        part.traits.declaration = 3 * owner_hash + hash_of(name);
        if (is_librarys && name && owner->level < MPD_MEMBER_LEVELS)
            part.traits.library_levels |= 1U << owner->level;
        MPD_TRY(join_names(types, owner->name, name, &part.name));
        MPD_TRY(mpd_type_follow(types, &die, DW_AT_type, &part.die));
        if (mpd_die_has(&die, DW_AT_bit_size))
            MPD_TRY(add_bits(types, &die, &part));
        else
            MPD_TRY_ALLOC(mpd_vec_push(&types->pending, part), types->units->err);
    }
    return MPD_OK;
}

/* A short array of the program's structs is listed element by element. */
static mpd_status open_array(mpd_type_reader *types, mpd_nested_type array, bool *opened) {
    enum {
        MOST_ELEMENTS = 8
    };
    mpd_die dimension = mpd_die_child(&array.die), element;
    uint64_t count = mpd_array_element_count(&array.die);
    if (count == 0 || count > MOST_ELEMENTS || mpd_subrange_count(&dimension) != count)
        return MPD_OK;
    MPD_TRY(mpd_type_follow(types, &array.die, DW_AT_type, &element));
    MPD_TRY(mpd_type_find_definition(types, &element));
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
                                .is_users = array.is_users,
                                .level = array.level,
                                .traits = array.traits};
        MPD_TRY_ALLOC(part.name && mpd_vec_push(&types->pending, part), types->units->err);
    }
    return MPD_OK;
}

/* That is so if copying or destroying it runs code. */
static bool is_passed_by_reference(mpd_die *type) {
    return mpd_die_number(type, DW_AT_calling_convention) == DW_CC_pass_by_reference;
}

/* A standard type inside one of the program's stays whole, as nobody can move its members. Those
 * around the program's, such as the node of a map, are opened. */
static mpd_status open_type(mpd_type_reader *types, mpd_nested_type type) {
    mpd_die declared = type.die;
    MPD_TRY(mpd_type_find_definition(types, &type.die));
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
        /* A base of one byte is usually empty, and then it takes no room. */
        if (is_users || !type.is_users ||
            (type.object_size && mpd_die_number(&type.die, DW_AT_byte_size) == 1))
            return add_parts(types, &type, is_users);
        type.traits.is_opaque = is_passed_by_reference(&type.die);
    }
    uint64_t size = 0;
    MPD_TRY(mpd_type_size(types, declared, &size));
    if (!*type.name && type.object_size && declared.start) { /* a base goes by its type */
        MPD_TRY(mpd_type_name(types, declared));
        MPD_TRY(join_names(types, (const char *)types->name.items, NULL, &type.name));
    }
    type.traits.is_opaque |= size == MPD_UNKNOWN_SIZE;
    type.die = declared;
    return add_member(types, &type, type.offset, size);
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
        if (members[i].size == MPD_UNKNOWN_SIZE)
            members[i].size = next - members[i].offset;
        if (members[i].size > size - members[i].offset)
            return false;
        /* A packed struct gives its members less than their types ask for. */
        members[i].traits.alignment =
            MPD_MIN(members[i].traits.alignment, as_alignment(members[i].offset | size));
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
    mpd_nested_type bases = {.name = object.name};
    return start < end ? add_member(types, &bases, start, end - start) : MPD_OK;
}

/* A destructor that does nothing leaves the class fit to pass in registers. */
static bool needs_destruction(mpd_die *type) {
    if (!is_passed_by_reference(type))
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
    MPD_TRY(mpd_type_size(types, type, size));
    MPD_TRY(mpd_type_find_definition(types, &type));
    if (*size == MPD_UNKNOWN_SIZE)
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
