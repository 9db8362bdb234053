/* The data of a profile, as spec/data-model.md describes it. Tables refer to each other by index.
 * They are in no order inside an mpd_builder, and in canonical order inside an mpd_profile. */
#ifndef MPD_FORMAT_TABLES_H
#define MPD_FORMAT_TABLES_H

#include "base/arena.h"
#include "base/map.h"
#include "base/prefetch.h"
#include "base/sort.h"
#include "base/vec.h"
#include "format/access.h"
#include "format/counters.h"
#include "format/leaves.h"
#include "format/local_ids.h"
#include "format/places.h"
#include "format/runs.h"

typedef struct mpd_function_row {
    mpd_function about;
    bool has_record;
    bool came_unnamed; /* some input gave only its GUID */
} mpd_function_row;

/* A frame, with its function as an index. It has no padding, so it can be hashed as bytes. */
typedef struct mpd_location {
    uint32_t function, line_offset, column, is_inline;
} mpd_location;

/* A chain is the locations of one return address: inlined ones, then one that is not. A stack is
 * chains, leaf first. Only the last chain of a stack may end in an inlined location. */
typedef mpd_sequence mpd_chain;
typedef mpd_sequence mpd_stack;

/* The `record_of` of an entry that stands in the record of every function of its first chain. */
#define MPD_USUAL_RECORDS MPD_NONE

/* A stack with counters, in the record of `record_of`. */
typedef struct mpd_entry {
    mpd_stack stack;
    uint32_t record_of;
    uint32_t frame_count; /* set only in a profile */
    mpd_counters counters;
} mpd_entry;

/* A call site in the record of `record_of`. */
typedef struct mpd_call_site_row {
    mpd_stack stack;
    uint32_t record_of;
    uint32_t first_callee, callee_count; /* set only in a profile */
} mpd_call_site_row;

typedef struct mpd_callee {
    uint64_t guid;
    uint32_t call;
} mpd_callee;

typedef struct mpd_tables {
    MPD_VEC(mpd_function_row) functions;
    MPD_VEC(mpd_location) locations;
    MPD_VEC(mpd_chain) chains;
    MPD_VEC(mpd_entry *) entries;
    MPD_VEC(mpd_call_site_row) call_sites;
    MPD_VEC(mpd_callee) callees;
    MPD_VEC(const char *) build_ids;
    mpd_places places;
    mpd_leaves leaves;
    mpd_local_ids local_ids;
    mpd_access_facts accesses;
    mpd_arena storage; /* for all that the rows point at */
    mpd_unattributed_rows unattributed;
    mpd_runs runs;
} mpd_tables;

void mpd_tables_free(mpd_tables *tables);

/* Leaves `unattributed` and `runs` untouched. */
void mpd_tables_free_indexed(mpd_tables *tables);

/* Builds in different directories spell the path of one file differently. */
bool mpd_same_base_name(const char *a, const char *b);

/* Takes over the name, and the file and line, of `about` if they are less than those known. Files
 * with different base names give the empty file, which is less than any other. */
void mpd_function_learn(mpd_function *known, const mpd_function *about);

/* A copy with its own stack and histogram; NULL if memory ran out. */
mpd_entry *mpd_entry_copy(const mpd_entry *entry, mpd_arena *storage);

/* Sorted entries lie all over memory, so a loop over them would mostly wait for it. These give
 * `entries[index]`, and start to fetch a later one: the first without its stack, the second with.
 */
static inline mpd_entry *mpd_entry_in_turn(mpd_entry *const *entries, size_t count, size_t index) {
    if (index + 2 * MPD_PREFETCH_DISTANCE < count)
        mpd_prefetch(entries[index + 2 * MPD_PREFETCH_DISTANCE], sizeof(mpd_entry));
    return entries[index];
}

static inline mpd_entry *mpd_entry_and_stack_in_turn(mpd_entry *const *entries, size_t count,
                                                     size_t index) {
    if (index + MPD_PREFETCH_DISTANCE < count)
        mpd_prefetch_sequence(&entries[index + MPD_PREFETCH_DISTANCE]->stack);
    return mpd_entry_in_turn(entries, count, index);
}

static inline uint64_t mpd_guid_at(const mpd_tables *tables, uint32_t function) {
    return tables->functions.items[function].about.guid;
}

static inline const mpd_chain *mpd_chain_at(const mpd_tables *tables, const mpd_stack *stack,
                                            size_t depth) {
    return &tables->chains.items[stack->items[depth]];
}

static inline mpd_frame mpd_frame_at(const mpd_tables *tables, uint32_t location) {
    const mpd_location *row = &tables->locations.items[location];
    return (mpd_frame){mpd_guid_at(tables, row->function), row->line_offset, row->column,
                       row->is_inline != 0};
}

size_t mpd_stack_frame_count(const mpd_tables *tables, const mpd_stack *stack);

/* Writes the stack's frames, leaf first, and returns their number. */
size_t mpd_stack_expand(const mpd_tables *tables, const mpd_stack *stack, mpd_frame *frames);

/* LLVM's context id. */
uint64_t mpd_stack_context_id(const mpd_tables *tables, const mpd_stack *stack);

/* Sets `functions` to those of the stack's first chain, ascending, with repeats. False if memory
 * ran out. */
bool mpd_stack_leaf_functions(const mpd_tables *tables, const mpd_stack *stack,
                              mpd_u32s *functions);

/* The public view of counters, without frames. Programs that know only LLVM's counters walk the
 * bits of `present`, so those of the figures stay out of it. */
static inline mpd_context mpd_counters_view(const mpd_counters *counters) {
    return (mpd_context){.counters = counters->values,
                         .present = counters->present & MPD_ALL_COUNTERS,
                         .histogram = counters->histogram,
                         .histogram_size = counters->histogram_size};
}

#endif
