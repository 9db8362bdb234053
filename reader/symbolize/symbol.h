/* What an address stands for. */
#ifndef MPD_READER_SYMBOLIZE_SYMBOL_H
#define MPD_READER_SYMBOLIZE_SYMBOL_H

#include "format/type.h"

#include <mpdata/profile.h>

typedef struct mpd_binary mpd_binary;

typedef struct mpd_symbol_frame {
    const mpd_function *function;
    uint32_t line_offset, column;
    const char *file; /* of its line; NULL if unknown */
} mpd_symbol_frame;

/* How much to find out. Only a call of an allocator has a type. */
typedef enum mpd_detail {
    MPD_FRAMES_ONLY,
    MPD_WITH_TYPE,
    MPD_WITH_LAYOUT,
    MPD_DETAIL_COUNT
} mpd_detail;

/* An address in a binary's own address space, and its frames: innermost first, or none. */
typedef struct mpd_symbol {
    mpd_binary *binary;
    uint64_t address;
    const mpd_symbol_frame *frames;
    uint32_t frame_count;
    mpd_detail detail;
    const mpd_type *type; /* NULL if unknown */
    uint64_t link_guid;   /* of the outermost function, if that may be local; else 0 */
    uint64_t object_size; /* of `type`, if that is known and the call is a new-expression */
} mpd_symbol;

#endif
