#include "base/sort.h"
#include "sample/finish.h"
#include "sample/transform/contexts.h"

#include <mpdata/sample_transform.h>

/* A context, in the tree of those whose callers have records. */
typedef struct context {
    const mpd_sample_function *function;
    struct context *parent;
    struct context *children, *next; /* by the location of the call, then by name */
    uint64_t total;                  /* once its children are inlinees */
    mpd_sample_node *node;           /* where it was last added */
} context;

static uint64_t call_location(const context *self) {
    return mpd_sample_pack(self->function->callers[self->function->caller_count - 1].location);
}

/* The deepest first, so that children come before their parents. Siblings are in reverse. */
static int compare_contexts(const void *left, const void *right) {
    const context *a = left, *b = right;
    if (a->function->caller_count != b->function->caller_count)
        return MPD_ORDER(b->function->caller_count, a->function->caller_count);
    if (a->function->caller_count && call_location(a) != call_location(b))
        return MPD_ORDER(call_location(b), call_location(a));
    return MPD_ORDER(b->function->name->rank, a->function->name->rank);
}

/* `numbers` knows the contexts by their indexes. False if memory ran out. */
static bool link_to_parent(context *self, context *contexts, size_t count,
                           mpd_context_numbers *numbers) {
    const mpd_sample_function *function = self->function;
    if (function->caller_count == 0)
        return true;
    size_t last = function->caller_count - 1;
    uint32_t parent =
        mpd_context_number(numbers, function->callers[last].name, function->callers, last);
    if (parent < count) {
        self->parent = &contexts[parent];
        self->next = self->parent->children;
        self->parent->children = self;
    }
    return parent != MPD_NONE;
}

static bool link_contexts(context *contexts, size_t count) {
    mpd_context_numbers numbers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const mpd_sample_function *function = contexts[i].function;
        ok = mpd_context_number(&numbers, function->name, function->callers,
                                function->caller_count) != MPD_NONE;
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = link_to_parent(&contexts[i], contexts, count, &numbers);
    mpd_context_numbers_free(&numbers);
    return ok;
}

/* Steps through the lines of a context, taking out the calls that become inlinees. */
typedef struct line_walk {
    const context *child; /* the first that is not before the line */
    bool *marks;          /* by a name's rank: whether it is inlined at the line */
    uint64_t count;       /* what is left of the line's */
    bool is_gone;
} line_walk;

static line_walk start_walk(const context *self, bool *marks) {
    line_walk walk = {.child = self->children};
    walk.marks = marks;
    return walk;
}

static void mark_callees(line_walk *walk, uint64_t location, bool mark) {
    for (const context *at = walk->child; at && call_location(at) == location; at = at->next)
        walk->marks[at->function->name->rank] = mark;
}

/* Leaves the line's inlined callees marked. */
static void step_to_line(line_walk *walk, const mpd_sample_line *line) {
    uint64_t location = mpd_sample_pack(line->location);
    while (walk->child && call_location(walk->child) < location)
        walk->child = walk->child->next;
    mark_callees(walk, location, true);
    walk->count = line->count;
    for (size_t i = 0; i < line->target_count; i++)
        if (walk->marks[line->targets[i].name->rank])
            walk->count -= MPD_MIN(walk->count, line->targets[i].count);
    walk->is_gone = walk->count == 0 && walk->child && call_location(walk->child) == location;
}

static void find_total(mpd_sample_builder *builder, context *self, bool *marks) {
    const mpd_sample_function *function = self->function;
    self->total = function->total;
    for (const context *child = self->children; child; child = child->next)
        mpd_sample_add(builder, &self->total, child->total);
    line_walk walk = start_walk(self, marks);
    for (size_t i = 0; i < function->line_count; i++) {
        const mpd_sample_line *line = &function->lines[i];
        step_to_line(&walk, line);
        self->total -= MPD_MIN(self->total, line->count - walk.count);
        mark_callees(&walk, mpd_sample_pack(line->location), false);
    }
}

