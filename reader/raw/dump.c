#include "reader/raw/dump.h"

#include "base/prefetch.h"
#include "format/llvm_layout.h"

enum {
    HEADER_SIZE = 48,
    BLOCK_SIZE_BEFORE_V4 = 132,
    BLOCK_SIZE = 144,
    MAX_SEGMENTS = 1 << 16,
    MOST_IN_ONE_WRITE = 0x7ffff000 /* on Linux */
};

static size_t block_size(const mpd_dump *dump) {
    return dump->version < 4 ? BLOCK_SIZE_BEFORE_V4 : BLOCK_SIZE;
}

/* A section ends where the next one starts, so that no byte is read as two things. */
static mpd_status open_section(const mpd_cursor *whole, size_t start, const uint64_t offsets[3],
                               size_t which, const char *part, size_t item_size,
                               mpd_cursor *section, size_t *count) {
    *section = *whole;
    section->part = part;
    uint64_t end = whole->end - start;
    for (size_t i = 0; i < 3; i++) {
        if (i != which && offsets[i] >= offsets[which])
            end = MPD_MIN(end, offsets[i]);
    }
    if (offsets[which] < HEADER_SIZE || offsets[which] >= end)
        return mpd_cursor_fail(section, "its offset is outside the dump or is another section's");
    section->position = start + offsets[which];
    section->end = start + end;
    *count = mpd_cursor_count(section, item_size);
    return section->status;
}

mpd_status mpd_dump_open(mpd_dump *dump, mpd_cursor *file) {
    size_t start = file->position;
    file->part = "the header of a dump";
    uint64_t magic = mpd_cursor_u64(file);
    uint64_t version = mpd_cursor_u64(file);
    uint64_t size = mpd_cursor_u64(file);
    uint64_t offsets[3];
    for (size_t i = 0; i < 3; i++)
        offsets[i] = mpd_cursor_u64(file);
    MPD_TRY(file->status);
    file->position = start;
    if (magic != MPD_LLVM_RAW_MAGIC)
        return mpd_cursor_fail(file, "what follows the last dump is not another");
    if (version < 2 || version > 5)
        return mpd_fail(file->err, MPD_E_UNSUPPORTED,
                        "byte %zu: raw profile version %" PRIu64 " is not one of 2 to 5; upgrade "
                        "mpdata, or profile with clang 16 or later",
                        start + 8, version);
    if (size > mpd_cursor_left(file))
        return mpd_fail(
            file->err, MPD_E_CORRUPT,
            "byte %zu: the file is cut short, %zu bytes into a dump of %" PRIu64 "; %s", file->end,
            mpd_cursor_left(file), size,
            mpd_cursor_left(file) == MOST_IN_ONE_WRITE
                ? "LLVM's runtime cannot write more than 2 GiB, so profile shorter runs or lower "
                  "malloc_context_size"
                : "the program was killed or the disk was full, so run it or copy the file again");
    mpd_cursor whole = *file;
    whole.end = start + size;
    file->position = whole.end;
    dump->version = (uint32_t)version;
    MPD_TRY(open_section(&whole, start, offsets, 0, "the segment section", version == 2 ? 56 : 64,
                         &dump->segments, &dump->segment_count));
    if (dump->segment_count == 0 || dump->segment_count > MAX_SEGMENTS)
        return mpd_cursor_fail(&dump->segments, "it lists %zu segments", dump->segment_count);
    MPD_TRY(open_section(&whole, start, offsets, 1, "the block section", 8 + block_size(dump),
                         &dump->blocks, &dump->block_count));
    return open_section(&whole, start, offsets, 2, "the stack section", 16, &dump->stacks,
                        &dump->stack_count);
}

mpd_status mpd_dump_next_segment(mpd_dump *dump, mpd_segment *segment) {
    mpd_cursor *in = &dump->segments;
    segment->start = mpd_cursor_u64(in);
    segment->end = mpd_cursor_u64(in);
    segment->offset = mpd_cursor_u64(in);
    size_t id_size = 0;
    if (dump->version > 2)
        id_size = mpd_cursor_below(in, mpd_cursor_u64(in), MPD_MAX_BUILD_ID_SIZE + 1,
                                   "the length of a build id");
    const uint8_t *id = mpd_cursor_bytes(in, MPD_MAX_BUILD_ID_SIZE);
    mpd_build_id_text(segment->build_id, id, id ? id_size : 0);
    return in->status;
}

/* The processor's own prefetching stops at the end of each page. */
__attribute__((always_inline)) static inline void prefetch_ahead(const mpd_cursor *in) {
    enum {
        DISTANCE = 2048
    };
    if (mpd_cursor_left(in) > DISTANCE + 256)
        mpd_prefetch(in->data + in->position + DISTANCE, 256);
}

static size_t histogram_width(const mpd_dump *dump) {
    return dump->version == 4 ? 8 : 2;
}

