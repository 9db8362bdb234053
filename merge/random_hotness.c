#include "merge/random_hotness.h"

/* By the context's id, so that the choice does not depend on what else is in the profile. */
void mpd_randomize_hotness(const mpd_tables *tables, uint64_t seed) {
    seed = mpd_scramble(seed, 0xd6e8feb86659fd93U);
    for (size_t i = 0; i < tables->entries.count; i++) {
        mpd_entry *entry = tables->entries.items[i];
        bool is_cold = mpd_scramble(mpd_stack_context_id(tables, &entry->stack), seed) >> 63;
        mpd_counters_set(&entry->counters, MPD_TOTAL_LIFETIME, is_cold ? UINT64_MAX : 0);
        mpd_counters_set(&entry->counters, MPD_TOTAL_LIFETIME_ACCESS_DENSITY,
                         is_cold ? 0 : UINT64_MAX);
    }
}
