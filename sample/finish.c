#include "sample/finish.h"

#include "base/sort.h"
#include "sample/profile.h"
#include "sample/versions.h"

#include <string.h>

/* A function whose body is still to be copied. */
typedef struct unfilled {
    mpd_sample_function *function;
    mpd_sample_node *node;
    size_t depth;
} unfilled;

typedef struct finisher {
    mpd_sample_builder *builder;
    mpd_sample_profile *profile;
    mpd_arena *storage;
    mpd_error *err;

    mpd_sample_name *names; /* by the builder's numbers */
    mpd_sample_name **ranked;
    bool *is_used;
    MPD_VEC(unfilled) pending;

    mpd_u128 line_sum; /* as a summary takes it */
    uint64_t conflicts;
    const mpd_sample_name *first_conflict;
} finisher;

static int compare_names(const void *a, const void *b) {
    const mpd_sample_name *left = *(mpd_sample_name *const *)a;
    const mpd_sample_name *right = *(mpd_sample_name *const *)b;
    if (left->is_hashed != right->is_hashed)
        return left->is_hashed ? -1 : 1;
    return left->is_hashed ? MPD_ORDER(left->guid, right->guid) : strcmp(left->text, right->text);
}

static mpd_status rank_names(finisher *self) {
    size_t count = self->builder->names.count;
    self->names = mpd_arena_array(self->storage, mpd_sample_name, count);
    self->ranked = mpd_arena_array(self->storage, mpd_sample_name *, count);
    self->is_used = mpd_new_array(bool, count);
    MPD_TRY_ALLOC(self->names && self->ranked && self->is_used, self->err);
    for (size_t i = 0; i < count; i++) {
        mpd_sample_known_name known = self->builder->names.items[i];
        self->names[i] = (mpd_sample_name){known.text, known.guid, 0, !known.text};
        if (!known.text) {
            char digits[24];
            size_t size = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, known.guid);
            self->names[i].text = mpd_arena_copy(self->storage, digits, size);
            MPD_TRY_ALLOC(self->names[i].text, self->err);
        }
        self->ranked[i] = &self->names[i];
    }
    mpd_arena_adopt(self->storage, &self->builder->texts.storage);
    mpd_sort(self->ranked, count, sizeof *self->ranked, compare_names);
    for (size_t i = 0; i < count; i++)
        self->ranked[i]->rank = (uint32_t)i;
    return MPD_OK;
}

static const mpd_sample_name *use_name(finisher *self, uint64_t what) {
    self->is_used[(uint32_t)what] = true;
    return &self->names[(uint32_t)what];
}

static void list_used_names(finisher *self) {
    mpd_sample_profile *profile = self->profile;
    uint64_t kinds = 0;
    for (size_t i = 0; i < self->builder->names.count; i++) {
        mpd_sample_name *name = self->ranked[i];
        if (!self->is_used[name - self->names])
            continue;
        name->rank = (uint32_t)profile->name_count;
        self->ranked[profile->name_count++] = name;
        /* Only the input can have told what a hashed name was like. */
        if (name->is_hashed)
            kinds |= MPD_SAMPLE_HASHED | (self->builder->kinds & MPD_SAMPLE_UNIQUE_NAMES);
        else if (strstr(name->text, ".__uniq."))
            kinds |= MPD_SAMPLE_UNIQUE_NAMES;
    }
    profile->names = (const mpd_sample_name *const *)self->ranked;
    profile->kinds =
        kinds | (self->builder->kinds & ~(uint64_t)(MPD_SAMPLE_HASHED | MPD_SAMPLE_UNIQUE_NAMES));
}

static int compare_cells(const void *a, const void *b) {
    const mpd_sample_cell *left = a, *right = b;
    return left->location != right->location ? MPD_ORDER(left->location, right->location)
                                             : MPD_ORDER(left->what, right->what);
}

static int compare_targets(const void *a, const void *b) {
    const mpd_sample_target *left = a, *right = b;
    return left->count != right->count ? MPD_ORDER(right->count, left->count)
                                       : MPD_ORDER(left->name->rank, right->name->rank);
}

/* Of two cells that differ only in their names. */
static int compare_ranks(const void *a, const void *b, void *names) {
    const mpd_sample_name *name = names;
    return MPD_ORDER(name[(uint32_t)((const mpd_sample_cell *)a)->what].rank,
                     name[(uint32_t)((const mpd_sample_cell *)b)->what].rank);
}

/* Puts the cells in their final order, and counts those of each kind. A location with targets has
 * a line, whether or not it has that cell. */
