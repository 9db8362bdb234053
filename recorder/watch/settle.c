#include "recorder/watch/settle.h"

#include "base/arithmetic.h"
#include "recorder/shared/measure.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROOM_TO_GROW = 64 << 20, /* for tables that a running process adds while we read */
    MOST_ATTEMPTS = 100
};

typedef struct settling {
    mpd_dump_copy *copy;
    size_t context_size, rows_end;
    bool is_running;
    const uint8_t *tables;
    size_t tables_size;
    mpd_counts counts;
} settling;

static bool read_at(int file, void *out, size_t size, size_t offset) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(file, (char *)out + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool mpd_read_dump_header(mpd_rec_header *header, int file) {
    struct stat about;
    return read_at(file, header, sizeof *header, 0) && fstat(file, &about) == 0 &&
           memcmp(header->magic, MPD_REC_MAGIC, MPD_REC_MAGIC_SIZE) == 0 &&
           header->used >= sizeof *header && header->used <= (uint64_t)about.st_size &&
           header->used % MPD_REC_UNIT == 0;
}

bool mpd_copy_dump(mpd_dump_copy *copy, int file) {
    mpd_rec_header header;
    if (!mpd_read_dump_header(&header, file) ||
        !mpd_vec_append(copy, (uint8_t *)&header, sizeof header) ||
        !mpd_vec_reserve(copy, header.used - sizeof header))
        return false;
    copy->count = header.used;
    return read_at(file, copy->items + sizeof header, header.used - sizeof header, sizeof header);
}

/* NULL unless a whole row of this kind, with at least `size` bytes, lies before `end`. */
static void *row_at(const settling *self, uint64_t reference, mpd_rec_kind kind, size_t size,
                    size_t end) {
    const size_t offset = reference * MPD_REC_UNIT;
    if (offset < sizeof(mpd_rec_header) || offset + size > end)
        return NULL;
    mpd_rec_row *row = (mpd_rec_row *)(self->copy->items + offset);
    return row->kind == kind && row->size >= size && row->size <= end - offset ? row : NULL;
}

static mpd_rec_context *context_at(const settling *self, uint64_t reference) {
    return row_at(self, reference, MPD_REC_CONTEXT, self->context_size, self->rows_end);
}

static mpd_rec_row *histogram_of(const settling *self, uint32_t context) {
    return row_at(self, mpd_accesses_of(context_at(self, context))->histogram, MPD_REC_HISTOGRAM,
                  sizeof(mpd_rec_row), self->copy->count);
}

static bool add_to_histogram(settling *self, const mpd_live_block *block) {
    mpd_dump_copy *copy = self->copy;
    const uint32_t size = mpd_histogram_row_size(histogram_of(self, block->context),
                                                 mpd_histogram_length(block->size));
    if (size && !mpd_vec_reserve(copy, size))
        return false;
    mpd_rec_row *row = histogram_of(self, block->context);
    mpd_rec_accesses *accesses = mpd_accesses_of(context_at(self, block->context));
    if (size) {
        mpd_rec_row *longer = memset(copy->items + copy->count, 0, size);
        if (row)
            memcpy(longer, row, MPD_MIN(row->size, size));
        *longer = (mpd_rec_row){size, MPD_REC_HISTOGRAM};
        accesses->histogram = (uint32_t)(copy->count / MPD_REC_UNIT);
        mpd_header_of(copy)->used = copy->count += size;
        row = longer;
    }
    mpd_measure_histogram(accesses, row, &self->counts, block);
    return true;
}

static bool settle_block(settling *self, const mpd_live_block *block) {
    const mpd_rec_header *header = mpd_header_of(self->copy);
    const uint64_t counted_end = (uint64_t)self->counts.size << MPD_COUNTS_SCALE;
    mpd_rec_context *context = context_at(self, block->context);
    if (!context || !context->live_blocks || !block->size)
        return true;
    const uint32_t lifetime =
        mpd_measure_lifetime(context, block->birth_ms, (uint32_t)(header->now_us / 1000));
    if (block->address >= counted_end || block->size > counted_end - block->address)
        return true;
    mpd_measure_accesses(mpd_accesses_of(context),
                         mpd_counts_sum(&self->counts, block->address, block->size), block->size,
                         lifetime);
    if (self->counts.has_histograms && !add_to_histogram(self, block))
        return false;
    /* What then remains in the counts are its accesses to inherited blocks. */
    if (!self->is_running && mpd_header_of(self->copy)->flags & MPD_REC_FORKED)
        mpd_counts_clear(&self->counts, block->address, block->size);
    return true;
}

static const void *table_row(const settling *self, uint32_t reference, size_t size) {
    const size_t offset = (size_t)reference * MPD_REC_UNIT;
    return reference && offset + size <= self->tables_size ? self->tables + offset : NULL;
}

static size_t read_page(const settling *self, const mpd_live_page *page, uintptr_t address,
                        mpd_live_block blocks[MPD_LIVE_MAX_CAPACITY]) {
    const uint32_t reference = __atomic_load_n(&page->table, __ATOMIC_ACQUIRE);
    const mpd_live_table *table = table_row(self, reference, sizeof *table);
    const size_t capacity = table ? __atomic_load_n(&table->capacity, __ATOMIC_RELAXED) : 0;
    if (capacity > MPD_LIVE_MAX_CAPACITY ||
        !table_row(self, reference, sizeof *table + capacity * sizeof *table->entries))
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < capacity; i++) {
        blocks[count] = mpd_live_block_of(table, table->entries[i], address);
        count += blocks[count].context != 0;
    }
    return count;
}

