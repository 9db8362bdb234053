#include "reader/symbolize/types/names.h"

#include "base/search.h"

#include <stdio.h>

static mpd_status put_scope(mpd_type_reader *types, mpd_die scope) {
    unsigned tag = mpd_die_tag(&scope);
    if (tag == DW_TAG_lexical_block)
        return MPD_OK;
    if (mpd_die_has(&scope, DW_AT_signature) && !mpd_die_has(&scope, DW_AT_name))
        MPD_TRY(mpd_type_follow(types, &scope, DW_AT_signature, &scope));
    const char *name = scope.start ? mpd_die_inherited_text(scope, DW_AT_name) : NULL;
    if (!name)
        name = tag == DW_TAG_namespace ? "(anonymous namespace)" : "(unnamed)";
    mpd_put_format(&types->name, "%s%s::", name, tag == DW_TAG_subprogram ? "()" : "");
    return MPD_OK;
}

/* Entries do not know their parents, so this descends from the unit's root. */
static mpd_status put_qualified(mpd_type_reader *types, mpd_die type, const char *name) {
    mpd_die_follow(&type, DW_AT_specification, &type);
    uintptr_t place = (uintptr_t)type.start;
    mpd_die scope = mpd_die_root(type.unit);
    for (int step = 0; step < MPD_MAX_TYPE_STEPS && mpd_die_tag(&type) != DW_TAG_base_type;
         step++) {
        mpd_child_list children;
        MPD_TRY(mpd_unit_children(types->units, &scope, &children));
        size_t after;
        MPD_SEARCH(after, 0, children.count, (uintptr_t)children.items[after].die.start < place);
        if (!after || children.items[after - 1].end <= place)
            break;
        scope = children.items[after - 1].die;
        MPD_TRY(put_scope(types, scope));
    }
    mpd_put_text(&types->name, name);
    return MPD_OK;
}

static void prepend(mpd_buffer *text, const char *start) {
    size_t size = strlen(start);
    if (!mpd_buffer_reserve(text, size))
        return;
    memmove(text->items + size, text->items, text->count);
    memcpy(text->items, start, size); /* NOLINT(bugprone-not-null-terminated-result) */
    text->count += size;
}

static void put_suffix(mpd_buffer *declarator, mpd_die *type) {
    if (declarator->count && declarator->items[0] == '*') {
        prepend(declarator, "(");
        mpd_put_text(declarator, ")");
    }
    if (mpd_die_tag(type) == DW_TAG_subroutine_type) {
        mpd_put_text(declarator, "(...)");
        return;
    }
    MPD_EACH_CHILD (die, type) {
        mpd_put_format(declarator, "[%.0" PRIu64 "]", mpd_subrange_count(&die));
    }
}

/* -gsimple-template-names gives all instances of a template one name. */
static bool lacks_its_arguments(mpd_die *type, const char *name) {
    if (!name || strchr(name, '<') || !mpd_is_class_tag(mpd_die_tag(type)))
        return false;
    MPD_EACH_CHILD (die, type) {
        unsigned tag = mpd_die_tag(&die);
        if (tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter ||
            tag == DW_TAG_GNU_template_parameter_pack)
            return true;
    }
    return false;
}

/* Leaves the name empty if a reference leads nowhere. */
static mpd_status put_base(mpd_type_reader *types, mpd_die type) {
    mpd_buffer *declarator = &types->declarator;
    mpd_die alias = {0}; /* names a struct that has no name of its own */
    bool is_const = false;
    for (int step = 0; type.start && step < MPD_MAX_TYPE_STEPS; step++) {
        unsigned tag = mpd_die_tag(&type);
        if (mpd_is_class_tag(tag) || tag == DW_TAG_enumeration_type || tag == DW_TAG_base_type ||
            tag == DW_TAG_unspecified_type) {
            type = alias.start && !mpd_die_inherited_text(type, DW_AT_name) ? alias : type;
            const char *name = mpd_die_inherited_text(type, DW_AT_name);
            if (lacks_its_arguments(&type, name))
                break;
            mpd_put_text(&types->name, is_const ? "const " : "");
            return put_qualified(types, type, name ? name : "(unnamed)");
        }
        if (tag == DW_TAG_ptr_to_member_type)
            break;
        if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type)
            prepend(declarator, tag == DW_TAG_pointer_type ? "*" : "&");
        else if (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type)
            put_suffix(declarator, &type);
        is_const =
            tag == DW_TAG_const_type ? declarator->count > 0 : is_const && tag == DW_TAG_typedef;
        alias = tag == DW_TAG_typedef ? type : (mpd_die){0};
        if (!mpd_die_has(&type, DW_AT_type)) {
            mpd_put_text(&types->name, !declarator->count ? "" : is_const ? "const void" : "void");
            break;
        }
        MPD_TRY(mpd_type_follow(types, &type, DW_AT_type, &type));
    }
    return MPD_OK;
}

mpd_status mpd_type_name(mpd_type_reader *types, mpd_die type) {
    mpd_buffer *name = &types->name, *declarator = &types->declarator;
    name->count = declarator->count = 0;
    MPD_TRY(put_base(types, type));
    if (name->count && declarator->count) {
        mpd_put_text(name, declarator->items[0] == '[' ? "" : " ");
        mpd_put(name, declarator->items, declarator->count);
    }
    name->count = name->count > MPD_MAX_TEXT_SIZE ? 0 : name->count;
    mpd_put_uint(name, 0, 1);
    MPD_TRY_ALLOC(!name->failed && !declarator->failed, types->units->err);
    name->count--;
    return MPD_OK;
}
