/* An ended block keeps its entry, since allocators soon use an address again. Such entries go when
 * the table is full. */
#include "recorder/tables/blocks.h"

/* Seven eighths of these just hold a page of blocks of 64, 48, 32, 16 or 8 bytes. */
static const uint16_t capacities[MPD_TABLE_CLASSES] = {4,   12,  28,  52,  76,
                                                       100, 148, 220, 300, MPD_LIVE_MAX_CAPACITY};

static uint32_t most_taken(uint32_t capacity) {
    return capacity * 7 / 8;
}

/* The caller holds the store's lock. */
static uint32_t take_room(mpd_live_blocks *blocks, size_t size) {
    const uint32_t reference = mpd_store_add(&blocks->store, size);
    atomic_store_explicit(&blocks->header->used, blocks->store.used, memory_order_release);
    return reference;
}

static mpd_live_region *_Atomic *region_slot(mpd_live_blocks *blocks, uintptr_t address,
                                             mpd_live_region **region) {
    for (uintptr_t i = address >> MPD_LIVE_REGION_BITS;; i++) {
        mpd_live_region *_Atomic *slot = &blocks->regions[i % MPD_BLOCK_REGIONS];
        *region = atomic_load_explicit(slot, memory_order_acquire);
        if (!*region || ((*region)->address ^ address) >> MPD_LIVE_REGION_BITS == 0)
            return slot;
    }
}

__attribute__((cold)) static mpd_live_region *add_region(mpd_live_blocks *blocks,
                                                         uintptr_t address) {
    mpd_live_region *region;
    mpd_turn_take(&blocks->store.turn);
    mpd_live_region *_Atomic *slot = region_slot(blocks, address, &region);
    const uint32_t reference = !region && blocks->region_count + 1 < MPD_BLOCK_REGIONS
                                   ? take_room(blocks, sizeof *region)
                                   : 0;
    if (reference) {
        region = mpd_store_at(&blocks->store, reference);
        region->address = address >> MPD_LIVE_REGION_BITS << MPD_LIVE_REGION_BITS;
        region->next = blocks->header->first_region;
        blocks->header->first_region = reference;
        blocks->region_count++;
        *slot = region;
    }
    mpd_turn_end(&blocks->store.turn);
    return region;
}

static mpd_live_page *page_in(mpd_live_region *region, uintptr_t address) {
    return &region->pages[(address >> MPD_LIVE_PAGE_BITS) % MPD_LIVE_PAGES];
}

/* The entry for this offset in the page, or else an empty one. */
static mpd_live_entry *entry_for(mpd_live_table *table, uint32_t offset) {
    const uint32_t hash = (offset >> 4 | offset << 28) * 0x9e3779b1U;
    mpd_live_entry *entry = &table->entries[(uint64_t)hash * table->capacity >> 32];
    while (entry->place && (entry->place & MPD_LIVE_PAGE_MASK) != offset) {
        if (++entry == table->entries + table->capacity)
            entry = table->entries;
    }
    return entry;
}

static uint32_t new_table(mpd_live_blocks *blocks, uint16_t size_class) {
    const uint16_t capacity = capacities[size_class];
    mpd_turn_take(&blocks->store.turn);
    uint32_t reference = blocks->spare_tables[size_class];
    if (reference)
        blocks->spare_tables[size_class] =
            ((mpd_live_table *)mpd_store_at(&blocks->store, reference))->taken;
    else
        reference = take_room(blocks, sizeof(mpd_live_table) + capacity * sizeof(mpd_live_entry));
    mpd_turn_end(&blocks->store.turn);
    if (reference) {
        mpd_live_table *table = mpd_store_at(&blocks->store, reference);
        *table = (mpd_live_table){.capacity = capacity, .size_class = size_class};
        for (uint32_t i = 0; i < capacity; i++)
            table->entries[i].place = table->entries[i].context = 0;
    }
    return reference;
}

static void spare_table(mpd_live_blocks *blocks, uint32_t reference) {
    mpd_live_table *table = mpd_store_at(&blocks->store, reference);
    mpd_turn_take(&blocks->store.turn);
    table->taken = blocks->spare_tables[table->size_class];
    blocks->spare_tables[table->size_class] = reference;
    mpd_turn_end(&blocks->store.turn);
}

