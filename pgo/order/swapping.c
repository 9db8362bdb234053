/* Swaps pairs of functions between pages, wherever that lowers the exact cost. */
#include "base/arithmetic.h"
#include "base/vec.h"
#include "pgo/order/layout.h"

#include <string.h>

enum {
    MOST_PAGES = 256,     /* of a region */
    MOST_CELLS = 1 << 22, /* of a region: its pages times the traces */
    PAGES_TRIED = 8,
    MOST_PASSES = 6
};

/* Neighbouring pages, among which functions may move. */
typedef struct region {
    const mpd_layout *layout;
    uint32_t *functions;
    size_t function_count, page_count;
    /* For each trace and then each page, the two highest prices, or 0. */
    int32_t *highest, *second;
    int32_t *moving; /* for each trace, the price of the function that is to move, or 0 */
    int64_t entry_costs[MOST_PAGES]; /* of that function */
} region;

static size_t cell(const region *self, uint32_t trace, size_t page) {
    return trace * self->page_count + page;
}

static size_t end_of_page(const region *self, size_t page) {
    return MPD_MIN((page + 1) * MPD_PAGE, self->function_count);
}

static void enter_page(region *self, size_t page) {
    for (size_t i = page * MPD_PAGE; i < end_of_page(self, page); i++) {
        const mpd_first_call *end = mpd_calls_end(self->layout, self->functions[i]);
        for (const mpd_first_call *call = mpd_calls_of(self->layout, self->functions[i]);
             call < end; call++) {
            size_t at = cell(self, call->trace, page);
            int32_t lower = MPD_MIN(call->price, self->highest[at]);
            self->highest[at] = MPD_MAX(call->price, self->highest[at]);
            self->second[at] = MPD_MAX(lower, self->second[at]);
        }
    }
}

static void clear_page(region *self, size_t page) {
    for (size_t i = page * MPD_PAGE; i < end_of_page(self, page); i++) {
        const mpd_first_call *end = mpd_calls_end(self->layout, self->functions[i]);
        for (const mpd_first_call *call = mpd_calls_of(self->layout, self->functions[i]);
             call < end; call++)
            self->highest[cell(self, call->trace, page)] =
                self->second[cell(self, call->trace, page)] = 0;
    }
}

static int32_t excess(int32_t price, int32_t paid) {
    return price > paid ? price - paid : 0;
}

/* What the page pays for a trace without a function of that price, which it has. */
static int32_t paid_without(const region *self, size_t at, int32_t price) {
    return price == self->highest[at] ? self->second[at] : self->highest[at];
}

static int64_t gain_of_leaving(const region *self, size_t slot) {
    int64_t gain = 0;
    const mpd_first_call *end = mpd_calls_end(self->layout, self->functions[slot]);
    for (const mpd_first_call *call = mpd_calls_of(self->layout, self->functions[slot]); call < end;
         call++)
        gain += excess(call->price,
                       paid_without(self, cell(self, call->trace, slot / MPD_PAGE), call->price));
    return gain;
}

static void pick_up(region *self, uint32_t function) {
    const size_t page_count = self->page_count;
    memset(self->entry_costs, 0, sizeof self->entry_costs);
    for (const mpd_first_call *call = mpd_calls_of(self->layout, function);
         call < mpd_calls_end(self->layout, function); call++) {
        const int32_t *paid = &self->highest[cell(self, call->trace, 0)];
        const int32_t price = self->moving[call->trace] = call->price;
        for (size_t page = 0; page < page_count; page++)
            self->entry_costs[page] += excess(price, paid[page]);
    }
}

static void put_down(region *self, uint32_t function) {
    for (const mpd_first_call *call = mpd_calls_of(self->layout, function);
         call < mpd_calls_end(self->layout, function); call++)
        self->moving[call->trace] = 0;
}

/* The change in cost if the function in `slot` goes to `page`, after the one that was picked up has
 * left that page for this one's. */
