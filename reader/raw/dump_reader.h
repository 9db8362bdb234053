/* What lasts while one dump of a raw profile is read, and the steps that each batch of its blocks
 * goes through, in their order. */
#ifndef MPD_READER_RAW_DUMP_READER_H
#define MPD_READER_RAW_DUMP_READER_H

#include "reader/raw/contexts.h"
#include "reader/reading.h"
#include "reader/symbolize/symbolizer.h"

/* One distinct return address. */
typedef struct mpd_raw_address {
    uint32_t chain; /* MPD_NONE if it has no frames */
    uint32_t frame_count;
    uint32_t segment;
    /* Only if it has no frames. */
    uint32_t gap;
    bool is_runtime;        /* it lies in the runtime of the language or of the profiler */
    bool is_identified;     /* it is known to be neither a stray word nor in an unfound C library */
    bool is_movable_string; /* it is code of std::string that the program could hold itself */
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

/* Addresses without frames between two chains, which are MPD_NONE at the ends of the stack. */
typedef struct mpd_raw_stretch {
    uint32_t callee, caller;
    uint32_t address; /* the row of the innermost one that is not the runtime's */
} mpd_raw_stretch;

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

    mpd_u32s rows; /* of the addresses of the stack being translated */
    uint8_t *uses; /* by row */
    /* Nearly all stacks have their leaf second, and only their bytes in all matter. One such start
     * is kept by the row of each leaf, and the table takes all others. */
    struct mpd_direct_start {
        uint32_t first;
        bool is_seen, misfits;
    } * direct_starts;
    uint64_t direct_bytes;
    mpd_intern starts;
    MPD_VEC(mpd_start_sums) sums; /* for each start */
    mpd_intern cuts;              /* as in mpd_leaves */
    mpd_intern stretches;
    char apart[64]; /* from the next thread's cache lines */
} mpd_raw_worker;

typedef struct mpd_dump_reader {
    mpd_reading *reading;
    mpd_error *err;
    mpd_shared_source *source;
    mpd_dump dump;
    mpd_raw_pairing pairing;
    mpd_segment *segments;
    mpd_loaded_module *modules;
    mpd_placed_segment *by_start;

    unsigned threads;
    size_t slice_size;

    /* Of the current batch. */
    uint32_t *numbers; /* of all stacks' addresses, as the worker of each slice gave them */
    mpd_batch *contexts;
    mpd_raw_worker *workers;
    uint8_t *worker_of_slice;
    MPD_VEC(mpd_raw_address) addresses;
    MPD_VEC(mpd_symbol) symbols; /* one for each address */
    size_t first_listed_address;
    bool main_lacks_frames, has_contexts; /* in any batch so far */
} mpd_dump_reader;

/* Lists the distinct addresses, to be symbolized. */
mpd_status mpd_raw_collect_addresses(mpd_dump_reader *self);

/* Gives a module, a symbol and a gap to each address that has no frames. */
mpd_status mpd_raw_name_frameless(mpd_dump_reader *self);

/* Turns addresses into the builder's chains and call sites, and the stacks that have frames into
 * `contexts`. */
mpd_status mpd_raw_translate(mpd_dump_reader *self);

/* For that step. `rows` are the addresses of a whole stack. */
bool mpd_raw_was_cut(const mpd_dump_reader *self, const uint32_t *rows, size_t count);

/* Adds the stretches of the worker's current stack, and later keeps all that it has found. Both are
 * false if memory ran out. */
bool mpd_raw_find_missing_frames(const mpd_dump_reader *self, mpd_raw_worker *worker);
bool mpd_raw_note_missing_frames(mpd_dump_reader *self, const mpd_raw_worker *worker);

/* Keeps what lies beyond the frames of the worker's stacks. False if memory ran out. */
bool mpd_raw_note_ends(mpd_dump_reader *self, const mpd_raw_worker *worker);

#endif
