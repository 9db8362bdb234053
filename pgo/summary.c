#include "pgo/summary.h"

#include "base/sort.h"
#include "format/profile.h"

enum {
    MILLION = 1000000,
    AHEAD = 16
};

const mpd_pgo *mpd_profile_pgo(const mpd_profile *profile) {
    return profile->pgo ? &profile->pgo->visible : NULL;
}

bool mpd_pgo_is_context_sensitive(const mpd_pgo *pgo, const mpd_pgo_record *record) {
    return pgo->kinds & MPD_PGO_IR && mpd_pgo_has_context_bit(record);
}

/* `counts` gains those that are not 0. False if memory ran out. */
static bool add_record(mpd_pgo_summary *summary, mpd_u64s *counts, const mpd_pgo_record *record) {
    summary->functions++;
    summary->blocks += record->counter_count;
    for (size_t i = 0; i < record->counter_count; i++) {
        uint64_t count = record->counts[i];
        uint64_t *most = i ? &summary->max_internal_count : &summary->max_function_count;
        *most = MPD_MAX(*most, count);
        summary->total_overflowed |=
            __builtin_add_overflow(summary->total_count, count, &summary->total_count);
        if (count && !mpd_vec_push(counts, count))
            return false;
    }
    return true;
}

/* Equal counts are taken together, and sums wrap, as in LLVM. */
static void find_cutoffs(uint64_t total, const mpd_u64s *ascending, mpd_pgo_cutoff *cutoffs,
                         size_t count) {
    size_t left = ascending->count;
    uint64_t reached = 0;
    uint64_t least = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t wanted = (uint64_t)((mpd_u128)total * cutoffs[i].cutoff / MILLION);
        while (reached < wanted && left) {
            least = ascending->items[left - 1];
            for (; left && ascending->items[left - 1] == least; left--)
                reached += least;
        }
        cutoffs[i].min_count = least;
        cutoffs[i].blocks = ascending->count - left;
    }
}

/* `summary` starts zeroed, but for its cutoffs. */
static mpd_status summarize(const mpd_pgo *pgo, bool context_sensitive, mpd_pgo_summary *summary,
                            mpd_pgo_cutoff *cutoffs, size_t cutoff_count, mpd_error *err) {
    mpd_u64s counts = {0};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < pgo->record_count; i++) {
        const mpd_pgo_record *record = pgo->records[i];
        if (i + AHEAD < pgo->record_count)
            __builtin_prefetch(pgo->records[i + AHEAD]->counts);
        if (mpd_pgo_is_context_sensitive(pgo, record) == context_sensitive &&
            !mpd_pgo_is_pseudo(record))
            has_memory = add_record(summary, &counts, record);
    }
    summary->max_count = MPD_MAX(summary->max_function_count, summary->max_internal_count);
    mpd_sort(counts.items, counts.count, sizeof *counts.items, mpd_compare_u64);
    find_cutoffs(summary->total_count, &counts, cutoffs, cutoff_count);
    free(counts.items);
    return has_memory ? MPD_OK : mpd_out_of_memory(err);
}

mpd_status mpd_pgo_summarize(const mpd_pgo *pgo, bool context_sensitive, mpd_pgo_summary *out,
                             mpd_error *err) {
    static const uint32_t usual[MPD_PGO_CUTOFF_COUNT] = {
        10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
        800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};
    *out = (mpd_pgo_summary){0};
    for (size_t i = 0; i < MPD_PGO_CUTOFF_COUNT; i++)
        out->cutoffs[i].cutoff = usual[i];
    return summarize(pgo, context_sensitive, out, out->cutoffs, MPD_PGO_CUTOFF_COUNT, err);
}

mpd_status mpd_pgo_find_cutoffs(const mpd_pgo *pgo, bool context_sensitive, mpd_pgo_cutoff *cutoffs,
                                size_t count, mpd_error *err) {
    for (size_t i = 0; i < count; i++) {
        if (cutoffs[i].cutoff > MILLION || (i && cutoffs[i].cutoff < cutoffs[i - 1].cutoff))
            return mpd_fail(err, MPD_E_MISUSE, "cutoffs must ascend, and be at most %d", MILLION);
    }
    return summarize(pgo, context_sensitive, &(mpd_pgo_summary){0}, cutoffs, count, err);
}

mpd_status mpd_pgo_stored_summary(const mpd_pgo *pgo, bool with_context_bit, mpd_pgo_summary *out,
                                  mpd_error *err) {
    mpd_pgo as_if_ir = *pgo;
    as_if_ir.kinds |= MPD_PGO_IR;
    return mpd_pgo_summarize(&as_if_ir, with_context_bit, out, err);
}
