#include "tools/commands/diff/heap.h"

#include "tools/cli/output.h"
#include "tools/commands/diff/growth.h"
#include "tools/view/comparison.h"
#include "tools/view/differences.h"
#include "tools/view/unattributed_changes.h"

#include <assert.h>
#include <string.h>

enum {
    FIGURE_COLUMNS = 32,
    CLASS_COLUMNS = sizeof "warm -> cold  " - 1
};

#define TOTAL_COLUMNS "%-12s %13s %13s %12s"

/* There is a section for each kind of change. That of the unchanged has only those that moved. */
static const struct {
    const char *key, *title;
} sections[] = {{"changed_class", "Changed class"},
                {"appeared", "Appeared"},
                {"vanished", "Vanished"},
                {"changed_bytes", "Changed in "},
                {"moved", "Only moved"}};

typedef struct comparison {
    const diff_settings *settings;
    view before, after;
    mpd_diff *diff;   /* as the compiler pairs contexts */
    mpd_diff *edited; /* with moved rows paired; the same as `diff` if nothing can have moved */
    unattributed_changes unattributed;
    growth growth;    /* measured only for --max-growth */
    uint32_t classes; /* as in mpd_rank_options */
} comparison;

static bool has_classes(const comparison *self) {
    return self->before.has_classes && self->after.has_classes;
}

static bool gates_growth(const comparison *self) {
    return self->settings->max_growth >= 0;
}

/* Walks the changes of some kinds. */
typedef struct change_walk {
    const comparison *comparison;
    const mpd_diff *diff;
    uint32_t kinds; /* bit N admits mpd_change_kind N */
    bool moved_only;
    size_t index;
} change_walk;

static change_walk exact_changes(const comparison *self, mpd_change_kind kind) {
    return (change_walk){self, self->diff, 1U << kind, false, 0};
}

static change_walk text_section(const comparison *self, mpd_change_kind kind) {
    return (change_walk){self, self->edited, 1U << kind, kind == MPD_UNCHANGED, 0};
}

static change_walk all_moves(const comparison *self) {
    return (change_walk){self, self->edited, UINT32_MAX, true, 0};
}

static const mpd_rank_row *latest_row(const mpd_change *change) {
    const mpd_rank_row *row = change->after ? change->after : change->before;
    assert(row);
    return row;
}

static const view *latest_view(const comparison *self, const mpd_change *change) {
    return change->after ? &self->after : &self->before;
}

static const mpd_change *next_change(change_walk *walk) {
    const mpd_change *change;
    while ((change = mpd_diff_change(walk->diff, walk->index++))) {
        if (walk->kinds >> change->kind & 1 && (change->moved || !walk->moved_only))
            break;
    }
    return change;
}

static uint64_t count_changes(change_walk walk) {
    uint64_t count = 0;
    for (mpd_change_kind kind = 0; kind <= MPD_UNCHANGED; kind++) {
        if (walk.kinds >> kind & 1)
            count += mpd_diff_count(walk.diff, kind, true) +
                     (walk.moved_only ? 0 : mpd_diff_count(walk.diff, kind, false));
    }
    return count;
}

static uint64_t listed_count(const comparison *self, uint64_t count) {
    uint32_t limit = self->settings->table.limit;
    return limit && limit < count ? limit : count;
}

/* Rounded down, so that it reads 100% only if the two agree, and never overstates a gate. */
static double overlap_percent(const mpd_diff *diff) {
    double tenths = mpd_diff_cold_overlap(diff) * 1000;
    return (double)(uint32_t)(tenths + 1e-10) / 10;
}

static void print_total(line_printer *line, const char *label, uint64_t before, uint64_t after,
                        short_text (*unit)(uint64_t)) {
    line_format(line, STYLE_PLAIN, TOTAL_COLUMNS, label, unit(before).text, unit(after).text,
                human_change(before, after, unit).text);
    line_end(line);
}

static short_text usage_text(const view *side, mpd_rank_order figure) {
    short_text text = {"unknown"};
    if (knows_figure(side->profile, figure))
        snprintf(text.text, sizeof text.text, "%s%.20s",
                 is_estimate(side->profile, figure) ? "est. " : "",
                 human_bytes(mpd_rank_row_sum(mpd_ranking_total(side->ranking), figure)).text);
    return text;
}

static void print_usage_totals(line_printer *line, const comparison *self) {
    static const char *const labels[] = {"Peak bytes", "Live bytes", "Held bytes"};
    const view *before = &self->before, *after = &self->after;
    for (mpd_rank_order figure = MPD_BY_PEAK; figure <= MPD_BY_HELD; figure++) {
        int known = knows_figure(before->profile, figure) + knows_figure(after->profile, figure);
        if (known == 0)
            continue;
        short_text change =
            human_change(mpd_rank_row_sum(mpd_ranking_total(before->ranking), figure),
                         mpd_rank_row_sum(mpd_ranking_total(after->ranking), figure), human_bytes);
        line_format(line, STYLE_PLAIN, TOTAL_COLUMNS, labels[figure - MPD_BY_PEAK],
                    usage_text(before, figure).text, usage_text(after, figure).text,
                    known == 2 ? change.text : "unknown");
        line_end(line);
    }
}

