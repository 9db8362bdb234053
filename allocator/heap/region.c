#include "allocator/heap/region.h"

#include "allocator/heap/backing.h"
#include "allocator/lock.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOTES_SIZE (MPD_CHUNK_UNITS * MPD_UNIT_NOTE_SIZE)
#define CHUNK_WORDS (MPD_CHUNK_UNITS / 64)
/* Each takes one or two of the process's 65,530 mappings. */
#define MOST_BACKED_CHUNKS ((size_t)1 << 13)
#define NONE SIZE_MAX

mpd_region_map mpd_region;

static const char *backing;
static _Atomic int backing_trouble;

/* A bit for each unit. Those of a chunk that something else has mapped stay set. */
static uint64_t taken[MPD_MOST_CHUNKS * CHUNK_WORDS];
static size_t first_free;

/* One empty chunk stays mapped, or a block that comes and goes would make a file each time. */
static size_t spare_chunk = NONE;

/* The stack is at the top of the address space, and mmap stays above a sixth of it. The start is
 * random where the stack's address is, so that cold blocks are no easier to guess than others. */
void mpd_region_choose(void) {
    const uint64_t highest_start = (uint64_t)1 << 40;
    uint64_t stack = getauxval(AT_RANDOM);
    uint64_t base = MPD_CHUNK_SIZE * 4;
    while (base < highest_start && base * 16 < stack)
        base *= 2;
    uint64_t mixed = (stack ^ (uintptr_t)&mpd_region) * 0x9e3779b97f4a7c15U >> 32;
    mpd_region.page_size = (size_t)sysconf(_SC_PAGESIZE);
    mpd_region.start = (uintptr_t)(base + mixed % (base / 4 / MPD_CHUNK_SIZE) * MPD_CHUNK_SIZE);
    mpd_region.end = mpd_region.start + (uintptr_t)(base / 2);
}

void mpd_region_back_with(const char *directory) {
    backing = directory;
}

int mpd_region_backing_trouble(void) {
    return atomic_load_explicit(&backing_trouble, memory_order_relaxed);
}

