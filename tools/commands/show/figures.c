#include "tools/commands/show/figures.h"

#include "tools/text/units.h"
#include "tools/view/certainty.h"

#include <inttypes.h>

static bool knows_cold_share(const mpd_profile *profile) {
    return knows_wholly(profile, MPD_HELD_BYTES) && knows_classes(profile);
}

static void print_figure(FILE *out, const char *label, mpd_certainty certainty, uint64_t bytes) {
    fprintf(out, "  %-19s %12s", label,
            certainty >= MPD_ESTIMATED ? human_bytes(bytes).text : "unknown");
    if (certainty == MPD_PARTIAL)
        fputs("  (only some of the merged inputs had it)", out);
    else if (certainty == MPD_ESTIMATED)
        fputs("  (estimated)", out);
}

void print_figures(FILE *out, const mpd_profile *profile, const mpd_figures *sums) {
    mpd_certainty held = mpd_profile_certainty(profile, MPD_HELD_BYTES);
    mpd_certainty peak = mpd_profile_certainty(profile, MPD_PEAK_BYTES);
    if (held == MPD_UNKNOWN)
        return;
    fputc('\n', out);
    if (peak != MPD_UNKNOWN) {
        print_figure(out, "live at the peak", peak, sums->peak_bytes);
        fputc('\n', out);
        print_figure(out, "live at the end", mpd_profile_certainty(profile, MPD_LIVE_BYTES),
                     sums->live_bytes);
        fputc('\n', out);
    }
    print_figure(out, "held on average", held, sums->held_bytes);
    if (knows_cold_share(profile) && sums->held_bytes)
        fprintf(out, "  %s of it cold",
                human_percent(sums->cold_held_bytes, sums->held_bytes).text);
    fputc('\n', out);
}

void print_summary_figures(FILE *out, const mpd_profile *profile, const mpd_figures *sums) {
    bool is_estimate = mpd_profile_certainty(profile, MPD_HELD_BYTES) == MPD_ESTIMATED;
    const char *mark = is_estimate ? " (estimated)" : "";
    if (knows_wholly(profile, MPD_PEAK_BYTES))
        fprintf(out, "#   Peak bytes: %" PRIu64 "\n#   Live bytes: %" PRIu64 "\n", sums->peak_bytes,
                sums->live_bytes);
    if (knows_wholly(profile, MPD_HELD_BYTES))
        fprintf(out, "#   Held bytes%s: %" PRIu64 "\n", mark, sums->held_bytes);
    if (knows_cold_share(profile))
        fprintf(out, "#   Cold held bytes%s: %" PRIu64 "\n", mark, sums->cold_held_bytes);
}

void json_summary_figures(json_writer *json, const mpd_profile *profile, const mpd_figures *sums) {
    json_occupancy(json, profile, sums->peak_bytes, sums->live_bytes, sums->held_bytes);
    if (knows_cold_share(profile))
        json_number(json, "cold_held_bytes", sums->cold_held_bytes);
    else
        json_text(json, "cold_held_bytes", NULL);
}

void print_context_figures(FILE *out, const mpd_profile *profile, const mpd_context *context) {
    const uint64_t *counters = context->counters;
    if (knows_wholly(profile, MPD_PEAK_BYTES))
        fprintf(out, ", %" PRIu64 " bytes at the peak, %" PRIu64 " at the end, %" PRIu64 " held",
                counters[MPD_PEAK_BYTES], counters[MPD_LIVE_BYTES], counters[MPD_HELD_BYTES]);
}
