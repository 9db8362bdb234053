/* The addresses that cold blocks have, and the memory or files behind them.
 *
 * The region is a range of addresses far from all that the kernel hands out. Nothing is reserved:
 * each chunk of it is mapped while it is in use, and one that something else has taken is skipped.
 * Chunks are handed out in units. */
#ifndef MPD_ALLOCATOR_REGION_H
#define MPD_ALLOCATOR_REGION_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MPD_UNIT_SIZE ((size_t)64 << 10) /* a multiple of every page size */
#define MPD_CHUNK_SIZE ((size_t)8 << 20)
#define MPD_CHUNK_UNITS (MPD_CHUNK_SIZE / MPD_UNIT_SIZE)
#define MPD_MOST_CHUNKS ((size_t)1 << 16)
#define MPD_MOST_CHUNK_PAGES (MPD_CHUNK_SIZE / 4096)
#define MPD_UNIT_NOTE_SIZE 544

typedef enum mpd_chunk_kind {
    MPD_CHUNK_UNMAPPED,
    MPD_CHUNK_ANONYMOUS,
    MPD_CHUNK_FILE /* a shared mapping, since only then can the kernel write its pages out */
} mpd_chunk_kind;

typedef struct mpd_chunk {
    _Atomic mpd_chunk_kind kind;
    _Atomic uint32_t generation; /* changes with each new mapping */
    char *notes;
} mpd_chunk;

/* The bounds are set once, at start-up. Any thread may read this, but for the notes. */
typedef struct mpd_region_map {
    uintptr_t start, end;
    size_t page_size;
    _Atomic size_t chunk_count; /* none beyond was ever mapped */
    mpd_chunk chunks[MPD_MOST_CHUNKS];
} mpd_region_map;

extern __attribute__((visibility("hidden"))) mpd_region_map mpd_region;

static inline char *mpd_chunk_start(size_t index) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the region is chosen by its number */
    return (char *)(mpd_region.start + index * MPD_CHUNK_SIZE);
}

/* The region lies below shared libraries and what mmap gives, so one comparison mostly settles it.
 */
static inline bool mpd_region_holds(const void *block) {
    uintptr_t address = (uintptr_t)block;
    return __builtin_expect(address < mpd_region.end, 0) && address >= mpd_region.start &&
           atomic_load_explicit(
               &mpd_region.chunks[(address - mpd_region.start) / MPD_CHUNK_SIZE].kind,
               memory_order_relaxed) != MPD_CHUNK_UNMAPPED;
}

/* Chooses the addresses, and maps nothing. */
void mpd_region_choose(void);

/* Why a file was last not to be had, as an errno, or 0. */
int mpd_region_backing_trouble(void);

/* The rest need the heap's lock. */

/* From now on, chunks are files in this directory where possible. */
void mpd_region_back_with(const char *directory);

/* Whole units, whose content is undefined; NULL if there are none. The alignment is a power of
 * two, up to a chunk. Neither changes errno. */
void *mpd_region_take(size_t units, size_t alignment);
void mpd_region_give_back(void *start, size_t units);
bool mpd_region_is_taken(const void *address);

/* MPD_UNIT_NOTE_SIZE bytes of ordinary memory that go with the unit, zero in a new chunk. */
void *mpd_region_note(const void *address);

/* For a forked child's copies: maps a chunk's worth of a new file anywhere, or gives MAP_FAILED. */
void *mpd_region_map_file(void);

/* Tells the kernel how a new mapping of a chunk is used, and records its kind. */
void mpd_region_adopt(size_t index, mpd_chunk_kind kind);

#endif
