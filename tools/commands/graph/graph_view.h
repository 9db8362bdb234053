/* The steps that list and peek share. An int is an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_GRAPH_GRAPH_VIEW_H
#define MPDATA_TOOLS_COMMANDS_GRAPH_GRAPH_VIEW_H

#include "tools/view/view.h"

typedef struct graph_settings {
    int by; /* an index in SUMMED_FIGURE_WORDS */
    report_settings report;
    view_settings view;
} graph_settings;

/* --by, for a graph_settings. */
extern const option_group graph_options;

/* The nodes of one name. */
typedef struct graph_function {
    const char *name;
    size_t first, end;
    const mpd_graph_node *whole; /* in the graph by function */
    uint64_t sum;                /* its cumulative amount of the view's figure */
} graph_function;

typedef struct graph_view {
    view from;
    mpd_graph *functions, *lines;
    MPD_VEC(graph_function) matches; /* the largest first; `first` and `end` index `lines` */
} graph_view;

/* Prints one match. Exactly one of `line` and `json` is given; a JSON object is open. */
typedef int graph_report_fn(const void *settings, const graph_view *graph,
                            const graph_function *match, line_printer *line, json_writer *json);

/* Runs a command whose operands are PROFILE and REGEX. `settings` start with a graph_settings. */
int run_graph_command(const void *settings, const text_list *operands, bool by_line,
                      graph_report_fn *report);

/* How much of the view's figure a node or an edge has. */
uint64_t sum_of(const view *from, const mpd_amount *amount, const mpd_usage *usage);

/* The text has three columns for an amount. The first is the view's figure, or bytes if that is the
 * count, and the last is the count. The one between is allocated bytes if the first is not, or else
 * cold bytes. Its heading is NULL, and it is left out, if the profile has no classes either. */
typedef struct amount_columns {
    const char *headings[3];
    uint64_t values[3];
} amount_columns;

amount_columns columns_of(const view *from, const mpd_amount *amount, const mpd_usage *usage);

/* These write members of the open object. */
void json_amount(json_writer *json, const view *from, const mpd_amount *amount,
                 const mpd_usage *usage);
void json_node_amounts(json_writer *json, const view *from, const mpd_graph_node *node);

#endif
