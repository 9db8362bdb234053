#include "base/sized_options.h"
#include "format/profile.h"
#include "pgo/counters.h"
#include "pgo/finish.h"
#include "reader/inputs.h"
#include "sample/transform/record_finder.h"

#include <mpdata/sample_transform.h>

/* A hot function is scaled to well above the threshold, so that more than one block is hot. */
#define HOT_MARGIN 3

/* What the samples say of the function of one record. */
typedef struct evidence {
    uint64_t entries, max_count;
    bool is_sampled;
} evidence;

typedef struct thresholds {
    uint64_t hot, cold;
} thresholds;

typedef struct supplement {
    mpd_sample_supplement_options options;
    mpd_diagnostics diagnostics;
    bool is_sparse;
    mpd_arena *storage;
    evidence *evidence; /* by record */
    thresholds samples, counters;
} supplement;

/* An inlinee without a record was inlined before instrumentation, so it counts for its caller. */
static void add_evidence(supplement *self, const mpd_record_finder *finder,
                         const mpd_sample_profile *samples, const mpd_sample_function *function) {
    for (const mpd_sample_function *at = function; at; at = at->parent) {
        uint32_t record = mpd_record_finder_find(finder, at->name->guid);
        if (record == MPD_AMBIGUOUS_RECORD && !function->parent)
            mpd_report(&self->diagnostics, MPD_WARNING,
                       "%s: several files have a static function of this name, so its samples "
                       "change no counters; build with -funique-internal-linkage-names",
                       at->name->text);
        if (record == MPD_NONE || record == MPD_AMBIGUOUS_RECORD)
            continue;
        evidence *found = &self->evidence[record];
        found->is_sampled = true;
        if (mpd_record_finder_find(finder, function->name->guid) != MPD_NONE)
            found->entries =
                mpd_add_saturating(found->entries, mpd_sample_entry_count(samples, function));
        for (size_t i = 0; i < function->line_count; i++)
            found->max_count = MPD_MAX(found->max_count, function->lines[i].count);
        return;
    }
}

static bool gather_evidence(supplement *self, const mpd_pgo *pgo,
                            const mpd_sample_profile *samples) {
    mpd_record_finder finder = {0};
    bool ok = mpd_record_finder_fill(&finder, pgo, samples->kinds & MPD_SAMPLE_UNIQUE_NAMES);
    for (size_t i = 0; ok && i < samples->function_count; i++) {
        const mpd_sample_function *root = samples->functions[i];
        for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at))
            add_evidence(self, &finder, samples, at);
    }
    mpd_record_finder_free(&finder);
    return ok;
}

static mpd_status find_thresholds(supplement *self, const mpd_pgo *pgo,
                                  const mpd_sample_profile *samples, mpd_error *err) {
    MPD_TRY(mpd_sample_threshold(samples, MPD_SAMPLE_HOT_CUTOFF, &self->samples.hot, err));
    MPD_TRY(mpd_sample_threshold(samples, MPD_SAMPLE_COLD_CUTOFF, &self->samples.cold, err));
    mpd_pgo together = *pgo; /* the context-sensitive records with the others */
    together.kinds = 0;
    mpd_pgo_summary summary;
    MPD_TRY(mpd_pgo_summarize(&together, false, &summary, err));
    for (size_t i = 0; i < MPD_PGO_CUTOFF_COUNT; i++) {
        if (summary.cutoffs[i].cutoff == MPD_SAMPLE_HOT_CUTOFF)
            self->counters.hot = summary.cutoffs[i].min_count;
        if (summary.cutoffs[i].cutoff == MPD_SAMPLE_COLD_CUTOFF)
            self->counters.cold = summary.cutoffs[i].min_count;
    }
    if (self->options.cold_count)
        self->counters.cold = self->options.cold_count;
    return MPD_OK;
}

typedef struct ratio {
    uint64_t to, from;
} ratio;

static uint64_t scale(uint64_t count, ratio by) {
    return (uint64_t)MPD_MIN((mpd_u128)count * by.to / by.from, MPD_PGO_MAX_COUNT);
}

static bool scale_sites(mpd_arena *storage, mpd_pgo_record *record, size_t kind, ratio by) {
    mpd_pgo_site *sites = mpd_arena_array(storage, mpd_pgo_site, record->site_counts[kind]);
    for (size_t i = 0; sites && i < record->site_counts[kind]; i++) {
        const mpd_pgo_site *old = &record->sites[kind][i];
        mpd_pgo_value *values = mpd_arena_array(storage, mpd_pgo_value, old->value_count);
        if (!values)
            return false;
        for (size_t j = 0; j < old->value_count; j++)
            values[j] = (mpd_pgo_value){old->values[j].value, scale(old->values[j].count, by)};
        sites[i] = (mpd_pgo_site){values, old->value_count};
    }
    record->sites[kind] = sites;
    return sites != NULL;
}

