#include "reader/symbolize/unit_reader.h"

mpd_status mpd_unit_reader_open(mpd_unit_reader *reader) {
    mpd_dwarf_open(&reader->common, &reader->info->common.sections, &reader->fault);
    mpd_dwarf_open(&reader->program, &reader->info->program.sections, &reader->fault);
    reader->program.common = &reader->common;
    return mpd_unit_outcome(reader, MPD_OK);
}

void mpd_unit_reader_close(mpd_unit_reader *reader) {
    for (size_t i = 0; i < reader->parts.count; i++) {
        mpd_dwarf_close(&reader->parts.items[i]->handle);
        mpd_debug_file_close(&reader->parts.items[i]->file);
    }
    for (size_t i = 0; i < reader->tables.count; i++)
        mpd_line_table_free(reader->tables.items[i]);
    mpd_dwarf_close(&reader->program);
    mpd_dwarf_close(&reader->common);
    mpd_map_free(&reader->part_by_id);
    mpd_map_free(&reader->table_by_unit);
    mpd_map_free(&reader->children_by_die);
    mpd_map_free(&reader->function_by_die);
    mpd_arena_free(&reader->storage);
    free(reader->parts.items);
    free(reader->tables.items);
    free(reader->child_lists.items);
    free(reader->functions.items);
    free(reader->pending.items);
    free(reader->children.items);
    free(reader->scopes.items);
    free(reader->scope_by_symbol.items);
    free(reader->ranges.items);
    *reader = (mpd_unit_reader){.results = reader->results};
}

/* Sets `end` as mpd_die_end would. A namespace will be listed anyway, so that is how its end is
 * found, and no entry is passed twice. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static mpd_status list_children(mpd_unit_reader *reader, const mpd_die *parent, int depth,
                                const uint8_t **end) {
    enum {
        DEEPEST_NAMESPACE = 16,
        MOST_PADDING = 64
    };
    size_t first = reader->children.count;
    const uint8_t *place = mpd_die_own_end(parent);
    for (mpd_die die; (die = mpd_die_at(parent->unit, place)).start;) {
        unsigned tag = mpd_die_tag(&die);
        if (tag == DW_TAG_namespace && mpd_die_has_children(&die) && depth < DEEPEST_NAMESPACE &&
            mpd_map_get(&reader->children_by_die, (uintptr_t)die.start) == MPD_NONE)
            MPD_TRY(list_children(reader, &die, depth + 1, &place));
        else
            place = mpd_die_end(&die);
        bool is_kept = tag == DW_TAG_subprogram ? !mpd_die_has(&die, DW_AT_declaration)
                                                : mpd_die_has_children(&die);
        MPD_TRY_ALLOC(!is_kept ||
                          mpd_vec_push(&reader->children, (mpd_child){die, (uintptr_t)place}),
                      reader->err);
    }
    *end = place && place < parent->unit->end ? place + 1 : place;
    /* Wiped bytes look like the ends of lists, and would hide the rest of the unit. */
    if (parent->start == parent->unit->root && place && parent->unit->end - place > MOST_PADDING)
        mpd_dwarf_damage(parent->unit, place);
    size_t count = reader->children.count - first;
    mpd_child_list found = {count ? mpd_arena_copy(&reader->storage, reader->children.items + first,
                                                   count * sizeof(mpd_child))
                                  : NULL,
                            count};
    uint32_t *row = mpd_map_at(&reader->children_by_die, (uintptr_t)parent->start);
    MPD_TRY_ALLOC(row && (found.items || !count) && mpd_vec_push(&reader->child_lists, found),
                  reader->err);
    *row = (uint32_t)reader->child_lists.count - 1;
    reader->children.count = first;
    return MPD_OK;
}

mpd_status mpd_unit_children(mpd_unit_reader *reader, mpd_die *parent, mpd_child_list *list) {
    const uint8_t *end = NULL;
    *list = (mpd_child_list){0};
    if (!mpd_die_has_children(parent))
        return MPD_OK;
    reader->children.count = 0;
    if (mpd_map_get(&reader->children_by_die, (uintptr_t)parent->start) == MPD_NONE)
        MPD_TRY(list_children(reader, parent, 0, &end));
    *list =
        reader->child_lists.items[mpd_map_get(&reader->children_by_die, (uintptr_t)parent->start)];
    return MPD_OK;
}

mpd_status mpd_unit_lines(mpd_unit_reader *reader, mpd_dwarf_unit *unit, mpd_line_table **table) {
    uint32_t known = mpd_map_get(&reader->table_by_unit, (uintptr_t)unit);
    *table = known == MPD_NONE ? NULL : reader->tables.items[known];
    if (*table || (unit->dwarf != &reader->program && unit->dwarf != &reader->common))
        return MPD_OK;
    mpd_die root = mpd_die_root(unit);
    uint64_t offset = 0;
    if (!mpd_die_value(&root, DW_AT_stmt_list, &offset))
        return MPD_OK;
    const char *compiled_in = mpd_die_text(&root, DW_AT_comp_dir);
    uint32_t *row = mpd_map_at(&reader->table_by_unit, (uintptr_t)unit);
    *table = mpd_arena_array(&reader->storage, mpd_line_table, 1);
    MPD_TRY_ALLOC(row && *table && mpd_vec_push(&reader->tables, *table), reader->err);
    MPD_TRY(mpd_line_table_open(*table, unit->dwarf->sections, reader->common.sections, offset,
                                compiled_in, reader->err));
    *row = (uint32_t)reader->tables.count - 1;
    return MPD_OK;
}

mpd_status mpd_unit_declaring_file(mpd_unit_reader *reader, mpd_die die, const char **file) {
    mpd_line_table *table = NULL;
    if (mpd_die_seek_attribute(&die, DW_AT_decl_file))
        MPD_TRY(mpd_unit_lines(reader, die.unit, &table));
    return table ? mpd_line_table_path(table, mpd_die_number(&die, DW_AT_decl_file),
                                       &reader->results, file, reader->err)
                 : MPD_OK;
}
