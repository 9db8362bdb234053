#include "matcher/salvage/salvage.h"

#include "matcher/salvage/align.h"

static int compare_positions(const mpd_anchor *a, const mpd_anchor *b) {
    int order = MPD_ORDER(a->function, b->function);
    return order ? order
                 : MPD_ORDER(mpd_pair(a->line_offset, a->column),
                             mpd_pair(b->line_offset, b->column));
}

static int compare_anchors(const void *left, const void *right) {
    const mpd_anchor *a = left;
    const mpd_anchor *b = right;
    int order = compare_positions(a, b);
    return order ? order : MPD_ORDER(a->callee, b->callee);
}

static void sort_anchors(mpd_anchors *anchors) {
    anchors->count =
        mpd_sort_unique(anchors->items, anchors->count, sizeof *anchors->items, compare_anchors);
}

typedef struct anchor_search {
    const mpd_tables *tables;
    mpd_anchors *anchors;
    mpd_map seen; /* pairs of a chain and the function that its first frame calls */
    bool failed;
} anchor_search;

static bool add_chain(anchor_search *self, const mpd_chain *chain, uint32_t callee) {
    for (size_t i = 0; i < chain->count; i++) {
        const mpd_location *row = &self->tables->locations.items[chain->items[i]];
        uint64_t guid = callee == MPD_NONE ? 0 : mpd_guid_at(self->tables, callee);
        if (!mpd_vec_push(self->anchors,
                          (mpd_anchor){row->function, row->line_offset, row->column, guid}))
            return false;
        callee = row->function;
    }
    return true;
}

static bool add_context(void *user, const mpd_entry *entry) {
    anchor_search *self = user;
    uint32_t callee = MPD_NONE;
    for (size_t depth = 0; depth < entry->stack.count; depth++) {
        const mpd_chain *chain = mpd_chain_at(self->tables, &entry->stack, depth);
        uint32_t *seen = mpd_map_at(&self->seen, mpd_pair(entry->stack.items[depth], callee));
        self->failed = !seen || (*seen == MPD_NONE && !add_chain(self, chain, callee));
        if (self->failed)
            return false;
        *seen = 0;
        callee = self->tables->locations.items[chain->items[chain->count - 1]].function;
    }
    return true;
}

static mpd_status read_profile(mpd_salvage *salvage, const mpd_profile *profile, mpd_error *err) {
    anchor_search search = {.tables = &profile->tables, .anchors = &salvage->anchors};
    mpd_status status = mpd_profile_each_entry(profile, add_context, &search, err);
    mpd_map_free(&search.seen);
    MPD_TRY(status);
    MPD_TRY_ALLOC(!search.failed && salvage->anchors.count < MPD_NONE, err);
    sort_anchors(&salvage->anchors);
    salvage->anchors_of_function = mpd_new_array(mpd_range, profile->tables.functions.count);
    MPD_TRY_ALLOC(salvage->anchors_of_function, err);
    for (uint32_t i = 0; i < salvage->anchors.count; i++) {
        mpd_range *run = &salvage->anchors_of_function[salvage->anchors.items[i].function];
        if (run->count++ == 0)
            run->first = i;
    }
    return MPD_OK;
}

typedef struct module_salvage {
    const mpd_salvage *salvage;
    const mpd_profile *profile;
    mpd_moves *moves;
    mpd_anchors anchors;
    mpd_u64s old_callees, new_callees;
    mpd_u32s partners;
} module_salvage;

/* MPD_NONE unless the profile has anchors in this function. */
static uint32_t anchored_function(const module_salvage *self, uint64_t guid) {
    uint32_t function = mpd_profile_find_function(self->profile, guid);
    bool has_anchors = function != MPD_NONE && self->salvage->anchors_of_function[function].count;
    return has_anchors ? function : MPD_NONE;
}

