/* mpdata peek: the callers and callees of functions. */
#include "tools/commands/commands.h"
#include "tools/commands/graph/graph_view.h"
#include "tools/text/units.h"

/* The other end, if the edge leads to the node from a caller, or else from it to a callee. */
static const mpd_graph_node *neighbour(const mpd_graph_edge *edge, const mpd_graph_node *node,
                                       bool is_caller) {
    if ((is_caller ? edge->callee : edge->caller) != node)
        return NULL;
    return is_caller ? edge->caller : edge->callee;
}

static void print_edges(line_printer *line, const mpd_graph *graph, const mpd_graph_node *node,
                        bool of_callers) {
    const mpd_graph_edge *edge;
    for (size_t i = 0, shown = 0; (edge = mpd_graph_get_edge(graph, i)); i++) {
        const mpd_graph_node *other = neighbour(edge, node, of_callers);
        if (!other)
            continue;
        if (shown++ == 0) {
            line_format(line, STYLE_FAINT, "%11s %6s %9s %9s  %s", "BYTES", "SHARE", "COLD",
                        "COUNT", of_callers ? "CALLED BY" : "CALLS");
            line_end(line);
        }
        line_format(line, STYLE_PLAIN, "%11s %6s %9s %9s  ", human_bytes(edge->amount.bytes).text,
                    human_percent(edge->amount.bytes, node->cumulative.bytes).text,
                    human_bytes(edge->amount.cold_bytes).text,
                    human_count(edge->amount.allocations).text);
        line_put_name(line, STYLE_PLAIN, other->name, 0);
        line_end(line);
    }
}

static void json_edges(json_writer *json, const mpd_graph *graph, const mpd_graph_node *node,
                       bool of_callers) {
    json_open_array(json, of_callers ? "callers" : "callees");
    const mpd_graph_edge *edge;
    for (size_t i = 0; (edge = mpd_graph_get_edge(graph, i)); i++) {
        const mpd_graph_node *other = neighbour(edge, node, of_callers);
        if (!other)
            continue;
        json_open_object(json, NULL);
        json_text(json, "function", other->name);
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
    for (int side = 0; side < 2; side++) {
        if (json)
            json_edges(json, graph->functions, match->whole, side == 0);
        else
            print_edges(line, graph->functions, match->whole, side == 0);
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
