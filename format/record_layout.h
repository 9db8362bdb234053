/* The dump that libmpdata-record keeps for each process. spec/recording.md gives the rules.
 *
 * The runtime writes these structs into a shared mapping of the file. They are little-endian and
 * have no padding, and every row starts at a multiple of 8 bytes. */
#ifndef MPD_FORMAT_RECORD_LAYOUT_H
#define MPD_FORMAT_RECORD_LAYOUT_H

#include <stdint.h>

#define MPD_REC_MAGIC "\x89MPDREC\n"

enum {
    MPD_REC_MAGIC_SIZE = 8,
    MPD_REC_VERSION = 1,
    MPD_REC_UNIT = 8, /* a row names another by its offset in the file, divided by this */
    MPD_REC_MAX_DEPTH = 128,
    MPD_REC_MAX_BUILD_ID = 32,
    MPD_REC_MAX_HISTOGRAM = 1 << 18,
    MPD_REC_SERIES_LENGTH = 256
};

typedef enum mpd_rec_flag {
    MPD_REC_ACCESSES = 1,     /* the program is instrumented, so contexts have mpd_rec_accesses */
    MPD_REC_HISTOGRAMS = 2,   /* it is instrumented for histograms */
    MPD_REC_SETTLED = 4,      /* the figures of ended blocks also cover the live ones */
    MPD_REC_OWN_MALLOC = 8,   /* the program defines malloc, so its blocks may be missing */
    MPD_REC_FORKED = 16,      /* the process began with a fork; it owns no inherited block */
    MPD_REC_EXITED = 32,      /* it called exit, so `now_us` is its end */
    MPD_REC_SNAPSHOT = 64,    /* it was still running when this copy was made */
    MPD_REC_OUT_OF_ROOM = 128 /* a table could not grow */
} mpd_rec_flag;

/* The most bytes that were live in each interval of 2^shift microseconds. */
typedef struct mpd_rec_series {
    uint32_t shift, count;
    uint64_t bytes[MPD_REC_SERIES_LENGTH];
} mpd_rec_series;

/* Times count from the start of the process, on the clock that the process sees. */
typedef struct mpd_rec_header {
    char magic[MPD_REC_MAGIC_SIZE];
    uint32_t version, header_size; /* the first row starts at `header_size` */
    uint64_t used;                 /* the offset at which the last complete row ends */
    uint32_t flags, pid;
    uint64_t start_us; /* on the system's CLOCK_MONOTONIC, to line processes up */
    uint64_t now_us;   /* the end of the process, or the latest time that is known */
    uint64_t lost_allocations, lost_bytes; /* these are in no context */
    uint64_t peak_epoch;                   /* advances each time the process reaches its peak */
    uint64_t peak_us;                      /* when it last did so */
    uint32_t current_series, reserved;     /* the lowest bit says which series is valid */
    char program[40];                      /* its file name, for messages; padded with zeros */
    mpd_rec_series series[2];
} mpd_rec_header;

typedef enum mpd_rec_kind {
    MPD_REC_PADDING = 0,
    MPD_REC_MODULE = 1,
    MPD_REC_FRAME = 2,
    MPD_REC_CONTEXT = 3,
    MPD_REC_HISTOGRAM = 4
} mpd_rec_kind;

/* Every row starts with this. A reader skips the kinds that it does not know. */
typedef struct mpd_rec_row {
    uint32_t size; /* of the whole row in bytes; a multiple of MPD_REC_UNIT */
    uint32_t kind;
} mpd_rec_row;

/* The path follows, and a zero byte ends it. */
typedef struct mpd_rec_module {
    mpd_rec_row row;
    uint64_t bias, start, end; /* where it was loaded; a later module may take the same place */
    uint32_t is_program, build_id_size;
    uint8_t build_id[MPD_REC_MAX_BUILD_ID];
} mpd_rec_module;

typedef struct mpd_rec_frame {
    mpd_rec_row row;
    uint32_t module; /* 0 for code in no module, whose address is the one in the process */
    uint32_t reserved;
    uint64_t address; /* as in the module's ELF file, and inside the call instruction */
} mpd_rec_frame;

