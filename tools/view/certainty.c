#include "tools/view/certainty.h"

#include "base/arithmetic.h"

static const struct {
    const char *key;
    mpd_counter counter;
} figures[] = {
    {"peak_bytes", MPD_PEAK_BYTES}, {"live_bytes", MPD_LIVE_BYTES}, {"held_bytes", MPD_HELD_BYTES}};

bool knows_wholly(const mpd_profile *profile, mpd_counter counter) {
    return mpd_profile_certainty(profile, counter) >= MPD_ESTIMATED;
}

bool knows_classes(const mpd_profile *profile) {
    return knows_wholly(profile, MPD_TOTAL_ACCESS_COUNT);
}

void json_occupancy(json_writer *json, const mpd_profile *profile, uint64_t peak, uint64_t live,
                    uint64_t held) {
    const uint64_t values[] = {peak, live, held};
    for (size_t i = 0; i < MPD_COUNT_OF(figures); i++) {
        if (knows_wholly(profile, figures[i].counter))
            json_number(json, figures[i].key, values[i]);
        else
            json_text(json, figures[i].key, NULL);
    }
}

void json_certainty(json_writer *json, const mpd_profile *profile) {
    json_open_object(json, "certainty");
    for (size_t i = 0; i < MPD_COUNT_OF(figures); i++)
        json_text(json, figures[i].key,
                  mpd_certainty_name(mpd_profile_certainty(profile, figures[i].counter)));
    json_text(json, "accesses",
              mpd_certainty_name(mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT)));
    json_close_object(json);
}