static void *map_anonymous(void *wanted, size_t size) {
    return mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Every chunk tries anew, as a shortage of descriptors or disk may pass. */
static void *map_file(void *wanted) {
    void *start = mpd_backing_map(backing, wanted, MPD_CHUNK_SIZE);
    if (start == MAP_FAILED)
        backing_trouble = errno;
    return start;
}

void *mpd_region_map_file(void) {
    return map_file(NULL);
}

/* Reading around a fault would bring a cold block's neighbours back with it. */
void mpd_region_adopt(size_t index, mpd_chunk_kind kind) {
    madvise(mpd_chunk_start(index), MPD_CHUNK_SIZE, MADV_NOHUGEPAGE);
    madvise(mpd_chunk_start(index), MPD_CHUNK_SIZE, MADV_RANDOM);
    mpd_region.chunks[index].generation++;
    mpd_region.chunks[index].kind = kind;
    if (index >= mpd_region.chunk_count)
        mpd_region.chunk_count = index + 1;
}

typedef enum outcome {
    MAPPED,
    OCCUPIED,
    NO_MEMORY
} outcome;

static outcome map_chunk(size_t index) {
    char *wanted = mpd_chunk_start(index);
    void *start = MAP_FAILED;
    if (backing && index < MOST_BACKED_CHUNKS)
        start = map_file(wanted);
    else if (backing)
        backing_trouble = EFBIG;
    mpd_chunk_kind kind = start == MAP_FAILED ? MPD_CHUNK_ANONYMOUS : MPD_CHUNK_FILE;
    if (start == MAP_FAILED)
        start = map_anonymous(wanted, MPD_CHUNK_SIZE);
    if (start == MAP_FAILED)
        return NO_MEMORY;
    void *notes = start == wanted ? map_anonymous(NULL, NOTES_SIZE) : MAP_FAILED;
    if (notes == MAP_FAILED) {
        munmap(start, MPD_CHUNK_SIZE);
        return start == wanted ? NO_MEMORY : OCCUPIED;
    }
    mpd_region.chunks[index].notes = notes;
    mpd_region_adopt(index, kind);
    return MAPPED;
}

/* With its mapping, a file gives its space back. The kind changes first, because malloc may get
 * these addresses next. */
static void unmap_chunk(size_t index) {
    mpd_region.chunks[index].kind = MPD_CHUNK_UNMAPPED;
    munmap(mpd_chunk_start(index), MPD_CHUNK_SIZE);
    munmap(mpd_region.chunks[index].notes, NOTES_SIZE);
}

static bool is_empty(size_t index) {
    uint64_t any = 0;
    for (size_t word = 0; word < CHUNK_WORDS; word++)
        any |= taken[index * CHUNK_WORDS + word];
    return !any;
}

static void retire_if_empty(size_t index) {
    if (index == spare_chunk || !is_empty(index) ||
        mpd_region.chunks[index].kind == MPD_CHUNK_UNMAPPED)
        return;
    bool is_as_wanted = !backing || mpd_region.chunks[index].kind == MPD_CHUNK_FILE;
    if (is_as_wanted && (spare_chunk == NONE || !is_empty(spare_chunk)))
        spare_chunk = index;
    else
        unmap_chunk(index);
}

static void mark(size_t unit, size_t count, bool is_taken) {
    for (size_t end = unit + count; unit < end; unit++) {
        uint64_t bit = (uint64_t)1 << unit % 64;
        taken[unit / 64] = is_taken ? taken[unit / 64] | bit : taken[unit / 64] & ~bit;
    }
}

/* The first unit from `unit` that is taken or that is free, or else `end`. */
static size_t find(size_t unit, size_t end, bool is_taken) {
    for (; unit < end; unit += 64 - unit % 64) {
        uint64_t bits = (is_taken ? taken[unit / 64] : ~taken[unit / 64]) >> unit % 64;
        if (bits) {
            unit += (size_t)__builtin_ctzll(bits);
            break;
        }
    }
    return unit < end ? unit : end;
}

/* The lowest run, so that blocks which are made in order lie in order. */
static size_t find_run(size_t count, size_t step) {
    const size_t end = (mpd_region.end - mpd_region.start) / MPD_UNIT_SIZE;
    first_free = find(first_free, end, false);
    for (size_t unit = first_free;;) {
        unit = (unit + step - 1) / step * step;
        if (count > end - unit)
            return NONE;
        size_t obstacle = find(unit, unit + count, true);
        if (obstacle == unit + count)
            return unit;
        unit = find(obstacle, end, false);
    }
}

/* A signal handler that forks must not find a chunk half made. */
static outcome map_run(size_t unit, size_t count) {
    const size_t first = unit / MPD_CHUNK_UNITS;
    const size_t last = (unit + count - 1) / MPD_CHUNK_UNITS;
    outcome result = MAPPED;
    for (size_t index = first; index <= last && result == MAPPED; index++) {
        if (mpd_region.chunks[index].kind != MPD_CHUNK_UNMAPPED)
            continue;
        mpd_undisturbed before;
        mpd_undisturbed_begin(&before);
        result = map_chunk(index);
        if (result == OCCUPIED)
            mark(index * MPD_CHUNK_UNITS, MPD_CHUNK_UNITS, true);
        for (size_t earlier = first; result != MAPPED && earlier < index; earlier++)
            retire_if_empty(earlier);
        mpd_undisturbed_end(&before);
    }
    return result;
}

void *mpd_region_take(size_t units, size_t alignment) {
    enum {
        MOST_ATTEMPTS = 16
    };
    const size_t step = alignment > MPD_UNIT_SIZE ? alignment / MPD_UNIT_SIZE : 1;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        size_t unit = find_run(units, step);
        outcome result = unit == NONE ? NO_MEMORY : map_run(unit, units);
        if (result == NO_MEMORY)
            break;
        if (result == MAPPED) {
            mark(unit, units, true);
            return mpd_chunk_start(0) + unit * MPD_UNIT_SIZE;
        }
    }
    return NULL;
}

static size_t unit_of(const void *address) {
    return ((uintptr_t)address - mpd_region.start) / MPD_UNIT_SIZE;
}

/* No hole is punched into a file: filling it again could fail with SIGBUS on a full disk. */
void mpd_region_give_back(void *start, size_t units) {
    const size_t unit = unit_of(start);
    int saved = errno;
    madvise(start, units * MPD_UNIT_SIZE, MADV_DONTNEED);
    mark(unit, units, false);
    if (unit < first_free)
        first_free = unit;
    for (size_t index = unit / MPD_CHUNK_UNITS; index * MPD_CHUNK_UNITS < unit + units; index++)
        retire_if_empty(index);
    errno = saved;
}

bool mpd_region_is_taken(const void *address) {
    size_t unit = unit_of(address);
    return taken[unit / 64] >> unit % 64 & 1;
}

void *mpd_region_note(const void *address) {
    size_t unit = unit_of(address);
    return mpd_region.chunks[unit / MPD_CHUNK_UNITS].notes +
           unit % MPD_CHUNK_UNITS * MPD_UNIT_NOTE_SIZE;
}
