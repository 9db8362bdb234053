/* One thread's access to the entries of a binary's debug info. */
#ifndef MPD_READER_SYMBOLIZE_UNIT_READER_H
#define MPD_READER_SYMBOLIZE_UNIT_READER_H

#include "reader/symbolize/companions.h"
#include "reader/symbolize/dwarf/entries.h"
#include "reader/symbolize/dwarf/lines.h"
#include "reader/symbolize/symbol.h"

/* What all threads share of a binary. */
typedef struct mpd_debug_info {
    mpd_debug_file program, common;
    mpd_companions companions;
} mpd_debug_info;

/* A .dwo file, or one unit of a package. */
typedef struct mpd_split_part {
    mpd_debug_file file;
    mpd_debug_sections sections;
    mpd_dwarf handle;
} mpd_split_part;

/* An entry that defines a function or holds other entries, and where its descendants end. */
typedef struct mpd_child {
    mpd_die die;
    uintptr_t end;
} mpd_child;

typedef struct mpd_child_list {
    const mpd_child *items;
    size_t count;
} mpd_child_list;

typedef struct mpd_scope {
    mpd_die die;
    uint32_t frame; /* the innermost scope, this one included, that is a function */
    uint32_t caller;
} mpd_scope;

/* One thread's means of reading a binary, and the home of what it has found. */
typedef struct mpd_unit_reader {
    mpd_debug_info *info;
    mpd_error *err;
    mpd_error fault; /* of all its handles */
    mpd_dwarf program, common;
    mpd_map part_by_id, table_by_unit, children_by_die, function_by_die;
    MPD_VEC(mpd_split_part *) parts;
    MPD_VEC(mpd_line_table *) tables;
    MPD_VEC(mpd_child_list) child_lists;
    MPD_VEC(const mpd_function *) functions;
    mpd_arena storage;

    /* Room for work. */
    mpd_dies pending;
    MPD_VEC(mpd_child) children;
    MPD_VEC(mpd_scope) scopes;
    mpd_u32s scope_by_symbol;
    mpd_code_ranges ranges;
    mpd_line_walk line_walk;

    mpd_arena results; /* outlives the rest */
} mpd_unit_reader;

mpd_status mpd_unit_reader_open(mpd_unit_reader *reader);

/* What was found counts only if all its entries could be read, so every `status` of the calls below
 * goes through this. */
static inline mpd_status mpd_unit_outcome(const mpd_unit_reader *reader, mpd_status status) {
    return reader->fault.status == MPD_OK ? status : mpd_error_forward(reader->err, &reader->fault);
}

/* Frees all but the results. */
void mpd_unit_reader_close(mpd_unit_reader *reader);

/* No walk meets more entries than their unit has bytes, unless damaged sibling pointers give an
 * entry several parents. That could take exponential time. */
static inline mpd_status mpd_unit_count_visit(const mpd_unit_reader *reader, const mpd_die *die,
                                              size_t *visits) {
    if (++*visits > (size_t)(die->unit->end - die->unit->start))
        mpd_dwarf_damage(die->unit, die->start);
    return mpd_unit_outcome(reader, MPD_OK);
}

/* A list lasts until the reader is closed. */
mpd_status mpd_unit_children(mpd_unit_reader *reader, mpd_die *parent, mpd_child_list *list);
mpd_status mpd_unit_lines(mpd_unit_reader *reader, mpd_dwarf_unit *unit, mpd_line_table **table);
/* `file` stays as it is if the entry names none. */
mpd_status mpd_unit_declaring_file(mpd_unit_reader *reader, mpd_die die, const char **file);

/* split_units.c. If `root` is a skeleton, moves it to the split unit; else `part` is NULL. */
mpd_status mpd_unit_enter_split(mpd_unit_reader *reader, mpd_die *root,
                                const mpd_split_part **part);
/* `type` is none if no package has it. */
mpd_status mpd_unit_packaged_type(mpd_unit_reader *reader, uint64_t signature, mpd_die *type);

#endif
