#include "reader/raw/gaps.h"

#include "base/sort.h"

#include <string.h>

uint32_t mpd_gaps_module(mpd_gaps *gaps, const char *name, mpd_gap_cause cause) {
    uint32_t row = mpd_intern_add(&gaps->module_names, name, strlen(name));
    if (row == MPD_NONE ||
        (row == gaps->modules.count && !mpd_vec_push(&gaps->modules, (mpd_module_gap){0})))
        return MPD_NONE;
    gaps->modules.items[row].cause = MPD_MAX(gaps->modules.items[row].cause, cause);
    return row;
}

void mpd_gaps_note_function(mpd_module_gap *gap, const char *name) {
    if (name && (!gap->function || !*gap->function || (*name && strcmp(name, gap->function) < 0)))
        gap->function = name;
}

bool mpd_gaps_add(mpd_gaps *gaps, const mpd_gaps *from, uint64_t weight) {
    gaps->bytes = mpd_add_copies(gaps->bytes, from->bytes, weight);
    gaps->dropped_contexts = mpd_add_copies(gaps->dropped_contexts, from->dropped_contexts, weight);
    gaps->dropped_bytes = mpd_add_copies(gaps->dropped_bytes, from->dropped_bytes, weight);
    gaps->dumps += from->dumps;
    gaps->has_whole_stacks |= from->has_whole_stacks;
    for (size_t i = 0; i < from->address_spaces.keys.count; i++) {
        const mpd_interned *key = &from->address_spaces.keys.items[i];
        if (mpd_intern_add(&gaps->address_spaces, key->data, key->size) == MPD_NONE)
            return false;
    }
    for (size_t i = 0; i < from->modules.count; i++) {
        const mpd_module_gap *module = &from->modules.items[i];
        uint32_t row = mpd_gaps_module(gaps, from->module_names.keys.items[i].data, module->cause);
        if (row == MPD_NONE)
            return false;
        mpd_module_gap *total = &gaps->modules.items[row];
        total->indirect_bytes =
            mpd_add_copies(total->indirect_bytes, module->indirect_bytes, weight);
        total->unattributed_bytes =
            mpd_add_copies(total->unattributed_bytes, module->unattributed_bytes, weight);
        total->string_bytes = mpd_add_copies(total->string_bytes, module->string_bytes, weight);
        mpd_gaps_note_function(total, module->function);
    }
    return true;
}

typedef struct named_gap {
    const char *name; /* first, for mpd_compare_text */
    const mpd_module_gap *gap;
} named_gap;

#define GIVE_IT "give its folder as a binary directory"

/* Every profile passes through the C library, so only what a user can mend is worth a word. */
static void report_module(const mpd_gaps *gaps, named_gap module, const mpd_diagnostics *to) {
    uint64_t indirect = module.gap->indirect_bytes;
    const char *function = module.gap->function;
    if (module.gap->cause == MPD_GAP_EXPECTED)
        mpd_report(to, MPD_WARNING,
                   "there is no debug info for %s, so its frames are left out; compile it with -g, "
                   "or " GIVE_IT,
                   module.name);
    else if (module.gap->cause == MPD_GAP_NOT_GIVEN)
        mpd_report(to, MPD_NOTE,
                   "%s has debug info but was not given, so its frames are left out; " GIVE_IT,
                   module.name);
    else if (module.gap->cause == MPD_GAP_UNLOADED && indirect)
        mpd_report(to, MPD_NOTE,
                   "%" PRIu64 " bytes came from code that was unloaded before the profile was "
                   "written, and are shown under its callers; do not dlclose while profiling",
                   indirect);
    else if (module.gap->cause == MPD_GAP_NOT_FOUND && function)
        mpd_report(to, MPD_NOTE, "%s was not found, so its frames are left out; " GIVE_IT,
                   module.name);
    else if (module.gap->cause == MPD_GAP_NO_BUILD_ID && function)
        mpd_report(
            to, MPD_NOTE,
            "the frames of a %s are left out; profile again after you link it with a build id",
            module.name);
    else if (module.gap->cause == MPD_GAP_NO_DEBUG_INFO && function)
        mpd_report(to, MPD_NOTE,
                   "%s has no debug info, so its frames are left out; compile it with -g, or give "
                   "the folder of its debug file as a binary directory",
                   module.name);
    else if (module.gap->cause == MPD_GAP_OBJECT_FILE && function)
        mpd_report(
            to, MPD_NOTE,
            "a part of %s has no debug info, so its frames are left out; compile %s%s with -g",
            module.name, *function ? "the file that defines " : "all of it", function);
    else if (module.gap->cause == MPD_GAP_PERHAPS_RUNTIME && indirect > gaps->bytes / 100)
        mpd_report(to, MPD_NOTE,
                   "%" PRIu64 " bytes came from %s, which was not found, and are shown under its "
                   "callers; " GIVE_IT,
                   indirect, module.name);
}