/* Gives the page a table with its live blocks and room for more, or returns NULL. */
static mpd_live_table *renew_table(mpd_live_blocks *blocks, mpd_live_page *page) {
    static const mpd_live_table none;
    const uint32_t old_reference = page->table;
    const mpd_live_table *old = old_reference ? mpd_store_at(&blocks->store, old_reference) : &none;
    uint32_t live = 0;
    for (uint32_t i = 0; i < old->capacity; i++)
        live += old->entries[i].context != 0;
    /* A table whose blocks come and go needs more room, or it would be renewed all the time. */
    const uint32_t wanted = live < old->taken ? live + old->taken / 2 : live;
    uint16_t size_class = 0;
    while (size_class + 1 < MPD_TABLE_CLASSES && most_taken(capacities[size_class]) <= wanted)
        size_class++;
    const uint32_t reference =
        live < most_taken(capacities[size_class]) ? new_table(blocks, size_class) : 0;
    if (!reference)
        return NULL;
    mpd_live_table *table = mpd_store_at(&blocks->store, reference);
    table->taken = live;
    table->large_size = old->large_size;
    for (uint32_t i = 0; i < old->capacity; i++) {
        if (old->entries[i].context)
            *entry_for(table, old->entries[i].place & MPD_LIVE_PAGE_MASK) = old->entries[i];
    }
    __atomic_store_n(&page->table, reference, __ATOMIC_RELEASE);
    if (old_reference)
        spare_table(blocks, old_reference);
    return table;
}

static bool is_moving(const mpd_live_entry *entry) {
    return entry->context & MPD_LIVE_MOVING;
}

bool mpd_blocks_add(mpd_live_blocks *blocks, const mpd_live_block *block, mpd_live_block *stale) {
    const uint32_t offset = block->address & MPD_LIVE_PAGE_MASK;
    mpd_live_region *region;
    stale->context = 0;
    region_slot(blocks, block->address, &region);
    if (!region && !(region = add_region(blocks, block->address)))
        return false;
    mpd_live_page *page = page_in(region, block->address);
    mpd_turn_take(&page->turn);
    mpd_live_table *table = page->table ? mpd_store_at(&blocks->store, page->table) : NULL;
    mpd_live_entry *entry = table ? entry_for(table, offset) : NULL;
    if (!entry || (!entry->place && table->taken == most_taken(table->capacity))) {
        table = renew_table(blocks, page);
        entry = table ? entry_for(table, offset) : NULL;
    }
    if (entry) {
        if (entry->context && !is_moving(entry))
            *stale = mpd_live_block_of(table, *entry, block->address - offset);
        const uint32_t size = block->size < MPD_LIVE_LARGE ? (uint32_t)block->size : MPD_LIVE_LARGE;
        if (size == MPD_LIVE_LARGE)
            table->large_size = block->size;
        table->taken += !entry->place;
        *entry =
            (mpd_live_entry){size << MPD_LIVE_PAGE_BITS | offset, block->context, block->birth_ms};
    }
    mpd_turn_end(&page->turn);
    return entry != NULL;
}

bool mpd_blocks_find(mpd_live_blocks *blocks, uintptr_t address, mpd_block_action action,
                     mpd_live_block *found) {
    const uint32_t offset = address & MPD_LIVE_PAGE_MASK;
    mpd_live_region *region;
    region_slot(blocks, address, &region);
    if (!region)
        return false;
    mpd_live_page *page = page_in(region, address);
    found->context = 0;
    mpd_turn_take(&page->turn);
    if (page->table) {
        mpd_live_table *table = mpd_store_at(&blocks->store, page->table);
        mpd_live_entry *entry = entry_for(table, offset);
        if (entry->context && is_moving(entry) == (action == MPD_BLOCK_END_MOVE)) {
            *found = mpd_live_block_of(table, *entry, address - offset);
            if (action != MPD_BLOCK_KEEP)
                entry->context =
                    action == MPD_BLOCK_BEGIN_MOVE ? entry->context | MPD_LIVE_MOVING : 0;
        }
    }
    mpd_turn_end(&page->turn);
    return found->context != 0;
}
