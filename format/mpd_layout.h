/* What the reader and the writer of .mpd files agree on. spec/mpd-format.md is the definition. */
#ifndef MPD_FORMAT_MPD_LAYOUT_H
#define MPD_FORMAT_MPD_LAYOUT_H

#include "format/counters.h"
#include "format/mpd_sections.h"

#define MPD_MAGIC "\x89MPD\r\n\x1a\n"

enum {
    MPD_MAGIC_SIZE = 8,
    MPD_FIXED_HEADER_SIZE = 24,
    MPD_SECTION_NAME_SIZE = 16,
    MPD_SECTION_ROW_SIZE = MPD_SECTION_NAME_SIZE + 32
};

uint64_t mpd_checksum(const void *data, size_t size);

/* The measure of a file's content that mpd_expansion_limit bounds. */
uint64_t mpd_file_load(uint64_t unpacked_bytes, uint64_t entries, uint64_t frames);

/* Turns counters into the numbers that are stored, and back. Most counters of a real context follow
 * closely from the others, so only the difference from a prediction is stored. */
void mpd_counters_to_stored(const mpd_counters *counters, uint64_t stored[MPD_COUNTER_COUNT]);
void mpd_counters_from_stored(mpd_counters *counters);

#endif