/* A process that was killed, or is stopped, may hold the page's lock for good. */
static bool settle_page(settling *self, const mpd_live_page *page, uintptr_t address) {
    mpd_live_block blocks[MPD_LIVE_MAX_CAPACITY];
    size_t count = 0;
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const uint32_t turn = page->turn;
        count = read_page(self, page, address, blocks);
        atomic_thread_fence(memory_order_acquire);
        if (!self->is_running || (turn % 2 == 0 && page->turn == turn))
            break;
        sched_yield();
    }
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = settle_block(self, &blocks[i]);
    return done;
}

static bool settle_regions(settling *self) {
    uint32_t reference = ((const mpd_live_header *)self->tables)->first_region;
    for (const mpd_live_region *region; (region = table_row(self, reference, sizeof *region));) {
        for (size_t i = 0; i < MPD_LIVE_PAGES; i++) {
            if (region->pages[i].table &&
                !settle_page(self, &region->pages[i], region->address + (i << MPD_LIVE_PAGE_BITS)))
                return false;
        }
        reference = region->next < reference ? region->next : 0;
    }
    return true;
}

/* The first context at or after `*offset`, which moves past it. NULL if there is none. */
static mpd_rec_context *next_context(const settling *self, size_t *offset) {
    while (*offset < self->rows_end) {
        const mpd_rec_row row = *(const mpd_rec_row *)(self->copy->items + *offset);
        mpd_rec_context *context = context_at(self, *offset / MPD_REC_UNIT);
        if (!row.size || row.size % MPD_REC_UNIT)
            break;
        *offset += row.size;
        if (context)
            return context;
    }
    return NULL;
}

/* A running process may have moved a histogram past the end of the copy, where ours will go. */
static bool fetch_histogram(settling *self, int file, size_t context_offset) {
    mpd_dump_copy *copy = self->copy;
    const uint32_t context = (uint32_t)(context_offset / MPD_REC_UNIT);
    const size_t offset =
        (size_t)mpd_accesses_of(context_at(self, context))->histogram * MPD_REC_UNIT;
    mpd_rec_row row;
    if (offset < self->rows_end)
        return true;
    if (!read_at(file, &row, sizeof row, offset) || row.size % MPD_REC_UNIT ||
        row.size > mpd_histogram_row_size(NULL, MPD_REC_MAX_HISTOGRAM) ||
        !mpd_vec_reserve(copy, row.size) ||
        !read_at(file, copy->items + copy->count, row.size, offset))
        return false;
    mpd_accesses_of(context_at(self, context))->histogram = (uint32_t)(copy->count / MPD_REC_UNIT);
    mpd_header_of(copy)->used = copy->count += row.size;
    return true;
}

