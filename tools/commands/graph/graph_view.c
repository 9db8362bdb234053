#include "tools/commands/graph/graph_view.h"

#include "base/arithmetic.h"
#include "base/sort.h"
#include "tools/view/rows.h"

#include <string.h>

static const option graph_option_list[] = {
    {"by", OPTION_CHOICE, offsetof(graph_settings, by), SUMMED_FIGURE_WORDS,
     "the figure to show and sort by; bytes by default. 'mpdata top --help' explains them"},
};

const option_group graph_options = {"Order", graph_option_list, COUNT_OF(graph_option_list)};

uint64_t sum_of(const view *from, const mpd_amount *amount, const mpd_usage *usage) {
    mpd_rank_row row = {
        .allocations = amount->allocations, .bytes = amount->bytes, .usage = *usage};
    return mpd_rank_row_sum(&row, from->figure);
}

amount_columns columns_of(const view *from, const mpd_amount *amount, const mpd_usage *usage) {
    if (!is_usage(from->figure))
        return (amount_columns){{"BYTES", from->has_classes ? "COLD" : NULL, "COUNT"},
                                {amount->bytes, amount->cold_bytes, amount->allocations}};
    return (amount_columns){{names_of_figure(from->figure)->heading, "ALLOCATED", "COUNT"},
                            {sum_of(from, amount, usage), amount->bytes, amount->allocations}};
}

void json_amount(json_writer *json, const view *from, const mpd_amount *amount,
                 const mpd_usage *usage) {
    json_number(json, "bytes", amount->bytes);
    json_known_number(json, "cold_bytes", from->has_classes, amount->cold_bytes);
    json_number(json, "allocations", amount->allocations);
    json_usage(json, from->profile, usage);
}

void json_node_amounts(json_writer *json, const view *from, const mpd_graph_node *node) {
    json_open_object(json, "own");
    json_amount(json, from, &node->own, &node->own_usage);
    json_close_object(json);
    json_open_object(json, "cumulative");
    json_amount(json, from, &node->cumulative, &node->cumulative_usage);
    json_close_object(json);
}

static int make_graph(graph_view *self, bool by_line) {
    mpd_graph_options options = MPD_GRAPH_OPTIONS_INIT;
    options.name = glossary_name_function;
    options.user = self->from.glossary;
    options.by_line = by_line;
    options.order = self->from.figure;
    options.ignore_limit = true;
    mpd_error err;
    return mpd_ranking_graph(self->from.ranking, &options,
                             by_line ? &self->lines : &self->functions, &err) == MPD_OK
               ? EXIT_OK
               : fail_with(&err);
}

static int largest_first(const void *left, const void *right) {
    const graph_function *a = left, *b = right;
    int order = MPD_ORDER(b->sum, a->sum);
    order = order ? order : MPD_ORDER(b->whole->cumulative.bytes, a->whole->cumulative.bytes);
    return order ? order : strcmp(a->name, b->name);
}

static int find_matches(graph_view *self, const name_pattern *pattern) {
    const mpd_graph_node *node, *line;
    size_t end = 0;
    for (size_t i = 0; (node = mpd_graph_get_node(self->functions, i)); i++) {
        size_t first = end;
        while (self->lines && (line = mpd_graph_get_node(self->lines, end)) &&
               strcmp(line->name, node->name) == 0)
            end++;
        graph_function match = {node->name, first, end, node,
                                sum_of(&self->from, &node->cumulative, &node->cumulative_usage)};
        if (name_pattern_matches(self->from.glossary, pattern,
                                 &(mpd_function){.name = node->function->name}, node->name) &&
            !mpd_vec_push(&self->matches, match))
            return fail_out_of_memory();
    }
    mpd_sort(self->matches.items, self->matches.count, sizeof(graph_function), largest_first);
    if (self->matches.count)
        return EXIT_OK;
    explain_missing_names(self->from.glossary);
    return fail("no function matches '%s'; 'mpdata top --cumulative' lists them, and with --focus "
                "FILE those of one file%s",
                pattern->text,
                self->from.unattributed.bytes ? ". Unattributed code has no lines or callers" : "");
}

