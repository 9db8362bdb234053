#include "writer/llvm/counters.h"

#include "format/llvm_layout.h"

/* Version 0 is for clang 16 to 18, which need all the counters that they know and no others. */
mpd_schema mpd_choose_schema(const mpd_write_options *options, uint32_t version) {
    mpd_schema schema = {.has_histogram_pointer = options->full_schema && version > 0};
    for (size_t counter = 0; counter < MPD_COUNTER_COUNT; counter++) {
        bool is_wanted = version == 0
                             ? counter != MPD_ACCESS_HISTOGRAM_SIZE
                             : options->full_schema || mpd_counter_table[counter].for_compiler;
        if (!is_wanted)
            continue;
        schema.counters[schema.count++] = (uint8_t)counter;
        schema.block_size += mpd_counter_table[counter].llvm_width;
    }
    schema.block_size += schema.has_histogram_pointer ? 8 : 0;
    return schema;
}

void mpd_put_schema(mpd_buffer *out, const mpd_schema *schema) {
    mpd_put_u64(out, schema->count + schema->has_histogram_pointer);
    for (size_t i = 0; i < schema->count; i++)
        mpd_put_u64(out, mpd_counter_table[schema->counters[i]].llvm_id);
    if (schema->has_histogram_pointer)
        mpd_put_u64(out, MPD_LLVM_HISTOGRAM_POINTER_ID);
}

/* The value that single precision sees, divided by 2^shift. */
static uint64_t scale_down(uint64_t value, unsigned shift, bool round_up) {
    mpd_u128 rounded = (mpd_u128)(float)value;
    return (uint64_t)((rounded + (round_up ? ((mpd_u128)1 << shift) - 1 : 0)) >> shift);
}

/* Dividing by a power of two leaves single-precision averages exactly as they were, unless a total
 * is so small that it loses bits. Then it is rounded whichever way keeps the class. */
static mpd_counters with_narrow_count(const mpd_counters *wide, const mpd_thresholds *thresholds) {
    unsigned shift = 1;
    while (scale_down(wide->values[MPD_ALLOC_COUNT], shift, false) > UINT32_MAX)
        shift++;
    mpd_counters narrow = *wide;
    for (int round_up = 0; round_up < 2; round_up++) {
        for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++) {
            if (counter == MPD_ALLOC_COUNT || mpd_counter_table[counter].averaged)
                narrow.values[counter] = scale_down(wide->values[counter], shift, round_up);
        }
        if (mpd_classify_counters(&narrow, thresholds) == mpd_classify_counters(wide, thresholds))
            break;
    }
    return narrow;
}

static bool is_too_wide(const mpd_counters *counters, size_t counter) {
    return mpd_counter_table[counter].llvm_width == 4 && counters->values[counter] > UINT32_MAX;
}

void mpd_put_block(mpd_buffer *out, const mpd_schema *schema, const mpd_counters *counters,
                   const mpd_thresholds *thresholds, mpd_misfits *misfits) {
    mpd_counters narrow;
    if (is_too_wide(counters, MPD_ALLOC_COUNT)) {
        narrow = with_narrow_count(counters, thresholds);
        counters = &narrow;
        misfits->scaled++;
    }
    bool is_capped = false;
    bool lacks_minimum = false;
    for (size_t i = 0; i < schema->count; i++) {
        size_t counter = schema->counters[i];
        is_capped |= is_too_wide(counters, counter);
        lacks_minimum |= mpd_counter_table[counter].rule == MPD_COMBINE_MIN &&
                         !(counters->present & MPD_COUNTER_BIT(counter));
        mpd_put_uint(out, is_too_wide(counters, counter) ? UINT32_MAX : counters->values[counter],
                     mpd_counter_table[counter].llvm_width);
    }
    if (schema->has_histogram_pointer)
        mpd_put_u64(out, 0);
    misfits->capped += is_capped;
    misfits->zeroed += lacks_minimum;
}

void mpd_report_misfits(const mpd_misfits *misfits, const mpd_diagnostics *diagnostics) {
    uint64_t scaled = misfits->scaled, capped = misfits->capped, zeroed = misfits->zeroed;
    if (scaled)
        mpd_report(diagnostics, MPD_WARNING,
                   "AllocCount passes LLVM's 32 bits in %" PRIu64 " context%s; it is scaled down "
                   "with the totals that it divides, which keeps each class and TotalSize",
                   scaled, mpd_plural(scaled));
    if (capped)
        mpd_report(diagnostics, MPD_WARNING,
                   "counters that pass LLVM's 32 bits are capped in %" PRIu64 " context%s", capped,
                   mpd_plural(capped));
    if (zeroed)
        mpd_report(diagnostics, MPD_NOTE,
                   "LLVM's format cannot mark a counter as absent, so minima are written as 0 in "
                   "%" PRIu64 " context%s",
                   zeroed, mpd_plural(zeroed));
}
