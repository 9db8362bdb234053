#include "tools/commands/diff/heap.h"

#include "tools/cli/output.h"
#include "tools/text/units.h"
#include "tools/view/comparison.h"
#include "tools/view/differences.h"
#include "tools/view/unattributed_changes.h"

#include <assert.h>
#include <string.h>

enum {
    FIGURE_COLUMNS = 32,
    CLASS_COLUMNS = sizeof "warm -> cold  " - 1
};

/* There is a section for each kind of change. That of the unchanged has only those that moved. */
static const struct {
    const char *key, *title;
} sections[] = {{"changed_class", "Changed class"},
                {"appeared", "Appeared"},
                {"vanished", "Vanished"},
                {"changed_bytes", "Changed in bytes"},
                {"moved", "Only moved"}};

typedef struct comparison {
    const diff_settings *settings;
    view before, after;
    mpd_diff *diff;   /* as the compiler pairs contexts */
    mpd_diff *edited; /* with moved rows paired; the same as `diff` if nothing can have moved */
    unattributed_changes unattributed;
    uint32_t classes; /* as in mpd_rank_options */
} comparison;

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
    line_format(line, STYLE_PLAIN, "%-12s %12s %12s %12s", label, unit(before).text,
                unit(after).text, human_change(before, after, unit).text);
    line_end(line);
}

static void print_change(row_printer *printer, const comparison *self, const mpd_change *change) {
    const mpd_rank_row *before = change->before, *after = change->after;
    const mpd_rank_row *latest = latest_row(change);
    line_printer *line = &printer->line;
    line_format(
        line, STYLE_PLAIN, "%9s %9s %10s  ", before ? human_bytes(before->bytes).text : "-",
        after ? human_bytes(after->bytes).text : "-",
        human_change(before ? before->bytes : 0, after ? after->bytes : 0, human_bytes).text);
    size_t end = line->column + CLASS_COLUMNS;
    if (before && change->kind == MPD_CHANGED_CLASS) {
        line_put(line, class_style(before->main_class), mpd_class_name(before->main_class));
        line_put(line, STYLE_PLAIN, " -> ");
    }
    line_put(line, class_style(latest->main_class), mpd_class_name(latest->main_class));
    line_format(line, STYLE_PLAIN, "%*s", (int)(end - line->column), "");
    print_row_source(printer, latest_view(self, change), latest);
    if (change->moved)
        print_move(printer, &self->before, &self->after, change);
}

static bool find_lookalikes(lookalikes *found, row_printer printer, const comparison *self) {
    printer.line.column = FIGURE_COLUMNS + CLASS_COLUMNS;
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
    if (count == 0 && kind == MPD_UNCHANGED)
        return;
    const char *rows = grouping_key(printer->grouping);
    line_end(line);
    line_format(line, STYLE_BOLD, "%s: %s %.*s", sections[kind].title, human_count(count).text,
                (int)strlen(rows) - (count == 1), rows);
    if (listed < count)
        line_format(line, STYLE_PLAIN, ", the largest %s listed", human_count(listed).text);
    line_end(line);
    if (count == 0)
        return;
    line_format(line, STYLE_FAINT, "%9s %9s %10s  %-12s  %s", "OLD", "NEW", "CHANGE", "CLASS",
                printer->grouping == MPD_GROUP_TYPES ? "TYPE" : "ALLOCATED BY");
    line_end(line);
    for (const mpd_change *change; listed-- > 0 && (change = next_change(&walk));) {
        print_change(printer, self, change);
        print_distinctions(alike, printer, change);
    }
}

static void print_text(FILE *stream, const comparison *self) {
    row_printer printer = row_printer_for(stream, &self->settings->table, &self->settings->view);
    line_printer *line = &printer.line;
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
    line_format(line, STYLE_FAINT, "%-12s %12s %12s %12s", "", "OLD", "NEW", "CHANGE");
    line_end(line);
    print_total(line, "Bytes", before->bytes, after->bytes, human_bytes);
    print_total(line, "Cold bytes", before->cold_bytes, after->cold_bytes, human_bytes);
    print_total(line, "Allocations", before->allocations, after->allocations, human_count);
    print_total(line, "Contexts", before->contexts, after->contexts, human_count);
    if (self->before.unattributed.bytes || self->after.unattributed.bytes)
        print_total(line, "Unattributed", self->before.unattributed.bytes,
                    self->after.unattributed.bytes, human_bytes);
    lookalikes alike = {0};
    bool found = find_lookalikes(&alike, printer, self);
    self->after.glossary->out_of_memory |= !found;
    for (int kind = 0; found && kind <= MPD_UNCHANGED; kind++)
        print_section(&printer, self, &alike, (mpd_change_kind)kind);
    lookalikes_free(&alike);
    print_unattributed_changes(line, &self->unattributed, self->settings->table.limit);
    print_row_footnote(&printer);
}

