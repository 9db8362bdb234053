/* A page's use cannot be seen without privileges, but its return to memory can, with mincore.
 *
 * No lock is taken, as this waits for the disk. A chunk may go meanwhile, and something else may
 * get its addresses, so nothing here may change what memory holds. */
#include "allocator/paging/pages.h"

#include "allocator/heap/region.h"

#include <sys/mman.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

typedef enum page_state {
    PAGE_UNSEEN,
    PAGE_OUT,      /* `intervals` have passed since */
    PAGE_JUST_IN,  /* it came back during this interval; it stays for `intervals` more */
    PAGE_HELD,     /* it stays for `intervals` more */
    PAGE_STUBBORN, /* it did not leave when asked, or came back at once */
} page_state;

typedef struct page {
    uint8_t state;
    uint8_t level; /* a page that comes back stays for 4 to this power intervals */
    uint16_t intervals;
} page;

typedef struct history {
    uint32_t generation;
    bool has_pages_out;
    page pages[MPD_MOST_CHUNK_PAGES];
} history;

enum {
    BUSY_LEVEL = 2,
    HIGHEST_LEVEL = 5,
    RECENT_INTERVALS = 16,
    LEAST_SCAN_PAGES = 16,
    READ_AHEAD_FACTOR = 4,
    MOST_READ_AHEAD = 32 << 20
};

static history *histories[MPD_MOST_CHUNKS];

static size_t pages_in_chunk(void) {
    return MPD_CHUNK_SIZE / mpd_region.page_size;
}

/* NULL unless it describes the chunk's present mapping. */
static history *history_of(size_t index) {
    history *found = index < mpd_region.chunk_count ? histories[index] : NULL;
    return found && mpd_region.chunks[index].kind != MPD_CHUNK_UNMAPPED &&
                   found->generation == mpd_region.chunks[index].generation
               ? found
               : NULL;
}

static void drop_history(size_t index) {
    history *old = histories[index];
    histories[index] = NULL;
    if (old)
        munmap(old, sizeof *old);
}

static history *renew_history(size_t index) {
    drop_history(index);
    if (mpd_region.chunks[index].kind == MPD_CHUNK_UNMAPPED)
        return NULL;
    history *made =
        mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (made == MAP_FAILED)
        return NULL;
    made->generation = mpd_region.chunks[index].generation;
    return histories[index] = made;
}

void mpd_pages_forget(void) {
    for (size_t index = 0; index < mpd_region.chunk_count; index++)
        drop_history(index);
}

/* The sooner and the more often a page comes back, the longer it stays. Neighbouring units stay
 * for different times, so that no one request has to fetch all busy pages again. */
static void welcome_back(page *self, size_t number) {
    if (self->intervals > RECENT_INTERVALS)
        self->level /= 2;
    else if (self->intervals == 0 && self->level < BUSY_LEVEL)
        self->level = BUSY_LEVEL;
    else if (self->level < HIGHEST_LEVEL)
        self->level++;
    size_t stay = (size_t)1 << 2 * self->level;
    size_t unit = number * mpd_region.page_size / MPD_UNIT_SIZE;
    self->intervals = (uint16_t)(stay + stay * (unit * 7 % 16) / 32);
    self->state = PAGE_JUST_IN;
}

/* Ages a page by an interval. */
static bool is_due(page *self, size_t number, bool is_resident) {
    if (self->state == PAGE_OUT && is_resident)
        welcome_back(self, number);
    if (self->state == PAGE_OUT) {
        if (self->intervals <= RECENT_INTERVALS)
            self->intervals++;
        return false;
    }
    if (self->state == PAGE_UNSEEN)
        return is_resident;
    if (self->state == PAGE_JUST_IN)
        self->state = PAGE_HELD;
    if (!self->intervals)
        return true;
    self->intervals--;
    return false;
}

static void note_outcome(page *self, size_t number, bool is_resident) {
    self->intervals = 0;
    if (!is_resident)
        self->state = PAGE_OUT;
    else if (self->state == PAGE_STUBBORN)
        welcome_back(self, number);
    else
        self->state = PAGE_STUBBORN;
}

/* The kernel drops only those pages of a file that are written already, and that are mapped, which
 * freed pages and those that were read ahead are not. */
static void page_out(size_t index, const bool *due) {
    const size_t page_size = mpd_region.page_size;
    const bool is_file = mpd_region.chunks[index].kind == MPD_CHUNK_FILE;
    char *start = mpd_chunk_start(index);
    if (is_file)
        msync(start, MPD_CHUNK_SIZE, MS_SYNC);
    for (size_t first = 0, end = 0; first < pages_in_chunk(); first = end + 1) {
        for (end = first; end < pages_in_chunk() && due[end];)
            end++;
        if (end > first && is_file)
            madvise(start + first * page_size, (end - first) * page_size, MADV_POPULATE_READ);
        if (end > first)
            madvise(start + first * page_size, (end - first) * page_size, MADV_PAGEOUT);
    }
}

