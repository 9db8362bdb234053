/* The frames at each address. All addresses in one function descend its scopes together. */
#include "base/search.h"
#include "reader/symbolize/unit.h"

#include <dwarf.h>
#include <string.h>

/* The symbols that lie in one function. */
typedef struct descent {
    mpd_unit_reader *reader;
    mpd_compile_unit *unit;
    mpd_symbol *const *symbols;
    size_t count;
} descent;

static size_t first_at_or_after(const descent *self, uint64_t address) {
    size_t first = 0;
    MPD_SEARCH(first, 0, self->count, self->symbols[first]->address < address);
    return first;
}

/* Adds the scope if a symbol lies in it, or if it has no ranges of its own to tell by. */
static mpd_status enter_scope(const descent *self, Dwarf_Die *die, uint32_t outer_frame,
                              bool is_function) {
    mpd_unit_reader *reader = self->reader;
    uint32_t *scope_of = reader->scope_by_symbol.items;
    mpd_scope scope = {*die, is_function ? (uint32_t)reader->scopes.count : outer_frame,
                       outer_frame};
    reader->ranges.count = 0;
    MPD_TRY(mpd_ranges_add(&reader->ranges, die, 0, reader->path, reader->err));
    bool is_needed = !is_function && reader->ranges.count == 0;
    for (size_t r = 0; r < reader->ranges.count; r++) {
        const mpd_code_range *range = &reader->ranges.items[r];
        for (size_t i = first_at_or_after(self, range->low);
             i < self->count && self->symbols[i]->address < range->high; i++) {
            if (scope_of[i] == outer_frame) {
                scope_of[i] = scope.frame;
                is_needed = true;
            }
        }
    }
    MPD_TRY_ALLOC(!is_needed || mpd_vec_push(&reader->scopes, scope), reader->err);
    return MPD_OK;
}

static mpd_status find_scopes(const descent *self, Dwarf_Die *function) {
    mpd_unit_reader *reader = self->reader;
    reader->scopes.count = 0;
    MPD_TRY_ALLOC(mpd_vec_reserve(&reader->scope_by_symbol, self->count) &&
                      mpd_vec_push(&reader->scopes, (mpd_scope){*function, 0, MPD_NONE}),
                  reader->err);
    for (size_t i = 0; i < self->count; i++)
        reader->scope_by_symbol.items[i] = 0;
    for (size_t next = 0; next < reader->scopes.count; next++) {
        mpd_scope parent = reader->scopes.items[next];
        Dwarf_Die die;
        int step = dwarf_child(&parent.die, &die);
        for (; step == 0; step = dwarf_siblingof(&die, &die)) {
            int tag = dwarf_tag(&die);
            if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
                tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
                MPD_TRY(enter_scope(self, &die, parent.frame, tag == DW_TAG_inlined_subroutine));
        }
        if (step < 0)
            return mpd_dwarf_failure(reader->path, self->unit->offset, reader->err);
    }
    return MPD_OK;
}

static bool is_allocator_of_runtime(const char *file) {
    const char *slash = file ? strrchr(file, '/') : NULL;
    const char *name = slash ? slash + 1 : file;
    return name && (strcmp(name, "memprof_malloc_linux.cpp") == 0 ||
                    strcmp(name, "memprof_interceptors.cpp") == 0 ||
                    strcmp(name, "memprof_new_delete.cpp") == 0);
}

static mpd_status make_frames(const descent *self, mpd_symbol *symbol, uint32_t innermost) {
    mpd_unit_reader *reader = self->reader;
    Dwarf_Line *row = dwarf_getsrc_die(&self->unit->skeleton, symbol->address);
    int row_line = 0;
    int row_column = 0;
    if (row && is_allocator_of_runtime(dwarf_linesrc(row, NULL, NULL)))
        return MPD_OK;
    if (row && (dwarf_lineno(row, &row_line) != 0 || dwarf_linecol(row, &row_column) != 0))
        return mpd_dwarf_failure(reader->path, self->unit->offset, reader->err);

    size_t count = 0;
    for (uint32_t scope = innermost; scope != MPD_NONE; scope = reader->scopes.items[scope].caller)
        count++;
    mpd_symbol_frame *frames = mpd_arena_array(&reader->results, mpd_symbol_frame, count);
    MPD_TRY_ALLOC(frames, reader->err);
    uint32_t line = (uint32_t)row_line;
    uint32_t column = (uint32_t)row_column;
    for (size_t i = 0; i < count; i++) {
        mpd_scope *scope = &reader->scopes.items[innermost];
        MPD_TRY(mpd_describe_function(reader, &scope->die, &frames[i].function));
        if (!frames[i].function)
            return MPD_OK;
        frames[i].line_offset = line - frames[i].function->line;
        frames[i].column = column;
        Dwarf_Attribute attribute;
        line = mpd_attribute_number(dwarf_attr(&scope->die, DW_AT_call_line, &attribute));
        column = mpd_attribute_number(dwarf_attr(&scope->die, DW_AT_call_column, &attribute));
        innermost = scope->caller;
    }
    symbol->frames = frames;
    symbol->frame_count = count;
    return MPD_OK;
}

mpd_status mpd_unit_resolve(mpd_unit_reader *reader, mpd_compile_unit *unit,
                            mpd_symbol *const *symbols, size_t count) {
    MPD_TRY(mpd_unit_index(reader, unit, false));
    Dwarf_Lines *lines;
    size_t line_count;
    if (dwarf_hasattr(&unit->skeleton, DW_AT_stmt_list) &&
        dwarf_getsrclines(&unit->skeleton, &lines, &line_count) != 0)
        return mpd_dwarf_failure(reader->path, unit->offset, reader->err);
    for (size_t i = 0; i < count; i++) {
        if (mpd_ranges_find(&unit->ranges, symbols[i]->address) == MPD_NONE)
            MPD_TRY(mpd_unit_index(reader, unit, true));
    }
    for (size_t first = 0; first < count;) {
        uint32_t function = mpd_ranges_find(&unit->ranges, symbols[first]->address);
        descent self = {reader, unit, symbols + first, 1};
        while (first + self.count < count &&
               mpd_ranges_find(&unit->ranges, self.symbols[self.count]->address) == function)
            self.count++;
        first += self.count;
        if (function == MPD_NONE)
            continue;
        MPD_TRY(find_scopes(&self, &unit->functions.items[function]));
        for (size_t i = 0; i < self.count; i++)
            MPD_TRY(make_frames(&self, self.symbols[i], reader->scope_by_symbol.items[i]));
    }
    return MPD_OK;
}
