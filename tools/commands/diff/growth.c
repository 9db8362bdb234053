#include "tools/commands/diff/growth.h"

#include "base/arithmetic.h"
#include "base/buffer.h"
#include "base/intern.h"
#include "base/sort.h"
#include "tools/view/comparison.h"
#include "tools/view/place.h"

#include <math.h>

/* The sites of one function name on one line. They may be the instances of a template, or one call
 * before and after an edit that changed its column or its function's parameters. */
typedef struct grown_line {
    const view *from;
    const mpd_frame *site;
    uint64_t before, after;
    size_t serial;
} grown_line;

/* Growth from nothing is infinite, so it exceeds any limit. */
static double growth_percent(uint64_t before, uint64_t after) {
    if (before == after)
        return 0;
    double change = after > before ? (double)(after - before) : -(double)(before - after);
    return before ? change * 100 / (double)before : (double)INFINITY;
}

/* The option is a float, so a growth that equals it must be rounded likewise. */
static bool exceeds_limit(const growth *self, uint64_t before, uint64_t after) {
    return (float)growth_percent(before, after) > self->max_percent;
}

static bool has_passed(const growth *self) {
    return !exceeds_limit(self, self->old_total, self->new_total);
}

static int rank_sites(const view *side, const view_settings *settings, mpd_ranking **out) {
    mpd_rank_options options = view_rank_options(side, settings);
    options.grouping = MPD_GROUP_SITES;
    mpd_error err;
    return mpd_profile_rank(side->profile, &options, out, &err) == MPD_OK ? EXIT_OK
                                                                          : fail_with(&err);
}

static bool add_change(growth *self, mpd_intern *spellings, const mpd_change *change) {
    const view *from = change->after ? self->after : self->before;
    const mpd_frame *site = change->after ? &change->after->site : &change->before->site;
    place_text place;
    if (!spell_place(&place, profile_with_places(from, site->function), site, MPD_GROUP_SITES))
        return false;
    drop_column(&place);
    mpd_buffer text = {0};
    mpd_put(&text, place.text, strlen(place.text) + 1);
    mpd_put_text(&text, glossary_label(from->glossary, site->function));
    uint32_t number = text.failed ? MPD_NONE : mpd_intern_add(spellings, text.items, text.count);
    free(text.items);
    if (number == MPD_NONE || (number == self->lines.count &&
                               !mpd_vec_push(&self->lines, (grown_line){from, site, 0, 0, number})))
        return false;
    grown_line *line = &self->lines.items[number];
    if (change->before)
        line->before =
            mpd_add_saturating(line->before, mpd_rank_row_sum(change->before, from->figure));
    if (change->after)
        line->after =
            mpd_add_saturating(line->after, mpd_rank_row_sum(change->after, from->figure));
    return true;
}

static int greatest_first(const void *left, const void *right) {
    const grown_line *a = left, *b = right;
    int order = MPD_ORDER(b->after - b->before, a->after - a->before);
    return order ? order : MPD_ORDER(a->serial, b->serial);
}

static int find_lines(growth *self) {
    mpd_diff_options options = MPD_DIFF_OPTIONS_INIT;
    options.order = self->after->figure;
    options.join_instances = true;
    options.pair_moved = !same_build(self->before->profile, self->after->profile);
    mpd_error err;
    if (mpd_ranking_compare(self->old_sites, self->new_sites, &options, &self->diff, &err) !=
        MPD_OK)
        return fail_with(&err);
    mpd_intern spellings = {0};
    bool done = true;
    const mpd_change *change;
    for (size_t i = 0; done && (change = mpd_diff_change(self->diff, i)); i++)
        done = add_change(self, &spellings, change);
    mpd_intern_free(&spellings);
    size_t kept = 0;
    for (size_t i = 0; i < self->lines.count; i++) {
        if (self->lines.items[i].after > self->lines.items[i].before)
            self->lines.items[kept++] = self->lines.items[i];
    }
    self->lines.count = kept;
    mpd_sort(self->lines.items, kept, sizeof(grown_line), greatest_first);
    return done ? EXIT_OK : fail_out_of_memory();
}

static bool is_empty(const view *side, const mpd_ranking *sites) {
    return !mpd_ranking_total(sites)->contexts && !side->unattributed.rows.count;
}

#define CANNOT_JUDGE "--max-growth cannot be judged: "

static int check_totals(const growth *self) {
    const view *before = self->before, *after = self->after;
    mpd_rank_order figure = after->figure;
    bool is_count = figure == MPD_BY_ALLOCATIONS;
    if (!after->summary.fields[is_count ? MPD_SUMMARY_ALLOCATIONS : MPD_SUMMARY_TOTAL_BYTES] &&
        !after->unattributed.all_bytes)
        return fail(CANNOT_JUDGE "%s holds no %s at all", after->name,
                    is_count ? "allocations" : "allocated bytes");
    if (is_empty(before, self->old_sites) && is_empty(after, self->new_sites))
        return fail(CANNOT_JUDGE "nothing in either profile passes the filters");
    if (is_estimate(before->profile, figure) != is_estimate(after->profile, figure))
        return fail(CANNOT_JUDGE "the %s of %s are an estimate, and those of the other profile "
                                 "were measured; make both profiles in the same way",
                    names_of_figure(figure)->noun,
                    is_estimate(before->profile, figure) ? before->name : after->name);
    if (is_usage(figure) && has_passed(self) &&
        exceeds_limit(self, before->unattributed.bytes, after->unattributed.bytes))
        return fail(CANNOT_JUDGE "code without debug info allocated %s instead of %s, and its %s "
                                 "are unknown; 'mpdata record' measures them",
                    human_bytes(after->unattributed.bytes).text,
                    human_bytes(before->unattributed.bytes).text, names_of_figure(figure)->noun);
    if (is_empty(after, self->new_sites))
        warn("nothing in %s passes the filters; check that they still name its code", after->name);
    else if (figure == MPD_BY_PEAK && !self->old_total && !self->new_total)
        warn("what passes the filters holds nothing at the program's peak in either profile, so "
             "this gate cannot see it grow; use --by bytes for it");
    return EXIT_OK;
}