static void json_side(json_writer *json, const char *key, const mpd_rank_row *row, bool classed) {
    if (!row) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    if (classed)
        json_text(json, "class", mpd_class_name(row->main_class));
    json_row_figures(json, row);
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
        json_side(json, "old", change->before, true);
        json_side(json, "new", change->after, true);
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
    json_side(&json, "old", mpd_ranking_total(self->before.ranking), false);
    json_side(&json, "new", mpd_ranking_total(self->after.ranking), false);
    for (int kind = 0; kind < MPD_UNCHANGED; kind++)
        json_section(&json, sections[kind].key, exact_changes(self, (mpd_change_kind)kind));
    json_unattributed_changes(&json, &self->unattributed, self->settings->table.limit);
    json_number(&json, "unchanged_count", count_changes(exact_changes(self, MPD_UNCHANGED)));
    if (count_changes(all_moves(self)))
        json_section(&json, sections[MPD_UNCHANGED].key, all_moves(self));
    json_close_object(&json);
    fputc('\n', stream);
}

static int pair_rows(comparison *self) {
    const mpd_ranking *before = self->before.ranking, *after = self->after.ranking;
    mpd_diff_options options = MPD_DIFF_OPTIONS_INIT;
    options.limit = self->settings->table.limit;
    options.classes = self->classes;
    mpd_error err;
    if (mpd_ranking_compare(before, after, &options, &self->diff, &err) != MPD_OK)
        return fail_with(&err);
    self->edited = self->diff;
    bool may_have_moved = self->classes || (mpd_diff_count(self->diff, MPD_APPEARED, false) &&
                                            mpd_diff_count(self->diff, MPD_VANISHED, false));
    options.pair_moved = true;
    if (may_have_moved && !same_build(self->before.profile, self->after.profile) &&
        mpd_ranking_compare(before, after, &options, &self->edited, &err) != MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}

static int compare(comparison *self, const text_list *paths, glossary *names) {
    const view_settings *settings = &self->settings->view;
    mpd_grouping grouping = (mpd_grouping)self->settings->table.grouping;
    int status = view_attach(&self->before, self->before.owned_profile, settings, names);
    if (status == EXIT_OK)
        status = view_open(&self->after, paths->items[1], settings, names);
    /* With a limit on the rankings, the contexts are compared part by part. */
    size_t limit = self->settings->table.limit;
    if (status == EXIT_OK)
        status = rank_for_comparison(&self->before, settings, grouping, limit, &self->classes);
    if (status == EXIT_OK)
        status = rank_for_comparison(&self->after, settings, grouping, limit, &self->classes);
    if (status != EXIT_OK)
        return status;
    if (!same_thresholds(&self->before.thresholds, &self->after.thresholds))
        warn("the two were merged with different thresholds, and each is judged by its own; "
             "threshold options apply to both");
    if (!unattributed_changes_find(&self->unattributed, &self->before.unattributed,
                                   &self->after.unattributed))
        return fail_out_of_memory();
    return pair_rows(self);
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
    /* The option is a float, so an overlap that equals it must be rounded likewise. */
    float percent = (float)(mpd_diff_cold_overlap(self->diff) * 100);
    if (percent >= settings->min_overlap)
        return EXIT_OK;
    fail("the cold overlap of %.1f%% is below --min-overlap %g", overlap_percent(self->diff),
         (double)settings->min_overlap);
    return EXIT_GATE;
}

int compare_heaps(const diff_settings *settings, const text_list *operands, mpd_profile *before) {
    warn_of_idle_options(&sample_overlap_options, "sample", "heap data");
    glossary names;
    comparison self = {.settings = settings, .before.owned_profile = before};
    int status = glossary_start(&names, &settings->view.frames);
    if (status == EXIT_OK)
        status = compare(&self, operands, &names);
    if (status == EXIT_OK)
        status = report(&self, &names);
    if (self.edited != self.diff)
        mpd_diff_free(self.edited);
    mpd_diff_free(self.diff);
    free(self.unattributed.list.items);
    view_free(&self.before);
    view_free(&self.after);
    glossary_free(&names);
    return status;
}
