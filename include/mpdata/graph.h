/* The call graph of a ranking, with a node for each function or for each source line. The figures
 * are counted as pprof counts them: a context counts once for each node and each edge that its
 * stack passes through, however often it does so. */
#ifndef MPDATA_GRAPH_H
#define MPDATA_GRAPH_H

#include <mpdata/rank.h>

/* A sum that overflows stays at UINT64_MAX. The layout of this struct is final. */
typedef struct mpd_amount {
    uint64_t bytes, cold_bytes, allocations;
} mpd_amount;

typedef struct mpd_graph_node {
    const char *name;
    /* One of the functions that have this name. Frames that are missing from stacks get a node
     * with a name such as "[no debug info: load in libdict.so]", whose function is all zeros. */
    const mpd_function *function;
    /* These two are set only in a graph by line. The file is NULL if the place is unknown, or if
     * the frame stands for several places. */
    const char *file;
    uint32_t line;
    /* `own` sums the contexts whose innermost frame is the node, and `cumulative` all that pass
     * through it. */
    mpd_amount own, cumulative;
    mpd_usage own_usage, cumulative_usage;
    /* The edges that lead to the node and from it, in the order of mpd_graph_get_edge. */
    const struct mpd_graph_edge *const *callers, *const *callees;
    size_t caller_count, callee_count;
} mpd_graph_node;

typedef struct mpd_graph_edge {
    const mpd_graph_node *caller, *callee; /* a function that calls itself has no edge for that */
    mpd_amount amount;
    mpd_usage usage;
} mpd_graph_edge;

typedef struct mpd_graph_options {
    size_t size;
    mpd_name_fn *name; /* functions with the same name share their nodes; NULL gives short names */
    void *user;
    uint64_t by_line;     /* if not 0, the graph has a node for each line, and no edges */
    mpd_rank_order order; /* the figure that edges are sorted by, which cannot be an average */
    /* If not 0, the graph covers all contexts that pass the ranking's filters, as
     * mpd_ranking_each_row does. A ranking with a limit of 1 then keeps memory low. */
    uint32_t ignore_limit;
} mpd_graph_options;

#define MPD_GRAPH_OPTIONS_INIT                                                                     \
    { sizeof(mpd_graph_options), NULL, NULL, 0, MPD_BY_BYTES, 0 }

/* A graph never changes. The ranking's profile must outlive it, and its nodes and edges stay valid
 * until it is freed. */
typedef struct mpd_graph mpd_graph;

/* Makes the graph of the rows of a ranking, which must be a ranking of contexts. */
MPD_API mpd_status mpd_ranking_graph(const mpd_ranking *ranking, const mpd_graph_options *options,
                                     mpd_graph **out, mpd_error *err);
MPD_API void mpd_graph_free(mpd_graph *graph);

/* These return NULL past the end. Nodes are sorted by name, file and line, and edges with the
 * largest first. */
MPD_API const mpd_graph_node *mpd_graph_get_node(const mpd_graph *graph, size_t index);
MPD_API const mpd_graph_edge *mpd_graph_get_edge(const mpd_graph *graph, size_t index);

#endif
