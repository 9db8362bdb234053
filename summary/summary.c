#include "summary/summary.h"

#include "format/llvm_layout.h"

#include <string.h>

static const struct {
    const char *key, *label;
    bool needs_thresholds;
} field_table[MPD_SUMMARY_FIELD_COUNT] = {
    {"contexts", "Total contexts", false},
    {"cold_contexts", "Total cold contexts", true},
    {"hot_contexts", "Total hot contexts", true},
    {"max_cold_bytes", "Maximum cold context total size", true},
    {"max_warm_bytes", "Maximum warm context total size", true},
    {"max_hot_bytes", "Maximum hot context total size", true},
    {"total_bytes", "Total bytes", false},
    {"cold_bytes", "Cold bytes", true},
    {"warm_bytes", "Warm bytes", true},
    {"hot_bytes", "Hot bytes", true},
    {"allocations", "Allocations", false},
    {"longest_lifetime_ms", "Longest average lifetime (ms)", false},
    {"cold_density_threshold", "Cold access density threshold", true},
    {"cold_lifetime_threshold", "Cold lifetime threshold (s)", true},
    {"hot_density_threshold", "Hot access density threshold", true},
    {"use_hot_hints", "Hot hints", true},
};

const char *mpd_summary_field_key(mpd_summary_field field) {
    return (unsigned)field < MPD_SUMMARY_FIELD_COUNT ? field_table[field].key : NULL;
}

const char *mpd_summary_field_label(mpd_summary_field field) {
    return (unsigned)field < MPD_SUMMARY_FIELD_COUNT ? field_table[field].label : NULL;
}

typedef struct summary_builder {
    const mpd_thresholds *thresholds;
    uint64_t *fields;
    mpd_figures *figures;
    bool has_classes;
    uint64_t saturated_contexts;
} summary_builder;

static void add_to(uint64_t *field, uint64_t value) {
    *field = mpd_add_saturating(*field, value);
}

static void raise_to(uint64_t *field, uint64_t value) {
    *field = MPD_MAX(*field, value);
}

static bool add_context(void *user, const mpd_entry *entry) {
    summary_builder *builder = user;
    const uint64_t *values = entry->counters.values;
    uint64_t *fields = builder->fields;
    mpd_class class = mpd_classify_counters(&entry->counters, builder->thresholds);
    builder->saturated_contexts +=
        builder->has_classes && mpd_counters_are_saturated(&entry->counters);
    add_to(&builder->figures->peak_bytes, values[MPD_PEAK_BYTES]);
    add_to(&builder->figures->live_bytes, values[MPD_LIVE_BYTES]);
    add_to(&builder->figures->held_bytes, values[MPD_HELD_BYTES]);
    if (class == MPD_COLD && builder->has_classes)
        add_to(&builder->figures->cold_held_bytes, values[MPD_HELD_BYTES]);
    fields[MPD_SUMMARY_CONTEXTS]++;
    fields[MPD_SUMMARY_COLD_CONTEXTS] += class == MPD_COLD;
    fields[MPD_SUMMARY_HOT_CONTEXTS] += class == MPD_HOT;
    raise_to(&fields[MPD_SUMMARY_MAX_COLD_BYTES + (int)class], values[MPD_TOTAL_SIZE]);
    add_to(&fields[MPD_SUMMARY_COLD_BYTES + (int)class], values[MPD_TOTAL_SIZE]);
    add_to(&fields[MPD_SUMMARY_TOTAL_BYTES], values[MPD_TOTAL_SIZE]);
    add_to(&fields[MPD_SUMMARY_ALLOCATIONS], values[MPD_ALLOC_COUNT]);
    if (values[MPD_ALLOC_COUNT])
        raise_to(&fields[MPD_SUMMARY_LONGEST_LIFETIME_MS],
                 values[MPD_TOTAL_LIFETIME] / values[MPD_ALLOC_COUNT]);
    return true;
}

mpd_status mpd_summarize(const mpd_profile *profile, const mpd_thresholds *thresholds,
                         mpd_summary *out, const mpd_diagnostics *to, mpd_error *err) {
    mpd_figures unused;
    return mpd_summarize_with_figures(profile, thresholds, out, &unused, to, err);
}

