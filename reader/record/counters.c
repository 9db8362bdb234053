/* From the figures of a dump to those of the data model, by the table in spec/recording.md. */
#include "base/arithmetic.h"
#include "base/endian.h"
#include "reader/record/dump.h"

enum {
    US_PER_MS = 1000
};

/* The figures of ended blocks then cover all blocks. */
static bool is_settled(const mpd_recording *dump, const mpd_rec_context *row) {
    return (dump->header.flags & MPD_REC_SETTLED || row->live_blocks == 0) &&
           row->min_lifetime_ms != UINT32_MAX;
}

bool mpd_recording_has_accesses(const mpd_recording *dump, const mpd_recorded_context *context) {
    /* In a settled dump that had room, a block goes unmeasured only if it was being allocated at
     * that very moment. Nothing has touched it yet, so no access is missing. */
    uint32_t state = dump->header.flags & (MPD_REC_SETTLED | MPD_REC_OUT_OF_ROOM);
    return dump->header.flags & MPD_REC_ACCESSES &&
           (state == MPD_REC_SETTLED || is_settled(dump, &context->row));
}

static uint64_t held_bytes(const mpd_rec_context *row, uint64_t now_us) {
    if (now_us == 0)
        return row->live_bytes;
    double byte_us = row->byte_us + (double)row->live_bytes * (double)(now_us - row->changed_us);
    double held = byte_us / (double)now_us + 0.5;
    return held < 0x1p64 ? (uint64_t)held : UINT64_MAX;
}

static void set_sizes_and_times(const mpd_recording *dump, const mpd_rec_context *row,
                                mpd_counters *counters) {
    uint64_t now_us = MPD_MAX(dump->now_us, row->changed_us);
    uint64_t unchanged_ms = now_us / US_PER_MS - row->changed_us / US_PER_MS;
    mpd_counters_set(counters, MPD_ALLOC_COUNT, row->allocations);
    mpd_counters_set(counters, MPD_TOTAL_SIZE, row->bytes);
    mpd_counters_set(counters, MPD_MIN_SIZE, row->min_size);
    mpd_counters_set(counters, MPD_MAX_SIZE, row->max_size);
    mpd_counters_set(counters, MPD_ALLOC_TIMESTAMP, row->first_allocation_ms);
    mpd_counters_set(
        counters, MPD_TOTAL_LIFETIME,
        mpd_add_saturating(row->block_ms, mpd_multiply_saturating(row->live_blocks, unchanged_ms)));
    bool changed_since_peak = row->peak_epoch >= dump->header.peak_epoch;
    mpd_counters_set_figure(counters, MPD_PEAK_BYTES,
                            changed_since_peak ? row->peak_bytes : row->live_bytes);
    mpd_counters_set_figure(counters, MPD_LIVE_BYTES, row->live_bytes);
    mpd_counters_set_figure(counters, MPD_HELD_BYTES, held_bytes(row, now_us));
    if (!is_settled(dump, row))
        return;
    mpd_counters_set(counters, MPD_DEALLOC_TIMESTAMP, row->last_end_ms);
    mpd_counters_set(counters, MPD_MIN_LIFETIME, row->min_lifetime_ms);
    mpd_counters_set(counters, MPD_MAX_LIFETIME, row->max_lifetime_ms);
}

static void set_accesses(const mpd_rec_accesses *accesses, mpd_counters *counters) {
    mpd_counters_set(counters, MPD_TOTAL_ACCESS_COUNT, accesses->total);
    mpd_counters_set(counters, MPD_MIN_ACCESS_COUNT, accesses->min);
    mpd_counters_set(counters, MPD_MAX_ACCESS_COUNT, accesses->max);
    mpd_counters_set(counters, MPD_TOTAL_ACCESS_DENSITY, accesses->total_density);
    mpd_counters_set(counters, MPD_MIN_ACCESS_DENSITY, accesses->min_density);
    mpd_counters_set(counters, MPD_MAX_ACCESS_DENSITY, accesses->max_density);
    mpd_counters_set(counters, MPD_TOTAL_LIFETIME_ACCESS_DENSITY, accesses->total_lifetime_density);
    mpd_counters_set(counters, MPD_MIN_LIFETIME_ACCESS_DENSITY, accesses->min_lifetime_density);
    mpd_counters_set(counters, MPD_MAX_LIFETIME_ACCESS_DENSITY, accesses->max_lifetime_density);
}

static bool set_histogram(const mpd_recording *dump, const mpd_rec_accesses *accesses,
                          mpd_counters *counters, mpd_u64s *histogram) {
    uint32_t length = mpd_map_get(&dump->histogram_length_by_reference, accesses->histogram);
    if (length == MPD_NONE)
        length = 0;
    length = MPD_MIN(MPD_MIN(length, accesses->histogram_size), MPD_REC_MAX_HISTOGRAM);
    mpd_counters_set(counters, MPD_ACCESS_HISTOGRAM_SIZE, length);
    if (length == 0)
        return true;
    if (!mpd_vec_reserve(histogram, length))
        return false;
    const uint8_t *counts =
        dump->source->data + (size_t)accesses->histogram * MPD_REC_UNIT + sizeof(mpd_rec_row);
    for (size_t i = 0; i < length; i++)
        histogram->items[i] = mpd_load(counts + i * sizeof(uint32_t), sizeof(uint32_t));
    counters->histogram = histogram->items;
    counters->histogram_size = length;
    return true;
}

bool mpd_recording_counters(const mpd_recording *dump, const mpd_recorded_context *context,
                            mpd_counters *counters, mpd_u64s *histogram) {
    *counters = (mpd_counters){0};
    set_sizes_and_times(dump, &context->row, counters);
    if (!mpd_recording_has_accesses(dump, context)) {
        mpd_counters_set(counters, MPD_TOTAL_LIFETIME_ACCESS_DENSITY, MPD_UNKNOWN_DENSITY);
        return true;
    }
    if (!is_settled(dump, &context->row))
        return true;
    set_accesses(&context->accesses, counters);
    return set_histogram(dump, &context->accesses, counters, histogram);
}

void mpd_recording_series(const mpd_recording *dump, uint64_t live_bytes, mpd_runs *run) {
    const mpd_rec_series *series = &dump->header.series[dump->header.current_series & 1];
    run->duration_ms = dump->now_us / US_PER_MS;
    for (uint64_t i = 0; i < series->count; i++)
        mpd_runs_note_live(run, (i << series->shift) / US_PER_MS,
                           (((i + 1) << series->shift) - 1) / US_PER_MS, series->bytes[i]);
    mpd_runs_note_live(run, ((uint64_t)series->count << series->shift) / US_PER_MS,
                       run->duration_ms, live_bytes);
}
