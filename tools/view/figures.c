#include "tools/view/figures.h"

#include "tools/cli/console.h"

static const struct {
    figure_names names;
    mpd_counter counter; /* that the profile must know */
} figures[] = {
    [MPD_BY_BYTES] = {{"bytes", "allocated bytes", "BYTES", "allocated"}, MPD_TOTAL_SIZE},
    [MPD_BY_ALLOCATIONS] = {{"count", "allocations", "COUNT", "allocations"}, MPD_ALLOC_COUNT},
    [MPD_BY_LIFETIME] = {{.word = "lifetime"}, MPD_TOTAL_LIFETIME},
    [MPD_BY_DENSITY] = {{.word = "density"}, MPD_TOTAL_ACCESS_COUNT},
    [MPD_BY_PEAK] = {{"peak", "peak bytes", "PEAK", "in use at the peak"}, MPD_PEAK_BYTES},
    [MPD_BY_LIVE] = {{"live", "live bytes", "LIVE", "still in use"}, MPD_LIVE_BYTES},
    [MPD_BY_HELD] = {{"held", "held bytes", "HELD", "in use on average"}, MPD_HELD_BYTES}};

mpd_rank_order summed_figure(int index) {
    static const mpd_rank_order summed[] = {MPD_BY_BYTES, MPD_BY_ALLOCATIONS, MPD_BY_PEAK,
                                            MPD_BY_LIVE, MPD_BY_HELD};
    return summed[index];
}

const figure_names *names_of_figure(mpd_rank_order figure) {
    return &figures[figure].names;
}

static mpd_certainty certainty_of(const mpd_profile *profile, mpd_rank_order figure) {
    return mpd_profile_certainty(profile, figures[figure].counter);
}

bool knows_figure(const mpd_profile *profile, mpd_rank_order figure) {
    return knows_wholly(profile, figures[figure].counter);
}

bool is_estimate(const mpd_profile *profile, mpd_rank_order figure) {
    return certainty_of(profile, figure) == MPD_ESTIMATED;
}

int require_access_counts(const mpd_profile *profile, const char *name, const char *option) {
    if (knows_figure(profile, MPD_BY_DENSITY))
        return EXIT_OK;
    return fail("%s needs access counts, but %s was %srecorded without them; build the program "
                "with the flags of 'mpdata flags instrument --record' and record it again",
                option, name,
                certainty_of(profile, MPD_BY_DENSITY) == MPD_PARTIAL ? "partly " : "");
}

int require_figure(const mpd_profile *profile, const char *name, mpd_rank_order figure) {
    if (knows_figure(profile, figure))
        return EXIT_OK;
    if (figure == MPD_BY_DENSITY)
        return require_access_counts(profile, name, "--by density");
    const char *noun = figures[figure].names.noun;
    if (certainty_of(profile, figure) == MPD_PARTIAL)
        return fail("%s has %s from only some of the profiles that were merged into it; to see "
                    "them, merge only complete profiles from 'mpdata record'",
                    name, noun);
    return fail("%s has no %s, which 'mpdata record' measures%s", name, noun,
                knows_figure(profile, MPD_BY_HELD)
                    ? "; from this profile, --by held estimates the bytes in use on average"
                    : "");
}

unit_fn *unit_of_figure(mpd_rank_order figure) {
    return figure == MPD_BY_ALLOCATIONS ? human_count : human_bytes;
}

void json_known_number(json_writer *json, const char *key, bool is_known, uint64_t value) {
    if (is_known)
        json_number(json, key, value);
    else
        json_text(json, key, NULL);
}

void json_usage(json_writer *json, const mpd_profile *profile, const mpd_usage *usage) {
    json_occupancy(json, profile, usage->peak_bytes, usage->live_bytes, usage->held_bytes);
}