static void print_classes(line_printer *line, const mpd_change *change) {
    const mpd_rank_row *before = change->before, *latest = latest_row(change);
    size_t end = line->column + CLASS_COLUMNS;
    if (before && change->kind == MPD_CHANGED_CLASS) {
        line_put(line, class_style(before->main_class), mpd_class_name(before->main_class));
        line_put(line, STYLE_PLAIN, " -> ");
    }
    line_put(line, class_style(latest->main_class), mpd_class_name(latest->main_class));
    line_format(line, STYLE_PLAIN, "%*s", (int)(end - line->column), "");
}

static void print_change(row_printer *printer, const comparison *self, const mpd_change *change) {
    mpd_rank_order figure = self->after.figure;
    unit_fn *unit = unit_of_figure(figure);
    uint64_t before = change->before ? mpd_rank_row_sum(change->before, figure) : 0;
    uint64_t after = change->after ? mpd_rank_row_sum(change->after, figure) : 0;
    line_format(&printer->line, STYLE_PLAIN, "%9s %9s %10s  ",
                change->before ? unit(before).text : "-", change->after ? unit(after).text : "-",
                human_change(before, after, unit).text);
    if (has_classes(self))
        print_classes(&printer->line, change);
    print_row_source(printer, latest_view(self, change), latest_row(change));
    if (change->moved)
        print_move(printer, &self->before, &self->after, change);
}

static bool find_lookalikes(lookalikes *found, row_printer printer, const comparison *self) {
    printer.line.column = FIGURE_COLUMNS + (has_classes(self) ? CLASS_COLUMNS : 0);
    if (printer.grouping == MPD_GROUP_TYPES)
        return true;
    for (mpd_change_kind kind = MPD_APPEARED; kind <= MPD_VANISHED; kind++) {
        change_walk walk = text_section(self, kind);
        uint64_t listed = listed_count(self, count_changes(walk));
        for (const mpd_change *change; listed-- > 0 && (change = next_change(&walk));) {
            if (!lookalikes_add(found, printer, latest_view(self, change), change))
                return false;
        }
    }
    return lookalikes_settle(found);
}

static void print_section(row_printer *printer, const comparison *self, const lookalikes *alike,
                          mpd_change_kind kind) {
    line_printer *line = &printer->line;
    change_walk walk = text_section(self, kind);
    uint64_t count = count_changes(walk), listed = listed_count(self, count);
    if (count == 0 && (kind == MPD_UNCHANGED || (kind == MPD_CHANGED_CLASS && !has_classes(self))))
        return;
    const char *rows = grouping_key(printer->grouping);
    mpd_rank_order figure = self->after.figure;
    const char *noun = figure == MPD_BY_BYTES ? "bytes" : names_of_figure(figure)->noun;
    line_end(line);
    line_format(line, STYLE_BOLD, "%s%s: %s %.*s", sections[kind].title,
                kind == MPD_CHANGED_BYTES ? noun : "", human_count(count).text,
                (int)strlen(rows) - (count == 1), rows);
    if (listed < count)
        line_format(line, STYLE_PLAIN, ", the largest %s listed", human_count(listed).text);
    line_end(line);
    if (count == 0)
        return;
    line_format(line, STYLE_FAINT, "%9s %9s %10s  %-*s%s", "OLD", "NEW", "CHANGE",
                has_classes(self) ? CLASS_COLUMNS : 0, has_classes(self) ? "CLASS" : "",
                printer->grouping == MPD_GROUP_TYPES ? "TYPE" : "ALLOCATED BY");
    line_end(line);
    for (const mpd_change *change; listed-- > 0 && (change = next_change(&walk));) {
        print_change(printer, self, change);
        print_distinctions(alike, printer, change);
    }
}

static void print_overlap(line_printer *line, const comparison *self) {
    const mpd_rank_row *before = mpd_ranking_total(self->before.ranking);
    const mpd_rank_row *after = mpd_ranking_total(self->after.ranking);
    line_format(line, STYLE_BOLD, "Cold overlap: %.1f%%", overlap_percent(self->diff));
    if (!before->cold_bytes && !after->cold_bytes)
        line_put(line, STYLE_PLAIN, " (neither has cold bytes)");
    if (overlap_percent(self->edited) != overlap_percent(self->diff))
        line_format(line, STYLE_PLAIN, " (%.1f%% if moved lines are paired)",
                    overlap_percent(self->edited));
    line_end(line);
    line_end(line);
}

