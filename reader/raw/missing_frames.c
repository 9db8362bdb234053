/* The stretches of a raw stack that lie in code without debug info. Those in the C and C++
 * runtimes are not kept, as every stack has them and nobody can mend them. */
#include "reader/raw/dump_reader.h"

/* An unwinder that follows frame pointers picks up stray words after code that keeps none, as the
 * runtimes and the root of a stack do not. Only an identified address counts there. */
static bool is_missed(const mpd_raw_address *at, bool may_be_stray) {
    return !at->is_runtime && (at->is_identified || !may_be_stray);
}

bool mpd_raw_find_missing_frames(const mpd_dump_reader *self, mpd_raw_worker *worker) {
    const uint32_t *rows = worker->rows.items;
    const mpd_raw_address *addresses = self->addresses.items;
    size_t count = worker->rows.count;
    bool has_passed_runtime = false;
    for (size_t first = 0, end; first < count; first = end + 1) {
        /* A stray word can look like a frame, so all that follows the runtime is in doubt. */
        bool is_in_doubt = has_passed_runtime;
        for (end = first; end < count && addresses[rows[end]].chain == MPD_NONE; end++)
            has_passed_runtime |= end > 0 && addresses[rows[end]].is_runtime;
        is_in_doubt |= first && end == count;
        size_t innermost = MPD_MAX(first, 1), depth = innermost; /* address 0 is the allocator */
        while (depth < end && !is_missed(&addresses[rows[depth]], is_in_doubt || depth > innermost))
            depth++;
        if (depth >= end)
            continue;
        mpd_raw_stretch found = {first ? addresses[rows[first - 1]].chain : MPD_NONE,
                                 end < count ? addresses[rows[end]].chain : MPD_NONE, rows[depth]};
        if (mpd_intern_add(&worker->stretches, &found, sizeof found) == MPD_NONE)
            return false;
    }
    return true;
}

bool mpd_raw_note_missing_frames(mpd_dump_reader *self, const mpd_raw_worker *worker) {
    for (size_t i = 0; i < worker->stretches.keys.count; i++) {
        const mpd_raw_stretch *found = worker->stretches.keys.items[i].data;
        const mpd_raw_address *at = &self->addresses.items[found->address];
        mpd_module_gap *gap = &self->reading->gaps.modules.items[at->gap];
        bool has_frames = found->callee != MPD_NONE || found->caller != MPD_NONE;
        /* A stack without any frame may be the profiler's own, whose code lies in the program. */
        if (has_frames || gap->cause != MPD_GAP_OBJECT_FILE)
            mpd_gaps_note_function(gap, at->symbol);
        mpd_missing_row row = {{at->module, at->symbol}, found->callee, found->caller};
        if (has_frames && !mpd_builder_missing_frames(&self->reading->builder, row))
            return false;
    }
    return true;
}