typedef enum mpd_rec_context_flag {
    MPD_REC_CUT = 1 /* the stack lacks its root: it was too deep, or could not be unwound */
} mpd_rec_context_flag;

/* With MPD_REC_ACCESSES, an mpd_rec_accesses follows. Then come `depth` references to frames, of 4
 * bytes each, from the caller of the allocator to the root. Several rows may have one stack. */
typedef struct mpd_rec_context {
    mpd_rec_row row;
    uint16_t depth;
    uint8_t allocator, flags;
    uint32_t lane; /* which of the runtime's locks guards the row; readers ignore it */
    uint64_t allocations, bytes;
    uint64_t live_blocks, live_bytes;
    /* `peak_bytes` holds only if `peak_epoch` is the header's. If it is older, the context has not
     * changed since the peak, and `live_bytes` were live then. */
    uint64_t peak_bytes, peak_epoch;
    /* The integrals of live blocks and live bytes over time, up to `changed_us`. */
    uint64_t changed_us, block_ms;
    double byte_us;
    uint32_t min_size, max_size, first_allocation_ms;
    /* Of the ended blocks. While there is none, a minimum has all bits set. */
    uint32_t last_end_ms, min_lifetime_ms, max_lifetime_ms;
} mpd_rec_context;

/* LLVM's counters of the same names, over the ended blocks. */
typedef struct mpd_rec_accesses {
    uint64_t total, min, max;
    uint64_t total_density, total_lifetime_density;
    uint32_t min_density, max_density, min_lifetime_density, max_lifetime_density;
    uint32_t histogram;      /* a reference, or 0; that row may come later in the file */
    uint32_t histogram_size; /* how many of its counts are in use */
} mpd_rec_accesses;

/* A histogram row is an mpd_rec_row and then counts of 4 bytes, one for each 8 bytes of a block. */

/* The function that the program called: its number in a dump, its name here, and its symbol. */
#define MPD_REC_EACH_ALLOCATOR(X)                                                                  \
    X(0, MALLOC, "malloc")                                                                         \
    X(1, CALLOC, "calloc")                                                                         \
    X(2, REALLOC, "realloc")                                                                       \
    X(3, ALIGNED_ALLOC, "aligned_alloc")                                                           \
    X(4, POSIX_MEMALIGN, "posix_memalign")                                                         \
    X(5, MEMALIGN, "memalign")                                                                     \
    X(6, VALLOC, "valloc")                                                                         \
    X(7, PVALLOC, "pvalloc")                                                                       \
    X(8, NEW, "_Znwm")                                                                             \
    X(9, NEW_ARRAY, "_Znam")                                                                       \
    X(10, NEW_NOTHROW, "_ZnwmRKSt9nothrow_t")                                                      \
    X(11, NEW_ARRAY_NOTHROW, "_ZnamRKSt9nothrow_t")                                                \
    X(12, NEW_ALIGNED, "_ZnwmSt11align_val_t")                                                     \
    X(13, NEW_ARRAY_ALIGNED, "_ZnamSt11align_val_t")                                               \
    X(14, NEW_ALIGNED_NOTHROW, "_ZnwmSt11align_val_tRKSt9nothrow_t")                               \
    X(15, NEW_ARRAY_ALIGNED_NOTHROW, "_ZnamSt11align_val_tRKSt9nothrow_t")                         \
    X(16, MALLOCX, "mallocx")                                                                      \
    X(17, RALLOCX, "rallocx")

#define MPD_REC_ALLOCATOR_NUMBER(number, name, symbol) MPD_REC_##name = (number),
typedef enum mpd_rec_allocator {
    MPD_REC_EACH_ALLOCATOR(MPD_REC_ALLOCATOR_NUMBER) MPD_REC_ALLOCATOR_COUNT
} mpd_rec_allocator;

_Static_assert(sizeof(mpd_rec_header) == 4240 && sizeof(mpd_rec_module) == 72 &&
                   sizeof(mpd_rec_frame) == 24 && sizeof(mpd_rec_context) == 112 &&
                   sizeof(mpd_rec_accesses) == 64,
               "the sizes in spec/recording.md");

#endif