int growth_measure(growth *self, const view_settings *settings) {
    int status = rank_sites(self->before, settings, &self->old_sites);
    if (status == EXIT_OK)
        status = rank_sites(self->after, settings, &self->new_sites);
    if (status != EXIT_OK)
        return status;
    self->old_total = view_total(self->before, self->old_sites);
    self->new_total = view_total(self->after, self->new_sites);
    status = check_totals(self);
    return status == EXIT_OK ? find_lines(self) : status;
}

void growth_free(growth *self) {
    free(self->lines.items);
    mpd_diff_free(self->diff);
    mpd_ranking_free(self->old_sites);
    mpd_ranking_free(self->new_sites);
}

/* With enough digits that a growth over the limit never reads as equal to it. */
static short_text percent_text(const growth *self) {
    short_text result = {"from nothing"};
    double percent = growth_percent(self->old_total, self->new_total);
    for (int digits = 1; isfinite(percent) && digits <= 9; digits++) {
        snprintf(result.text, sizeof result.text, "%+.*f%%", digits, percent);
        if (has_passed(self) || strtof(result.text, NULL) > self->max_percent)
            break;
    }
    return result;
}

static size_t listed_count(const growth *self, size_t limit) {
    return limit ? MPD_MIN(limit, self->lines.count) : self->lines.count;
}

static uint64_t unattributed_part(const view *side, const mpd_ranking *sites) {
    return view_total(side, sites) - mpd_rank_row_sum(mpd_ranking_total(sites), side->figure);
}

/* This growth counts for the gate, but belongs to no line. */
static void print_unattributed_growth(line_printer *line, const growth *self) {
    unit_fn *unit = unit_of_figure(self->after->figure);
    uint64_t before = unattributed_part(self->before, self->old_sites);
    uint64_t after = unattributed_part(self->after, self->new_sites);
    if (after <= before)
        return;
    line_format(line, STYLE_PLAIN, "Unattributed code, which has no lines, grew from %s to %s.",
                unit(before).text, unit(after).text);
    line_end(line);
}

void print_growth(row_printer printer, const growth *self, size_t limit) {
    mpd_rank_order figure = self->after->figure;
    unit_fn *unit = unit_of_figure(figure);
    line_printer *line = &printer.line;
    printer.grouping = MPD_GROUP_SITES;
    printer.omits_columns = true;
    size_t count = self->lines.count, listed = listed_count(self, limit);
    line_end(line);
    line_format(line, has_passed(self) ? STYLE_BOLD : STYLE_RED, "Growth of %s%s: %s",
                is_estimate(self->after->profile, figure) ? "estimated " : "",
                names_of_figure(figure)->noun, percent_text(self).text);
    line_format(line, STYLE_PLAIN, ", %s the limit of %g%%", has_passed(self) ? "within" : "over",
                (double)self->max_percent);
    line_end(line);
    print_unattributed_growth(line, self);
    line_format(line, STYLE_BOLD, "Grew: %s line%s", human_count(count).text, plural(count));
    if (listed < count)
        line_format(line, STYLE_PLAIN, ", the largest %s listed", human_count(listed).text);
    line_end(line);
    if (count == 0)
        return;
    line_format(line, STYLE_FAINT, "%9s %9s %10s  %s", "OLD", "NEW", "CHANGE", "ALLOCATED BY");
    line_end(line);
    for (size_t i = 0; i < listed; i++) {
        const grown_line *each = &self->lines.items[i];
        line_format(line, STYLE_PLAIN, "%9s %9s %10s  ", unit(each->before).text,
                    unit(each->after).text, human_change(each->before, each->after, unit).text);
        print_site(&printer, each->from, each->site);
    }
}

void json_growth(json_writer *json, const growth *self, size_t limit) {
    json_open_object(json, "growth");
    json_number(json, "old", self->old_total);
    json_number(json, "new", self->new_total);
    json_real(json, "percent", growth_percent(self->old_total, self->new_total));
    json_bool(json, "passed", has_passed(self));
    json_number(json, "row_count", self->lines.count);
    json_open_array(json, "rows");
    for (size_t i = 0; i < listed_count(self, limit); i++) {
        const grown_line *each = &self->lines.items[i];
        glossary *names = each->from->glossary;
        uint64_t function = each->site->function;
        json_open_object(json, NULL);
        json_number(json, "old", each->before);
        json_number(json, "new", each->after);
        json_text(json, "function", glossary_label(names, function));
        names->out_of_memory |= !json_place(json, profile_with_places(each->from, function),
                                            each->site, MPD_GROUP_SITES);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

int judge_growth(const growth *self) {
    if (has_passed(self))
        return EXIT_OK;
    mpd_rank_order figure = self->after->figure;
    unit_fn *unit = unit_of_figure(figure);
    fail("%s%s grew from %s to %s (%s), which is more than --max-growth %g allows",
         is_estimate(self->after->profile, figure) ? "estimated " : "",
         names_of_figure(figure)->noun, unit(self->old_total).text, unit(self->new_total).text,
         percent_text(self).text, (double)self->max_percent);
    return EXIT_GATE;
}
