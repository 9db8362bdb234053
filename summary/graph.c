#include "base/sized_options.h"
#include "summary/stack_keys.h"

#include <mpdata/graph.h>
#include <mpdata/names.h>
#include <mpdata/place.h>

#include <string.h>

typedef struct node {
    mpd_graph_node about;
    size_t last_row; /* that was counted under it, plus one */
} node;

typedef struct edge {
    mpd_graph_edge about;
    uint32_t caller, callee;
    size_t last_row;
} edge;

struct mpd_graph {
    mpd_intern names;
    MPD_VEC(node) nodes;
    MPD_VEC(edge) edges;
    const mpd_graph_node **order;
};

typedef struct grapher {
    mpd_graph *graph;
    const mpd_profile *profile;
    mpd_graph_options options;
    const char **names; /* for each function */
    mpd_intern node_keys;
    mpd_map edge_by_ends;
} grapher;

static const char *name_of(grapher *self, uint32_t row) {
    if (self->names[row])
        return self->names[row];
    const mpd_function *function = &self->profile->tables.functions.items[row].about;
    char *label = NULL;
    if (!self->options.name)
        mpd_function_label(function, MPD_NAME_SHORT, &label, NULL);
    const char *name =
        self->options.name ? self->options.name(self->options.user, function) : label;
    self->names[row] = name ? mpd_intern_text(&self->graph->names, name) : NULL;
    free(label);
    return self->names[row];
}

static uint32_t number_node(void *user, const mpd_frame *frame) {
    grapher *self = user;
    uint32_t row = mpd_profile_find_function(self->profile, frame->function);
    node made = {.about = {.name = name_of(self, row),
                           .function = &self->profile->tables.functions.items[row].about}};
    mpd_place place;
    size_t count = 0;
    if (!made.about.name ||
        (self->options.by_line && mpd_profile_places(self->profile, frame, MPD_GROUP_CONTEXTS,
                                                     &place, 1, &count, NULL) != MPD_OK))
        return MPD_NONE;
    if (count == 1) {
        made.about.line = place.line;
        if (!(made.about.file = mpd_intern_text(&self->graph->names, place.file)))
            return MPD_NONE;
    }
    uint64_t key[] = {(uintptr_t)made.about.name, (uintptr_t)made.about.file, made.about.line};
    uint32_t number = mpd_intern_add(&self->node_keys, key, sizeof key);
    return number == self->graph->nodes.count && !mpd_vec_push(&self->graph->nodes, made) ? MPD_NONE
                                                                                          : number;
}

static void add(mpd_amount *sum, const mpd_rank_row *row) {
    sum->bytes = mpd_add_saturating(sum->bytes, row->bytes);
    sum->cold_bytes = mpd_add_saturating(sum->cold_bytes, row->cold_bytes);
    sum->allocations = mpd_add_saturating(sum->allocations, row->allocations);
}

static void add_once(mpd_amount *sum, size_t *last_row, const mpd_rank_row *row, size_t index) {
    if (*last_row != index + 1)
        add(sum, row);
    *last_row = index + 1;
}

static bool count_row(grapher *self, const mpd_u32s *stack, const mpd_rank_row *row, size_t index) {
    mpd_graph *graph = self->graph;
    for (size_t depth = 0; depth < stack->count; depth++) {
        uint32_t caller = stack->items[depth], callee = stack->items[depth - (depth > 0)];
        node *at = &graph->nodes.items[caller];
        if (depth == 0)
            add(&at->about.own, row);
        add_once(&at->about.cumulative, &at->last_row, row, index);
        if (self->options.by_line || caller == callee)
            continue;
        uint32_t *number = mpd_map_at(&self->edge_by_ends, mpd_pair(caller, callee));
        if (!number || (*number == MPD_NONE &&
                        !mpd_vec_push(&graph->edges, (edge){.caller = caller, .callee = callee})))
            return false;
        *number = MPD_MIN(*number, (uint32_t)graph->edges.count - 1);
        edge *between = &graph->edges.items[*number];
        add_once(&between->about.amount, &between->last_row, row, index);
    }
    return true;
}

static int compare_nodes(const void *left, const void *right) {
    const mpd_graph_node *a = *(const mpd_graph_node *const *)left;
    const mpd_graph_node *b = *(const mpd_graph_node *const *)right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : MPD_ORDER(a->line, b->line);
}

static int compare_edges(const void *left, const void *right) {
    const mpd_graph_edge *a = left, *b = right;
    int order = MPD_ORDER(b->amount.bytes, a->amount.bytes);
    order = order ? order : compare_nodes(&a->caller, &b->caller);
    return order ? order : compare_nodes(&a->callee, &b->callee);
}

static bool put_in_order(mpd_graph *graph) {
    graph->order = mpd_new_array(const mpd_graph_node *, graph->nodes.count);
    if (!graph->order)
        return false;
    for (size_t i = 0; i < graph->nodes.count; i++)
        graph->order[i] = &graph->nodes.items[i].about;
    for (size_t i = 0; i < graph->edges.count; i++) {
        edge *each = &graph->edges.items[i];
        each->about.caller = graph->order[each->caller];
        each->about.callee = graph->order[each->callee];
    }
    mpd_sort((void *)graph->order, graph->nodes.count, sizeof(void *), compare_nodes);
    mpd_sort(graph->edges.items, graph->edges.count, sizeof(edge), compare_edges);
    return true;
}

mpd_status mpd_ranking_graph(const mpd_ranking *ranking, const mpd_graph_options *options,
                             mpd_graph **out, mpd_error *err) {
    *out = NULL;
    grapher self = {.profile = ranking->profile, .options = MPD_GRAPH_OPTIONS_INIT};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    if (ranking->options.grouping != MPD_GROUP_CONTEXTS)
        return mpd_fail(err, MPD_E_MISUSE, "only a ranking of contexts has a graph");
    MPD_TRY(mpd_profile_need_section(self.profile, MPD_SECTION_PLACES, err));
    self.graph = mpd_new_array(mpd_graph, 1);
    self.names = mpd_new_array(const char *, self.profile->tables.functions.count);
    mpd_stack_keys speller = {.ranking = ranking, .number = number_node, .user = &self};
    bool done = self.graph && self.names;
    for (size_t i = 0; done && i < ranking->rows.count; i++) {
        const mpd_rank_row *row = &ranking->rows.items[i].row;
        done = !row->call_count ||
               (mpd_stack_keys_make(&speller, row) && count_row(&self, &speller.key, row, i));
    }
    if (done && put_in_order(self.graph))
        *out = self.graph;
    else
        mpd_graph_free(self.graph);
    mpd_stack_keys_free(&speller);
    mpd_intern_free(&self.node_keys);
    mpd_map_free(&self.edge_by_ends);
    free((void *)self.names);
    return *out ? MPD_OK : mpd_out_of_memory(err);
}

void mpd_graph_free(mpd_graph *graph) {
    if (!graph)
        return;
    mpd_intern_free(&graph->names);
    free(graph->nodes.items);
    free(graph->edges.items);
    free((void *)graph->order);
    free(graph);
}

const mpd_graph_node *mpd_graph_get_node(const mpd_graph *graph, size_t index) {
    return index < graph->nodes.count ? graph->order[index] : NULL;
}

const mpd_graph_edge *mpd_graph_get_edge(const mpd_graph *graph, size_t index) {
    return index < graph->edges.count ? &graph->edges.items[index].about : NULL;
}