static void print_totals(line_printer *line, const comparison *self) {
    const mpd_rank_row *before = mpd_ranking_total(self->before.ranking);
    const mpd_rank_row *after = mpd_ranking_total(self->after.ranking);
    line_format(line, STYLE_FAINT, TOTAL_COLUMNS, "", "OLD", "NEW", "CHANGE");
    line_end(line);
    print_total(line, "Bytes", before->bytes, after->bytes, human_bytes);
    if (has_classes(self))
        print_total(line, "Cold bytes", before->cold_bytes, after->cold_bytes, human_bytes);
    print_usage_totals(line, self);
    print_total(line, "Allocations", before->allocations, after->allocations, human_count);
    print_total(line, "Contexts", before->contexts, after->contexts, human_count);
    if (self->before.unattributed.bytes || self->after.unattributed.bytes)
        print_total(line, "Unattributed", self->before.unattributed.bytes,
                    self->after.unattributed.bytes, human_bytes);
}

static void print_text(FILE *stream, const comparison *self) {
    row_printer printer = row_printer_for(stream, &self->settings->table, &self->settings->view);
    line_printer *line = &printer.line;
    mpd_rank_order figure = self->after.figure;
    if (has_classes(self))
        print_overlap(line, self);
    print_totals(line, self);
    if (figure != MPD_BY_BYTES) {
        line_end(line);
        bool has_estimate =
            is_estimate(self->before.profile, figure) || is_estimate(self->after.profile, figure);
        line_format(line, STYLE_PLAIN, "The rows below show %s%s.",
                    has_estimate ? "estimated " : "", names_of_figure(figure)->noun);
        line_end(line);
    }
    lookalikes alike = {0};
    bool found = find_lookalikes(&alike, printer, self);
    self->after.glossary->out_of_memory |= !found;
    for (int kind = 0; found && kind <= MPD_UNCHANGED; kind++)
        print_section(&printer, self, &alike, (mpd_change_kind)kind);
    lookalikes_free(&alike);
    if (figure == MPD_BY_BYTES)
        print_unattributed_changes(line, &self->unattributed, self->settings->table.limit);
    print_row_footnote(&printer);
    if (gates_growth(self))
        print_growth(printer, &self->growth, self->settings->table.limit);
}

static void json_side(json_writer *json, const char *key, const view *side,
                      const mpd_rank_row *row) {
    if (!row) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    json_row_class(json, side, row);
    json_row_figures(json, side, row);
    json_close_object(json);
}

static void json_total(json_writer *json, const char *key, const view *side) {
    json_open_object(json, key);
    json_row_figures(json, side, mpd_ranking_total(side->ranking));
    json_certainty(json, side->profile);
    json_close_object(json);
}

