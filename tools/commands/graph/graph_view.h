/* The steps that list and peek share. An int is an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_GRAPH_GRAPH_VIEW_H
#define MPDATA_TOOLS_COMMANDS_GRAPH_GRAPH_VIEW_H

#include "tools/view/view.h"

typedef struct graph_settings {
    report_settings report;
    view_settings view;
} graph_settings;

/* The nodes of one name. */
typedef struct graph_function {
    const char *name;
    size_t first, end;
    const mpd_graph_node *whole; /* in the graph by function */
} graph_function;

typedef struct graph_view {
    view from;
    mpd_graph *functions, *lines;
    MPD_VEC(graph_function) matches; /* the most bytes first; `first` and `end` index `lines` */
} graph_view;

/* Prints one match. Exactly one of `line` and `json` is given; a JSON object is open. */
typedef int graph_report_fn(const void *settings, const graph_view *graph,
                            const graph_function *match, line_printer *line, json_writer *json);

/* Runs a command whose operands are PROFILE and REGEX. `settings` start with a graph_settings. */
int run_graph_command(const void *settings, const text_list *operands, bool by_line,
                      graph_report_fn *report);

void json_amount(json_writer *json, const char *key, const mpd_amount *amount);

#endif
