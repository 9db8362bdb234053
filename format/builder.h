/* Collects profile data, combining what is equal. A zeroed builder is empty.
 *
 * Functions that give an index give MPD_NONE if memory ran out, and those that give a bool give
 * false. The builder can then only be freed. */
#ifndef MPD_FORMAT_BUILDER_H
#define MPD_FORMAT_BUILDER_H

#include "base/intern.h"
#include "format/tables.h"

typedef struct mpd_builder {
    mpd_tables tables;
    /* Finding rows by content. A stack's index is its number in `stacks`. */
    mpd_map function_by_guid, entry_by_record_and_stack, call_site_by_record_and_stack;
    mpd_intern locations, chains, stacks, callees, strings;
    mpd_place_index places;
    mpd_u32s first_leaf_by_chain; /* a row plus one; most chains have no other */
    mpd_intern further_leaves, types, unattributed;
    MPD_VEC(mpd_type *) kept_types; /* one for each key of `types` */
    mpd_map cuts;
    mpd_intern missing_frames;
    mpd_u32s usual_entry_by_stack;
    mpd_u32s scratch;
    /* The functions, locations, chains and call sites are in canonical order, and not yet in the
     * hash tables, which they join when one is first searched. */
    bool has_sorted_frames;
    unsigned threads; /* for sorting; 0 is 1 */
    bool is_broken;   /* a call of <mpdata/builder.h> ran out of memory */
} mpd_builder;

void mpd_builder_clear(mpd_builder *builder);

/* What has been collected so far, for reading. */
static inline const mpd_tables *mpd_builder_tables(const mpd_builder *builder) {
    return &builder->tables;
}

/* Copies the name and file. If they differ from those known, the least are kept. */
uint32_t mpd_builder_function(mpd_builder *builder, const mpd_function *about);

/* Gives the function a record, even if that stays empty. */
void mpd_builder_record(mpd_builder *builder, uint32_t function);

uint32_t mpd_builder_location(mpd_builder *builder, mpd_location location);

/* A source file, and a line of one that a location stands for. */
uint32_t mpd_builder_file(mpd_builder *builder, const char *path);
bool mpd_builder_place(mpd_builder *builder, uint32_t location, uint32_t file, uint32_t line);

uint32_t mpd_builder_chain(mpd_builder *builder, const uint32_t *locations, size_t count);
uint32_t mpd_builder_stack(mpd_builder *builder, const uint32_t *chains, size_t count);

/* The same for a batch of at most MPD_INTERN_BATCH_SIZE, whose entries it starts to fetch. */
bool mpd_builder_stacks(mpd_builder *builder, const mpd_interned *chains, size_t count,
                        uint32_t *stacks);

/* The stack of these locations, cut into chains. */
uint32_t mpd_builder_stack_of_locations(mpd_builder *builder, const uint32_t *locations,
                                        size_t count);

static inline mpd_stack mpd_builder_stack_at(const mpd_builder *builder, uint32_t stack) {
    const mpd_interned *key = &builder->stacks.keys.items[stack];
    return (mpd_stack){key->data, (uint32_t)(key->size / sizeof(uint32_t)), stack};
}

/* Adds `weight` copies of the counters to the entry of this stack and record. */
bool mpd_builder_entry(mpd_builder *builder, uint32_t stack, uint32_t record_of,
                       const mpd_counters *counters, uint64_t weight);

uint32_t mpd_builder_call_site(mpd_builder *builder, uint32_t stack, uint32_t record_of);
bool mpd_builder_callee(mpd_builder *builder, uint32_t call, uint64_t guid);
bool mpd_builder_build_id(mpd_builder *builder, const char *hex);

/* These copy what the rows point at. */
bool mpd_builder_leaf(mpd_builder *builder, mpd_leaf_row row);
bool mpd_builder_cut(mpd_builder *builder, uint32_t last_chain, uint32_t chain_count);
bool mpd_builder_missing_frames(mpd_builder *builder, mpd_missing_row row);
bool mpd_builder_unattributed(mpd_builder *builder, mpd_unattributed row, uint64_t weight);

/* The builder's own copy of some bytes, with a NUL after them; NULL if memory ran out. */
const char *mpd_builder_text(mpd_builder *builder, const void *text, size_t size);

/* The fact's strings come from mpd_builder_text. */
bool mpd_builder_own_access(mpd_builder *builder, mpd_access_fact fact);

/* Copies the fact's strings. */
bool mpd_builder_access(mpd_builder *builder, mpd_access_fact fact);

/* Adds `weight` copies of everything in `from`. */
bool mpd_builder_absorb(mpd_builder *builder, const mpd_tables *from, uint64_t weight);

/* The same, and sets `chain_rows` to the index here of each chain of `from`. */
bool mpd_builder_absorb_noting_chains(mpd_builder *builder, const mpd_tables *from, uint64_t weight,
                                      uint32_t *chain_rows);

/* That without the entries. */
bool mpd_builder_absorb_tables(mpd_builder *builder, const mpd_tables *from, uint64_t weight,
                               uint32_t *chain_rows);

/* That once, and without bare frames (format/bare_frames.h), whose chains get MPD_NONE. */
bool mpd_builder_absorb_compiled_tables(mpd_builder *builder, const mpd_tables *from,
                                        uint32_t *chain_rows);

#endif
