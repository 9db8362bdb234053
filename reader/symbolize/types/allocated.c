#include "reader/symbolize/types/allocated.h"

#include "reader/symbolize/types/layouts.h"
#include "reader/symbolize/types/names.h"

static mpd_status new_type(mpd_type_reader *types, mpd_die die, mpd_detail detail,
                           const mpd_type **out) {
    MPD_TRY(mpd_type_name(types, die));
    if (!*types->name.items)
        return MPD_OK;
    mpd_type head = {
        .name = mpd_arena_copy(&types->units->results, types->name.items, types->name.count)};
    if (detail == MPD_WITH_LAYOUT)
        MPD_TRY(mpd_type_layout(types, die, &head));
    head.member_count = head.size ? types->members.count : 0;
    mpd_type *type = mpd_arena_alloc(&types->units->results, 1, mpd_type_bytes(head.member_count));
    MPD_TRY_ALLOC(type && head.name, types->units->err);
    *type = head;
    for (size_t i = 0; i < head.member_count; i++)
        type->members[i] = types->members.items[i];
    *out = type;
    return MPD_OK;
}

static mpd_status describe(mpd_type_reader *types, mpd_die die, mpd_symbol *symbol) {
    if (!die.start || symbol->detail == MPD_FRAMES_ONLY)
        return MPD_OK;
    uint32_t *row = mpd_map_at(&types->type_by_die[symbol->detail], (uintptr_t)die.start);
    MPD_TRY_ALLOC(row, types->units->err);
    if (*row == MPD_NONE) {
        const mpd_type *type = NULL;
        MPD_TRY(new_type(types, die, symbol->detail, &type));
        MPD_TRY_ALLOC(mpd_vec_push(&types->types, type), types->units->err);
        *row = (uint32_t)types->types.count - 1;
    }
    symbol->type = types->types.items[*row];
    return MPD_OK;
}

static mpd_status describe_new(mpd_type_reader *types, mpd_die type, mpd_symbol *symbol) {
    MPD_TRY(describe(types, type, symbol));
    MPD_TRY(mpd_type_peel(types, &type));
    symbol->object_size = symbol->type && type.start ? mpd_die_number(&type, DW_AT_byte_size) : 0;
    return MPD_OK;
}

mpd_status mpd_describe_type(mpd_type_reader *types, mpd_die *die, unsigned attribute,
                             mpd_symbol *symbol) {
    mpd_die type;
    MPD_TRY(mpd_type_follow(types, die, attribute, &type));
    return describe_new(types, type, symbol);
}

/* Of libstdc++ and libc++. Any other allocator may take a whole pool in one call. */
static bool is_standard_allocator(const char *linkage_name) {
    return mpd_starts_with(linkage_name, "_ZNSt15__new_allocatorI") ||
           mpd_starts_with(linkage_name, "_ZN9__gnu_cxx13new_allocatorI") ||
           mpd_starts_with(linkage_name, "_ZNSt3__19allocatorI");
}

static mpd_status take_inner(mpd_type_reader *types, mpd_die *type, unsigned outer_tag, bool must) {
    mpd_die outer = *type;
    MPD_TRY(mpd_type_peel(types, &outer));
    if (outer.start && mpd_die_tag(&outer) == outer_tag)
        return mpd_type_follow(types, &outer, DW_AT_type, type);
    *type = must ? (mpd_die){0} : *type;
    return MPD_OK;
}

mpd_status mpd_describe_type_of_frame(mpd_type_reader *types, mpd_die function,
                                      const char *linkage_name, size_t depth, mpd_symbol *symbol) {
    mpd_die type = {0};
    if (is_standard_allocator(linkage_name)) {
        const char *name = mpd_die_inherited_text(function, DW_AT_name);
        if (name && strcmp(name, "allocate") == 0 && mpd_die_seek_attribute(&function, DW_AT_type))
            MPD_TRY(mpd_type_follow(types, &function, DW_AT_type, &type));
        MPD_TRY(take_inner(types, &type, DW_TAG_pointer_type, true));
    } else if (depth == 0 && (mpd_starts_with(linkage_name, "_ZSt11make_uniqueI") ||
                              mpd_starts_with(linkage_name, "_ZNSt3__111make_unique"))) {
        mpd_die_follow(&function, DW_AT_abstract_origin, &function);
        MPD_TRY(mpd_type_argument(types, &function, &type));
        MPD_TRY(take_inner(types, &type, DW_TAG_array_type, false));
        return describe_new(types, type, symbol);
    }
    return describe(types, type, symbol);
}

/* A constructor has the name of its class, and a pointer to that as its first parameter. */
mpd_status mpd_describe_type_of_constructor(mpd_type_reader *types, mpd_die function,
                                            mpd_symbol *symbol) {
    if (!mpd_die_seek_attribute(&function, DW_AT_name))
        return MPD_OK;
    mpd_die type = mpd_die_child(&function);
    while (type.start && mpd_die_tag(&type) != DW_TAG_formal_parameter)
        type = mpd_die_sibling(&type);
    if (type.start)
        MPD_TRY(mpd_type_follow(types, &type, DW_AT_type, &type));
    MPD_TRY(take_inner(types, &type, DW_TAG_pointer_type, true));
    const char *name = mpd_die_text(&function, DW_AT_name);
    const char *class_name = type.start ? mpd_die_inherited_text(type, DW_AT_name) : NULL;
    if (!name || !class_name || strcspn(name, "<") != strcspn(class_name, "<") ||
        strncmp(name, class_name, strcspn(name, "<")) != 0)
        return MPD_OK;
    return describe_new(types, type, symbol);
}