static int64_t cost_of_going_back(const region *self, size_t slot, size_t page) {
    int64_t cost = 0;
    const mpd_first_call *end = mpd_calls_end(self->layout, self->functions[slot]);
    for (const mpd_first_call *call = mpd_calls_of(self->layout, self->functions[slot]); call < end;
         call++) {
        int32_t moved = self->moving[call->trace];
        int32_t stays = paid_without(self, cell(self, call->trace, slot / MPD_PAGE), call->price);
        cost += excess(call->price, paid_without(self, cell(self, call->trace, page), moved)) -
                excess(call->price, MPD_MAX(stays, moved));
    }
    return cost;
}

static size_t cheapest_page(const region *self) {
    size_t cheapest = 0;
    for (size_t page = 1; page < self->page_count; page++)
        cheapest = self->entry_costs[page] < self->entry_costs[cheapest] ? page : cheapest;
    return cheapest;
}

static void swap(region *self, size_t slot, size_t other) {
    clear_page(self, slot / MPD_PAGE);
    clear_page(self, other / MPD_PAGE);
    uint32_t function = self->functions[slot];
    self->functions[slot] = self->functions[other];
    self->functions[other] = function;
    enter_page(self, slot / MPD_PAGE);
    enter_page(self, other / MPD_PAGE);
}

/* Returns what was gained. */
static int64_t move_if_better(region *self, size_t slot) {
    const int64_t gain = gain_of_leaving(self, slot);
    if (gain == 0)
        return 0;
    const size_t home = slot / MPD_PAGE;
    pick_up(self, self->functions[slot]);
    self->entry_costs[home] = INT64_MAX;
    int64_t best = 0;
    size_t partner = slot;
    for (size_t tries = 0; tries < PAGES_TRIED; tries++) {
        size_t page = cheapest_page(self);
        if (self->entry_costs[page] >= gain)
            break;
        for (size_t other = page * MPD_PAGE; other < end_of_page(self, page); other++) {
            int64_t change = self->entry_costs[page] - gain + cost_of_going_back(self, other, home);
            partner = change < best ? other : partner;
            best = MPD_MIN(change, best);
        }
        self->entry_costs[page] = INT64_MAX;
    }
    put_down(self, self->functions[slot]);
    if (partner != slot)
        swap(self, slot, partner);
    return -best;
}

static bool improve(region *self) {
    bool has_gained = false;
    for (size_t page = 0; page < self->page_count; page++)
        enter_page(self, page);
    for (size_t slot = 0; slot < self->function_count; slot++)
        has_gained |= move_if_better(self, slot) > 0;
    for (size_t page = 0; page < self->page_count; page++)
        clear_page(self, page);
    return has_gained;
}

bool mpd_order_by_swapping(mpd_layout *layout) {
    const size_t all_pages = (layout->function_count + MPD_PAGE - 1) / MPD_PAGE;
    if (all_pages < 2)
        return true;
    const size_t affordable = MPD_MAX(MOST_CELLS / layout->trace_count, 2);
    const size_t pages = MPD_MIN(MPD_MIN(all_pages, MOST_PAGES), affordable);
    region self = {.layout = layout,
                   .highest = mpd_new_array(int32_t, layout->trace_count * pages),
                   .second = mpd_new_array(int32_t, layout->trace_count * pages),
                   .moving = mpd_new_array(int32_t, layout->trace_count)};
    const bool has_memory = self.highest && self.second && self.moving;
    bool has_gained = has_memory;
    for (size_t pass = 0; has_gained && pass < MOST_PASSES; pass++) {
        has_gained = false;
        /* Every other pass has its borders in the middle of the regions before. */
        size_t size = pass % 2 && pages < all_pages ? pages / 2 : pages;
        for (size_t first = 0; first < all_pages; first += size, size = pages) {
            self.functions = layout->order + first * MPD_PAGE;
            self.page_count = MPD_MIN(size, all_pages - first);
            self.function_count =
                MPD_MIN(size * MPD_PAGE, layout->function_count - first * MPD_PAGE);
            has_gained |= improve(&self);
        }
    }
    free(self.highest);
    free(self.second);
    free(self.moving);
    return has_memory;
}
