/* What one thread keeps of a binary's debug info. */
#include "reader/symbolize/types.h"

#include <dwarf.h>

mpd_status mpd_unit_reader_open(mpd_unit_reader *reader) {
    MPD_TRY(mpd_dwarf_open(&reader->common, &reader->info->common.sections, reader->err));
    MPD_TRY(mpd_dwarf_open(&reader->program, &reader->info->program.sections, reader->err));
    if (reader->program.dwarf && reader->common.dwarf)
        dwarf_setalt(reader->program.dwarf, reader->common.dwarf);
    return MPD_OK;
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
    mpd_type_reader_free(&reader->types);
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
    free(reader->rows.rows.items);
    *reader = (mpd_unit_reader){.results = reader->results};
}

static mpd_status list_children(mpd_unit_reader *reader, Dwarf_Die *parent) {
    reader->children.count = 0;
    Dwarf_Die die, next;
    int step = dwarf_child(parent, &die);
    for (; step == 0; die = next) {
        bool is_kept = dwarf_tag(&die) == DW_TAG_subprogram
                           ? !dwarf_hasattr(&die, DW_AT_declaration)
                           : dwarf_haschildren(&die) > 0;
        step = dwarf_siblingof(&die, &next);
        mpd_child child = {die, step == 0 ? (uintptr_t)next.addr : UINTPTR_MAX};
        MPD_TRY_ALLOC(!is_kept || mpd_vec_push(&reader->children, child), reader->err);
    }
    return step > 0 ? MPD_OK : mpd_unit_failure(reader, parent);
}

mpd_status mpd_unit_children(mpd_unit_reader *reader, Dwarf_Die *parent, mpd_child_list *list) {
    uint32_t *row = mpd_map_at(&reader->children_by_die, (uintptr_t)parent->addr);
    MPD_TRY_ALLOC(row, reader->err);
    if (*row == MPD_NONE) {
        MPD_TRY(list_children(reader, parent));
        size_t count = reader->children.count;
        mpd_child_list found = {count ? mpd_arena_copy(&reader->storage, reader->children.items,
                                                       count * sizeof(mpd_child))
                                      : NULL,
                                count};
        MPD_TRY_ALLOC((found.items || !count) && mpd_vec_push(&reader->child_lists, found),
                      reader->err);
        *row = (uint32_t)reader->child_lists.count - 1;
    }
    *list = reader->child_lists.items[*row];
    return MPD_OK;
}

mpd_status mpd_unit_lines(mpd_unit_reader *reader, Dwarf_CU *unit, mpd_line_table **table) {
    uint32_t known = mpd_map_get(&reader->table_by_unit, (uintptr_t)unit);
    *table = known == MPD_NONE ? NULL : reader->tables.items[known];
    Dwarf_Die root;
    uint64_t offset = 0;
    const Dwarf *home = dwarf_cu_getdwarf(unit);
    if (*table || (home != reader->program.dwarf && home != reader->common.dwarf) ||
        !dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL) ||
        !mpd_die_value(&root, DW_AT_stmt_list, &offset))
        return MPD_OK;
    const char *compiled_in = mpd_die_text(&root, DW_AT_comp_dir);
    uint32_t *row = mpd_map_at(&reader->table_by_unit, (uintptr_t)unit);
    *table = mpd_arena_array(&reader->storage, mpd_line_table, 1);
    MPD_TRY_ALLOC(row && *table && mpd_vec_push(&reader->tables, *table), reader->err);
    const mpd_debug_info *info = reader->info;
    MPD_TRY(mpd_line_table_open(
        *table, home == reader->program.dwarf ? &info->program.sections : &info->common.sections,
        &info->common.sections, offset, compiled_in, reader->err));
    *row = (uint32_t)reader->tables.count - 1;
    return MPD_OK;
}
