/* The call graph of a ranking, by function or by source line. Its figures are pprof's: a context
 * counts once for each node and each edge that it passes, however often it does. */
#ifndef MPDATA_GRAPH_H
#define MPDATA_GRAPH_H

#include <mpdata/rank.h>

/* Sums saturate. Its layout is final. */
typedef struct mpd_amount {
    uint64_t bytes, cold_bytes, allocations;
} mpd_amount;

typedef struct mpd_graph_node {
    const char *name;
    const mpd_function *function; /* the first that has this name */
    /* By line only. The file is NULL if the place is unknown, or one of several. */
    const char *file;
    uint32_t line;
    mpd_amount own, cumulative; /* as the innermost frame, and as any frame */
} mpd_graph_node;

typedef struct mpd_graph_edge {
    const mpd_graph_node *caller, *callee; /* never the same */
    mpd_amount amount;
} mpd_graph_edge;

typedef struct mpd_graph_options {
    size_t size;
    mpd_name_fn *name; /* functions with one name share their nodes; NULL gives short names */
    void *user;
    uint64_t by_line; /* not 0: a node for each line of a function, and no edges */
} mpd_graph_options;

#define MPD_GRAPH_OPTIONS_INIT                                                                     \
    { sizeof(mpd_graph_options), NULL, NULL, 0 }

/* Never changes. It borrows the ranking's profile, and lends its parts until it is freed. */
typedef struct mpd_graph mpd_graph;

/* Of the rows of a ranking of contexts. */
MPD_API mpd_status mpd_ranking_graph(const mpd_ranking *ranking, const mpd_graph_options *options,
                                     mpd_graph **out, mpd_error *err);
MPD_API void mpd_graph_free(mpd_graph *graph);

/* NULL past the end. Nodes come by name, file and line, and edges with the most bytes first. */
MPD_API const mpd_graph_node *mpd_graph_get_node(const mpd_graph *graph, size_t index);
MPD_API const mpd_graph_edge *mpd_graph_get_edge(const mpd_graph *graph, size_t index);

#endif