static void add_lines(mpd_sample_builder *builder, const context *self, bool *marks) {
    line_walk walk = start_walk(self, marks);
    for (size_t i = 0; i < self->function->line_count; i++) {
        const mpd_sample_line *line = &self->function->lines[i];
        uint64_t location = mpd_sample_pack(line->location);
        step_to_line(&walk, line);
        if (!walk.is_gone)
            mpd_sample_add_count(builder, self->node, location, MPD_CELL_LINE, 0, walk.count);
        for (size_t j = 0; !walk.is_gone && j < line->target_count; j++) {
            const mpd_sample_target *target = &line->targets[j];
            if (!marks[target->name->rank])
                mpd_sample_add_count(builder, self->node, location, MPD_CELL_TARGET,
                                     mpd_sample_name_like(builder, target->name), target->count);
        }
        mark_callees(&walk, location, false);
    }
}

static mpd_sample_node *inlinee_node(mpd_sample_builder *builder, mpd_sample_node *parent,
                                     uint64_t location, const mpd_sample_function *function) {
    uint32_t name = mpd_sample_name_like(builder, function->name);
    return mpd_sample_version(builder, mpd_sample_inlinee_at(builder, parent, location, name),
                              function->checksum);
}

/* Adds a context without its children to its node. */
static void add_context(mpd_sample_builder *builder, const context *self, bool *marks) {
    const mpd_sample_function *function = self->function;
    mpd_sample_add(builder, &self->node->total, self->total);
    add_lines(builder, self, marks);
    for (size_t i = 0; i < function->vtable_count; i++) {
        const mpd_sample_vtable *vtable = &function->vtables[i];
        mpd_sample_add_count(builder, self->node, mpd_sample_pack(vtable->location),
                             MPD_CELL_VTABLE, mpd_sample_name_like(builder, vtable->name),
                             vtable->count);
    }
    for (const mpd_sample_function *at = function->inlinees; at; at = at->next)
        mpd_sample_add_tree(
            builder, inlinee_node(builder, self->node, mpd_sample_pack(at->location), at), at);
}

static context *next_below(const context *root, context *at) {
    if (at->children)
        return at->children;
    while (at != root && !at->next)
        at = at->parent;
    return at == root ? NULL : at->next;
}

/* Adds a context and all below it to the function's own record. */
static void add_to_base(mpd_sample_builder *builder, context *root, uint32_t inlinee_attributes,
                        bool *marks) {
    const mpd_sample_function *function = root->function;
    root->node = mpd_sample_version(
        builder, mpd_sample_function_like(builder, function->name, NULL, 0), function->checksum);
    if (!root->node)
        return;
    mpd_sample_share_attributes(root->node, function->attributes);
    mpd_sample_add(builder, &root->node->head, function->head);
    add_context(builder, root, marks);
    for (context *at = root->children; at; at = next_below(root, at)) {
        at->node = inlinee_node(builder, at->parent->node, call_location(at), at->function);
        if (!at->node)
            return;
        mpd_sample_share_attributes(at->node, at->function->attributes | inlinee_attributes);
        add_context(builder, at, marks);
    }
}

static bool add_nested(mpd_sample_builder *builder, const mpd_sample_profile *profile,
                       bool also_in_base, context *contexts, bool *marks) {
    size_t count = profile->function_count;
    for (size_t i = 0; i < count; i++)
        contexts[i].function = profile->functions[i];
    mpd_sort(contexts, count, sizeof *contexts, compare_contexts);
    if (!link_contexts(contexts, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        find_total(builder, &contexts[i], marks);
        if (also_in_base || !contexts[i].parent)
            add_to_base(builder, &contexts[i], also_in_base ? MPD_SAMPLE_ALSO_IN_BASE : 0, marks);
    }
    return true;
}

mpd_status mpd_sample_nest(mpd_sample_profile **out, const mpd_sample_profile *profile,
                           bool also_in_base, const mpd_diagnostics *diagnostics, mpd_error *err) {
    *out = NULL;
    if (!(profile->kinds & MPD_SAMPLE_CONTEXTS))
        return mpd_fail(err, MPD_E_MISUSE, "the sample profile has no calling contexts to nest");
    mpd_sample_builder builder = {0};
    mpd_sample_inherit(&builder, profile);
    builder.kinds &= ~(uint64_t)MPD_SAMPLE_CONTEXTS;
    context *contexts = mpd_new_array(context, profile->function_count);
    bool *marks = mpd_new_array(bool, profile->name_count);
    if (!contexts || !marks || !add_nested(&builder, profile, also_in_base, contexts, marks))
        builder.failed = true;
    free(contexts);
    free(marks);
    return mpd_sample_finish(out, &builder, diagnostics, err);
}
