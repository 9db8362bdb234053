#include "allocator/heap/child_copy.h"

#include "allocator/heap/mappings.h"
#include "allocator/heap/region.h"
#include "allocator/message.h"

#include <string.h>
#include <sys/mman.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)

/* Static, as the thread that forks may have a small stack. */
static struct {
    mpd_mappings mappings;
    uint8_t traits[MPD_MOST_CHUNK_PAGES];
    unsigned char was_resident[MPD_MOST_CHUNK_PAGES];
    char unit[MPD_UNIT_SIZE];
} scratch;

static bool is_zero(const char *page) {
    return !*page && memcmp(page, page + 1, mpd_region.page_size - 1) == 0;
}

/* The copy is zero at first. A page may be unreadable, or be missing after MADV_DONTFORK. */
static void copy_unit(char *copy, char *unit) {
    const size_t page_size = mpd_region.page_size;
    if (!mpd_region_is_taken(unit))
        return;
    bool is_readable = mprotect(unit, MPD_UNIT_SIZE, READ_WRITE) == 0;
    for (size_t at = 0; at < MPD_UNIT_SIZE; at += page_size) {
        if ((is_readable || mprotect(unit + at, page_size, READ_WRITE) == 0) && !is_zero(unit + at))
            memcpy(copy + at, unit + at, page_size);
    }
}

/* What had left memory leaves it again, or each fork would undo the parent's saving. */
static void page_out_again(char *start) {
    const size_t page_size = mpd_region.page_size;
    const size_t count = MPD_CHUNK_SIZE / page_size;
    for (size_t first = 0, end = 0; first < count; first = end + 1) {
        for (end = first; end < count && !(scratch.was_resident[end] & 1);)
            end++;
        if (end > first)
            madvise(start + first * page_size, (end - first) * page_size, MADV_PAGEOUT);
    }
}

static bool copy_to_file(char *start) {
    char *copy = mpd_region_map_file();
    if (copy == MAP_FAILED)
        return false;
    madvise(copy, MPD_CHUNK_SIZE, MADV_RANDOM);
    for (size_t at = 0; at < MPD_CHUNK_SIZE; at += MPD_UNIT_SIZE)
        copy_unit(copy + at, start + at);
    page_out_again(start);
    if (mremap(copy, MPD_CHUNK_SIZE, MPD_CHUNK_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, start) !=
        MAP_FAILED)
        return true;
    munmap(copy, MPD_CHUNK_SIZE);
    return false;
}

/* A unit at a time, which needs neither a descriptor nor further addresses. */
static void copy_in_place(char *start) {
    for (char *unit = start; unit < start + MPD_CHUNK_SIZE; unit += MPD_UNIT_SIZE) {
        memset(scratch.unit, 0, MPD_UNIT_SIZE);
        copy_unit(scratch.unit, unit);
        if (mmap(unit, MPD_UNIT_SIZE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            MAP_FAILED)
            mpd_alloc_abort("a forked child has no memory for its copy of the cold blocks");
        if (mpd_region_is_taken(unit))
            memcpy(unit, scratch.unit, MPD_UNIT_SIZE);
    }
    explicit_bzero(scratch.unit, MPD_UNIT_SIZE);
}

static void read_ahead(char *start) {
    for (char *unit = start; unit < start + MPD_CHUNK_SIZE; unit += MPD_UNIT_SIZE) {
        if (mpd_region_is_taken(unit))
            madvise(unit, MPD_UNIT_SIZE, MADV_WILLNEED);
    }
}

static void restore_traits(char *start) {
    const size_t page_size = mpd_region.page_size;
    const size_t count = MPD_CHUNK_SIZE / page_size;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const int traits = scratch.traits[first];
        while (end < count && scratch.traits[end] == traits)
            end++;
        if ((traits & MPD_TRAIT_PROTECTION) != READ_WRITE)
            mprotect(start + first * page_size, (end - first) * page_size,
                     traits & MPD_TRAIT_PROTECTION);
        if (traits & MPD_TRAIT_NOT_DUMPED)
            madvise(start + first * page_size, (end - first) * page_size, MADV_DONTDUMP);
    }
}

void mpd_copy_files_for_child(void) {
    mpd_mappings_open(&scratch.mappings);
    for (size_t index = 0; index < mpd_region.chunk_count; index++) {
        if (mpd_region.chunks[index].kind != MPD_CHUNK_FILE)
            continue;
        char *start = mpd_chunk_start(index);
        mpd_mappings_traits(&scratch.mappings, (uintptr_t)start, mpd_region.page_size,
                            MPD_CHUNK_SIZE / mpd_region.page_size, scratch.traits);
        if (mincore(start, MPD_CHUNK_SIZE, scratch.was_resident) != 0)
            memset(scratch.was_resident, 1, sizeof scratch.was_resident);
        read_ahead(start);
        bool is_file = copy_to_file(start);
        if (!is_file)
            copy_in_place(start);
        mpd_region_adopt(index, is_file ? MPD_CHUNK_FILE : MPD_CHUNK_ANONYMOUS);
        restore_traits(start);
    }
    mpd_mappings_close(&scratch.mappings);
}
