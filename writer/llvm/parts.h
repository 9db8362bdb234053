/* The parts of an LLVM indexed file; spec/llvm-formats.md has their layouts. */
#ifndef MPD_WRITER_LLVM_PARTS_H
#define MPD_WRITER_LLVM_PARTS_H

#include "format/llvm_table.h"
#include "writer/writing.h"

/* One key of an on-disk hash table, and the caller's row for it. */
typedef struct mpd_table_item {
    uint64_t bucket, key;
    uint32_t row;
} mpd_table_item;

typedef struct mpd_hash_table {
    MPD_VEC(mpd_table_item) items;
    uint64_t bucket_count;
} mpd_hash_table;

/* Chooses the number of buckets as LLVM does, and puts the items in their order in the file. */
void mpd_hash_table_arrange(mpd_hash_table *table);

/* The arranged table of a profile's records. False if memory ran out. */
bool mpd_record_table(const mpd_tables *tables, mpd_hash_table *table);

/* Appends the table and gives the offset of its directory. With MPD_LLVM_NAMES, `put_value` puts
 * all of an entry that follows its hash. */
typedef void mpd_value_fn(void *user, uint32_t row);
mpd_status mpd_hash_table_put(const mpd_hash_table *table, mpd_buffer *out, mpd_llvm_keys keys,
                              mpd_value_fn *put_value, void *user, uint64_t *directory,
                              mpd_error *err);

/* A profile's stacks are numbered with its entries first, then its calls. */
static inline const mpd_stack *mpd_numbered_stack(const mpd_tables *tables, size_t number) {
    return number < tables->entries.count
               ? &mpd_entry_and_stack_in_turn(tables->entries.items, tables->entries.count, number)
                      ->stack
               : &tables->call_sites.items[number - tables->entries.count].stack;
}

/* Appends the call stack array, in which stacks share their root ends, and sets each stack's index
 * in it. Frames are the profile's locations. */
mpd_status mpd_put_stack_array(mpd_buffer *out, const mpd_tables *tables, uint32_t *index_of_stack,
                               unsigned threads, mpd_error *err);

mpd_status mpd_put_accesses(mpd_buffer *out, const mpd_access_facts *facts, mpd_error *err);

/* Appends the MemProf section. `out` holds the file so far. */
mpd_status mpd_put_memprof(mpd_buffer *out, const mpd_writing *writing, uint32_t version);

#endif
