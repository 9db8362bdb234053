#include "reader/counters.h"

#include "pgo/finish.h"
#include "pgo/read/raw.h"
#include "pgo/text_syntax.h"
#include "reader/correlate/correlator.h"

mpd_status mpd_meet_counters(mpd_reading *reading, const char *form, mpd_error *err) {
    const mpd_read_options *options = reading->options;
    reading->has_counters = true;
    if (options->keep_pgo_counters &&
        (reading->lacks_heap_profile || !(options->pgo_options & MPD_PGO_ONLY_ALONE)))
        reading->counters = mpd_pgo_subtotal_next(reading->subtotal, options);
    else if (reading->lacks_heap_profile)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "byte 0: the file is %s PGO or coverage profile without heap data; its "
                        "counters can be shown, or merged into LLVM's format",
                        form);
    return MPD_OK;
}

bool mpd_is_raw_counters(const mpd_source *source) {
    return mpd_pgo_starts_like_raw(source->head);
}

static mpd_status load_counters(mpd_reading *reading, const char *form, mpd_error *err) {
    reading->lacks_heap_profile = true;
    MPD_TRY(mpd_meet_counters(reading, form, err));
    return mpd_source_load(reading->source, err);
}

mpd_status mpd_read_raw_counters(mpd_reading *reading, mpd_error *err) {
    MPD_TRY(load_counters(reading, "a raw", err));
    mpd_pgo_program_finder finder = {mpd_correlator_find, reading->correlator,
                                     reading->options->pgo_correlate_with != NULL};
    MPD_TRY(mpd_pgo_read_raw(reading->counters, reading->source->data, reading->source->size,
                             finder, err));
    reading->version = reading->counters->version;
    return MPD_OK;
}

static size_t byte_order_mark_size(const mpd_source *source) {
    return memcmp(source->head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool mpd_holds_no_data(const mpd_source *source) {
    size_t skipped = byte_order_mark_size(source), size, lines = 0;
    const char *start = (const char *)mpd_source_start(source, &size);
    mpd_pgo_text rest = {start + skipped, size - skipped};
    return (size < sizeof source->head - 1 || source->opening_is_all) &&
           mpd_pgo_next_line(&rest, &lines).size == 0;
}

bool mpd_is_text_counters(const mpd_source *source) {
    size_t skipped = byte_order_mark_size(source);
    size_t size;
    const char *start = (const char *)mpd_source_start(source, &size);
    return mpd_pgo_starts_like_text(start + skipped, size - skipped);
}

mpd_status mpd_read_text_counters(mpd_reading *reading, mpd_error *err) {
    const mpd_source *source = reading->source;
    size_t skipped = byte_order_mark_size(source);
    MPD_TRY(load_counters(reading, "a text", err));
    skipped = MPD_MIN(skipped, source->size);
    return mpd_pgo_read_text(reading->counters, source->data + skipped, source->size - skipped,
                             err);
}

void mpd_report_counter_losses(const mpd_reading *reading) {
    enum {
        MOST_LISTED = 10
    };
    const mpd_diagnostics *diagnostics = &reading->options->diagnostics;
    const mpd_pgo_listing *listing = reading->counters;
    if (!listing) {
        if (reading->has_counters)
            mpd_report(diagnostics, MPD_WARNING,
                       "%s: its PGO counters are left out; only output in LLVM's format keeps them "
                       "beside heap data",
                       reading->name);
        return;
    }
    size_t wrapped = listing->wrapped.count;
    for (size_t i = 0; i < MPD_MIN(wrapped, MOST_LISTED); i++)
        mpd_report(
            diagnostics, MPD_WARNING,
            "%s: %s: a count is more than a run can reach, so it has wrapped or is damaged%s",
            reading->name, listing->wrapped.items[i],
            listing->wrapping == MPD_PGO_DROP_WRAPPED ? "; this run of the function is left out"
                                                      : "");
    if (wrapped > MOST_LISTED)
        mpd_report(diagnostics, MPD_WARNING, "%s: the same holds for %zu more function%s",
                   reading->name, wrapped - MOST_LISTED, mpd_plural(wrapped - MOST_LISTED));
    if (listing->lacks_functions)
        mpd_report(diagnostics, MPD_WARNING,
                   "%s: some counts belong to no function that it lists, and are left out; if part "
                   "of the program was built for correlation, name the program",
                   reading->name);
    if (listing->lacks_bitmaps)
        mpd_report(diagnostics, MPD_WARNING,
                   "%s: its MC/DC bitmaps are left out, as debug info does not say whose they are; "
                   "compile with -mllvm -profile-correlate=binary to keep them",
                   reading->name);
}

mpd_status mpd_gather_counters(mpd_pgo_subtotal *subtotals, size_t count,
                               const mpd_read_options *options, mpd_profile *profile,
                               mpd_error *err) {
    for (size_t i = 1; i < count; i++)
        MPD_TRY_ALLOC(mpd_pgo_subtotal_absorb(subtotals, &subtotals[i]), err);
    bool is_due = options->keep_pgo_counters && options->pgo_options & MPD_PGO_SKIP_EMPTY &&
                  profile->origin.inputs_used == 0;
    return subtotals->inputs || is_due
               ? mpd_pgo_finish(subtotals, options, &profile->tables.storage, &profile->pgo, err)
               : MPD_OK;
}