/* With `rereads`, it comes after the walk. If a context's only block was freed between the copy and
 * the walk, neither has measured it, but the process has by now. */
static bool catch_up_with_process(settling *self, int file, bool rereads) {
    size_t end = sizeof(mpd_rec_header);
    for (mpd_rec_context *context; self->is_running && (context = next_context(self, &end));) {
        const size_t offset = end - context->row.size;
        if (rereads && (!context->allocations || context->min_lifetime_ms != UINT32_MAX))
            continue;
        if ((rereads && !read_at(file, context, self->context_size, offset)) ||
            (self->counts.has_histograms && !fetch_histogram(self, file, offset)))
            return false;
    }
    return true;
}

static void *map(int memory, size_t size, uint64_t offset) {
    void *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory, (off_t)offset);
    return start == MAP_FAILED ? NULL : start;
}

/* Their base is NULL if the process could not share them. */
static mpd_counts map_counts(int memory, bool has_histograms) {
    const off_t end = lseek(memory, 0, SEEK_END);
    if (end <= (off_t)MPD_LIVE_COUNTS_OFFSET)
        return (mpd_counts){0};
    const size_t size = (size_t)end - MPD_LIVE_COUNTS_OFFSET;
    return (mpd_counts){map(memory, size, MPD_LIVE_COUNTS_OFFSET), size, has_histograms, true};
}

static void unmap(const void *start, size_t size) {
    if (start)
        munmap((void *)start, size);
}

bool mpd_settle(mpd_dump_copy *copy, int file, int memory) {
    const uint32_t flags = mpd_header_of(copy)->flags;
    const bool has_accesses = flags & MPD_REC_ACCESSES;
    settling self = {.copy = copy,
                     .context_size =
                         sizeof(mpd_rec_context) + (has_accesses ? sizeof(mpd_rec_accesses) : 0),
                     .rows_end = copy->count,
                     .is_running = flags & MPD_REC_SNAPSHOT};
    uint64_t used;
    const off_t size = memory < 0 ? 0 : lseek(memory, 0, SEEK_END);
    if (size < (off_t)sizeof(mpd_live_header) || !read_at(memory, &used, sizeof used, 0))
        return true;
    self.tables_size = MPD_MIN(used + (self.is_running ? ROOM_TO_GROW : 0), (uint64_t)size);
    self.tables = map(memory, self.tables_size, 0);
    if (has_accesses)
        self.counts = map_counts(memory, flags & MPD_REC_HISTOGRAMS);
    bool done = true;
    if (self.tables && (self.counts.base || !has_accesses)) {
        done = catch_up_with_process(&self, file, false) && settle_regions(&self) &&
               catch_up_with_process(&self, file, true);
        mpd_header_of(copy)->flags |= MPD_REC_SETTLED;
    }
    unmap(self.tables, self.tables_size);
    unmap(self.counts.base, self.counts.size);
    return done;
}

static void add_counts(const mpd_counts *from, const mpd_counts *to, size_t start, size_t end) {
    for (size_t at = start; at < end; at += sizeof(uint64_t)) {
        const uint64_t word = *(const uint64_t *)(from->base + at);
        if (word && !from->has_histograms)
            __atomic_fetch_add((uint64_t *)(to->base + at), word, __ATOMIC_RELAXED);
        for (size_t i = at; word && from->has_histograms && i < at + sizeof word; i++)
            to->base[i] = (uint8_t)MPD_MIN(to->base[i] + from->base[i], UINT8_MAX);
    }
}

void mpd_hand_back_counts(int memory, int parents_memory, bool has_histograms) {
    const mpd_counts from = map_counts(memory, has_histograms);
    const mpd_counts to = map_counts(parents_memory, has_histograms);
    const off_t first = (off_t)MPD_LIVE_COUNTS_OFFSET;
    for (off_t start, end = first; from.base && to.base && from.size == to.size &&
                                   (start = lseek(memory, end, SEEK_DATA)) >= 0 &&
                                   (end = lseek(memory, start, SEEK_HOLE)) > start;)
        add_counts(&from, &to, (size_t)(start - first), (size_t)(end - first));
    unmap(from.base, from.size);
    unmap(to.base, to.size);
}
