/* Which functions a compile unit holds, where their code lies, and what they are called. */
#include "base/search.h"
#include "base/sort.h"
#include "reader/symbolize/unit.h"

#include <dwarf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

mpd_status mpd_ranges_add(mpd_code_ranges *ranges, Dwarf_Die *die, uint32_t index, const char *path,
                          mpd_error *err) {
    if (!dwarf_hasattr(die, DW_AT_high_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return MPD_OK;
    mpd_code_range range = {.index = index};
    Dwarf_Addr base;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(die, next, &base, &range.low, &range.high)) > 0) {
        bool was_discarded = range.low <= 1 || range.high <= range.low;
        MPD_TRY_ALLOC(was_discarded || mpd_vec_push(ranges, range), err);
    }
    return next == 0 ? MPD_OK : mpd_dwarf_failure(path, dwarf_dieoffset(die), err);
}

/* Where GNU ld has pointed several copies of a function at one, the first sorts last. */
static int compare_ranges(const void *left, const void *right) {
    const mpd_code_range *a = left;
    const mpd_code_range *b = right;
    if (a->low != b->low)
        return MPD_ORDER(a->low, b->low);
    return a->high != b->high ? MPD_ORDER(a->high, b->high) : MPD_ORDER(b->index, a->index);
}

void mpd_ranges_sort(mpd_code_ranges *ranges) {
    mpd_sort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const mpd_code_range *last = kept ? &ranges->items[kept - 1] : NULL;
        bool is_inside_last =
            last && last->low < ranges->items[i].low && ranges->items[i].high <= last->high;
        if (!is_inside_last)
            ranges->items[kept++] = ranges->items[i];
    }
    ranges->count = kept;
}

uint32_t mpd_ranges_find(const mpd_code_ranges *ranges, uint64_t address) {
    size_t after = 0;
    MPD_SEARCH(after, 0, ranges->count, ranges->items[after].low <= address);
    return after && address < ranges->items[after - 1].high ? ranges->items[after - 1].index
                                                            : MPD_NONE;
}

static const char *attribute_text(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static mpd_status split_unit_is_missing(const mpd_unit_reader *reader, Dwarf_Die *skeleton) {
    const char *name = attribute_text(skeleton, DW_AT_dwo_name);
    if (!name)
        name = attribute_text(skeleton, DW_AT_GNU_dwo_name);
    char package[PATH_MAX];
    snprintf(package, sizeof package, "%s.dwp", reader->path);
    if (access(package, F_OK) == 0)
        return mpd_fail(reader->err, MPD_E_BINARY,
                        "%s: this elfutils cannot take %s from the .dwp package (that needs 0.191 "
                        "or later); put the .dwo files back, or build without -gsplit-dwarf",
                        package, name ? name : "a unit");
    return mpd_fail(reader->err, MPD_E_BINARY,
                    "%s: its split debug info %s is missing, stale or compressed with zstd; put it "
                    "where it was compiled or beside the binary, or build without -gsplit-dwarf",
                    reader->path, name ? name : "file");
}

static mpd_status open_unit(mpd_unit_reader *reader, mpd_compile_unit *unit) {
    uint8_t type = 0;
    Dwarf_Die split = {0};
    if (!dwarf_offdie(reader->handle.dwarf, unit->offset, &unit->skeleton) || errno == ENOMEM ||
        dwarf_cu_info(unit->skeleton.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0)
        return mpd_dwarf_failure(reader->path, unit->offset, reader->err);
    unit->root = type == DW_UT_skeleton ? split : unit->skeleton;
    if (!unit->root.addr)
        return split_unit_is_missing(reader, &unit->skeleton);
    mpd_dwarf_catch_out_of_memory(dwarf_cu_getdwarf(unit->root.cu));
    mpd_move_discarded_lines(&reader->handle, &unit->skeleton);
    return MPD_OK;
}

static mpd_status index_children(mpd_unit_reader *reader, mpd_compile_unit *unit, Dwarf_Die *parent,
                                 bool fully) {
    Dwarf_Die die;
    int step = dwarf_child(parent, &die);
    for (; step == 0; step = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration)) {
            MPD_TRY(mpd_ranges_add(&unit->ranges, &die, (uint32_t)unit->functions.count,
                                   reader->path, reader->err));
            MPD_TRY_ALLOC(mpd_vec_push(&unit->functions, die), reader->err);
        }
        if (tag == DW_TAG_namespace || (fully && dwarf_haschildren(&die) > 0))
            MPD_TRY_ALLOC(mpd_vec_push(&reader->pending, die), reader->err);
    }
    return step > 0 ? MPD_OK : mpd_dwarf_failure(reader->path, unit->offset, reader->err);
}

/* Plain -gmlt leaves out declaration lines, linkage names and most functions. The profiling
 * runtime is often built that way, and does not matter. */