static const char *cure_for(named_gap module) {
    if (module.gap->string_bytes > module.gap->unattributed_bytes / 2)
        return "; -std=c++20 or -D_GLIBCXX_ASSERTIONS moves the code of std::string into the "
               "program";
    bool can_be_rebuilt = module.gap->cause == MPD_GAP_OBJECT_FILE ||
                          module.gap->cause == MPD_GAP_NO_DEBUG_INFO ||
                          module.gap->cause == MPD_GAP_EXPECTED;
    return can_be_rebuilt ? "; build that code with -g -fno-omit-frame-pointer" : "";
}

static void report_unattributed(const mpd_gaps *gaps, named_gap largest,
                                const mpd_diagnostics *to) {
    enum {
        MIB = 1 << 20
    };
    if (gaps->dropped_bytes <= MIB || gaps->dropped_bytes < gaps->bytes / 10)
        return;
    mpd_report(to, MPD_WARNING,
               "%.0f%% of the bytes (%.1f MiB) have no frame with debug info and cannot be hinted; "
               "%.1f MiB were allocated in %s%s%s",
               100.0 * (double)gaps->dropped_bytes / (double)gaps->bytes,
               (double)gaps->dropped_bytes / (double)MIB,
               (double)largest.gap->unattributed_bytes / (double)MIB, largest.name,
               cure_for(largest),
               gaps->has_whole_stacks
                   ? ""
                   : "; the slow MEMPROF_OPTIONS=fast_unwind_on_malloc=0 finds their callers");
}

mpd_status mpd_gaps_report(const mpd_gaps *gaps, const mpd_diagnostics *diagnostics,
                           mpd_error *err) {
    size_t count = gaps->modules.count, largest = 0;
    named_gap *modules = mpd_new_array(named_gap, count);
    MPD_TRY_ALLOC(modules, err);
    for (size_t i = 0; i < count; i++)
        modules[i] = (named_gap){gaps->module_names.keys.items[i].data, &gaps->modules.items[i]};
    mpd_sort(modules, count, sizeof *modules, mpd_compare_text);
    for (size_t i = 0; i < count; i++) {
        report_module(gaps, modules[i], diagnostics);
        if (modules[i].gap->unattributed_bytes > modules[largest].gap->unattributed_bytes)
            largest = i;
    }
    if (count)
        report_unattributed(gaps, modules[largest], diagnostics);
    free(modules);

    uint64_t repeats = gaps->dumps - gaps->address_spaces.keys.count;
    if (repeats)
        mpd_report(diagnostics, MPD_NOTE,
                   "%" PRIu64 " dump%s may come from a fork, or from a process that had dumped "
                   "before; a block counts once for each dump that it was live at",
                   repeats, mpd_plural(repeats));
    return MPD_OK;
}

void mpd_gaps_free(mpd_gaps *gaps) {
    mpd_intern_free(&gaps->address_spaces);
    mpd_intern_free(&gaps->module_names);
    free(gaps->modules.items);
    *gaps = (mpd_gaps){0};
}
