/* A small block is a slot of a slab: one unit of the region, cut into slots of one size class.
 * A large block is a run of units. What is left over is never touched, and takes no memory. */
#include "allocator/heap/heap.h"

#include "allocator/heap/region.h"
#include "allocator/message.h"

enum {
    GRAIN = 16,
    LARGEST_EVENLY_SPACED = 256,
    CLASSES_IN_A_DOUBLING = 8,
    LARGEST_SMALL = 32 << 10,
    CLASS_COUNT = LARGEST_EVENLY_SPACED / GRAIN + 7 * CLASSES_IN_A_DOUBLING,
    MOST_SLOTS = MPD_UNIT_SIZE / GRAIN
};

/* The note of a slab, or of a run's first unit. */
typedef struct span {
    struct span *previous, *next; /* among the slabs of its class that have room */
    char *start;
    uint32_t units;     /* of a large block, and else 0 */
    uint16_t slot_size; /* of a slab, and else 0 */
    uint16_t used;
    uint64_t taken[MOST_SLOTS / 64];
} span;

_Static_assert(sizeof(span) <= MPD_UNIT_NOTE_SIZE, "a span fits a note");

mpd_lock mpd_heap_lock;
static span *with_room[CLASS_COUNT];

/* The distance between the classes around this size. */
static size_t class_step(size_t size) {
    if (size <= LARGEST_EVENLY_SPACED)
        return GRAIN;
    return ((size_t)1 << (63 - __builtin_clzll(size - 1))) / CLASSES_IN_A_DOUBLING;
}

static span **list_of(size_t slot_size) {
    unsigned shift = (unsigned)__builtin_ctzll(class_step(slot_size));
    unsigned doublings = shift - (unsigned)__builtin_ctz(GRAIN);
    return &with_room[doublings * CLASSES_IN_A_DOUBLING + (slot_size >> shift) - 1];
}

static size_t round_up(size_t size, size_t power_of_two) {
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

static bool is_full(const span *slab) {
    return (slab->used + (size_t)1) * slab->slot_size > MPD_UNIT_SIZE;
}

static void enlist(span *slab) {
    span **first = list_of(slab->slot_size);
    slab->previous = NULL;
    slab->next = *first;
    if (*first)
        (*first)->previous = slab;
    *first = slab;
}

static void delist(span *slab) {
    *(slab->previous ? &slab->previous->next : list_of(slab->slot_size)) = slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
}

static span *new_span(size_t units, size_t alignment) {
    char *start = mpd_region_take(units, alignment);
    span *made = start ? mpd_region_note(start) : NULL;
    if (made)
        made->start = start;
    return made;
}

static void *take_slot(size_t slot_size) {
    span *slab = *list_of(slot_size);
    if (!slab) {
        slab = new_span(1, 0);
        if (!slab)
            return NULL;
        slab->slot_size = (uint16_t)slot_size;
        enlist(slab);
    }
    size_t word = 0;
    while (slab->taken[word] == UINT64_MAX)
        word++;
    size_t bit = (size_t)__builtin_ctzll(~slab->taken[word]);
    slab->taken[word] |= (uint64_t)1 << bit;
    slab->used++;
    if (is_full(slab))
        delist(slab);
    return slab->start + (word * 64 + bit) * slot_size;
}

static void *take_run(size_t size, size_t alignment) {
    size_t units = round_up(size, MPD_UNIT_SIZE) / MPD_UNIT_SIZE;
    span *run = new_span(units, alignment);
    if (!run)
        return NULL;
    run->units = (uint32_t)units;
    return run->start;
}

void *mpd_heap_allocate(size_t size, size_t alignment) {
    if (size > mpd_region.end - mpd_region.start || alignment > MPD_CHUNK_SIZE ||
        (alignment & (alignment - 1)) || !mpd_lock_take(&mpd_heap_lock))
        return NULL;
    size += !size;
    /* The class of a multiple of the alignment is a multiple too, and so is every slot's address.
     */
    size_t padded = alignment ? round_up(size, alignment) : size;
    void *block = padded <= LARGEST_SMALL ? take_slot(round_up(padded, class_step(padded)))
                                          : take_run(size, alignment);
    mpd_lock_release(&mpd_heap_lock);
    return block;
}

static uint32_t offset_in_unit(const void *block) {
    return (uint32_t)((uintptr_t)block % MPD_UNIT_SIZE);
}

static span *span_in_use(const void *block) {
    span *found = mpd_region_note(block);
    uint32_t offset = offset_in_unit(block);
    uint32_t slot = found->slot_size ? offset / found->slot_size : 0;
    bool is_in_use = found->slot_size ? found->taken[slot / 64] >> slot % 64 & 1 : found->units;
    if (!is_in_use || slot * found->slot_size != offset) {
        mpd_lock_release(&mpd_heap_lock);
        mpd_alloc_abort("a cold block was freed twice, or a pointer is not to a block's start");
    }
    return found;
}

/* The last slab of a class stays, for a block that comes and goes. */
static void free_slot(span *slab, const void *block) {
    uint32_t slot = offset_in_unit(block) / slab->slot_size;
    if (is_full(slab))
        enlist(slab);
    slab->taken[slot / 64] &= ~((uint64_t)1 << slot % 64);
    if (--slab->used || (!slab->previous && !slab->next))
        return;
    delist(slab);
    slab->slot_size = 0;
    mpd_region_give_back(slab->start, 1);
}

/* A signal handler that has interrupted the heap leaks the block. */
void mpd_heap_free(void *block) {
    if (!mpd_lock_take(&mpd_heap_lock))
        return;
    span *found = span_in_use(block);
    size_t units = found->units;
    found->units = 0;
    if (units)
        mpd_region_give_back(block, units);
    else
        free_slot(found, block);
    mpd_lock_release(&mpd_heap_lock);
}

size_t mpd_heap_size_of(const void *block) {
    bool is_taken = mpd_lock_take(&mpd_heap_lock);
    const span *found = span_in_use(block);
    size_t size = found->units ? found->units * MPD_UNIT_SIZE : found->slot_size;
    if (is_taken)
        mpd_lock_release(&mpd_heap_lock);
    return size;
}

char *mpd_heap_block_around(const void *address, size_t *size) {
    const span *found = mpd_region_note(address);
    if (found->slot_size) {
        *size = found->slot_size;
        return found->start + offset_in_unit(address) / *size * *size;
    }
    for (const char *unit = address; !found->units; found = mpd_region_note(unit))
        unit -= MPD_UNIT_SIZE;
    *size = found->units * MPD_UNIT_SIZE;
    return found->start;
}
