/* What the reader and the writer of .mpd files agree on. spec/mpd-format.md is the definition. */
#ifndef MPD_FORMAT_MPD_LAYOUT_H
#define MPD_FORMAT_MPD_LAYOUT_H

#include "format/counters.h"

#define MPD_MAGIC "\x89MPD\r\n\x1a\n"

enum {
    MPD_MAGIC_SIZE = 8,
    MPD_FIXED_HEADER_SIZE = 24,
    MPD_SECTION_NAME_SIZE = 16,
    MPD_SECTION_ROW_SIZE = MPD_SECTION_NAME_SIZE + 32,
    MPD_SECTION_REQUIRED = 1
};

/* In the order that they are written. */
typedef enum mpd_section_kind {
    MPD_SECTION_SUMMARY,
    MPD_SECTION_BLOCKS,
    MPD_SECTION_FUNCTIONS,
    MPD_SECTION_CHAINS,
    MPD_SECTION_RECORDS,
    MPD_SECTION_EXTRAS,
    MPD_SECTION_STRINGS,
    MPD_SECTION_ENTRIES,
    MPD_SECTION_PADDING, /* the only optional one */
    MPD_SECTION_KINDS
} mpd_section_kind;

/* The sections from `blocks` to `extras` are each one zstd frame. */
#define MPD_FIRST_TABLE_SECTION MPD_SECTION_BLOCKS
#define MPD_LAST_TABLE_SECTION MPD_SECTION_EXTRAS

extern const char *const mpd_section_names[MPD_SECTION_KINDS];

uint64_t mpd_checksum(const void *data, size_t size);

/* The measure of a file's content that mpd_expansion_limit bounds. */
uint64_t mpd_file_load(uint64_t unpacked_bytes, uint64_t entries, uint64_t frames);

/* Turns counters into the numbers that are stored, and back. Most counters of a real context follow
 * closely from the others, so only the difference from a prediction is stored. */
void mpd_counters_to_stored(const mpd_counters *counters, uint64_t stored[MPD_COUNTER_COUNT]);
void mpd_counters_from_stored(mpd_counters *counters);

#endif
