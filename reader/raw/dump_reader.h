/* What lasts while one dump of a raw profile is read. */
#ifndef MPD_READER_RAW_DUMP_READER_H
#define MPD_READER_RAW_DUMP_READER_H

#include "reader/raw/dump.h"
#include "reader/reading.h"
#include "reader/symbolize/symbolizer.h"

/* One distinct return address. */
typedef struct mpd_raw_address {
    uint32_t chain;       /* MPD_NONE if it has no frames or has not been used yet */
    uint32_t frame_count; /* 0 until it has been used */
    bool was_leaf, was_caller;
    uint32_t segment;
    uint32_t noted_allocator, noted_caller; /* the addresses that were last seen below this leaf */
    /* Only if it has no frames. */
    uint32_t gap;
    const char *module, *symbol;
} mpd_raw_address;

typedef struct mpd_placed_segment {
    uint64_t start, end;
    uint32_t index;
} mpd_placed_segment;

typedef struct mpd_dump_reader {
    mpd_reading *reading;
    mpd_error *err;
    mpd_dump dump;
    mpd_segment *segments;
    mpd_loaded_module *modules;
    mpd_placed_segment *by_start;
    mpd_map address_by_pc, stack_by_id, file_by_path;
    MPD_VEC(mpd_raw_address) addresses;
    MPD_VEC(mpd_symbol) symbols; /* one for each address */
    MPD_VEC(mpd_raw_stack) stacks;
    size_t first_listed_address, longest_stack;
    bool has_histograms, main_lacks_frames;
    mpd_u32s chains, listed, locations; /* the first two of the stack that is being read */
    mpd_u64s histogram;
} mpd_dump_reader;

/* Gives a module, a symbol and a gap to each address that has no frames. */
mpd_status mpd_raw_name_frameless(mpd_dump_reader *self);

/* Keeps what lies beyond the frames of the stack that was just translated. False if memory ran
 * out. */
bool mpd_raw_note_ends(mpd_dump_reader *self, const mpd_raw_stack *stack,
                       const mpd_counters *counters);

#endif
