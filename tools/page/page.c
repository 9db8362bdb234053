#include "tools/page/page.h"

#include "base/arithmetic.h"
#include "tools/page/data.h"
#include "tools/text/json.h"
#include "tools/text/units.h"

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

/* Contexts that were not packed. The page counts in doubles. */
typedef struct folded_class {
    uint64_t contexts;
    double bytes, allocations;
} folded_class;

static bool is_folded(const page_entries *entries, size_t index, const page_data *data) {
    return index >= data->entry_count || !shown_row(&entries->list.items[index])->call_count;
}

/* Sums up one side's folded contexts, for each class in turn. */
static void json_folded(json_writer *json, const page_entries *entries, int side,
                        const page_data *data) {
    folded_class classes[MPD_HOT + 1] = {{0}};
    for (size_t i = 0; i < entries->list.count; i++) {
        const mpd_rank_row *row = entries->list.items[i].rows[side];
        if (!row || !is_folded(entries, i, data))
            continue;
        classes[row->main_class].contexts += row->contexts;
        classes[row->main_class].bytes += (double)row->bytes;
        classes[row->main_class].allocations += (double)row->allocations;
    }
    json_open_array(json, "folded");
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        json_open_object(json, NULL);
        json_number(json, "contexts", classes[i].contexts);
        json_real(json, "bytes", classes[i].bytes);
        json_real(json, "allocations", classes[i].allocations);
        json_close_object(json);
    }
    json_close_array(json);
}

/* Names are cut, so that the page stays small whatever they are. */
static void json_page_unattributed(json_writer *json, const unattributed_list *list) {
    enum {
        LISTED = 20
    };
    json_number(json, "unattributedBytes", list->bytes);
    json_number(json, "unattributedCount", list->rows.count);
    json_open_array(json, "unattributed");
    for (size_t i = 0; i < MPD_MIN(list->rows.count, LISTED); i++) {
        const mpd_unattributed *row = &list->rows.items[i];
        char plain[1024], source[2 * sizeof plain];
        snprintf(plain, sizeof plain, "%.500s%s%.500s", row->symbol, *row->symbol ? " in " : "",
                 row->module);
        mpd_escape(source, sizeof source, plain);
        json_open_object(json, NULL);
        json_text(json, "source", source);
        json_number(json, "bytes", row->bytes);
        json_close_object(json);
    }
    json_close_array(json);
}

static void json_sides(json_writer *json, const page_entries *entries, const page_data *data,
                       const page_options *options) {
    json_open_array(json, "sides");
    for (int side = 0; side < entries->side_count; side++) {
        const mpd_summary *summary = &entries->sides[side]->summary;
        const unattributed_list *unattributed = &entries->sides[side]->unattributed;
        json_open_object(json, NULL);
        json_text(json, "title", side == SIDE_NEW ? options->title : options->base_title);
        json_number(
            json, "profileBytes",
            mpd_add_saturating(summary->fields[MPD_SUMMARY_TOTAL_BYTES], unattributed->all_bytes));
        json_page_unattributed(json, unattributed);
        json_folded(json, entries, side, data);
        json_close_object(json);
    }
    json_close_array(json);
}

static void json_thresholds(json_writer *json, const mpd_thresholds *thresholds) {
    json_open_object(json, "thresholds");
    json_real(json, "coldDensity", thresholds->cold_density);
    json_number(json, "coldLifetime", thresholds->cold_lifetime);
    json_number(json, "hotDensity", thresholds->hot_density);
    json_bool(json, "useHotHints", thresholds->use_hot_hints);
    json_close_object(json);
}

static void explain_folding(const page_entries *entries, const page_data *data) {
    uint64_t folded = 0;
    for (size_t i = 0; i < entries->list.count; i++)
        folded += is_folded(entries, i, data);
    if (folded)
        note("the page has %s smaller context%s only in its totals; filters such as --cold and "
             "--focus make room for them",
             human_count(folded).text, plural(folded));
}

static int write_entries(FILE *stream, const page_entries *entries, const page_options *options) {
    page_data data;
    bool is_packed = pack_page_data(&data, entries, options->max_contexts);
    char *packed = is_packed ? to_base64(data.bytes, data.size) : NULL;
    free(data.bytes);
    if (!packed)
        return fail_out_of_memory();

    json_writer json = {.stream = stream};
    fputs((const char *)page_head, stream);
    json_open_object(&json, NULL);
    json_sides(&json, entries, &data, options);
    json_bool(&json, "isFiltered", options->is_filtered);
    json_thresholds(&json, &entries->sides[SIDE_NEW]->thresholds);
    json_number(&json, "shortLivedMs", SHORT_LIVED_MS);
    json_text(&json, "packed", packed);
    json_close_object(&json);
    fputs((const char *)page_tail, stream);
    free(packed);
    explain_folding(entries, &data);
    return EXIT_OK;
}

int write_page(FILE *stream, const view *from, const page_options *options) {
    page_entries entries;
    int status = page_entries_make(&entries, from, options->base, options->classes);
    if (status == EXIT_OK)
        status = write_entries(stream, &entries, options);
    page_entries_free(&entries);
    return status;
}
