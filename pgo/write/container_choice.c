/* Which version of the indexed container to write; spec/pgo.md has the rules. */
#include "base/arithmetic.h"
#include "pgo/write/writers.h"

#define PROFILE_USE "-fprofile-instr-use"

static uint32_t oldest_that_holds(const mpd_pgo *pgo) {
    uint32_t container = pgo->kinds & MPD_PGO_LOOP_ENTRIES ? MPD_PGO_WITH_BITMAPS
                         : pgo->kinds & MPD_PGO_TEMPORAL   ? MPD_PGO_WITH_TRACES
                                                           : MPD_PGO_FIRST_WRITTEN;
    for (size_t i = 0; i < pgo->record_count; i++) {
        if (pgo->records[i]->site_counts[MPD_PGO_VTABLE_TARGETS])
            return MPD_PGO_WITH_VTABLES;
        if (pgo->records[i]->bitmap_size)
            container = MPD_PGO_WITH_BITMAPS;
    }
    return pgo->vtable_name_count ? MPD_PGO_WITH_VTABLES : container;
}

static void report_mixture(const char *const *with, bool favours_narrow, bool is_named,
                           const mpd_diagnostics *diagnostics) {
    const char *narrow = with[MPD_PGO_NARROW_HASHES];
    mpd_report(diagnostics, MPD_WARNING,
               "%s has front-end counters of rustc or of clang before 22, and %s %s those of a "
               "later clang; llvm-cov takes both, but " PROFILE_USE " will ignore the longer "
               "functions of the %s; %s",
               with[MPD_PGO_WIDE_HASHES], narrow ? narrow : with[MPD_PGO_UNSURE_HASHES],
               narrow ? "has" : "may have", favours_narrow ? "former" : "latter",
               is_named ? "for that, profile with one release" : "to choose, name the release");
}

/* Every release that could have made the counters reads this one. */
static uint32_t for_any_release(const mpd_pgo_counters *counters,
                                const mpd_diagnostics *diagnostics) {
    const char *const *with = counters->input_with;
    uint32_t container = MPD_MAX(counters->container, oldest_that_holds(&counters->visible));
    if (with[MPD_PGO_WIDE_HASHES]) {
        if (with[MPD_PGO_NARROW_HASHES] || with[MPD_PGO_UNSURE_HASHES])
            report_mixture(with, false, false, diagnostics);
        return MPD_MIN(container, MPD_PGO_WITH_NARROW_HASHES - 1);
    }
    if (with[MPD_PGO_NARROW_HASHES])
        return MPD_MAX(container, MPD_PGO_WITH_NARROW_HASHES);
    if (with[MPD_PGO_UNSURE_HASHES] && container < MPD_PGO_WITH_NARROW_HASHES)
        mpd_report(
            diagnostics, MPD_WARNING,
            "%s has too few long functions to show which clang made it; the result is right for "
            "llvm-cov and for clang before 22, but " PROFILE_USE " of a later one would "
            "ignore the longer functions; for that, name the release",
            with[MPD_PGO_UNSURE_HASHES]);
    return container;
}

static uint32_t for_release(const mpd_pgo_counters *counters, uint32_t clang, uint32_t newest,
                            const mpd_diagnostics *diagnostics) {
    const char *const *with = counters->input_with;
    bool narrows = newest >= MPD_PGO_WITH_NARROW_HASHES;
    bool has_narrow = with[MPD_PGO_NARROW_HASHES] || (narrows && with[MPD_PGO_UNSURE_HASHES]);
    if (has_narrow && with[MPD_PGO_WIDE_HASHES])
        report_mixture(with, narrows, true, diagnostics);
    else if (has_narrow && !narrows)
        mpd_report(diagnostics, MPD_WARNING,
                   "these front-end counters are of clang 22 or later, so clang %" PRIu32
                   " will find the hashes of longer functions changed; profile with that release",
                   clang);
    return narrows && !has_narrow && with[MPD_PGO_WIDE_HASHES] ? MPD_PGO_WITH_NARROW_HASHES - 1
                                                               : newest;
}

uint32_t mpd_pgo_choose_container(const mpd_pgo_counters *counters, uint32_t clang, uint32_t newest,
                                  const mpd_diagnostics *diagnostics) {
    if (counters->input_with[MPD_PGO_ANCIENT_HASHES])
        mpd_report(diagnostics, MPD_WARNING,
                   "%s has front-end counters that may be of clang before 12; llvm-cov takes the "
                   "result, but " PROFILE_USE " may find their functions changed; for that, "
                   "profile with the release that compiles",
                   counters->input_with[MPD_PGO_ANCIENT_HASHES]);
    uint32_t container = clang ? for_release(counters, clang, newest, diagnostics)
                               : for_any_release(counters, diagnostics);
    if (container < MPD_PGO_WITH_BINARY_IDS && counters->visible.binary_id_count)
        mpd_report(diagnostics, MPD_NOTE,
                   "the binary ids are left out, so that clang 14 and 15 can read the file; to "
                   "keep them for a later one, name the release");
    return container;
}
