#include "tools/view/unattributed.h"

#include "base/arithmetic.h"
#include "base/sort.h"
#include "tools/text/units.h"
#include "tools/view/names.h"

#include <string.h>

int compare_unattributed_names(const void *left, const void *right) {
    const mpd_unattributed *a = left, *b = right;
    int order = strcmp(a->module, b->module);
    return order ? order : strcmp(a->symbol, b->symbol);
}

static int compare_sizes(const void *left, const void *right) {
    const mpd_unattributed *a = left, *b = right;
    return a->bytes != b->bytes ? MPD_ORDER(b->bytes, a->bytes) : compare_unattributed_names(a, b);
}

static bool passes(glossary *names, const mpd_unattributed *row, const char *label) {
    if (!names)
        return true;
    uint32_t marks = glossary_pattern_marks(
        names, &(mpd_function){.name = row->symbol, .file = row->module}, label);
    return !(marks & MPD_MARK_IGNORED) &&
           (!names->settings->focus.count || marks & MPD_MARK_FOCUSED);
}

/* Overloads have one short name. */
static void join_namesakes(unattributed_list *list) {
    mpd_unattributed *rows = list->rows.items;
    mpd_sort(rows, list->rows.count, sizeof *rows, compare_unattributed_names);
    size_t kept = 0;
    for (size_t i = 0; i < list->rows.count; i++) {
        if (kept == 0 || compare_unattributed_names(&rows[kept - 1], &rows[i]) != 0) {
            rows[kept++] = rows[i];
            continue;
        }
        mpd_unattributed *sum = &rows[kept - 1];
        sum->bytes = mpd_add_saturating(sum->bytes, rows[i].bytes);
        sum->allocations = mpd_add_saturating(sum->allocations, rows[i].allocations);
        free((char *)rows[i].symbol);
    }
    list->rows.count = kept;
    mpd_sort(rows, kept, sizeof *rows, compare_sizes);
}

int unattributed_list_make(unattributed_list *list, const mpd_profile *profile, glossary *names) {
    const mpd_unattributed *rows = NULL;
    size_t count = 0;
    mpd_error err;
    if (mpd_profile_unattributed(profile, &rows, &count, &err) != MPD_OK)
        return fail_with(&err);
    if (!mpd_vec_reserve(&list->rows, count))
        return fail_out_of_memory();
    mpd_name_form form = names && names->settings->full_names ? MPD_NAME_FULL : MPD_NAME_SHORT;
    for (size_t i = 0; i < count; i++) {
        char *label = NULL;
        if (mpd_demangle(rows[i].symbol, form, &label, &err) != MPD_OK)
            return fail_with(&err);
        list->all_bytes = mpd_add_saturating(list->all_bytes, rows[i].bytes);
        if (!passes(names, &rows[i], label)) {
            free(label);
            continue;
        }
        list->bytes = mpd_add_saturating(list->bytes, rows[i].bytes);
        list->rows.items[list->rows.count] = rows[i];
        list->rows.items[list->rows.count++].symbol = label;
    }
    join_namesakes(list);
    return EXIT_OK;
}

void unattributed_list_clear(unattributed_list *list) {
    for (size_t i = 0; i < list->rows.count; i++)
        free((char *)list->rows.items[i].symbol);
    free(list->rows.items);
    *list = (unattributed_list){.all_bytes = list->all_bytes};
}

void print_unattributed_source(line_printer *line, const mpd_unattributed *row) {
    if (*row->symbol) {
        line_put_name(line, STYLE_BOLD, row->symbol, text_columns(row->module) + sizeof " in");
        line_put(line, STYLE_PLAIN, " in ");
    }
    line_put(line, STYLE_PLAIN, row->module);
}

static size_t listed_count(const unattributed_list *list, size_t limit) {
    return limit ? MPD_MIN(limit, list->rows.count) : list->rows.count;
}

void print_unattributed(line_printer *line, const unattributed_list *list, uint64_t whole,
                        size_t limit) {
    size_t count = listed_count(list, limit);
    if (count == 0)
        return;
    line_end(line);
    line_format(line, STYLE_BOLD, "Unattributed: %s (%s)", human_bytes(list->bytes).text,
                human_percent(list->bytes, whole).text);
    line_put(line, STYLE_PLAIN, ", where no frame has debug info");
    line_end(line);
    for (size_t i = 0; i < count; i++) {
        const mpd_unattributed *row = &list->rows.items[i];
        line_format(line, STYLE_PLAIN, "%9s %6s %9s  ", human_bytes(row->bytes).text,
                    human_percent(row->bytes, whole).text, human_count(row->allocations).text);
        print_unattributed_source(line, row);
        line_end(line);
    }
    if (count == list->rows.count)
        return;
    line_format(line, STYLE_FAINT, "and %s more", human_count(list->rows.count - count).text);
    line_end(line);
}

