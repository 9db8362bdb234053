/* What the reader and the writer of LLVM's indexed files agree on; see spec/llvm-formats.md. */
#ifndef MPD_FORMAT_LLVM_LAYOUT_H
#define MPD_FORMAT_LLVM_LAYOUT_H

#include "base/cursor.h"

#define MPD_LLVM_MAGIC UINT64_C(0x8169666f72706cff)
#define MPD_LLVM_RAW_MAGIC UINT64_C(0xff6d70726f667281)

#define MPD_LLVM_HAS_MEMPROF (UINT64_C(1) << 62)
#define MPD_LLVM_HAS_TRACES (UINT64_C(1) << 63)

/* Where the header's fields are. */
enum {
    MPD_LLVM_VERSION_AT = 8,
    MPD_LLVM_HASH_TYPE_AT = 24,
    MPD_LLVM_FUNCTIONS_AT = 32,
    MPD_LLVM_MEMPROF_AT = 40,
    MPD_LLVM_BINARY_IDS_AT = 48,
    MPD_LLVM_TRACES_AT = 56,
    MPD_LLVM_VTABLES_AT = 64
};

enum {
    MPD_LLVM_FIRST_CONTAINER = 8, /* that can hold a MemProf section */
    MPD_LLVM_LAST_CONTAINER = 14,
    MPD_LLVM_FRAME_SIZE = 17,
    MPD_LLVM_SUMMARY_FIELDS = 6,
    MPD_LLVM_HISTOGRAM_POINTER_ID = 27, /* a schema field that holds no data */
    MPD_LLVM_NAME_SEPARATOR = 1
};

static inline size_t mpd_llvm_header_size(uint32_t container) {
    if (container >= 12)
        return MPD_LLVM_VTABLES_AT + 8;
    if (container >= 10)
        return MPD_LLVM_TRACES_AT + 8;
    if (container == 9)
        return MPD_LLVM_BINARY_IDS_AT + 8;
    return container == 8 ? MPD_LLVM_MEMPROF_AT + 8 : MPD_LLVM_FUNCTIONS_AT + 8;
}

static inline uint64_t mpd_llvm_header_field(mpd_cursor *file, size_t offset) {
    mpd_cursor_seek(file, offset, "the header");
    return mpd_cursor_u64(file);
}

#endif
