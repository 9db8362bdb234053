/* What an address stands for. */
#ifndef MPD_READER_SYMBOLIZE_SYMBOL_H
#define MPD_READER_SYMBOLIZE_SYMBOL_H

#include <mpdata/profile.h>

typedef struct mpd_binary mpd_binary;

typedef struct mpd_symbol_frame {
    const mpd_function *function;
    uint32_t line_offset, column;
} mpd_symbol_frame;

/* An address in a binary's own address space, and its frames: innermost first, or none. */
typedef struct mpd_symbol {
    mpd_binary *binary;
    uint64_t address;
    const mpd_symbol_frame *frames;
    size_t frame_count;
} mpd_symbol;

#endif