void json_unattributed(json_writer *json, const unattributed_list *list, size_t limit) {
    json_number(json, "unattributed_bytes", list->bytes);
    json_open_array(json, "unattributed");
    for (size_t i = 0; i < listed_count(list, limit); i++) {
        const mpd_unattributed *row = &list->rows.items[i];
        json_open_object(json, NULL);
        json_text(json, "module", row->module);
        json_text(json, "symbol", *row->symbol ? row->symbol : NULL);
        json_number(json, "bytes", row->bytes);
        json_number(json, "allocations", row->allocations);
        json_close_object(json);
    }
    json_close_array(json);
}

void json_leaf(json_writer *json, const mpd_leaf *leaf) {
    json_text(json, "type", leaf->type);
    json_text(json, "allocator", leaf->allocator);
    json_bool(json, "cut_short", leaf->is_cut);
    if (!leaf->is_indirect) {
        json_text(json, "through", NULL);
        return;
    }
    json_open_object(json, "through");
    json_text(json, "module", leaf->module);
    json_text(json, "linkage_name", leaf->symbol);
    json_close_object(json);
}

void json_missing_frames(json_writer *json, const mpd_ranking *ranking, const mpd_rank_row *row) {
    json_open_array(json, "missing_frames");
    for (size_t position = 0, depth = 0; position <= row->call_count; position++) {
        const mpd_missing_frames *missing = mpd_ranking_missing_frames(ranking, row, position);
        if (missing) {
            json_open_object(json, NULL);
            json_number(json, "depth", depth);
            json_text(json, "module", missing->module);
            json_text(json, "linkage_name", *missing->symbol ? missing->symbol : NULL);
            json_close_object(json);
        }
        size_t frame_count = 0;
        if (position < row->call_count)
            mpd_ranking_call(ranking, row->calls[position], &frame_count);
        depth += frame_count;
    }
    json_close_array(json);
}

bool spell_leaf(leaf_text *out, const mpd_leaf *leaf, bool is_one_context) {
    char *label = NULL;
    int size = 0;
    out->text[0] = '\0';
    if (leaf->symbol && !(label = function_label(&(mpd_function){.name = leaf->symbol}, false)))
        return false;
    if (leaf->is_indirect)
        size = snprintf(out->text, sizeof out->text, "%sthrough %.250s%s%.150s",
                        is_one_context || leaf->module ? "" : "some ", label ? label : "",
                        label ? " in " : "", leaf->module ? leaf->module : "other code");
    if (leaf->is_cut)
        snprintf(out->text + size, sizeof out->text - (size_t)size, "%s%s cut short",
                 size ? ", " : "", is_one_context ? "stack" : "some stacks");
    free(label);
    return true;
}

bool spell_missing_frames(leaf_text *out, const mpd_missing_frames *missing) {
    char *label = function_label(&(mpd_function){.name = missing->symbol}, false);
    snprintf(out->text, sizeof out->text, "%.250s%s%.150s", label ? label : "",
             *missing->symbol ? " in " : "", missing->module);
    bool is_spelled = label != NULL;
    free(label);
    return is_spelled;
}

static bool is_named_by(const mpd_leaf *leaf, const mpd_missing_frames *missing) {
    return leaf->module && strcmp(leaf->module, missing->module) == 0 &&
           strcmp(leaf->symbol ? leaf->symbol : "", missing->symbol) == 0;
}

bool spell_stack_remark(leaf_text *out, const mpd_ranking *ranking, const mpd_rank_row *row) {
    if (!spell_leaf(out, &row->leaf, true))
        return false;
    for (size_t position = 0; position <= row->call_count; position++) {
        const mpd_missing_frames *missing = mpd_ranking_missing_frames(ranking, row, position);
        if (!missing || is_named_by(&row->leaf, missing))
            continue;
        leaf_text code;
        size_t size = strlen(out->text);
        bool is_spelled = spell_missing_frames(&code, missing);
        snprintf(out->text + size, sizeof out->text - size, "%sframes missing at %.420s",
                 size ? ", " : "", code.text);
        return is_spelled;
    }
    return true;
}