static mpd_status check_for_profiling_info(mpd_unit_reader *reader, mpd_compile_unit *unit) {
    for (size_t i = 0; i < unit->functions.count; i++) {
        if (dwarf_hasattr(&unit->functions.items[i], DW_AT_decl_line) ||
            dwarf_hasattr(&unit->functions.items[i], DW_AT_specification))
            return MPD_OK;
    }
    const char *name = attribute_text(&unit->root, DW_AT_name);
    if (!name || strstr(name, "compiler-rt/") ||
        dwarf_srclang(&unit->root) == DW_LANG_Mips_Assembler)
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
    MPD_TRY(open_unit(reader, unit));
    unit->functions.count = unit->ranges.count = reader->pending.count = 0;
    MPD_TRY_ALLOC(mpd_vec_push(&reader->pending, unit->root), reader->err);
    while (reader->pending.count) {
        Dwarf_Die parent = reader->pending.items[--reader->pending.count];
        MPD_TRY(index_children(reader, unit, &parent, fully));
    }
    mpd_ranges_sort(&unit->ranges);
    unit->is_open = true;
    unit->is_fully_indexed = fully;
    return check_for_profiling_info(reader, unit);
}

/* Drops "./" and "name/../" in place, so that a header has one spelling in every unit. */
static void tidy_path(char *path) {
    char *start = path + (*path == '/');
    char *floor = start;
    char *out = start;
    for (const char *in = start; *in;) {
        size_t size = strcspn(in, "/");
        bool is_parent = size == 2 && in[0] == '.' && in[1] == '.' && in[2];
        size_t step = size + (in[size] != 0);
        if (is_parent && out > floor) {
            for (out--; out > floor && out[-1] != '/';)
                out--;
        } else if (size > 1 || (size == 1 && *in != '.')) {
            memmove(out, in, step);
            out += step;
            floor = is_parent ? out : floor;
        }
        in += step;
    }
    *out = '\0';
}

/* dwarf_decl_file takes file 0 for none, but in DWARF 5 it is the main file. */
static const char *declaring_file(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    Dwarf_Files *files;
    Dwarf_Half version;
    if (!dwarf_attr_integrate(die, DW_AT_decl_file, &attribute) ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    uint32_t index = mpd_attribute_number(&attribute);
    return index || version >= 5 ? dwarf_filesrc(files, index, NULL, NULL) : NULL;
}

static mpd_status new_function(mpd_unit_reader *reader, Dwarf_Die *die, const char *name,
                               const mpd_function **out) {
    size_t size = mpd_canonical_name_size(name, strlen(name));
    const char *file = declaring_file(die);
    if (size > MPD_MAX_NAME_SIZE || (file && strlen(file) > MPD_MAX_NAME_SIZE))
        return mpd_fail(reader->err, MPD_E_LIMIT, "%s: a name is longer than the limit of 1 MiB",
                        reader->path);
    mpd_function *function = mpd_arena_array(&reader->results, mpd_function, 1);
    char *name_copy = mpd_arena_copy(&reader->results, name, size);
    char *file_copy = file ? mpd_arena_copy(&reader->results, file, strlen(file)) : NULL;
    MPD_TRY_ALLOC(function && name_copy && (file_copy || !file), reader->err);
    if (file_copy)
        tidy_path(file_copy);
    Dwarf_Attribute line;
    *function =
        (mpd_function){mpd_guid_of_bytes(name, size), name_copy, file_copy,
                       mpd_attribute_number(dwarf_attr_integrate(die, DW_AT_decl_line, &line))};
    *out = function;
    return MPD_OK;
}

/* NULL for a function without a name. All inlined copies of a function share one description. */
mpd_status mpd_describe_function(mpd_unit_reader *reader, Dwarf_Die *die,
                                 const mpd_function **out) {
    Dwarf_Attribute attribute;
    Dwarf_Die origin = *die;
    if (dwarf_tag(die) == DW_TAG_inlined_subroutine &&
        !dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin))
        origin = *die;
    uint32_t *row = mpd_map_at(&reader->function_by_die, (uintptr_t)origin.addr);
    MPD_TRY_ALLOC(row, reader->err);
    if (*row == MPD_NONE) {
        const mpd_function *function = NULL;
        const char *name = attribute_text(&origin, DW_AT_linkage_name);
        if (!name)
            name = attribute_text(&origin, DW_AT_MIPS_linkage_name);
        if (!name)
            name = attribute_text(&origin, DW_AT_name);
        if (name)
            MPD_TRY(new_function(reader, &origin, name, &function));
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
    *unit = (mpd_compile_unit){0};
}

void mpd_unit_reader_close(mpd_unit_reader *reader) {
    mpd_dwarf_close(&reader->handle);
    mpd_map_free(&reader->function_by_die);
    free(reader->functions.items);
    free(reader->pending.items);
    free(reader->scopes.items);
    free(reader->scope_by_symbol.items);
    free(reader->ranges.items);
    *reader = (mpd_unit_reader){.results = reader->results};
}