static void order_cells(finisher *self, mpd_sample_node *node, size_t counts[]) {
    mpd_sample_cell *cells = node->cells;
    if (node->cell_count > MPD_SAMPLE_SORTED_CELLS)
        mpd_sort(cells, node->cell_count, sizeof *cells, compare_cells);
    for (size_t first = 0, end = 1; first < node->cell_count; first = end++) {
        uint64_t kind = cells[first].what >> 32, location = cells[first].location;
        while (end < node->cell_count && cells[end].location == location &&
               cells[end].what >> 32 == kind)
            end++;
        counts[kind] += end - first;
        if (kind == MPD_CELL_TARGET)
            counts[MPD_CELL_LINE] += !first || cells[first - 1].location != location;
        else if (end - first > 1)
            qsort_r(cells + first, end - first, sizeof *cells, compare_ranks, self->names);
    }
}

static void copy_lines(finisher *self, const mpd_sample_node *node, mpd_sample_line *line,
                       mpd_sample_target *target) {
    for (const mpd_sample_cell *cell = node->cells, *end = cell + node->cell_count; cell < end;) {
        if (cell->what >> 32 > MPD_CELL_TARGET) {
            cell++;
            continue;
        }
        uint64_t location = cell->location;
        *line = (mpd_sample_line){.location = mpd_sample_unpack(location), .targets = target};
        if (cell->what >> 32 == MPD_CELL_LINE)
            line->count = cell++->count;
        for (; cell < end && cell->location == location && cell->what >> 32 == MPD_CELL_TARGET;
             cell++)
            target[line->target_count++] =
                (mpd_sample_target){use_name(self, cell->what), cell->count};
        if (line->target_count > 1)
            mpd_sort(target, line->target_count, sizeof *target, compare_targets);
        target += line++->target_count;
    }
}

static mpd_sample_node *settle(finisher *self, unfilled job) {
    if (!job.node->other_version)
        return job.node;
    bool dropped = false;
    mpd_sample_node *node = mpd_sample_settle(self->builder, job.node, &dropped);
    self->conflicts += dropped;
    if (dropped && (!self->first_conflict || job.function->name->rank < self->first_conflict->rank))
        self->first_conflict = job.function->name;
    return node;
}

static mpd_status fill(finisher *self, unfilled job) {
    mpd_sample_function *function = job.function;
    if (job.depth > MPD_SAMPLE_MAX_DEPTH)
        return mpd_fail(self->err, MPD_E_LIMIT, "%s is inlined deeper than the limit of %d levels",
                        function->name->text, MPD_SAMPLE_MAX_DEPTH);
    mpd_sample_node *node = settle(self, job);
    MPD_TRY_ALLOC(!self->builder->failed, self->err);
    function->total = node->total;
    function->head = node->head;
    function->checksum = node->checksum;
    function->attributes = node->attributes;
    if (!node->cell_count)
        return MPD_OK;

    size_t counts[MPD_CELL_INLINEE + 1] = {0};
    order_cells(self, node, counts);
    mpd_sample_line *lines = mpd_arena_array(self->storage, mpd_sample_line, counts[MPD_CELL_LINE]);
    mpd_sample_target *targets =
        mpd_arena_array(self->storage, mpd_sample_target, counts[MPD_CELL_TARGET]);
    mpd_sample_vtable *vtables =
        mpd_arena_array(self->storage, mpd_sample_vtable, counts[MPD_CELL_VTABLE]);
    size_t left = counts[MPD_CELL_INLINEE];
    mpd_sample_function *inlinees = mpd_arena_array(self->storage, mpd_sample_function, left);
    MPD_TRY_ALLOC(lines && targets && vtables && inlinees && mpd_vec_reserve(&self->pending, left),
                  self->err);
    copy_lines(self, node, lines, targets);
    function->lines = lines;
    function->line_count = counts[MPD_CELL_LINE];
    if (!function->parent || !(function->attributes & MPD_SAMPLE_ALSO_IN_BASE))
        for (size_t i = 0; i < function->line_count; i++)
            self->line_sum += lines[i].count;
    function->vtables = vtables;
    function->vtable_count = counts[MPD_CELL_VTABLE];

    /* Backwards, so that the first inlinee is filled next and memory is laid out as it is read. */
    size_t vtables_left = function->vtable_count;
    for (const mpd_sample_cell *cell = node->cells + node->cell_count; left || vtables_left;) {
        mpd_sample_location location = mpd_sample_unpack((--cell)->location);
        if (cell->what >> 32 == MPD_CELL_VTABLE)
            vtables[--vtables_left] =
                (mpd_sample_vtable){location, use_name(self, cell->what), cell->count};
        if (cell->what >> 32 != MPD_CELL_INLINEE)
            continue;
        mpd_sample_function *inlinee = &inlinees[--left];
        *inlinee = (mpd_sample_function){.name = use_name(self, cell->what),
                                         .next = function->inlinees,
                                         .parent = function,
                                         .location = location};
        function->inlinees = inlinee;
        self->pending.items[self->pending.count++] =
            (unfilled){inlinee, cell->inlinee, job.depth + 1};
    }
    return MPD_OK;
}

