#include "reader/raw/gaps.h"

#include "base/buffer.h"
#include "base/sort.h"

enum {
    MODULES_PER_NOTE = 8
};

uint32_t mpd_gaps_module(mpd_gaps *gaps, const char *name) {
    uint32_t row = mpd_intern_add(&gaps->module_names, name, strlen(name));
    if (row == gaps->modules.count && !mpd_vec_push(&gaps->modules, (mpd_module_gap){0}))
        return MPD_NONE;
    return row;
}

bool mpd_gaps_add(mpd_gaps *gaps, const mpd_gaps *from, uint64_t weight) {
    gaps->dropped_contexts = mpd_add_copies(gaps->dropped_contexts, from->dropped_contexts, weight);
    gaps->dropped_bytes = mpd_add_copies(gaps->dropped_bytes, from->dropped_bytes, weight);
    gaps->repeated_dumps += from->repeated_dumps;
    for (size_t i = 0; i < from->modules.count; i++) {
        const mpd_module_gap *module = &from->modules.items[i];
        if (!module->stacks)
            continue;
        uint32_t row = mpd_gaps_module(gaps, from->module_names.keys.items[i].data);
        if (row == MPD_NONE)
            return false;
        mpd_module_gap *total = &gaps->modules.items[row];
        total->stacks = mpd_add_copies(total->stacks, module->stacks, weight);
        total->allocating = mpd_add_copies(total->allocating, module->allocating, weight);
        total->is_serious |= module->is_serious;
    }
    return true;
}

/* Nearly every profile passes through the C library, so this is mostly just a note. */
static bool report_modules(const mpd_gaps *gaps, const char *const *names, size_t count,
                           const mpd_diagnostics *diagnostics) {
    mpd_buffer list = {0};
    mpd_severity severity = MPD_NOTE;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = mpd_intern_find(&gaps->module_names, names[i], strlen(names[i]));
        const mpd_module_gap *module = &gaps->modules.items[row];
        mpd_put_format(&list, "%s%s (in %" PRIu64 " stack%s, allocates in %" PRIu64 ")",
                       i ? ", " : "", names[i], module->stacks, mpd_plural(module->stacks),
                       module->allocating);
        if (module->is_serious)
            severity = MPD_WARNING;
    }
    if (!list.failed)
        mpd_report(diagnostics, severity,
                   "no binary with debug info for module%s %.*s; such frames are left out and "
                   "their allocations go to the callers; give its folder as a binary directory",
                   mpd_plural(count), (int)list.count, (const char *)list.items);
    free(list.items);
    return !list.failed;
}

mpd_status mpd_gaps_report(const mpd_gaps *gaps, const mpd_diagnostics *diagnostics,
                           mpd_error *err) {
    size_t count = gaps->modules.count;
    const char **names = mpd_new_array(const char *, count);
    MPD_TRY_ALLOC(names, err);
    for (size_t i = 0; i < count; i++)
        names[i] = gaps->module_names.keys.items[i].data;
    mpd_sort(names, count, sizeof *names, mpd_compare_text);
    bool done = true;
    for (size_t i = 0; done && i < count; i += MODULES_PER_NOTE)
        done = report_modules(gaps, names + i, MPD_MIN(count - i, MODULES_PER_NOTE), diagnostics);
    free(names);
    MPD_TRY_ALLOC(done, err);

    if (gaps->dropped_contexts)
        mpd_report(diagnostics, MPD_NOTE,
                   "dropped %" PRIu64 " context%s (%" PRIu64 " bytes) with no frame that has "
                   "debug info",
                   gaps->dropped_contexts, mpd_plural(gaps->dropped_contexts), gaps->dropped_bytes);
    if (gaps->repeated_dumps)
        mpd_report(diagnostics, MPD_NOTE,
                   "%" PRIu64 " dump%s may come from a process that had dumped before; an "
                   "allocation counts once for each dump that it was live at",
                   gaps->repeated_dumps, mpd_plural(gaps->repeated_dumps));
    return MPD_OK;
}

void mpd_gaps_free(mpd_gaps *gaps) {
    mpd_intern_free(&gaps->module_names);
    free(gaps->modules.items);
    *gaps = (mpd_gaps){0};
}
