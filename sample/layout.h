/* The constants of the file formats. spec/sample.md describes them. */
#ifndef MPD_SAMPLE_LAYOUT_H
#define MPD_SAMPLE_LAYOUT_H

#include <stdint.h>

/* "SPROF42" and a byte for the format, as a varint. */
#define MPD_SAMPLE_MAGIC(format) (UINT64_C(0x5350524f46343200) | (format))
#define MPD_SAMPLE_GCC_MAGIC "adcg*704"

enum {
    MPD_MAGIC_COMPACT = 2,
    MPD_MAGIC_EXTENSIBLE = 4,
    MPD_MAGIC_BINARY = 0xff,
    MPD_SAMPLE_FILE_VERSION = 103,
    MPD_SAMPLE_MAX_LINE_OFFSET = 0xffff,
    MPD_SAMPLE_SECTION_ROW_SIZE = 32
};

typedef enum mpd_sample_section_type {
    MPD_PART_SUMMARY = 1,
    MPD_PART_NAMES = 2,
    MPD_PART_SYMBOLS = 3,
    MPD_PART_OFFSETS = 4,
    MPD_PART_METADATA = 5,
    MPD_PART_CONTEXTS = 6,
    MPD_PART_FUNCTIONS = 32
} mpd_sample_section_type;

/* The flags of any section. */
#define MPD_PART_COMPRESSED UINT64_C(1)
#define MPD_PART_FLAT UINT64_C(2)

/* The flags of one type of section. */
#define MPD_PART_FLAG(bit) (UINT64_C(1) << (32 + (bit)))
#define MPD_SUMMARY_PARTIAL MPD_PART_FLAG(0)
#define MPD_SUMMARY_CONTEXTS MPD_PART_FLAG(1)
#define MPD_SUMMARY_FLOW_SENSITIVE MPD_PART_FLAG(2)
#define MPD_SUMMARY_PREINLINED MPD_PART_FLAG(4)
#define MPD_SUMMARY_VTABLES MPD_PART_FLAG(5)
#define MPD_NAMES_HASHED MPD_PART_FLAG(0)
#define MPD_NAMES_FIXED_SIZE MPD_PART_FLAG(1)
#define MPD_NAMES_UNIQUE MPD_PART_FLAG(2)
#define MPD_OFFSETS_ORDERED MPD_PART_FLAG(0)
#define MPD_METADATA_PROBES MPD_PART_FLAG(0)
#define MPD_METADATA_ATTRIBUTES MPD_PART_FLAG(1)

#endif
