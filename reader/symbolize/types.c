#include "reader/symbolize/types.h"

bool mpd_is_class_tag(unsigned tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

uint64_t mpd_subrange_count(mpd_die *subrange) {
    uint64_t last = 0;
    return mpd_die_value(subrange, DW_AT_upper_bound, &last)
               ? last + 1
               : mpd_die_number(subrange, DW_AT_count);
}

mpd_status mpd_type_follow(mpd_unit_reader *reader, mpd_die *die, unsigned attribute,
                           mpd_die *type) {
    mpd_die from = *die;
    for (int step = 0; step < 2; step++, attribute = DW_AT_signature, from = *type) {
        if (!mpd_die_follow(&from, attribute, type)) {
            *type = (mpd_die){0};
            mpd_value reference = mpd_die_stored(&from, attribute);
            if (reference.meaning == MPD_VALUE_SIGNATURE)
                MPD_TRY(mpd_unit_packaged_type(reader, reference.number, type));
        }
        if (!mpd_die_has(type, DW_AT_signature))
            break;
    }
    return MPD_OK;
}

mpd_status mpd_type_peel(mpd_unit_reader *reader, mpd_die *type) {
    for (int step = 0; type->start && step < MPD_MAX_TYPE_STEPS; step++) {
        unsigned tag = mpd_die_tag(type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type &&
            tag != DW_TAG_template_alias)
            break;
        MPD_TRY(mpd_type_follow(reader, type, DW_AT_type, type));
    }
    return MPD_OK;
}

mpd_status mpd_type_argument(mpd_unit_reader *reader, mpd_die *owner, mpd_die *type) {
    MPD_EACH_CHILD (die, owner) {
        if (mpd_die_tag(&die) == DW_TAG_template_type_parameter)
            return mpd_type_follow(reader, &die, DW_AT_type, type);
    }
    *type = (mpd_die){0};
    return MPD_OK;
}

static mpd_status new_type(mpd_unit_reader *reader, mpd_die die, mpd_detail detail,
                           const mpd_type **out) {
    mpd_type_reader *types = &reader->types;
    MPD_TRY(mpd_type_name(reader, die));
    if (!*types->name.items)
        return MPD_OK;
    mpd_type head = {.name =
                         mpd_arena_copy(&reader->results, types->name.items, types->name.count)};
    if (detail == MPD_WITH_LAYOUT)
        MPD_TRY(mpd_type_layout(reader, die, &head));
    head.member_count = head.size ? types->members.count : 0;
    mpd_type *type = mpd_arena_alloc(&reader->results, 1, mpd_type_bytes(head.member_count));
    MPD_TRY_ALLOC(type && head.name, reader->err);
    *type = head;
    for (size_t i = 0; i < head.member_count; i++)
        type->members[i] = types->members.items[i];
    *out = type;
    return MPD_OK;
}

static mpd_status describe(mpd_unit_reader *reader, mpd_die die, mpd_symbol *symbol) {
    mpd_type_reader *types = &reader->types;
    if (!die.start || symbol->detail == MPD_FRAMES_ONLY)
        return MPD_OK;
    uint32_t *row = mpd_map_at(&types->type_by_die[symbol->detail], (uintptr_t)die.start);
    MPD_TRY_ALLOC(row, reader->err);
    if (*row == MPD_NONE) {
        const mpd_type *type = NULL;
        MPD_TRY(new_type(reader, die, symbol->detail, &type));
        MPD_TRY_ALLOC(mpd_vec_push(&types->types, type), reader->err);
        *row = (uint32_t)types->types.count - 1;
    }
    symbol->type = types->types.items[*row];
    return MPD_OK;
}

static mpd_status describe_new(mpd_unit_reader *reader, mpd_die type, mpd_symbol *symbol) {
    MPD_TRY(describe(reader, type, symbol));
    MPD_TRY(mpd_type_peel(reader, &type));
    symbol->object_size = symbol->type && type.start ? mpd_die_number(&type, DW_AT_byte_size) : 0;
    return MPD_OK;
}

mpd_status mpd_describe_type(mpd_unit_reader *reader, mpd_die *die, unsigned attribute,
                             mpd_symbol *symbol) {
    mpd_die type;
    MPD_TRY(mpd_type_follow(reader, die, attribute, &type));
    return describe_new(reader, type, symbol);
}

/* Of libstdc++ and libc++. Any other allocator may take a whole pool in one call. */
static bool is_standard_allocator(const char *linkage_name) {
    return mpd_starts_with(linkage_name, "_ZNSt15__new_allocatorI") ||
           mpd_starts_with(linkage_name, "_ZN9__gnu_cxx13new_allocatorI") ||
           mpd_starts_with(linkage_name, "_ZNSt3__19allocatorI");
}

static mpd_status take_inner(mpd_unit_reader *reader, mpd_die *type, unsigned outer_tag,
                             bool must) {
    mpd_die outer = *type;
    MPD_TRY(mpd_type_peel(reader, &outer));
    if (outer.start && mpd_die_tag(&outer) == outer_tag)
        return mpd_type_follow(reader, &outer, DW_AT_type, type);
    *type = must ? (mpd_die){0} : *type;
    return MPD_OK;
}

mpd_status mpd_describe_type_of_frame(mpd_unit_reader *reader, mpd_die function,
                                      const char *linkage_name, size_t depth, mpd_symbol *symbol) {
    mpd_die type = {0};
    if (is_standard_allocator(linkage_name)) {
        const char *name = mpd_die_inherited_text(function, DW_AT_name);
        if (name && strcmp(name, "allocate") == 0 && mpd_die_seek_attribute(&function, DW_AT_type))
            MPD_TRY(mpd_type_follow(reader, &function, DW_AT_type, &type));
        MPD_TRY(take_inner(reader, &type, DW_TAG_pointer_type, true));
    } else if (depth == 0 && (mpd_starts_with(linkage_name, "_ZSt11make_uniqueI") ||
                              mpd_starts_with(linkage_name, "_ZNSt3__111make_unique"))) {
        mpd_die_follow(&function, DW_AT_abstract_origin, &function);
        MPD_TRY(mpd_type_argument(reader, &function, &type));
        MPD_TRY(take_inner(reader, &type, DW_TAG_array_type, false));
        return describe_new(reader, type, symbol);
    }
    return describe(reader, type, symbol);
}

void mpd_type_reader_free(mpd_type_reader *types) {
    for (size_t i = 0; i < MPD_DETAIL_COUNT; i++)
        mpd_map_free(&types->type_by_die[i]);
    free(types->types.items);
    free(types->name.items);
    free(types->declarator.items);
    free(types->pending.items);
    free(types->members.items);
    free(types->tails.items);
    mpd_intern_free(&types->definition_names);
    free(types->definitions.items);
}
