/* The call sites of a tuned profile. A call *decides* if a cold context and another one share all
 * frames beneath it: the link has to follow that call to tell the two apart. */
#include "writer/tune/tuner.h"

/* The optimising build may inline more than the profiled build did, so one call's location may hold
 * several of the profile's calls. A site has at most WIDEST_SITE frames, and names its callee only
 * if at most MOST_CALLS_WITH_CALLEE of its inner frames were real calls in the profiled build. */
enum {
    WIDEST_SITE = 16,
    MOST_CALLS_WITH_CALLEE = 1
};

/* The end of a path: the frames of the widest site that ends there, innermost first, with the
 * callee of that site before them. It holds all that the sites depend on, so a window that many
 * paths have is looked at only once. */
typedef struct window {
    uint32_t shared_count; /* of its first frames, which contexts that are not cold have too */
    uint32_t locations[WIDEST_SITE + 1];
} window;

static const mpd_tables *tables_of(const mpd_site_adder *self) {
    return &self->paths->profile->tables;
}

static const mpd_location *location_at(const mpd_site_adder *self, uint32_t location) {
    return &tables_of(self)->locations.items[location];
}

static bool add_callee(mpd_site_adder *self, uint32_t site, uint32_t function) {
    const mpd_local_ids *ids = &tables_of(self)->local_ids;
    uint64_t guid = mpd_guid_at(tables_of(self), function);
    bool done = mpd_builder_callee(self->builder, site, guid);
    for (size_t i = mpd_local_ids_find(ids, guid);
         done && i < ids->count && ids->items[i].guid == guid; i++)
        done = mpd_builder_callee(self->builder, site, ids->items[i].link_guid);
    return done;
}

/* Adds a site in which these frames are all inlined into the last. */
static uint32_t add_site(mpd_site_adder *self, const uint32_t *frames, size_t count) {
    uint32_t locations[WIDEST_SITE];
    uint32_t record_of = MPD_NONE;
    for (size_t i = 0; i < count; i++) {
        mpd_location location = *location_at(self, frames[i]);
        record_of = location.function = mpd_builder_function(
            self->builder, &tables_of(self)->functions.items[location.function].about);
        location.is_inline = i + 1 < count;
        if (record_of == MPD_NONE ||
            (locations[i] = mpd_builder_location(self->builder, location)) == MPD_NONE)
            return MPD_NONE;
    }
    uint32_t stack = mpd_builder_stack_of_locations(self->builder, locations, count);
    return stack == MPD_NONE ? MPD_NONE : mpd_builder_call_site(self->builder, stack, record_of);
}

/* clang also matches the outer part of a site, but only as far in as the first frame of the
 * record's own function, and it gives that part the callees of the whole site. So a narrower site
 * is added only where the widest would not serve, and wide sites name no callee. */
static bool add_window(mpd_site_adder *self, const window *end, size_t size) {
    uint32_t function = location_at(self, end->locations[size - 1])->function;
    uint32_t calls = 0;
    for (size_t first = size - 1; first > 0; first--) {
        const mpd_location *callee = location_at(self, end->locations[first - 1]);
        size_t count = size - first;
        bool with_callee = calls <= MOST_CALLS_WITH_CALLEE && (!callee->is_inline || count == 1);
        bool decides = first <= end->shared_count;
        if (decides && (first == 1 || with_callee || callee->function == function)) {
            uint32_t site = add_site(self, end->locations + first, count);
            if (site == MPD_NONE || (with_callee && !add_callee(self, site, callee->function)))
                return false;
        }
        calls += !callee->is_inline;
    }
    return true;
}

bool mpd_add_sites(mpd_site_adder *adder, bool *wants_more) {
    const mpd_path_step *steps = adder->paths->steps.items;
    size_t count = adder->paths->steps.count;
    if (count == 1) {
        *wants_more = steps->is_shared;
        return true;
    }
    /* Nothing is inlined at an indirect call before clang matches, so a site ends there. */
    size_t first = count - 1;
    while (first > 1 && count - first < WIDEST_SITE &&
           !mpd_has_several_targets(adder->paths, steps[first].location))
        first--;
    *wants_more = steps[first - 1].is_shared;
    if (!*wants_more)
        return true;
    window end = {0};
    size_t size = 0;
    for (size_t i = first - 1; i < count; i++) {
        end.shared_count += steps[i].is_shared;
        end.locations[size++] = steps[i].location;
    }
    size_t known = adder->windows.keys.count;
    uint32_t number = mpd_intern_add(&adder->windows, &end, (1 + size) * sizeof(uint32_t));
    return number != MPD_NONE && (number < known || add_window(adder, &end, size));
}
