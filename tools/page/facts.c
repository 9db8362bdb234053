#include "tools/page/facts.h"

#include "base/arithmetic.h"

static void json_folded(json_writer *json, const folded_sums *groups) {
    json_open_array(json, "folded");
    for (int group = 0; group < FOLDED_GROUP_COUNT; group++) {
        json_open_object(json, NULL);
        for (page_sum which = 0; which < SUM_COUNT; which++)
            json_real(json, sum_key(which), groups[group].sums[which]);
        json_close_object(json);
    }
    json_close_array(json);
}

/* Names are cut, so that the page stays small whatever they are. */
static void json_unattributed_row(json_writer *json, const mpd_unattributed *row) {
    char plain[1024], source[2 * sizeof plain];
    snprintf(plain, sizeof plain, "%.500s%s%.500s", row->symbol, *row->symbol ? " in " : "",
             row->module);
    mpd_escape(source, sizeof source, plain);
    json_open_object(json, NULL);
    json_text(json, "source", source);
    json_number(json, "bytes", row->bytes);
    json_close_object(json);
}

static void json_page_unattributed(json_writer *json, const unattributed_list *list) {
    enum {
        LISTED = 20
    };
    uint64_t allocations = 0;
    for (size_t i = 0; i < list->rows.count; i++)
        allocations = mpd_add_saturating(allocations, list->rows.items[i].allocations);
    json_open_object(json, "unattributed");
    json_open_object(json, "sum");
    json_number(json, sum_key(SUM_BYTES), list->bytes);
    json_number(json, sum_key(SUM_ALLOCATIONS), allocations);
    json_close_object(json);
    json_number(json, "count", list->rows.count);
    json_open_array(json, "rows");
    for (size_t i = 0; i < MPD_MIN(list->rows.count, LISTED); i++)
        json_unattributed_row(json, &list->rows.items[i]);
    json_close_array(json);
    json_close_object(json);
}

static void json_certainties(json_writer *json, const view *side) {
    json_open_object(json, "certainty");
    for (page_sum which = SUM_BYTES; which < SUM_COUNT; which++)
        json_text(json, sum_key(which), mpd_certainty_name(sum_certainty(side, which)));
    json_close_object(json);
}

static void json_series(json_writer *json, const mpd_profile *profile) {
    mpd_series series = mpd_profile_series(profile);
    json_open_object(json, "series");
    json_number(json, "stepMs", series.step_ms);
    json_number(json, "durationMs", series.duration_ms);
    json_open_array(json, "liveBytes");
    for (size_t i = 0; i < series.count; i++)
        json_number(json, NULL, series.live_bytes[i]);
    json_close_array(json);
    json_close_object(json);
}

static void json_side(json_writer *json, const view *side, const char *title,
                      const folded_sums *folded) {
    json_open_object(json, NULL);
    json_text(json, "title", title);
    json_number(json, "profileBytes",
                mpd_add_saturating(side->summary.fields[MPD_SUMMARY_TOTAL_BYTES],
                                   side->unattributed.all_bytes));
    json_certainties(json, side);
    json_series(json, side->profile);
    json_page_unattributed(json, &side->unattributed);
    json_folded(json, folded);
    json_close_object(json);
}

static void json_thresholds(json_writer *json, const mpd_thresholds *thresholds) {
    json_open_object(json, "thresholds");
    json_real(json, "coldDensity", thresholds->cold_density);
    json_number(json, "coldLifetime", thresholds->cold_lifetime);
    json_number(json, "hotDensity", thresholds->hot_density);
    json_bool(json, "useHotHints", thresholds->use_hot_hints);
    json_close_object(json);
}

/* Without classes there is nothing cold to look for, and the peak says the most, unless it
 * covers only some of the runs. */
static page_sum first_figure(const page_sides *sides, const page_options *options) {
    if (options->has_chosen_figure)
        return sum_of_figure(sides->views[SIDE_NEW]->figure);
    bool knows_peak = true;
    for (int side = 0; side < sides->count; side++)
        knows_peak &= knows_figure(sides->views[side]->profile, MPD_BY_PEAK);
    return knows_peak && !sides_have_classes(sides) ? SUM_PEAK : SUM_BYTES;
}

void json_page_facts(json_writer *json, const page_entries *entries, const page_options *options) {
    const page_sides *sides = entries->sides;
    json_open_array(json, "sides");
    for (int side = 0; side < sides->count; side++)
        json_side(json, sides->views[side], side == SIDE_NEW ? options->title : options->base_title,
                  entries->folded[side]);
    json_close_array(json);
    json_bool(json, "hasClasses", sides_have_classes(sides));
    json_bool(json, "isFiltered", options->is_filtered);
    json_bool(json, "isFolded", entries->folded_count > 0);
    json_text(json, "firstFigure", sum_key(first_figure(sides, options)));
    json_real(json, "coldOverlap", entries->cold_overlap);
    json_thresholds(json, &sides->views[SIDE_NEW]->thresholds);
    json_number(json, "shortLivedMs", SHORT_LIVED_MS);
}