mpd_status mpd_dump_skip_block(const mpd_dump *dump, mpd_cursor *blocks, uint64_t *stack_id) {
    prefetch_ahead(blocks);
    *stack_id = mpd_cursor_u64(blocks);
    const uint8_t *fields = mpd_cursor_bytes(blocks, block_size(dump));
    size_t size = fields && dump->version >= 4 ? mpd_load(fields + BLOCK_SIZE_BEFORE_V4, 4) : 0;
    if (size)
        mpd_cursor_bytes(blocks, mpd_cursor_fit(blocks, size, histogram_width(dump)) *
                                     histogram_width(dump));
    return blocks->status;
}

/* The file may have changed since it was checked, so the size is bounded again. */
static bool read_histogram(const mpd_dump *dump, size_t at, mpd_counters *counters,
                           mpd_u64s *histogram) {
    size_t width = histogram_width(dump);
    size_t size =
        MPD_MIN(counters->values[MPD_ACCESS_HISTOGRAM_SIZE], (dump->blocks.end - at) / width);
    if (!mpd_vec_reserve(histogram, size))
        return false;
    for (size_t i = 0; i < size; i++) {
        uint64_t count = mpd_load(dump->blocks.data + at + i * width, width);
        /* Version 5 stores a 12-bit mantissa and a 4-bit exponent. */
        histogram->items[i] = width == 8 ? count : (count & 0xfff) << (count >> 12);
    }
    counters->histogram = histogram->items;
    counters->histogram_size = (uint32_t)size;
    return true;
}

static void add_stamp(mpd_run_span *span, uint32_t stamp) {
    span->first_stamp = stamp ? MPD_MIN(span->first_stamp, stamp) : span->first_stamp;
    span->last_stamp = MPD_MAX(span->last_stamp, stamp);
}

void mpd_run_span_add(mpd_run_span *span, const mpd_dump *dump, size_t block_at) {
    enum {
        ALLOC_TIMESTAMP_AT = 52,
        DEALLOC_TIMESTAMP_AT = 56,
        MAX_LIFETIME_AT = 72
    };
    const uint8_t *block = dump->blocks.data + block_at;
    uint32_t allocated = (uint32_t)mpd_load(block + ALLOC_TIMESTAMP_AT, 4);
    uint32_t lifetime = (uint32_t)mpd_load(block + MAX_LIFETIME_AT, 4);
    uint32_t *longest = allocated ? &span->longest_lifetime : &span->longest_early_lifetime;
    *longest = MPD_MAX(*longest, lifetime);
    add_stamp(span, allocated);
    add_stamp(span, (uint32_t)mpd_load(block + DEALLOC_TIMESTAMP_AT, 4));
}

uint64_t mpd_run_span_ms(const mpd_run_span *span) {
    const uint32_t latest_clock_start = 999, early = span->longest_early_lifetime;
    uint32_t between = span->last_stamp - MPD_MIN(span->first_stamp, span->last_stamp);
    uint32_t longest = MPD_MAX(span->longest_lifetime, between);
    return longest ? MPD_MAX(longest, early - MPD_MIN(early, latest_clock_start)) : early;
}

/* The average size of a block, times the number of blocks that are live on average. */
static uint64_t estimate_held_bytes(const uint64_t *values, uint64_t run_ms) {
    double divisor = (double)values[MPD_ALLOC_COUNT] * (double)run_ms;
    if (divisor == 0)
        return 0;
    double bytes = (double)values[MPD_TOTAL_SIZE];
    double held = bytes * (double)values[MPD_TOTAL_LIFETIME] / divisor;
    return held < bytes ? (uint64_t)(held + 0.5) : values[MPD_TOTAL_SIZE];
}

bool mpd_dump_counters(const mpd_dump *dump, size_t block_at, mpd_counters *counters,
                       mpd_u64s *histogram) {
    const uint8_t *field = dump->blocks.data + block_at + 8;
#pragma GCC unroll 32
    for (int counter = 0; counter < MPD_ACCESS_HISTOGRAM_SIZE; counter++) {
        size_t width = mpd_counter_table[counter].llvm_width;
        counters->values[counter] = width == 4 ? mpd_load(field, 4) : mpd_load(field, 8);
        field += width;
    }
    bool has_size = dump->version >= 4;
    counters->values[MPD_ACCESS_HISTOGRAM_SIZE] = has_size ? mpd_load(field, 4) : 0;
    counters->present =
        MPD_ALL_COUNTERS & ~(has_size ? 0 : MPD_COUNTER_BIT(MPD_ACCESS_HISTOGRAM_SIZE));
    for (int figure = MPD_COUNTER_COUNT; figure < MPD_VALUE_COUNT; figure++)
        counters->values[figure] = 0;
    mpd_counters_set_figure(counters, MPD_HELD_BYTES,
                            estimate_held_bytes(counters->values, dump->run_ms));
    counters->histogram = NULL;
    counters->histogram_size = 0;
    return !counters->values[MPD_ACCESS_HISTOGRAM_SIZE] ||
           read_histogram(dump, block_at + 8 + BLOCK_SIZE, counters, histogram);
}

mpd_status mpd_dump_next_stack(mpd_cursor *stacks, mpd_raw_stack *stack) {
    prefetch_ahead(stacks);
    stack->id = mpd_cursor_u64(stacks);
    stack->count = mpd_cursor_count(stacks, 8);
    stack->addresses = mpd_cursor_bytes(stacks, 8 * stack->count);
    return stacks->status;
}
