/* The entries of a tuned profile, which are made from the original's on each pass. */
#include "format/entry_stream.h"
#include "summary/summary.h"
#include "writer/tune/tune.h"
#include "writer/tune/tuner.h"

/* Counters change only if clang would class them otherwise. They then get averages that lie far
 * from any threshold. */
mpd_counters mpd_tuned_counters(const mpd_counters *counters, const mpd_thresholds *thresholds) {
    static const struct {
        uint64_t lifetime_ms, density;
    } typical[] = {[MPD_COLD] = {400000, 0}, [MPD_WARM] = {0, 100}, [MPD_HOT] = {0, 1000000}};
    mpd_thresholds clang_thresholds = mpd_clang_thresholds(thresholds);
    mpd_class class = mpd_classify_counters(counters, thresholds);
    mpd_counters tuned = *counters;
    if (mpd_classify_counters(counters, &clang_thresholds) == class)
        return tuned;
    uint64_t count = MPD_MAX(1, MPD_MIN(counters->values[MPD_ALLOC_COUNT], UINT32_MAX));
    mpd_counters_set(&tuned, MPD_ALLOC_COUNT, count);
    mpd_counters_set(&tuned, MPD_TOTAL_LIFETIME_ACCESS_DENSITY, count * typical[class].density);
    mpd_counters_set(
        &tuned, MPD_TOTAL_LIFETIME,
        MPD_MAX(counters->values[MPD_TOTAL_LIFETIME], count * typical[class].lifetime_ms));
    return tuned;
}

typedef struct entry_source {
    const mpd_profile *original;
    mpd_profile *owned;
    mpd_thresholds thresholds;
    uint32_t *chain_rows;
} entry_source;

typedef struct entry_pass {
    const entry_source *source;
    mpd_entry_fn *visit;
    void *user;
    mpd_u32s chains; /* only its room is used */
    bool out_of_memory;
} entry_pass;

static bool visit_tuned(void *user, const mpd_entry *entry) {
    entry_pass *self = user;
    self->out_of_memory = !mpd_vec_reserve(&self->chains, (size_t)entry->stack.count + 1);
    if (self->out_of_memory)
        return false;
    const uint32_t *chain_rows = self->source->chain_rows;
    uint32_t *chains = self->chains.items;
    for (size_t i = 0, count = entry->stack.count; i < count; i++)
        chains[i] = chain_rows[entry->stack.items[i]];
    mpd_entry tuned = {.stack = {chains, entry->stack.count, 0},
                       .record_of = entry->record_of,
                       .frame_count = entry->frame_count,
                       .counters = mpd_tuned_counters(&entry->counters, &self->source->thresholds)};
    return self->visit(self->user, &tuned);
}

static mpd_status end_pass(entry_pass *pass, mpd_status status, mpd_error *err) {
    free(pass->chains.items);
    return pass->out_of_memory ? mpd_out_of_memory(err) : status;
}

static mpd_status each_context(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err) {
    entry_pass pass = {.source = state, .visit = visit, .user = user};
    return end_pass(&pass, mpd_profile_each_entry(pass.source->original, visit_tuned, &pass, err),
                    err);
}

static mpd_status each_copy(const void *state, mpd_entry_fn *visit, void *user, mpd_error *err) {
    entry_pass pass = {.source = state, .visit = visit, .user = user};
    const mpd_profile *original = pass.source->original;
    for (size_t row = original->inventory.contexts; row < original->tables.entries.count; row++) {
        if (!visit_tuned(&pass, original->tables.entries.items[row]))
            break;
    }
    return end_pass(&pass, MPD_OK, err);
}

static void close_source(void *state) {
    entry_source *source = state;
    mpd_profile_free(source->owned);
    free(source->chain_rows);
    free(source);
}

mpd_status mpd_tune_entries(mpd_profile *tuned, const mpd_profile *original,
                            const mpd_thresholds *thresholds, uint32_t *chain_rows,
                            mpd_profile *owned, mpd_error *err) {
    entry_source *source = malloc(sizeof *source);
    if (!source) {
        mpd_profile_free(owned);
        free(chain_rows);
        return mpd_out_of_memory(err);
    }
    *source = (entry_source){original, owned, *thresholds, chain_rows};
    mpd_entry_stream stream = {
        .each = each_context, .each_copy = each_copy, .close = close_source, .state = source};
    size_t contexts = original->inventory.contexts;
    return mpd_profile_take_indexed_stream(tuned, stream, contexts,
                                           original->tables.entries.count - contexts, err);
}