static bool read_residence(size_t index, unsigned char *resident) {
    return mincore(mpd_chunk_start(index), MPD_CHUNK_SIZE, resident) == 0;
}

static void hand_chunk_back(size_t index, history *past) {
    unsigned char resident[MPD_MOST_CHUNK_PAGES];
    bool due[MPD_MOST_CHUNK_PAGES] = {false};
    const size_t count = pages_in_chunk();
    if (!read_residence(index, resident))
        return;
    bool is_any_due = false;
    for (size_t number = 0; number < count; number++) {
        due[number] = is_due(&past->pages[number], number, resident[number] & 1);
        is_any_due |= due[number];
    }
    if (is_any_due) {
        page_out(index, due);
        read_residence(index, resident);
    }
    past->has_pages_out = false;
    for (size_t number = 0; number < count; number++) {
        if (due[number])
            note_outcome(&past->pages[number], number, resident[number] & 1);
        past->has_pages_out |= past->pages[number].state == PAGE_OUT;
    }
}

bool mpd_pages_hand_back(void) {
    bool has_pages_out = false;
    for (size_t index = 0; index < mpd_region.chunk_count; index++) {
        history *past = history_of(index);
        if (!past)
            past = renew_history(index);
        if (past) {
            hand_chunk_back(index, past);
            has_pages_out |= past->has_pages_out;
        }
    }
    return has_pages_out;
}

/* From here on, pages are numbered through the whole region. NULL beyond its mapped parts. */
static page *page_at(size_t number) {
    history *past = history_of(number / pages_in_chunk());
    return past ? &past->pages[number % pages_in_chunk()] : NULL;
}

/* How many pages have just come back in a row, up to this one. A direction is 1 or (size_t)-1.
 * Pages that were never used, such as the ends of slabs, do not break the row. */
static size_t length_of_trail(size_t number, size_t direction, size_t most) {
    size_t length = 0;
    const page *self;
    for (; length < most && (self = page_at(number)); number -= direction) {
        if (self->state == PAGE_OUT || self->state == PAGE_HELD)
            break;
        length += self->state == PAGE_JUST_IN;
    }
    return length;
}

/* A unit at a time, as the kernel cuts a long request short. */
static void fetch(size_t number, size_t direction, size_t count) {
    const size_t unit_pages = MPD_UNIT_SIZE / mpd_region.page_size;
    size_t last_unit = SIZE_MAX;
    page *self;
    for (; count && (self = page_at(number)); count--, number += direction) {
        if (self->state != PAGE_OUT)
            continue;
        welcome_back(self, number);
        if (number / unit_pages != last_unit) {
            last_unit = number / unit_pages;
            madvise(mpd_chunk_start(0) + last_unit * MPD_UNIT_SIZE, MPD_UNIT_SIZE, MADV_WILLNEED);
        }
    }
}

/* The longer a scan has run, the further it is likely to go. */
static bool follow_scan(size_t number, size_t direction) {
    const page *ahead = page_at(number + direction);
    if (!ahead || ahead->state != PAGE_OUT)
        return false;
    size_t length = length_of_trail(number, direction,
                                    MOST_READ_AHEAD / READ_AHEAD_FACTOR / mpd_region.page_size);
    if (length < LEAST_SCAN_PAGES)
        return false;
    fetch(number + direction, direction, length * READ_AHEAD_FACTOR);
    return true;
}

static bool follow_scans_in_chunk(size_t index, history *past) {
    unsigned char is_new[MPD_MOST_CHUNK_PAGES];
    const size_t count = pages_in_chunk();
    if (!read_residence(index, is_new))
        return false;
    for (size_t number = 0; number < count; number++) {
        is_new[number] = (is_new[number] & 1) && past->pages[number].state == PAGE_OUT;
        if (is_new[number])
            welcome_back(&past->pages[number], number);
    }
    bool has_scan = false;
    for (size_t number = 0; number < count; number++) {
        if (is_new[number]) {
            has_scan |= follow_scan(index * count + number, 1);
            has_scan |= follow_scan(index * count + number, (size_t)-1);
        }
    }
    return has_scan;
}

bool mpd_pages_read_ahead(void) {
    bool has_scan = false;
    for (size_t index = 0; index < mpd_region.chunk_count; index++) {
        history *past = history_of(index);
        if (past && past->has_pages_out)
            has_scan |= follow_scans_in_chunk(index, past);
    }
    return has_scan;
}
