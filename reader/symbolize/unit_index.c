/* Which functions a compile unit holds, where their code lies, and what they are called. */
#include "format/limits.h"
#include "reader/symbolize/unit.h"

static mpd_status open_unit(mpd_unit_reader *reader, mpd_compile_unit *unit) {
    mpd_die skeleton = mpd_die_root(&reader->program.units.items[unit->number]);
    MPD_TRY(mpd_unit_outcome(reader, MPD_OK));
    mpd_addressing *addressing = &unit->addressing;
    const mpd_split_part *part = NULL;
    unit->root = skeleton;
    MPD_TRY(mpd_die_addressing(&skeleton, addressing, reader->err));
    MPD_TRY(mpd_unit_lines(reader, skeleton.unit, &unit->lines));
    MPD_TRY(mpd_unit_enter_split(reader, &unit->root, &part));
    if (!part)
        return MPD_OK;
    if (addressing->version < 5) {
        addressing->list_shift = mpd_die_number(&skeleton, DW_AT_GNU_ranges_base);
    } else {
        addressing->lists = &part->sections;
        addressing->list_table = addressing->offset_size == 8 ? 20 : 12; /* after the header */
    }
    /* The split unit's files are those of its skeleton. */
    uint32_t table = mpd_map_get(&reader->table_by_unit, (uintptr_t)skeleton.unit);
    uint32_t *row = mpd_map_at(&reader->table_by_unit, (uintptr_t)unit->root.unit);
    MPD_TRY_ALLOC(row, reader->err);
    *row = table;
    return MPD_OK;
}

static mpd_status index_children(mpd_unit_reader *reader, mpd_compile_unit *unit, mpd_die *parent,
                                 bool fully) {
    mpd_child_list children;
    MPD_TRY(mpd_unit_children(reader, parent, &children));
    for (size_t i = 0; i < children.count; i++) {
        mpd_die die = children.items[i].die;
        unsigned tag = mpd_die_tag(&die);
        if (tag == DW_TAG_subprogram) {
            MPD_TRY(mpd_die_ranges(&die, &unit->addressing, (uint32_t)unit->functions.count,
                                   &unit->ranges, reader->err));
            MPD_TRY_ALLOC(mpd_vec_push(&unit->functions, die), reader->err);
        }
        if (tag == DW_TAG_namespace || (fully && mpd_die_has_children(&die)))
            MPD_TRY_ALLOC(mpd_vec_push(&reader->pending, die), reader->err);
    }
    return MPD_OK;
}

/* Plain -gmlt leaves out declaration lines, linkage names and most functions. The profiling
 * runtime is often built that way, and does not matter. */
static mpd_status check_for_profiling_info(mpd_unit_reader *reader, mpd_compile_unit *unit) {
    for (size_t i = 0; i < unit->functions.count; i++) {
        mpd_die function = unit->functions.items[i];
        /* The initializers that the compiler makes have no line, whatever the flags. */
        if (mpd_die_has(&function, DW_AT_artificial) ||
            mpd_die_has(&function, DW_AT_linkage_name) ||
            mpd_die_seek_attribute(&function, DW_AT_decl_line))
            return MPD_OK;
    }
    const char *name = mpd_die_text(&unit->root, DW_AT_name);
    if (!name || strstr(name, "compiler-rt/") ||
        mpd_die_number(&unit->root, DW_AT_language) == DW_LANG_Mips_Assembler)
        return MPD_OK;
    unit->lacks_profiling_info = mpd_arena_copy(&reader->results, name, strlen(name));
    MPD_TRY_ALLOC(unit->lacks_profiling_info, reader->err);
    return MPD_OK;
}

/* Clang defines functions only at the top and in namespaces, so the much slower walk through types
 * and function bodies waits until an address needs it. */