/* A copy whose first count is `pseudo_count`, unless that is 0. NULL if memory ran out. */
static const mpd_pgo_record *raised(mpd_arena *storage, const mpd_pgo_record *old, ratio by,
                                    uint64_t pseudo_count) {
    mpd_pgo_record *record = mpd_arena_copy(storage, old, sizeof *old);
    uint64_t *counts = mpd_arena_array(storage, uint64_t, old->counter_count);
    if (!record || !counts)
        return NULL;
    for (size_t i = 0; i < old->counter_count; i++)
        counts[i] = i == 0 && pseudo_count ? pseudo_count : scale(old->counts[i], by);
    record->counts = counts;
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++)
        if (!scale_sites(storage, record, kind, by))
            return NULL;
    return record;
}

/* The record itself or its replacement; NULL if memory ran out. */
static const mpd_pgo_record *corrected(const supplement *self, const mpd_pgo_record *record,
                                       const evidence *found) {
    uint64_t sampled = MPD_MAX(found->entries, found->max_count);
    if (!found->is_sampled || sampled < self->samples.cold ||
        record->counter_count < self->options.min_counters)
        return record;
    uint64_t largest = 0;
    size_t zeros = 0;
    for (size_t i = 0; i < record->counter_count; i++) {
        largest = MPD_MAX(largest, record->counts[i]);
        zeros += record->counts[i] == 0;
    }
    if (largest > self->counters.cold || mpd_pgo_is_pseudo(record))
        return record;
    bool is_hot = sampled >= self->samples.hot;
    if (largest == 0 || (float)zeros / (float)record->counter_count > self->options.max_zero_share)
        return raised(self->storage, record, (ratio){1, 1},
                      is_hot ? MPD_PGO_PSEUDO_HOT : MPD_PGO_PSEUDO_WARM);
    uint64_t goal = is_hot ? mpd_multiply_saturating(self->counters.hot, HOT_MARGIN)
                           : (uint64_t)(((mpd_u128)self->counters.hot + self->counters.cold) / 2);
    return goal > largest ? raised(self->storage, record, (ratio){goal, largest}, 0) : record;
}

static const mpd_pgo_counters *correct_all(const supplement *self, const mpd_pgo_counters *old) {
    size_t count = old->visible.record_count;
    mpd_pgo_counters *counters = mpd_arena_copy(self->storage, old, sizeof *old);
    const mpd_pgo_record **records = mpd_arena_array(self->storage, const mpd_pgo_record *, count);
    if (!counters || !records)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        records[i] = corrected(self, old->visible.records[i], &self->evidence[i]);
        if (!records[i])
            return NULL;
    }
    counters->visible.records = records;
    if (self->is_sparse)
        counters->visible.record_count = mpd_pgo_drop_idle_names(records, count);
    return counters;
}

/* Nobody else has the profile yet, so it may still change. */
static mpd_status correct_profile(supplement *self, mpd_profile *profile,
                                  const mpd_sample_profile *samples, mpd_error *err) {
    if (!profile->pgo)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "samples can only supplement PGO counters, and the inputs have none");
    const mpd_pgo *pgo = &profile->pgo->visible;
    MPD_TRY(find_thresholds(self, pgo, samples, err));
    self->storage = &profile->tables.storage;
    self->evidence = mpd_new_array(evidence, pgo->record_count);
    profile->pgo = self->evidence && gather_evidence(self, pgo, samples)
                       ? correct_all(self, profile->pgo)
                       : NULL;
    free(self->evidence);
    return profile->pgo ? MPD_OK : mpd_out_of_memory(err);
}

mpd_status mpd_sample_supplement(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                                 const mpd_read_options *given, const mpd_sample_profile *samples,
                                 const mpd_sample_supplement_options *options, mpd_error *err) {
    *out = NULL;
    supplement self = {.options = MPD_SAMPLE_SUPPLEMENT_OPTIONS_INIT};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    mpd_read_options reading;
    MPD_TRY(mpd_take_read_options(&reading, given, inputs, input_count, err));
    if (reading.pgo_options & MPD_PGO_AS_LISTED)
        return mpd_fail(err, MPD_E_MISUSE, "counters that stay as listed cannot be supplemented");
    self.diagnostics = reading.diagnostics;
    self.is_sparse = reading.pgo_options & MPD_PGO_SPARSE;
    reading.size = sizeof reading;
    reading.keep_pgo_counters = true;
    reading.pgo_options &= ~(uint64_t)MPD_PGO_SPARSE;

    mpd_profile *profile;
    MPD_TRY(mpd_merge(&profile, inputs, input_count, &reading, err));
    mpd_status status = correct_profile(&self, profile, samples, err);
    if (status == MPD_OK)
        *out = profile;
    else
        mpd_profile_free(profile);
    return status;
}
