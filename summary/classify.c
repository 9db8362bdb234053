#include "summary/summary.h"

#include "base/sized_options.h"

const char *mpd_class_name(mpd_class which) {
    static const char *const names[] = {"cold", "warm", "hot"};
    return which <= MPD_HOT ? names[which] : NULL;
}

static float average(const mpd_context *context, mpd_counter total) {
    return (float)context->counters[total] / (float)context->counters[MPD_ALLOC_COUNT];
}

float mpd_context_density(const mpd_context *context) {
    return average(context, MPD_TOTAL_LIFETIME_ACCESS_DENSITY) / 100.0F;
}

float mpd_context_lifetime_ms(const mpd_context *context) {
    return average(context, MPD_TOTAL_LIFETIME);
}

static mpd_class classify(const mpd_context *context, const mpd_thresholds *thresholds) {
    float density = mpd_context_density(context);
    uint32_t cold_ms = thresholds->cold_lifetime * 1000; /* wraps, as it does in LLVM */
    if (density < thresholds->cold_density && mpd_context_lifetime_ms(context) >= (float)cold_ms)
        return MPD_COLD;
    return thresholds->use_hot_hints && density > (float)thresholds->hot_density ? MPD_HOT
                                                                                 : MPD_WARM;
}

mpd_status mpd_take_thresholds(mpd_thresholds *thresholds, const mpd_thresholds *given,
                               mpd_error *err) {
    *thresholds = (mpd_thresholds)MPD_THRESHOLDS_INIT;
    return mpd_take_options(thresholds, given, err);
}

mpd_class mpd_classify(const mpd_context *context, const mpd_thresholds *thresholds) {
    if (thresholds && thresholds->size >= sizeof *thresholds)
        return classify(context, thresholds);
    mpd_thresholds complete;
    mpd_take_thresholds(&complete, thresholds, NULL);
    return classify(context, &complete);
}

mpd_class mpd_classify_counters(const mpd_counters *counters, const mpd_thresholds *thresholds) {
    mpd_context context = mpd_counters_view(counters);
    return classify(&context, thresholds);
}
