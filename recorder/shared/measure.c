#include "recorder/shared/measure.h"

/* The densities are LLVM's, with its integer divisions. */
void mpd_measure_accesses(mpd_rec_accesses *accesses, uint64_t count, uint64_t size,
                          uint32_t lifetime_ms) {
    const uint64_t density = count * 100 / size;
    const uint64_t lifetime_density = density * 1000 / (lifetime_ms ? lifetime_ms : 1);
    accesses->total += count;
    accesses->min = count < accesses->min ? count : accesses->min;
    accesses->max = count > accesses->max ? count : accesses->max;
    accesses->total_density += density;
    accesses->total_lifetime_density += lifetime_density;
    mpd_widen_range(&accesses->min_density, &accesses->max_density, mpd_narrow(density));
    mpd_widen_range(&accesses->min_lifetime_density, &accesses->max_lifetime_density,
                    mpd_narrow(lifetime_density));
}

uint32_t mpd_histogram_length(uint64_t block_size) {
    const uint64_t words = (block_size + MPD_COUNTED_WORD - 1) / MPD_COUNTED_WORD;
    return words < MPD_REC_MAX_HISTOGRAM ? (uint32_t)words : MPD_REC_MAX_HISTOGRAM;
}

uint32_t mpd_histogram_row_size(const mpd_rec_row *row, uint32_t length) {
    if (row && (row->size - sizeof *row) / sizeof(uint32_t) >= length)
        return 0;
    uint32_t capacity = 2;
    while (capacity < length)
        capacity *= 2;
    return (uint32_t)(sizeof *row + capacity * sizeof(uint32_t));
}

void mpd_measure_histogram(mpd_rec_accesses *accesses, mpd_rec_row *row, const mpd_counts *counts,
                           const mpd_live_block *block) {
    const uint32_t length = mpd_histogram_length(block->size);
    const uint8_t *added = mpd_counts_at(counts, block->address);
    uint32_t *sums = mpd_histogram_counts(row);
    for (uint32_t i = 0; i < length; i++)
        sums[i] = mpd_narrow((uint64_t)sums[i] + added[i]);
    if (length > accesses->histogram_size)
        accesses->histogram_size = length;
}
