#include "base/sized_options.h"
#include "summary/context_rows.h"
#include "summary/stack_keys.h"

#include <mpdata/graph.h>
#include <mpdata/names.h>
#include <mpdata/place.h>

#include <string.h>

typedef struct node {
    mpd_graph_node about;
    size_t last_row; /* the last row that was counted under the node; rows count from 1 */
} node;

typedef struct edge {
    mpd_graph_edge about;
    uint32_t caller, callee;
    size_t last_row;
    uint64_t key; /* the figure that edges are sorted by */
} edge;

struct mpd_graph {
    mpd_intern names;
    MPD_VEC(node) nodes;
    MPD_VEC(edge) edges;
    const mpd_graph_node **order;
    const mpd_graph_edge **neighbours; /* each node's callers and callees are a stretch of this */
};

typedef struct grapher {
    mpd_graph *graph;
    const mpd_profile *profile;
    mpd_graph_options options;
    const char **names; /* for each function */
    mpd_intern frames, node_keys;
    mpd_u32s node_of_frame;
    mpd_map edge_by_ends;
    mpd_stack_keys speller;
    size_t row_count;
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

static uint32_t add_node(grapher *self, node made) {
    uint64_t key[] = {(uintptr_t)made.about.name, (uintptr_t)made.about.file, made.about.line};
    uint32_t number = mpd_intern_add(&self->node_keys, key, sizeof key);
    return number == self->graph->nodes.count && !mpd_vec_push(&self->graph->nodes, made) ? MPD_NONE
                                                                                          : number;
}

static uint32_t find_node(grapher *self, const mpd_frame *frame) {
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
    return add_node(self, made);
}

static uint32_t number_missing(void *user, const char *name) {
    static const mpd_function no_function = {0};
    grapher *self = user;
    name = mpd_intern_text(&self->graph->names, name);
    return name ? add_node(self, (node){.about = {.name = name, .function = &no_function}})
                : MPD_NONE;
}

/* Many calls share a frame, and finding its places can take long. */
static uint32_t number_node(void *user, const mpd_frame *frame) {
    grapher *self = user;
    uint64_t key[] = {frame->function, mpd_pair(frame->line_offset, frame->column),
                      frame->is_inline};
    uint32_t number = mpd_intern_add(&self->frames, key, sizeof key);
    if (number == MPD_NONE || (number == self->node_of_frame.count &&
                               !mpd_vec_push(&self->node_of_frame, find_node(self, frame))))
        return MPD_NONE;
    return self->node_of_frame.items[number];
}

static void add(mpd_amount *sum, mpd_usage *usage, const mpd_rank_row *row) {
    sum->bytes = mpd_add_saturating(sum->bytes, row->bytes);
    sum->cold_bytes = mpd_add_saturating(sum->cold_bytes, row->cold_bytes);
    sum->allocations = mpd_add_saturating(sum->allocations, row->allocations);
    mpd_usage_add(usage, &row->usage);
}

static bool count_edge(grapher *self, uint32_t caller, uint32_t callee, const mpd_rank_row *row) {
    mpd_graph *graph = self->graph;
    uint32_t *number = mpd_map_at(&self->edge_by_ends, mpd_pair(caller, callee));
    if (!number || (*number == MPD_NONE &&
                    !mpd_vec_push(&graph->edges, (edge){.caller = caller, .callee = callee})))
        return false;
    *number = MPD_MIN(*number, (uint32_t)graph->edges.count - 1);
    edge *between = &graph->edges.items[*number];
    if (between->last_row != self->row_count)
        add(&between->about.amount, &between->about.usage, row);
    between->last_row = self->row_count;
    return true;
}

static mpd_status count_row(void *user, const mpd_row_sums *summed, mpd_error *err) {
    grapher *self = user;
    const mpd_rank_row *row = &summed->row;
    if (!row->call_count)
        return MPD_OK;
    MPD_TRY_ALLOC(mpd_stack_keys_make(&self->speller, row), err);
    self->row_count++;
    const mpd_u32s *stack = &self->speller.key;
    for (size_t depth = 0; depth < stack->count; depth++) {
        uint32_t caller = stack->items[depth], callee = stack->items[depth - (depth > 0)];
        node *at = &self->graph->nodes.items[caller];
        if (depth == 0)
            add(&at->about.own, &at->about.own_usage, row);
        if (at->last_row != self->row_count)
            add(&at->about.cumulative, &at->about.cumulative_usage, row);
        at->last_row = self->row_count;
        if (!self->options.by_line && caller != callee)
            MPD_TRY_ALLOC(count_edge(self, caller, callee, row), err);
    }
    return MPD_OK;
}

static int compare_nodes(const void *left, const void *right) {
    const mpd_graph_node *a = *(const mpd_graph_node *const *)left;
    const mpd_graph_node *b = *(const mpd_graph_node *const *)right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : MPD_ORDER(a->line, b->line);
}

static int compare_edges(const void *left, const void *right) {
    const edge *a = left, *b = right;
    int order = MPD_ORDER(b->key, a->key);
    order = order ? order : MPD_ORDER(b->about.amount.bytes, a->about.amount.bytes);
    order = order ? order : compare_nodes(&a->about.caller, &b->about.caller);
    return order ? order : compare_nodes(&a->about.callee, &b->about.callee);
}

static bool put_in_order(mpd_graph *graph, mpd_rank_order order) {
    graph->order = mpd_new_array(const mpd_graph_node *, graph->nodes.count);
    if (!graph->order)
        return false;
    for (size_t i = 0; i < graph->nodes.count; i++)
        graph->order[i] = &graph->nodes.items[i].about;
    for (size_t i = 0; i < graph->edges.count; i++) {
        edge *each = &graph->edges.items[i];
        each->about.caller = graph->order[each->caller];
        each->about.callee = graph->order[each->callee];
        mpd_rank_row figures = {.allocations = each->about.amount.allocations,
                                .bytes = each->about.amount.bytes,
                                .usage = each->about.usage};
        each->key = mpd_rank_row_sum(&figures, order);
    }
    mpd_sort((void *)graph->order, graph->nodes.count, sizeof(void *), compare_nodes);
    mpd_sort(graph->edges.items, graph->edges.count, sizeof(edge), compare_edges);
    return true;
}

/* A counting sort of the edges by each of their ends, which keeps their order. */
static bool list_neighbours(mpd_graph *graph) {
    const mpd_graph_edge **all = graph->neighbours =
        mpd_new_array(const mpd_graph_edge *, 2 * graph->edges.count);
    if (!all)
        return false;
    for (size_t i = 0; i < graph->edges.count; i++) {
        graph->nodes.items[graph->edges.items[i].callee].about.caller_count++;
        graph->nodes.items[graph->edges.items[i].caller].about.callee_count++;
    }
    for (size_t i = 0, used = 0; i < graph->nodes.count; i++) {
        mpd_graph_node *each = &graph->nodes.items[i].about;
        each->callers = all + used;
        each->callees = each->callers + each->caller_count;
        used += each->caller_count + each->callee_count;
        each->caller_count = each->callee_count = 0;
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        const edge *each = &graph->edges.items[i];
        mpd_graph_node *callee = &graph->nodes.items[each->callee].about;
        mpd_graph_node *caller = &graph->nodes.items[each->caller].about;
        all[(size_t)(callee->callers - all) + callee->caller_count++] = &each->about;
        all[(size_t)(caller->callees - all) + caller->callee_count++] = &each->about;
    }
    return true;
}

static mpd_status build(grapher *self, const mpd_ranking *ranking, mpd_error *err) {
    self->graph = mpd_new_array(mpd_graph, 1);
    self->names = mpd_new_array(const char *, self->profile->tables.functions.count);
    MPD_TRY_ALLOC(self->graph && self->names, err);
    self->speller = (mpd_stack_keys){
        .ranking = ranking, .number = number_node, .user = self, .number_missing = number_missing};
    MPD_TRY(mpd_each_row_sums(ranking, self->options.ignore_limit, count_row, self, err));
    MPD_TRY_ALLOC(put_in_order(self->graph, self->options.order) && list_neighbours(self->graph),
                  err);
    return MPD_OK;
}

mpd_status mpd_ranking_graph(const mpd_ranking *ranking, const mpd_graph_options *options,
                             mpd_graph **out, mpd_error *err) {
    *out = NULL;
    grapher self = {.profile = ranking->profile, .options = MPD_GRAPH_OPTIONS_INIT};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    if (ranking->options.grouping != MPD_GROUP_CONTEXTS)
        return mpd_fail(err, MPD_E_MISUSE, "only a ranking of contexts has a graph");
    if (!mpd_order_is_sum(self.options.order))
        return mpd_fail(err, MPD_E_MISUSE, "edges can be sorted only by a figure that adds up");
    MPD_TRY(mpd_profile_need_section(self.profile, MPD_SECTION_PLACES, err));
    mpd_status status = build(&self, ranking, err);
    if (status == MPD_OK)
        *out = self.graph;
    else
        mpd_graph_free(self.graph);
    mpd_stack_keys_free(&self.speller);
    mpd_intern_free(&self.frames);
    free(self.node_of_frame.items);
    mpd_intern_free(&self.node_keys);
    mpd_map_free(&self.edge_by_ends);
    free((void *)self.names);
    return status;
}

void mpd_graph_free(mpd_graph *graph) {
    if (!graph)
        return;
    mpd_intern_free(&graph->names);
    free(graph->nodes.items);
    free(graph->edges.items);
    free((void *)graph->order);
    free((void *)graph->neighbours);
    free(graph);
}

const mpd_graph_node *mpd_graph_get_node(const mpd_graph *graph, size_t index) {
    return index < graph->nodes.count ? graph->order[index] : NULL;
}

const mpd_graph_edge *mpd_graph_get_edge(const mpd_graph *graph, size_t index) {
    return index < graph->edges.count ? &graph->edges.items[index].about : NULL;
}