static void json_section(json_writer *json, const char *key, change_walk walk) {
    const comparison *self = walk.comparison;
    mpd_grouping grouping = (mpd_grouping)self->settings->table.grouping;
    uint64_t count = count_changes(walk), listed = listed_count(self, count);
    json_open_object(json, key);
    json_number(json, "row_count", count);
    json_open_array(json, "rows");
    for (const mpd_change *change; listed-- > 0 && (change = next_change(&walk));) {
        json_open_object(json, NULL);
        json_side(json, "old", &self->before, change->before);
        json_side(json, "new", &self->after, change->after);
        json_row_source(json, latest_view(self, change), latest_row(change), grouping);
        if (change->moved) {
            json_open_object(json, "moved_from");
            json_row_source(json, &self->before, change->before, grouping);
            json_close_object(json);
        }
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void print_json(FILE *stream, const comparison *self) {
    json_writer json = {.stream = stream};
    json_open_object(&json, NULL);
    json_text(&json, "group", grouping_key((mpd_grouping)self->settings->table.grouping));
    json_real(&json, "cold_overlap_percent", mpd_diff_cold_overlap(self->diff) * 100);
    json_text(&json, "by", names_of_figure(self->after.figure)->word);
    json_total(&json, "old", &self->before);
    json_total(&json, "new", &self->after);
    for (int kind = 0; kind < MPD_UNCHANGED; kind++)
        json_section(&json, sections[kind].key, exact_changes(self, (mpd_change_kind)kind));
    json_unattributed_changes(&json, &self->unattributed, self->settings->table.limit);
    json_number(&json, "unchanged_count", count_changes(exact_changes(self, MPD_UNCHANGED)));
    if (count_changes(all_moves(self)))
        json_section(&json, sections[MPD_UNCHANGED].key, all_moves(self));
    if (gates_growth(self))
        json_growth(&json, &self->growth, self->settings->table.limit);
    json_close_object(&json);
    fputc('\n', stream);
}

static int pair_rows(comparison *self) {
    const mpd_ranking *before = self->before.ranking, *after = self->after.ranking;
    mpd_diff_options options = MPD_DIFF_OPTIONS_INIT;
    options.limit = self->settings->table.limit;
    options.classes = self->classes;
    options.order = self->after.figure;
    options.join_instances = joins_instances(&self->settings->table, &self->settings->view);
    mpd_error err;
    if (mpd_ranking_compare(before, after, &options, &self->diff, &err) != MPD_OK)
        return fail_with(&err);
    self->edited = self->diff;
    /* Moved rows look as if they vanished and appeared, unless something left them uncounted. */
    bool may_have_moved = self->classes || is_usage(options.order) ||
                          self->settings->table.grouping != MPD_GROUP_CONTEXTS ||
                          (mpd_diff_count(self->diff, MPD_APPEARED, false) &&
                           mpd_diff_count(self->diff, MPD_VANISHED, false));
    options.pair_moved = true;
    if (may_have_moved && !same_build(self->before.profile, self->after.profile) &&
        mpd_ranking_compare(before, after, &options, &self->edited, &err) != MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}

/* Fails if the profile lacks something that the options ask about. */
static int check_side(view *side, const diff_settings *settings) {
    int status = view_choose_figure(side, summed_figure(settings->by));
    if (status == EXIT_OK && was_given("min-overlap"))
        status = require_access_counts(side->profile, side->name, "--min-overlap");
    return status;
}

static int compare(comparison *self, const text_list *paths, glossary *names) {
    const view_settings *settings = &self->settings->view;
    mpd_grouping grouping = (mpd_grouping)self->settings->table.grouping;
    self->before.name = paths->items[0];
    int status = view_attach(&self->before, self->before.owned_profile, settings, names);
    if (status == EXIT_OK)
        status = view_open(&self->after, paths->items[1], settings, names);
    if (status == EXIT_OK)
        status = check_side(&self->before, self->settings);
    if (status == EXIT_OK)
        status = check_side(&self->after, self->settings);
    /* With a limit on the rankings, the contexts are compared part by part. */
    size_t limit = self->settings->table.limit;
    if (status == EXIT_OK)
        status = rank_for_comparison(&self->before, settings, grouping, limit, &self->classes);
    if (status == EXIT_OK)
        status = rank_for_comparison(&self->after, settings, grouping, limit, &self->classes);
    if (status == EXIT_OK && gates_growth(self))
        status = growth_measure(&self->growth, settings);
    if (status != EXIT_OK)
        return status;
    if (has_classes(self) &&
        !mpd_thresholds_equal(&self->before.thresholds, &self->after.thresholds))
        warn("the two were merged with different thresholds, and each is judged by its own; "
             "threshold options apply to both");
    if (!unattributed_changes_find(&self->unattributed, &self->before.unattributed,
                                   &self->after.unattributed))
        return fail_out_of_memory();
    return pair_rows(self);
}

static int judge_overlap(const comparison *self) {
    float least = self->settings->min_overlap;
    /* The option is a float, so an overlap that equals it must be rounded likewise. */
    if (!has_classes(self) || (float)(mpd_diff_cold_overlap(self->diff) * 100) >= least)
        return EXIT_OK;
    fail("the cold overlap of %.1f%% is below --min-overlap %g", overlap_percent(self->diff),
         (double)least);
    return EXIT_GATE;
}

static int report(const comparison *self, const glossary *names) {
    const diff_settings *settings = self->settings;
    mpd_output *output;
    int status = open_output(&output, settings->table.output, false);
    if (status != EXIT_OK)
        return status;
    if (settings->table.format == TABLE_JSON)
        print_json(mpd_output_stream(output), self);
    else
        print_text(mpd_output_stream(output), self);
    status = close_view_output(output, names, EXIT_OK);
    if (status != EXIT_OK)
        return status;
    explain_missing_names(names);
    status = judge_overlap(self);
    return gates_growth(self) && judge_growth(&self->growth) != EXIT_OK ? EXIT_GATE : status;
}

int compare_heaps(const diff_settings *settings, const text_list *operands, mpd_profile *before) {
    warn_of_idle_options(&sample_overlap_options, "sample", "heap data");
    glossary names;
    comparison self = {.settings = settings, .before.owned_profile = before};
    self.growth =
        (growth){.before = &self.before, .after = &self.after, .max_percent = settings->max_growth};
    int status = glossary_start(&names, &settings->view.frames);
    if (status == EXIT_OK)
        status = compare(&self, operands, &names);
    if (status == EXIT_OK)
        status = report(&self, &names);
    if (self.edited != self.diff)
        mpd_diff_free(self.edited);
    mpd_diff_free(self.diff);
    growth_free(&self.growth);
    free(self.unattributed.list.items);
    view_free(&self.before);
    view_free(&self.after);
    glossary_free(&names);
    return status;
}
