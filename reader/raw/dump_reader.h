/* What lasts while one dump of a raw profile is read, and the steps of that in their order. */
#ifndef MPD_READER_RAW_DUMP_READER_H
#define MPD_READER_RAW_DUMP_READER_H

#include "reader/raw/run.h"
#include "reader/reading.h"
#include "reader/symbolize/symbolizer.h"

#define MPD_RAW_SLICE_SIZE 2048 /* stacks that a thread takes at once */

/* One distinct return address. */
typedef struct mpd_raw_address {
    uint32_t chain; /* MPD_NONE if it has no frames */
    uint32_t frame_count;
    uint32_t segment;
    /* Only if it has no frames. */
    uint32_t gap;
    const char *module, *symbol;
} mpd_raw_address;

typedef struct mpd_placed_segment {
    uint64_t start, end;
    uint32_t index;
} mpd_placed_segment;

/* The innermost addresses of some stacks, as rows or MPD_NONE. It has no padding. */
typedef struct mpd_stack_start {
    uint32_t first, second, leaf; /* the last is the first with frames */
    uint32_t misfits;             /* its blocks do not have the size of the leaf's type */
} mpd_stack_start;

typedef struct mpd_start_sums {
    uint64_t contexts, allocations, bytes;
} mpd_start_sums;

/* What one thread has found. It numbers addresses by itself at first, so that no lock is needed. */
typedef struct mpd_raw_worker {
    mpd_map number_by_pc;
    MPD_VEC(struct mpd_seen_address {
        uint64_t pc;
        bool calls_allocator;
    }) seen;
    uint32_t *row_by_number;

    uint8_t *uses; /* by row */
    mpd_intern starts;
    MPD_VEC(mpd_start_sums) sums; /* for each start */
    mpd_intern cuts;              /* as in mpd_leaves */
    char apart[64];               /* from the next thread's cache lines */
} mpd_raw_worker;

typedef struct mpd_dump_reader {
    mpd_reading *reading;
    mpd_error *err;
    /* Its stacks are one for each block, and their items first a thread's numbers of addresses. */
    mpd_raw_run *run;
    size_t *stack_at; /* the file's addresses for each */
    size_t longest_stack;

    mpd_segment *segments;
    mpd_loaded_module *modules;
    mpd_placed_segment *by_start;

    unsigned threads;
    mpd_raw_worker *workers;
    uint8_t *worker_of_slice;
    MPD_VEC(mpd_raw_address) addresses;
    MPD_VEC(mpd_symbol) symbols; /* one for each address */
    size_t first_listed_address;
    bool main_lacks_frames;
} mpd_dump_reader;

/* Checks the blocks and stacks, pairs them, and makes room for the run. */
mpd_status mpd_raw_pair_blocks(mpd_dump_reader *self);

/* Lists the distinct addresses, to be symbolized. */
mpd_status mpd_raw_collect_addresses(mpd_dump_reader *self);

/* Gives a module, a symbol and a gap to each address that has no frames. */
mpd_status mpd_raw_name_frameless(mpd_dump_reader *self);

/* Turns addresses into the builder's chains and call sites, and drops stacks without frames. */
mpd_status mpd_raw_translate(mpd_dump_reader *self);

/* For that step. `rows` are the addresses of a whole stack. */
bool mpd_raw_was_cut(const mpd_dump_reader *self, const uint32_t *rows, size_t count);

/* Keeps what lies beyond the frames of the worker's stacks. False if memory ran out. */
bool mpd_raw_note_ends(mpd_dump_reader *self, const mpd_raw_worker *worker);

#endif