static bool add_call(module_salvage *self, const mpd_module_call *call, bool is_allocation) {
    /* An allocation's wrappers count as the allocator until one appears in the profile. */
    uint64_t callee = is_allocation ? 0 : mpd_guid(call->callee);
    for (size_t i = 0; i < call->frame_count; i++) {
        const mpd_debug_frame *frame = &call->frames[i];
        uint64_t guid = mpd_guid(frame->function);
        mpd_anchor anchor = {anchored_function(self, guid), frame->line_offset & 0xffff,
                             frame->column, callee};
        if (anchor.function != MPD_NONE) {
            if (!mpd_vec_push(&self->anchors, anchor))
                return false;
            is_allocation = false;
        }
        callee = is_allocation ? 0 : guid;
    }
    return true;
}

static bool move_position(module_salvage *self, const mpd_anchor *from, const mpd_anchor *to) {
    const mpd_tables *tables = &self->profile->tables;
    if (compare_positions(from, to) == 0)
        return true;
    mpd_hashed_frame hashed = mpd_hashed_frame_of(
        (mpd_frame){mpd_guid_at(tables, to->function), to->line_offset, to->column, false});
    mpd_range locations = mpd_locations_at(tables, from->function, from->line_offset, from->column);
    for (uint32_t i = 0; i < locations.count; i++) {
        if (!mpd_vec_push(self->moves, (mpd_move){locations.first + i, hashed}))
            return false;
    }
    return true;
}

static bool list_callees(mpd_u64s *callees, const mpd_anchor *anchors, size_t count) {
    callees->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!mpd_vec_push(callees, anchors[i].callee))
            return false;
    }
    return true;
}

static mpd_status align_function(module_salvage *self, const mpd_anchor *now, size_t count,
                                 mpd_error *err) {
    mpd_range run = self->salvage->anchors_of_function[now->function];
    const mpd_anchor *old = self->salvage->anchors.items + run.first;
    MPD_TRY_ALLOC(list_callees(&self->old_callees, old, run.count) &&
                      list_callees(&self->new_callees, now, count),
                  err);
    MPD_TRY(mpd_align(&self->old_callees, &self->new_callees, &self->partners, err));
    /* Backwards, because the last pair of a position is the one that counts. */
    const mpd_anchor *paired = NULL;
    for (size_t i = run.count; i-- > 0;) {
        uint32_t partner = self->partners.items[i];
        if (partner == MPD_NONE || (paired && compare_positions(paired, &old[i]) == 0))
            continue;
        paired = &old[i];
        MPD_TRY_ALLOC(move_position(self, paired, &now[partner]), err);
    }
    return MPD_OK;
}

static mpd_status align_module(module_salvage *self, const mpd_module *module,
                               const mpd_rules *rules, mpd_error *err) {
    for (size_t i = 0; i < module->calls.count; i++) {
        const mpd_module_call *call = &module->calls.items[i];
        bool is_allocation = mpd_is_allocation(rules, call);
        if (call->callee || is_allocation)
            MPD_TRY_ALLOC(add_call(self, call, is_allocation), err);
    }
    sort_anchors(&self->anchors);
    const mpd_anchor *anchors = self->anchors.items;
    for (size_t first = 0, end = 1; anchors && end <= self->anchors.count; end++) {
        if (end < self->anchors.count && anchors[end].function == anchors[first].function)
            continue;
        MPD_TRY(align_function(self, anchors + first, end - first, err));
        first = end;
    }
    return MPD_OK;
}

mpd_status mpd_salvage_module(mpd_salvage *salvage, const mpd_profile *profile,
                              const mpd_module *module, const mpd_rules *rules, mpd_moves *moves,
                              mpd_error *err) {
    if (!salvage->anchors_of_function)
        MPD_TRY(read_profile(salvage, profile, err));
    module_salvage self = {.salvage = salvage, .profile = profile, .moves = moves};
    mpd_status status = align_module(&self, module, rules, err);
    free(self.anchors.items);
    free(self.old_callees.items);
    free(self.new_callees.items);
    free(self.partners.items);
    return status;
}

void mpd_salvage_free(mpd_salvage *salvage) {
    free(salvage->anchors.items);
    free(salvage->anchors_of_function);
}