mpd_status mpd_unit_index(mpd_unit_reader *reader, mpd_compile_unit *unit, bool fully) {
    if (unit->is_open && (unit->is_fully_indexed || !fully))
        return MPD_OK;
    if (!unit->is_open)
        MPD_TRY(open_unit(reader, unit));
    unit->functions.count = unit->ranges.count = reader->pending.count = 0;
    MPD_TRY_ALLOC(mpd_vec_push(&reader->pending, unit->root), reader->err);
    for (size_t visits = 0; reader->pending.count;) {
        mpd_die parent = reader->pending.items[--reader->pending.count];
        MPD_TRY(mpd_unit_count_visit(reader, &parent, &visits));
        MPD_TRY(index_children(reader, unit, &parent, fully));
    }
    mpd_ranges_sort(&unit->ranges);
    unit->is_open = true;
    unit->is_fully_indexed = fully;
    return check_for_profiling_info(reader, unit);
}

static mpd_status new_function(mpd_unit_reader *reader, mpd_die die, const char *name,
                               const mpd_function **out) {
    size_t size = mpd_canonical_name_size(name, strlen(name));
    if (size > MPD_MAX_NAME_SIZE)
        return mpd_fail(reader->err, MPD_E_LIMIT, "%s: a name is longer than the limit of 1 MiB",
                        reader->info->program.sections.path);
    mpd_function *function = mpd_arena_array(&reader->results, mpd_function, 1);
    char *name_copy = mpd_arena_copy(&reader->results, name, size);
    MPD_TRY_ALLOC(function && name_copy, reader->err);
    *function = (mpd_function){.guid = mpd_guid_of_bytes(name, size), .name = name_copy};
    MPD_TRY(mpd_unit_declaring_file(reader, die, &function->file));
    if (mpd_die_seek_attribute(&die, DW_AT_decl_line))
        function->line = (uint32_t)mpd_die_number(&die, DW_AT_decl_line);
    *out = function;
    return MPD_OK;
}

/* NULL for a function without a name. All inlined copies of a function share one description. */
mpd_status mpd_describe_function(mpd_unit_reader *reader, mpd_die *die, const mpd_function **out) {
    mpd_die origin = *die;
    if (mpd_die_tag(die) == DW_TAG_inlined_subroutine &&
        !mpd_die_follow(die, DW_AT_abstract_origin, &origin)) {
        mpd_dwarf_damage(die->unit, die->start);
        return mpd_unit_outcome(reader, MPD_OK);
    }
    uint32_t *row = mpd_map_at(&reader->function_by_die, (uintptr_t)origin.start);
    MPD_TRY_ALLOC(row, reader->err);
    if (*row == MPD_NONE) {
        const mpd_function *function = NULL;
        const char *name = mpd_die_inherited_text(origin, DW_AT_linkage_name);
        if (!name)
            name = mpd_die_inherited_text(origin, DW_AT_MIPS_linkage_name);
        if (!name)
            name = mpd_die_inherited_text(origin, DW_AT_name);
        if (name)
            MPD_TRY(new_function(reader, origin, name, &function));
        MPD_TRY_ALLOC(mpd_vec_push(&reader->functions, function), reader->err);
        *row = (uint32_t)reader->functions.count - 1;
    }
    *out = reader->functions.items[*row];
    return MPD_OK;
}

mpd_status mpd_unit_list_functions(mpd_unit_reader *reader, mpd_compile_unit *unit) {
    MPD_TRY(mpd_unit_index(reader, unit, false));
    const mpd_function *function;
    for (size_t i = 0; i < unit->functions.count; i++)
        MPD_TRY(mpd_describe_function(reader, &unit->functions.items[i], &function));
    return MPD_OK;
}

void mpd_unit_close(mpd_compile_unit *unit) {
    free(unit->functions.items);
    free(unit->ranges.items);
    *unit = (mpd_compile_unit){.number = unit->number,
                               .size = unit->size,
                               .lacks_profiling_info = unit->lacks_profiling_info};
}