static int report_json(const void *settings, const graph_view *self, graph_report_fn *report,
                       FILE *stream) {
    json_writer json = {.stream = stream};
    int status = EXIT_OK;
    json_open_object(&json, NULL);
    json_number(&json, "total_bytes", view_bytes(&self->from));
    json_text(&json, "by", names_of_figure(self->from.figure)->word);
    json_certainty(&json, self->from.profile);
    json_open_object(&json, "total");
    json_row_figures(&json, &self->from, mpd_ranking_total(self->from.ranking));
    json_close_object(&json);
    json_open_array(&json, "functions");
    for (size_t i = 0; status == EXIT_OK && i < self->matches.count; i++) {
        const graph_function *match = &self->matches.items[i];
        json_open_object(&json, NULL);
        json_text(&json, "function", match->name);
        json_node_amounts(&json, &self->from, match->whole);
        status = report(settings, self, match, NULL, &json);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    fputc('\n', stream);
    return status;
}

static void print_totals(line_printer *line, const view *from, uint64_t whole,
                         const graph_function *match) {
    const mpd_graph_node *node = match->whole;
    unit_fn *unit = unit_of_figure(from->figure);
    line_format(line, STYLE_PLAIN, "%s ", unit(match->sum).text);
    if (from->figure == MPD_BY_ALLOCATIONS)
        line_format(line, STYLE_PLAIN, "allocation%s, ", plural(match->sum));
    else if (from->figure != MPD_BY_BYTES)
        line_format(line, STYLE_PLAIN, "%s%s, ", names_of_figure(from->figure)->phrase,
                    is_estimate(from->profile, from->figure) ? " (estimated)" : "");
    line_format(line, STYLE_PLAIN, "cumulative (%s of %s)", human_percent(match->sum, whole).text,
                unit(whole).text);
    if (from->figure == MPD_BY_BYTES && from->has_classes)
        line_format(line, STYLE_PLAIN, ", %s of it cold",
                    human_bytes(node->cumulative.cold_bytes).text);
    line_format(line, STYLE_PLAIN, "; %s its own",
                unit(sum_of(from, &node->own, &node->own_usage)).text);
    line_end(line);
}

/* The lines of a function do not tell what they call, so `list` names the code that has none. */
static void print_missing_callees(line_printer *line, const view *from,
                                  const mpd_graph_node *node) {
    for (size_t i = 0; i < node->callee_count; i++) {
        const mpd_graph_edge *edge = node->callees[i];
        if (edge->callee->function->guid || edge->callee->function->name)
            continue;
        line_format(line, STYLE_FAINT, "%s comes through ",
                    unit_of_figure(from->figure)(sum_of(from, &edge->amount, &edge->usage)).text);
        line_put(line, STYLE_FAINT, edge->callee->name);
        line_end(line);
    }
}

static int report_text(const void *settings, const graph_view *self, graph_report_fn *report,
                       FILE *stream) {
    line_printer line = line_printer_for(stream);
    uint64_t whole = view_total(&self->from, self->from.ranking);
    print_usage_gap(&line, &self->from);
    int status = EXIT_OK;
    for (size_t i = 0; status == EXIT_OK && i < self->matches.count; i++) {
        const graph_function *match = &self->matches.items[i];
        if (i > 0)
            line_end(&line);
        line_put_name(&line, STYLE_BOLD, match->name, 0);
        line_end(&line);
        print_totals(&line, &self->from, whole, match);
        if (self->lines)
            print_missing_callees(&line, &self->from, match->whole);
        status = report(settings, self, match, &line, NULL);
    }
    return status;
}

static int prepare(graph_view *self, const graph_settings *common, const char *path,
                   glossary *names, bool by_line) {
    const view_settings *settings = &common->view;
    int status = view_open(&self->from, path, settings, names);
    if (status == EXIT_OK)
        status = view_choose_figure(&self->from, summed_figure(common->by));
    if (status != EXIT_OK)
        return status;
    mpd_rank_options options = view_rank_options(&self->from, settings);
    options.limit = 1; /* a graph reads the contexts again, and keeps none */
    status = view_rank(&self->from, &options);
    if (status == EXIT_OK)
        explain_empty_view(&self->from, settings);
    if (status == EXIT_OK)
        status = make_graph(self, false);
    return status == EXIT_OK && by_line ? make_graph(self, true) : status;
}

int run_graph_command(const void *settings, const text_list *operands, bool by_line,
                      graph_report_fn *report) {
    const graph_settings *common = settings;
    if (operands->count != 2)
        return fail_usage("name a profile, and a regular expression for functions");
    name_pattern pattern;
    int status = name_pattern_compile(&pattern, operands->items[1], "REGEX");
    if (status != EXIT_OK)
        return status;
    glossary names;
    graph_view self = {0};
    mpd_output *output = NULL;
    status = glossary_start(&names, &common->view.frames);
    if (status == EXIT_OK)
        status = prepare(&self, common, operands->items[0], &names, by_line);
    if (status == EXIT_OK)
        status = find_matches(&self, &pattern);
    if (status == EXIT_OK)
        status = open_output(&output, common->report.output, false);
    if (status == EXIT_OK) {
        status = (common->report.format == REPORT_JSON ? report_json : report_text)(
            settings, &self, report, mpd_output_stream(output));
        status = close_view_output(output, &names, status);
    }
    free(self.matches.items);
    mpd_graph_free(self.functions);
    mpd_graph_free(self.lines);
    view_free(&self.from);
    glossary_free(&names);
    regfree(&pattern.regex);
    return status;
}
