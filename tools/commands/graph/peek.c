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

static void print_edges(line_printer *line, const mpd_graph_node *node, const neighbours *side) {
    if (side->count == 0)
        return;
    line_format(line, STYLE_FAINT, "%11s %6s %9s %9s  %s", "BYTES", "SHARE", "COLD", "COUNT",
                side->are_callers ? "CALLED BY" : "CALLS");
    line_end(line);
    for (size_t i = 0; i < side->count; i++) {
        const mpd_graph_edge *edge = side->edges[i];
        line_format(line, STYLE_PLAIN, "%11s %6s %9s %9s  ", human_bytes(edge->amount.bytes).text,
                    human_percent(edge->amount.bytes, node->cumulative.bytes).text,
                    human_bytes(edge->amount.cold_bytes).text,
                    human_count(edge->amount.allocations).text);
        line_put_name(line, STYLE_PLAIN, name_at(side, i), 0);
        line_end(line);
    }
}

static void json_edges(json_writer *json, const neighbours *side) {
    json_open_array(json, side->are_callers ? "callers" : "callees");
    for (size_t i = 0; i < side->count; i++) {
        const mpd_graph_edge *edge = side->edges[i];
        json_open_object(json, NULL);
        json_text(json, "function", name_at(side, i));
        json_number(json, "bytes", edge->amount.bytes);
        json_number(json, "cold_bytes", edge->amount.cold_bytes);
        json_number(json, "allocations", edge->amount.allocations);
        json_close_object(json);
    }
    json_close_array(json);
}

static int report(const void *settings, const graph_view *graph, const graph_function *match,
                  line_printer *line, json_writer *json) {
    (void)settings;
    (void)graph;
    const mpd_graph_node *node = match->whole;
    const neighbours sides[] = {{node->callers, node->caller_count, true},
                                {node->callees, node->callee_count, false}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (json)
            json_edges(json, &sides[i]);
        else
            print_edges(line, node, &sides[i]);
    }
    return EXIT_OK;
}

static int run(void *settings, const text_list *operands) {
    return run_graph_command(settings, operands, false, report);
}

static const graph_settings defaults = {.view = VIEW_DEFAULTS};
static const option_use uses[] = {{&report_options, offsetof(graph_settings, report)},
                                  VIEW_OPTION_USES(graph_settings)};

const command peek_command = {
    .name = "peek",
    .operands = "PROFILE REGEX",
    .summary = "list the callers and callees of functions",
    .details = "For each function whose name matches, prints who calls it and what it calls, with "
               "the bytes allocated that way. A share is of the function's cumulative bytes; under "
               "recursion, shares can add up to more than all.",
    .examples = "mpdata peek app.mpd makeBuffer",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
