#include "reader/symbolize/types/reader.h"

bool mpd_is_class_tag(unsigned tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool mpd_takes_room(mpd_die *child) {
    return mpd_die_tag(child) == DW_TAG_inheritance ||
           (mpd_die_tag(child) == DW_TAG_member && !mpd_die_has(child, DW_AT_declaration));
}

uint64_t mpd_subrange_count(mpd_die *subrange) {
    uint64_t last = 0;
    return mpd_die_value(subrange, DW_AT_upper_bound, &last)
               ? last + 1
               : mpd_die_number(subrange, DW_AT_count);
}

mpd_status mpd_type_follow(mpd_type_reader *types, mpd_die *die, unsigned attribute,
                           mpd_die *type) {
    mpd_die from = *die;
    for (int step = 0; step < 2; step++, attribute = DW_AT_signature, from = *type) {
        if (!mpd_die_follow(&from, attribute, type)) {
            *type = (mpd_die){0};
            mpd_value reference = mpd_die_stored(&from, attribute);
            if (reference.meaning == MPD_VALUE_SIGNATURE)
                MPD_TRY(mpd_unit_packaged_type(types->units, reference.number, type));
        }
        if (!mpd_die_has(type, DW_AT_signature))
            break;
    }
    return MPD_OK;
}

mpd_status mpd_type_peel(mpd_type_reader *types, mpd_die *type) {
    for (int step = 0; type->start && step < MPD_MAX_TYPE_STEPS; step++) {
        unsigned tag = mpd_die_tag(type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type &&
            tag != DW_TAG_template_alias)
            break;
        MPD_TRY(mpd_type_follow(types, type, DW_AT_type, type));
    }
    return MPD_OK;
}

mpd_status mpd_type_argument(mpd_type_reader *types, mpd_die *owner, mpd_die *type) {
    MPD_EACH_CHILD (die, owner) {
        if (mpd_die_tag(&die) == DW_TAG_template_type_parameter)
            return mpd_type_follow(types, &die, DW_AT_type, type);
    }
    *type = (mpd_die){0};
    return MPD_OK;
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
    free(types->unaligned.items);
    mpd_intern_free(&types->definition_names);
    free(types->definitions.items);
    *types = (mpd_type_reader){.units = types->units};
}
