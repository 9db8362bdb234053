#include "reader/counters.h"

#include "pgo/finish.h"

mpd_status mpd_meet_counters(mpd_reading *reading, const char *form, mpd_error *err) {
    const mpd_read_options *options = reading->options;
    reading->has_counters = true;
    if (options->keep_pgo_counters &&
        (reading->lacks_heap_profile || !(options->pgo_options & MPD_PGO_ONLY_ALONE)))
        reading->counters = mpd_pgo_tally_next(reading->tally, options->pgo_options);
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
    return mpd_pgo_read_raw(reading->counters, reading->source->data, reading->source->size,
                            &reading->version, err);
}

static size_t byte_order_mark_size(const mpd_source *source) {
    return memcmp(source->head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool mpd_is_text_counters(const mpd_source *source) {
    size_t skipped = byte_order_mark_size(source);
    return mpd_pgo_starts_like_text((const char *)source->head + skipped,
                                    source->head_size - skipped);
}

mpd_status mpd_read_text_counters(mpd_reading *reading, mpd_error *err) {
    const mpd_source *source = reading->source;
    size_t skipped = byte_order_mark_size(source);
    MPD_TRY(load_counters(reading, "a text", err));
    skipped = MPD_MIN(skipped, source->size);
    return mpd_pgo_read_text(reading->counters, source->data + skipped, source->size - skipped,
                             err);
}

mpd_status mpd_gather_counters(mpd_pgo_tally *tallies, size_t count,
                               const mpd_read_options *options, mpd_profile *profile,
                               mpd_error *err) {
    for (size_t i = 1; i < count; i++)
        MPD_TRY_ALLOC(mpd_pgo_tally_absorb(tallies, &tallies[i]), err);
    return count && tallies->inputs
               ? mpd_pgo_finish(tallies, options, &profile->tables.storage, &profile->pgo, err)
               : MPD_OK;
}
