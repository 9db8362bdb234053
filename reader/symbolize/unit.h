/* Reading one compile unit. */
#ifndef MPD_READER_SYMBOLIZE_UNIT_H
#define MPD_READER_SYMBOLIZE_UNIT_H

#include "base/buffer.h"
#include "base/intern.h"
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

/* A type whose members are yet to be listed. */
typedef struct mpd_nested_type {
    mpd_die die;
    const char *name; /* of the member that it is; empty for the whole */
    uint64_t offset;
    uint64_t object_offset, object_size; /* of what it is a base of; the size is 0 if of nothing */
    bool is_users;                       /* it is a member of a type of the program's */
    bool is_anonymous;
} mpd_nested_type;

typedef struct mpd_type_reader {
    mpd_map type_by_die[MPD_DETAIL_COUNT];
    MPD_VEC(const mpd_type *) types;
    mpd_buffer name, declarator;
    MPD_VEC(mpd_nested_type) pending;
    MPD_VEC(mpd_member) members, tails;
    bool has_listed_definitions;
    mpd_intern definition_names;
    mpd_dies definitions; /* one for each name */
} mpd_type_reader;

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
    mpd_type_reader types;
    mpd_arena storage;

    /* Room for work. */
    mpd_dies pending;
    MPD_VEC(mpd_child) children;
    MPD_VEC(mpd_scope) scopes;
    mpd_u32s scope_by_symbol;
    mpd_code_ranges ranges;
    mpd_line_rows rows;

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

/* The index of a unit's functions is kept for later addresses. It belongs to one reader. */
typedef struct mpd_compile_unit {
    size_t number; /* among the units of a handle on the program */
    uint64_t size;
    bool is_open, is_fully_indexed;
    mpd_die root; /* of the split unit, if there is one */
    mpd_addressing addressing;
    mpd_line_table *lines; /* or NULL */
    mpd_dies functions;
    mpd_code_ranges ranges;
    const char *lacks_profiling_info; /* the unit's name, if it does */
} mpd_compile_unit;

void mpd_unit_close(mpd_compile_unit *unit);

/* Finds the frames of symbols, given in order of address, that lie in the unit. */
mpd_status mpd_unit_resolve(mpd_unit_reader *reader, mpd_compile_unit *unit,
                            mpd_symbol *const *symbols, size_t count);

/* Adds every function that the unit defines or inlines to `reader->functions`. */
mpd_status mpd_unit_list_functions(mpd_unit_reader *reader, mpd_compile_unit *unit);

/* The rest are for the files behind this header. */

/* No walk meets more entries than their unit has bytes, unless damaged sibling pointers give an
 * entry several parents. That could take exponential time. */
static inline mpd_status mpd_unit_count_visit(const mpd_unit_reader *reader, const mpd_die *die,
                                              size_t *visits) {
    if (++*visits > (size_t)(die->unit->end - die->unit->start))
        mpd_dwarf_damage(die->unit, die->start);
    return mpd_unit_outcome(reader, MPD_OK);
}

/* unit_reader.c. A list lasts until the reader is closed. */
mpd_status mpd_unit_children(mpd_unit_reader *reader, mpd_die *parent, mpd_child_list *list);
mpd_status mpd_unit_lines(mpd_unit_reader *reader, mpd_dwarf_unit *unit, mpd_line_table **table);

/* split_units.c. If `root` is a skeleton, moves it to the split unit; else `part` is NULL. */
mpd_status mpd_unit_enter_split(mpd_unit_reader *reader, mpd_die *root,
                                const mpd_split_part **part);
/* `type` is none if no package has it. */
mpd_status mpd_unit_packaged_type(mpd_unit_reader *reader, uint64_t signature, mpd_die *type);

/* unit_index.c */
mpd_status mpd_unit_index(mpd_unit_reader *reader, mpd_compile_unit *unit, bool fully);
mpd_status mpd_describe_function(mpd_unit_reader *reader, mpd_die *die, const mpd_function **out);

#endif
