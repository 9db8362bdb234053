/* The parts of an LLVM indexed file; spec/llvm-formats.md has their layouts. */
#ifndef MPD_WRITER_LLVM_PARTS_H
#define MPD_WRITER_LLVM_PARTS_H

#include "format/llvm_table.h"
#include "writer/llvm/rows.h"

/* Bytes of the file that are being put together. */
typedef struct mpd_file_part {
    mpd_buffer *bytes;
    uint64_t start; /* their offset in the file */
    mpd_sink *sink; /* not NULL: they are its pending bytes, and may leave at any time */
} mpd_file_part;

static inline uint64_t mpd_part_end(const mpd_file_part *part) {
    return (part->sink ? part->sink->written : part->start) + part->bytes->count;
}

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

/* Fails if LLVM's format cannot hold the table. */
mpd_status mpd_hash_table_check(const mpd_hash_table *table, mpd_error *err);

/* Where the directory and the end of a table with MPD_LLVM_SIZED_IDS will be, if it starts at
 * `start` and its values take `value_bytes` in all. */
uint64_t mpd_hash_table_measure(const mpd_hash_table *table, uint64_t start, uint64_t value_bytes,
                                uint64_t *directory);

/* Appends the table and gives the offset of its directory. With MPD_LLVM_NAMES, `put_value` puts
 * all of an entry that follows its hash. */
typedef void mpd_value_fn(void *user, uint32_t row);
mpd_status mpd_hash_table_put(const mpd_hash_table *table, const mpd_file_part *part,
                              mpd_llvm_keys keys, mpd_value_fn *put_value, void *user,
                              uint64_t *directory, mpd_error *err);

/* Appends the call stack array, in which stacks share their root ends, and sets each stack's index
 * in it. Frames are the profile's locations. It changes the order of the rows' stacks. */
mpd_status mpd_put_stack_array(mpd_buffer *out, mpd_llvm_rows *rows, size_t chain_count,
                               uint32_t *index_of_stack, unsigned threads, mpd_error *err);

mpd_status mpd_put_accesses(mpd_buffer *out, const mpd_access_facts *facts, mpd_error *err);

#endif