static mpd_status copy_function(finisher *self, size_t number, mpd_sample_function *function) {
    mpd_interned context = self->builder->contexts.keys.items[number];
    const mpd_sample_frame *frames = context.data;
    size_t count = context.size / sizeof *frames - 1;
    mpd_sample_caller *callers = mpd_arena_array(self->storage, mpd_sample_caller, count);
    MPD_TRY_ALLOC(callers, self->err);
    for (size_t i = 0; i < count; i++)
        callers[i] = (mpd_sample_caller){use_name(self, frames[i].name),
                                         mpd_sample_unpack(frames[i].location)};
    *function = (mpd_sample_function){
        .name = use_name(self, frames[count].name), .callers = callers, .caller_count = count};
    MPD_TRY(fill(self, (unfilled){function, self->builder->functions.items[number], 0}));
    while (self->pending.count)
        MPD_TRY(fill(self, self->pending.items[--self->pending.count]));
    return MPD_OK;
}

static int compare_functions(const void *a, const void *b) {
    const mpd_sample_function *left = *(const mpd_sample_function *const *)a;
    const mpd_sample_function *right = *(const mpd_sample_function *const *)b;
    return left->total != right->total ? MPD_ORDER(right->total, left->total)
                                       : mpd_sample_compare_contexts(left, right);
}

static mpd_status copy_functions(finisher *self) {
    size_t count = self->builder->functions.count;
    mpd_sample_function *functions = mpd_arena_array(self->storage, mpd_sample_function, count);
    const mpd_sample_function **order =
        mpd_arena_array(self->storage, const mpd_sample_function *, count);
    MPD_TRY_ALLOC(functions && order, self->err);
    for (size_t i = 0; i < count; i++) {
        MPD_TRY(copy_function(self, i, &functions[i]));
        order[i] = &functions[i];
    }
    mpd_sort(order, count, sizeof *order, compare_functions);
    self->profile->functions = order;
    self->profile->function_count = count;
    return MPD_OK;
}

static mpd_status copy_symbols(finisher *self) {
    mpd_intern *table = &self->builder->symbols;
    const char **symbols = mpd_arena_array(self->storage, const char *, table->keys.count);
    MPD_TRY_ALLOC(symbols, self->err);
    for (size_t i = 0; i < table->keys.count; i++)
        symbols[i] = table->keys.items[i].data;
    mpd_arena_adopt(self->storage, &table->storage);
    mpd_sort(symbols, table->keys.count, sizeof *symbols, mpd_compare_text);
    self->profile->symbols = symbols;
    self->profile->symbol_count = table->keys.count;
    return MPD_OK;
}

static void warn(const finisher *self, const mpd_diagnostics *diagnostics) {
    if (self->builder->saturated)
        mpd_report(diagnostics, MPD_WARNING,
                   "counter overflow: some sums of samples do not fit in 64 bits and stay at "
                   "%" PRIu64 "; use smaller weights",
                   UINT64_MAX);
    if (self->conflicts)
        mpd_report(diagnostics, MPD_WARNING,
                   "%" PRIu64 " function%s, such as %s, had different checksums in different "
                   "inputs, and only the version with the most samples was kept; merge profiles "
                   "of one build",
                   self->conflicts, mpd_plural(self->conflicts), self->first_conflict->text);
}

static mpd_status run(finisher *self) {
    MPD_TRY(rank_names(self));
    MPD_TRY(copy_functions(self));
    list_used_names(self);
    return copy_symbols(self);
}

mpd_status mpd_sample_finish(mpd_sample_profile **out, mpd_sample_builder *builder,
                             const mpd_diagnostics *diagnostics, mpd_error *err) {
    *out = NULL;
    mpd_sample_stored *stored = builder->failed ? NULL : mpd_new_array(mpd_sample_stored, 1);
    if (!stored) {
        mpd_sample_builder_free(builder);
        return mpd_out_of_memory(err);
    }
    finisher self = {
        .builder = builder, .profile = &stored->visible, .storage = &stored->storage, .err = err};
    mpd_status status = run(&self);
    stored->summary_wraps = self.line_sum > UINT64_MAX;
    if (status == MPD_OK && diagnostics)
        warn(&self, diagnostics);
    free(self.is_used);
    free(self.pending.items);
    mpd_sample_builder_free(builder);
    if (status == MPD_OK)
        *out = self.profile;
    else
        mpd_sample_free(self.profile);
    return status;
}