mpd_status mpd_summarize_with_figures(const mpd_profile *profile, const mpd_thresholds *thresholds,
                                      mpd_summary *out, mpd_figures *figures,
                                      const mpd_diagnostics *to, mpd_error *err) {
    uint32_t density_bits;
    memcpy(&density_bits, &thresholds->cold_density, sizeof density_bits);
    *out = (mpd_summary){.present = ((uint64_t)1 << MPD_SUMMARY_FIELD_COUNT) - 1};
    out->fields[MPD_SUMMARY_COLD_DENSITY_BITS] = density_bits;
    out->fields[MPD_SUMMARY_COLD_LIFETIME] = thresholds->cold_lifetime;
    out->fields[MPD_SUMMARY_HOT_DENSITY] = thresholds->hot_density;
    out->fields[MPD_SUMMARY_USE_HOT_HINTS] = thresholds->use_hot_hints != 0;
    *figures = (mpd_figures){0};
    summary_builder builder = {thresholds, out->fields, figures, mpd_profile_has_classes(profile),
                               0};
    MPD_TRY(mpd_profile_each_entry(profile, add_context, &builder, err));
    if (to && builder.saturated_contexts)
        mpd_report(to, MPD_WARNING,
                   "a sum has saturated at the limit of 64 bits in %" PRIu64 " context%s, whose "
                   "averages and class may be wrong; merge with smaller weights",
                   builder.saturated_contexts, mpd_plural(builder.saturated_contexts));
    else if (to && (out->fields[MPD_SUMMARY_TOTAL_BYTES] == UINT64_MAX ||
                    out->fields[MPD_SUMMARY_ALLOCATIONS] == UINT64_MAX))
        mpd_report(to, MPD_WARNING,
                   "the totals have saturated at the limit of 64 bits; merge with smaller weights");
    return MPD_OK;
}

/* LLVM stores six figures and not the thresholds behind them. If the defaults do not give those
 * figures, nothing else that depends on thresholds is known. */
static void prefer_llvm_summary(const mpd_summary *stored, mpd_summary *computed) {
    bool agree = true;
    for (int field = 0; field < MPD_LLVM_SUMMARY_FIELDS; field++)
        agree &=
            !(stored->present >> field & 1) || stored->fields[field] == computed->fields[field];
    for (int field = 0; !agree && field < MPD_SUMMARY_FIELD_COUNT; field++) {
        if (stored->present >> field & 1) {
            computed->fields[field] = stored->fields[field];
        } else if (field_table[field].needs_thresholds) {
            computed->fields[field] = 0;
            computed->present &= ~((uint64_t)1 << field);
        }
    }
}

void mpd_summary_hide_unknown(const mpd_profile *profile, mpd_summary *summary) {
    for (int field = 0; !mpd_profile_has_classes(profile) && field < MPD_SUMMARY_FIELD_COUNT;
         field++) {
        if (field_table[field].needs_thresholds) {
            summary->fields[field] = 0;
            summary->present &= ~((uint64_t)1 << field);
        }
    }
}

mpd_status mpd_profile_figures(const mpd_profile *profile, const mpd_thresholds *thresholds,
                               mpd_figures *out, mpd_error *err) {
    *out = profile->stored_figures;
    if ((!thresholds && mpd_profile_is_file(profile)) ||
        mpd_profile_certainty(profile, MPD_HELD_BYTES) == MPD_UNKNOWN)
        return MPD_OK;
    mpd_thresholds complete;
    mpd_summary unused;
    MPD_TRY(mpd_take_thresholds(&complete, thresholds, err));
    if (!thresholds)
        mpd_summary_thresholds(&profile->stored_summary, &complete);
    return mpd_summarize_with_figures(profile, &complete, &unused, out, NULL, err);
}

mpd_status mpd_profile_summary(const mpd_profile *profile, const mpd_thresholds *thresholds,
                               mpd_summary *out, mpd_error *err) {
    if (!thresholds && profile->origin.format == MPD_FORMAT_MPD &&
        (mpd_profile_is_file(profile) || profile->stored_summary.present)) {
        *out = profile->stored_summary;
        mpd_summary_hide_unknown(profile, out);
        return MPD_OK;
    }
    mpd_thresholds complete;
    MPD_TRY(mpd_take_thresholds(&complete, thresholds, err));
    MPD_TRY(mpd_summarize(profile, &complete, out, NULL, err));
    if (!thresholds)
        prefer_llvm_summary(&profile->stored_summary, out);
    mpd_summary_hide_unknown(profile, out);
    return MPD_OK;
}

uint32_t mpd_profile_chosen_thresholds(const mpd_profile *profile, mpd_thresholds *thresholds) {
    mpd_chosen_thresholds chosen = profile->chosen_thresholds;
    mpd_chosen_thresholds_add(&chosen, &profile->stored_summary);
    if (chosen.count == 1) {
        chosen.first.size = thresholds->size;
        *thresholds = chosen.first;
    }
    return chosen.count;
}
