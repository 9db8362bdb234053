/* mpdata peek: the callers and callees of functions. */
#include "tools/commands/commands.h"
#include "tools/commands/graph/graph_view.h"
#include "tools/text/units.h"

/* The edges that lead to a function from its callers, or those that lead on to its callees. */
typedef struct neighbours {
    const mpd_graph_edge *const *edges;
    size_t count;
    bool are_callers;
} neighbours;

static const char *name_at(const neighbours *side, size_t index) {
    return (side->are_callers ? side->edges[index]->caller : side->edges[index]->callee)->name;
}

/* The share follows the figure that it is a share of, so with --by count, the count leads. */
static void print_cells(line_printer *line, text_style style, const view *from,
                        const amount_columns *columns, const char *const cells[3],
                        const char *share) {
    bool leads_with_count = from->figure == MPD_BY_ALLOCATIONS;
    line_format(line, style, "%11s %6s", cells[leads_with_count ? 2 : 0], share);
    if (columns->headings[1])
        line_format(line, style, " %9s", cells[1]);
    line_format(line, style, " %9s  ", cells[leads_with_count ? 0 : 2]);
}

static void print_edges(line_printer *line, const view *from, uint64_t whole,
                        const neighbours *side) {
    for (size_t i = 0; i < side->count; i++) {
        const mpd_graph_edge *edge = side->edges[i];
        amount_columns columns = columns_of(from, &edge->amount, &edge->usage);
        if (i == 0) {
            print_cells(line, STYLE_FAINT, from, &columns, columns.headings, "SHARE");
            line_put(line, STYLE_FAINT, side->are_callers ? "CALLED BY" : "CALLS");
            line_end(line);
        }
        short_text first = human_bytes(columns.values[0]), second = human_bytes(columns.values[1]);
        short_text count = human_count(columns.values[2]);
        print_cells(line, STYLE_PLAIN, from, &columns,
                    (const char *[]){first.text, second.text, count.text},
                    human_percent(sum_of(from, &edge->amount, &edge->usage), whole).text);
        line_put_name(line, STYLE_PLAIN, name_at(side, i), 0);
        line_end(line);
    }
}

static void json_edges(json_writer *json, const view *from, const neighbours *side) {
    json_open_array(json, side->are_callers ? "callers" : "callees");
    for (size_t i = 0; i < side->count; i++) {
        json_open_object(json, NULL);
        json_text(json, "function", name_at(side, i));
        json_amount(json, from, &side->edges[i]->amount, &side->edges[i]->usage);
        json_close_object(json);
    }
    json_close_array(json);
}

static int report(const void *settings, const graph_view *graph, const graph_function *match,
                  line_printer *line, json_writer *json) {
    (void)settings;
    const mpd_graph_node *node = match->whole;
    const neighbours sides[] = {{node->callers, node->caller_count, true},
                                {node->callees, node->callee_count, false}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (json)
            json_edges(json, &graph->from, &sides[i]);
        else
            print_edges(line, &graph->from, match->sum, &sides[i]);
    }
    return EXIT_OK;
}

static int run(void *settings, const text_list *operands) {
    return run_graph_command(settings, operands, false, report);
}

static const graph_settings defaults = {.view = VIEW_DEFAULTS};
static const option_use uses[] = {{&graph_options, 0},
                                  {&report_options, offsetof(graph_settings, report)},
                                  VIEW_OPTION_USES(graph_settings)};

const command peek_command = {
    .name = "peek",
    .operands = "PROFILE REGEX",
    .summary = "list the callers and callees of functions",
    .details = "For each function whose name matches REGEX, peek lists the functions that call it "
               "and those that it calls, each with what was allocated through that call.\n"
               "A function's cumulative figure covers everything that it and its callees allocate, "
               "and each share is a part of that. Under recursion, the shares can add up to more "
               "than 100%.",
    .examples = "mpdata peek app.mpd makeBuffer\n"
                "mpdata peek app.mpd '^main$' --by peak",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
