#include "tools/page/page.h"

#include "tools/page/data.h"
#include "tools/text/units.h"
#include "tools/view/rows.h"

#include <stdlib.h>

/* Made by html/embed.cmake. */
extern const unsigned char page_head[], page_tail[];

/* Without padding, which browsers do not need. NULL if memory ran out. */
static char *to_base64(const unsigned char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = (size * 8 + 5) / 6;
    char *text = calloc(length + 1, 1);
    for (size_t i = 0; text && i < length; i++) {
        size_t at = i * 6 / 8;
        unsigned pair = (unsigned)bytes[at] << 8 | (at + 1 < size ? bytes[at + 1] : 0U);
        text[i] = digits[pair >> (10 - i * 6 % 8) & 63];
    }
    return text;
}

/* The page counts in doubles. */
typedef struct folded_class {
    uint64_t contexts;
    double bytes, allocations;
} folded_class;

/* Sums up, by class, the rows that were not packed, and returns their number. */
static uint64_t json_folded(json_writer *json, const mpd_ranking *ranking, size_t packed_count) {
    folded_class classes[MPD_HOT + 1] = {{0}};
    uint64_t count = 0;
    const mpd_rank_row *row;
    for (size_t i = 0; (row = mpd_ranking_row(ranking, i)); i++) {
        if (i < packed_count && row->call_count)
            continue;
        classes[row->main_class].contexts++;
        classes[row->main_class].bytes += (double)row->bytes;
        classes[row->main_class].allocations += (double)row->allocations;
        count++;
    }
    json_open_array(json, "folded");
    for (mpd_class class = MPD_COLD; class <= MPD_HOT; class ++) {
        if (!classes[class].contexts)
            continue;
        json_open_object(json, NULL);
        json_text(json, "class", mpd_class_name(class));
        json_number(json, "contexts", classes[class].contexts);
        json_real(json, "bytes", classes[class].bytes);
        json_real(json, "allocations", classes[class].allocations);
        json_close_object(json);
    }
    json_close_array(json);
    return count;
}

static void json_thresholds(json_writer *json, const mpd_thresholds *thresholds) {
    json_open_object(json, "thresholds");
    json_real(json, "coldDensity", thresholds->cold_density);
    json_number(json, "coldLifetime", thresholds->cold_lifetime);
    json_number(json, "hotDensity", thresholds->hot_density);
    json_bool(json, "useHotHints", thresholds->use_hot_hints);
    json_close_object(json);
}

int write_page(FILE *stream, const view *from, const page_options *options) {
    page_data data;
    bool is_packed = pack_page_data(&data, from, options->max_contexts);
    char *packed = is_packed ? to_base64(data.bytes, data.size) : NULL;
    free(data.bytes);
    if (!packed)
        return fail_out_of_memory();

    json_writer json = {.stream = stream};
    fputs((const char *)page_head, stream);
    json_open_object(&json, NULL);
    json_text(&json, "title", options->title);
    json_number(&json, "profileBytes", from->summary.fields[MPD_SUMMARY_TOTAL_BYTES]);
    json_bool(&json, "isFiltered", options->is_filtered);
    json_open_object(&json, "total");
    json_row_figures(&json, mpd_ranking_total(from->ranking));
    json_close_object(&json);
    json_thresholds(&json, &from->thresholds);
    uint64_t folded = json_folded(&json, from->ranking, data.row_count);
    json_text(&json, "packed", packed);
    json_close_object(&json);
    fputs((const char *)page_tail, stream);
    free(packed);
    if (folded)
        note("the page has %s smaller context%s only in its totals; filters such as --cold and "
             "--focus make room for them",
             human_count(folded).text, plural(folded));
    return EXIT_OK;
}
