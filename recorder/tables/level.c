#include "recorder/tables/level.h"

#include <stddef.h>

static mpd_rec_series *current_series(mpd_rec_header *header) {
    return &header->series[header->current_series & 1];
}

static void halve_series(mpd_rec_header *header) {
    const mpd_rec_series *fine = current_series(header);
    mpd_rec_series *coarse = &header->series[~header->current_series & 1];
    coarse->shift = fine->shift + 1;
    coarse->count = MPD_REC_SERIES_LENGTH / 2;
    for (size_t i = 0; i < coarse->count; i++) {
        const uint64_t first = fine->bytes[2 * i], second = fine->bytes[2 * i + 1];
        coarse->bytes[i] = first > second ? first : second;
    }
    __atomic_store_n(&header->current_series, header->current_series ^ 1, __ATOMIC_RELEASE);
}

/* Nothing has changed in the intervals that are added. */
static void extend_series(mpd_rec_header *header, uint64_t bytes, uint64_t now_us) {
    for (mpd_rec_series *series;
         series = current_series(header), now_us >> series->shift >= series->count;) {
        if (series->count == MPD_REC_SERIES_LENGTH) {
            halve_series(header);
        } else {
            series->bytes[series->count] = bytes;
            __atomic_store_n(&series->count, series->count + 1, __ATOMIC_RELEASE);
        }
    }
}

bool mpd_level_change(mpd_level *level, mpd_rec_header *header, int64_t change, uint64_t now_us) {
    mpd_turn_take(&level->turn);
    extend_series(header, (uint64_t)level->bytes, now_us);
    level->bytes += change;
    mpd_rec_series *series = current_series(header);
    if ((uint64_t)level->bytes > series->bytes[series->count - 1])
        series->bytes[series->count - 1] = (uint64_t)level->bytes;
    /* Of several equal peaks, the last counts. */
    const bool is_peak = change > 0 && level->bytes >= level->peak;
    if (is_peak) {
        level->peak = level->bytes;
        header->peak_us = now_us;
        __atomic_store_n(&header->peak_epoch, header->peak_epoch + 1, __ATOMIC_RELAXED);
    }
    mpd_turn_end(&level->turn);
    return is_peak;
}
