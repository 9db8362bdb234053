#include "format/chosen_thresholds.h"

#include <string.h>

bool mpd_thresholds_equal(const mpd_thresholds *a, const mpd_thresholds *b) {
    static const mpd_thresholds defaults = MPD_THRESHOLDS_INIT;
    a = a ? a : &defaults;
    b = b ? b : &defaults;
    return a->cold_density == b->cold_density && a->cold_lifetime == b->cold_lifetime &&
           a->hot_density == b->hot_density && a->use_hot_hints == b->use_hot_hints;
}

static void take_field(const mpd_summary *summary, mpd_summary_field field, void *setting) {
    uint32_t value = (uint32_t)summary->fields[field];
    if (summary->present >> field & 1)
        memcpy(setting, &value, sizeof value);
}

void mpd_summary_thresholds(const mpd_summary *summary, mpd_thresholds *thresholds) {
    take_field(summary, MPD_SUMMARY_COLD_DENSITY_BITS, &thresholds->cold_density);
    take_field(summary, MPD_SUMMARY_COLD_LIFETIME, &thresholds->cold_lifetime);
    take_field(summary, MPD_SUMMARY_HOT_DENSITY, &thresholds->hot_density);
    take_field(summary, MPD_SUMMARY_USE_HOT_HINTS, &thresholds->use_hot_hints);
}

void mpd_chosen_thresholds_add(mpd_chosen_thresholds *chosen, const mpd_summary *stored) {
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    mpd_summary_thresholds(stored, &thresholds);
    if (mpd_thresholds_equal(&thresholds, NULL))
        return;
    if (chosen->count == 0)
        *chosen = (mpd_chosen_thresholds){thresholds, 1};
    else if (!mpd_thresholds_equal(&thresholds, &chosen->first))
        chosen->count = 2;
}
