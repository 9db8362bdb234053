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

static mpd_status list_children(mpd_unit_reader *reader, Dwarf_Die *parent, int depth,
                                void **after);

/* Clang gives no entry a pointer to its sibling, so libdw gets there by a walk through all that
 * lies between. A namespace will be listed anyway, and that walk ends at the same place. `step` is
 * as for dwarf_siblingof. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static mpd_status find_sibling(mpd_unit_reader *reader, Dwarf_Die *die, int depth, Dwarf_Die *next,
                               int *step) {
    enum {
        DEEPEST_NAMESPACE = 16
    };
    void *after = NULL;
    if (dwarf_tag(die) == DW_TAG_namespace && depth < DEEPEST_NAMESPACE &&
        mpd_map_get(&reader->children_by_die, (uintptr_t)die->addr) == MPD_NONE)
        MPD_TRY(list_children(reader, die, depth + 1, &after));
    /* `after` is the null entry that ends its children. */
    if (after && dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), (char *)after + 1, next) &&
        next->cu == die->cu)
        *step = *(char *)next->addr == 0;
    else
        *step = dwarf_siblingof(die, next);
    return MPD_OK;
}

/* Sets `after` to the end of the last child, if there is one that the unit goes on after. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static mpd_status list_children(mpd_unit_reader *reader, Dwarf_Die *parent, int depth,
                                void **after) {
    size_t first = reader->children.count;
    Dwarf_Die die, next = {0};
    int step = dwarf_child(parent, &die);
    for (; step == 0; die = next) {
        bool is_kept = dwarf_tag(&die) == DW_TAG_subprogram
                           ? !dwarf_hasattr(&die, DW_AT_declaration)
                           : dwarf_haschildren(&die) > 0;
        MPD_TRY(find_sibling(reader, &die, depth, &next, &step));
        mpd_child child = {die, step == 0 ? (uintptr_t)next.addr : UINTPTR_MAX};
        MPD_TRY_ALLOC(!is_kept || mpd_vec_push(&reader->children, child), reader->err);
    }
    if (step < 0)
        return mpd_unit_failure(reader, parent);
    *after = next.addr;
    size_t count = reader->children.count - first;
    mpd_child_list found = {count ? mpd_arena_copy(&reader->storage, reader->children.items + first,
                                                   count * sizeof(mpd_child))
                                  : NULL,
                            count};
    uint32_t *row = mpd_map_at(&reader->children_by_die, (uintptr_t)parent->addr);
    MPD_TRY_ALLOC(row && (found.items || !count) && mpd_vec_push(&reader->child_lists, found),
                  reader->err);
    *row = (uint32_t)reader->child_lists.count - 1;
    reader->children.count = first;
    return MPD_OK;
}

mpd_status mpd_unit_children(mpd_unit_reader *reader, Dwarf_Die *parent, mpd_child_list *list) {
    void *after = NULL;
    reader->children.count = 0;
    if (mpd_map_get(&reader->children_by_die, (uintptr_t)parent->addr) == MPD_NONE)
        MPD_TRY(list_children(reader, parent, 0, &after));
    *list =
        reader->child_lists.items[mpd_map_get(&reader->children_by_die, (uintptr_t)parent->addr)];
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
