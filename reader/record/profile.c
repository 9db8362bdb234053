/* A dump of libmpdata-record, as a profile. */
#include "base/arithmetic.h"
#include "base/path.h"
#include "format/bare_frames.h"
#include "reader/batch.h"
#include "reader/record/frames.h"
#include "reader/symbolize/frame_tables.h"

/* What the function of a symbol is, as bits. */
enum {
    IS_BARE = 1,
    IS_OPERATOR_NEW = 2,
    IS_RUNTIME = 4, /* it is bare, and belongs to the C or C++ library */
    CALLS_MAIN = 8
};

typedef struct recording_reader {
    mpd_reading *reading;
    mpd_builder *builder;
    mpd_error *err;
    mpd_recording dump;
    mpd_named_frames named;
    uint32_t *chains;  /* for each symbol */
    uint8_t *traits;   /* likewise */
    uint8_t *uses;     /* for each chain */
    mpd_intern starts; /* of the stacks whose leaves have been noted */
    mpd_u64s histogram;
    MPD_VEC(mpd_entry *) batch; /* the contexts that have not been yielded yet */
    mpd_arena batch_storage;
    size_t batch_bytes;
    uint64_t live_bytes;
    uint32_t kinds;
} recording_reader;

/* How some stacks begin. Its fields are symbols or MPD_NONE, and it has no padding. */
typedef struct stack_start {
    uint32_t allocator;    /* the dump's number for it... */
    uint32_t operator_new; /* ...unless the program called this, which called that */
    uint32_t leaf, first_with_debug_info;
    uint32_t misfits; /* the blocks do not have the size of the leaf's type */
} stack_start;

/* The function that holds the address, and not one that was inlined into it. */
static const mpd_function *function_of(const recording_reader *self, uint32_t symbol) {
    const mpd_symbol *found = &self->named.symbols.items[symbol];
    return found->frames[found->frame_count - 1].function;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static uint8_t traits_of(const mpd_function *function) {
    const char *name = function->name;
    bool is_bare = mpd_function_is_bare(function);
    return (
        uint8_t)((is_bare ? IS_BARE : 0) |
                 (starts_with(name, "_Znwm") || starts_with(name, "_Znam") ? IS_OPERATOR_NEW : 0) |
                 (is_bare && mpd_is_language_runtime(function->file) ? IS_RUNTIME : 0) |
                 (starts_with(name, "__libc_start_main") ? CALLS_MAIN : 0));
}

/* The frames that start a process or a thread tell nothing, and LLVM's raw profiles lack them. A
 * stack keeps them only if it has no others. */
static size_t depth_without_startup(const recording_reader *self, const uint32_t *symbols,
                                    size_t depth) {
    size_t kept = depth - (depth > 1 && self->traits[symbols[depth - 2]] & CALLS_MAIN);
    while (kept && self->traits[symbols[kept - 1]] & IS_RUNTIME)
        kept--;
    return kept ? kept : depth;
}

static const char *allocator_name(const recording_reader *self, const stack_start *start) {
#define NAME_BY_NUMBER(number, name, symbol) [number] = (symbol),
    static const char *const names[] = {MPD_REC_EACH_ALLOCATOR(NAME_BY_NUMBER)};
    if (start->operator_new != MPD_NONE)
        return function_of(self, start->operator_new)->name;
    return start->allocator < MPD_COUNT_OF(names) ? names[start->allocator] : "";
}

static bool note_start(recording_reader *self, const stack_start *start) {
    size_t known = self->starts.keys.count;
    uint32_t number = mpd_intern_add(&self->starts, start, sizeof *start);
    if (number != known)
        return number != MPD_NONE;
    const char *allocator = allocator_name(self, start);
    /* Merged calls keep the type of one, and make_unique also allocates for default arguments. */
    bool is_other_type = start->misfits && starts_with(allocator, "_Znw");
    const mpd_type *type = is_other_type ? NULL : self->named.symbols.items[start->leaf].type;
    if (!mpd_builder_leaf(self->builder,
                          (mpd_leaf_row){self->chains[start->leaf], allocator, "", "", type}))
        return false;
    if (start->first_with_debug_info == start->leaf || start->first_with_debug_info == MPD_NONE)
        return true;
    /* For the compiler, the stack starts later, at a call that does not allocate by itself. */
    const mpd_function *caller = function_of(self, start->leaf);
    return mpd_builder_leaf(self->builder,
                            (mpd_leaf_row){self->chains[start->first_with_debug_info], allocator,
                                           mpd_base_name(caller->file), caller->name, NULL});
}

/* Gives the entry the chains of `symbols`, which is not empty, and notes what lies at both ends. */
static bool add_stack(recording_reader *self, const mpd_recorded_context *context,
                      const uint32_t *symbols, size_t depth, uint32_t *chains, mpd_entry *entry) {
    stack_start start = {context->row.allocator, MPD_NONE, MPD_NONE, MPD_NONE, false};
    /* A program that has an operator new of its own reaches the recorder only through malloc. */
    for (; depth > 1 && self->traits[*symbols] & IS_OPERATOR_NEW; depth--)
        start.operator_new = *symbols++;
    bool is_cut = context->row.flags & MPD_REC_CUT;
    if (!is_cut)
        depth = depth_without_startup(self, symbols, depth);
    start.leaf = *symbols;
    uint64_t size = self->named.symbols.items[start.leaf].object_size;
    start.misfits =
        size && context->row.bytes != mpd_multiply_saturating(size, context->row.allocations);

    uint32_t compiled_count = 0, last_compiled = MPD_NONE;
    size_t frame_count = 0;
    for (size_t i = 0; i < depth; i++) {
        chains[i] = self->chains[symbols[i]];
        frame_count += self->named.symbols.items[symbols[i]].frame_count;
        if (self->traits[symbols[i]] & IS_BARE)
            continue;
        self->uses[chains[i]] |= compiled_count ? MPD_USED_AS_CALLER : MPD_USED_AS_LEAF;
        if (compiled_count++ == 0)
            start.first_with_debug_info = symbols[i];
        last_compiled = chains[i];
    }
    entry->stack = (mpd_stack){chains, (uint32_t)depth, 0};
    entry->frame_count = (uint32_t)MPD_MIN(frame_count, UINT32_MAX);
    return note_start(self, &start) &&
           (!is_cut || mpd_builder_cut(self->builder, chains[depth - 1], (uint32_t)depth)) &&
           (!is_cut || !compiled_count ||
            mpd_builder_cut(self->builder, last_compiled, compiled_count));
}

static mpd_status add_context(recording_reader *self, uint32_t reference) {
    mpd_recorded_context context;
    MPD_TRY(mpd_recording_context(&self->dump, reference, &context, self->err));
    /* An empty stack gets the last symbol, which stands for it. */
    uint32_t symbols[MPD_REC_MAX_DEPTH] = {(uint32_t)self->named.symbols.count - 1};
    for (size_t i = 0; i < context.row.depth; i++)
        symbols[i] = self->named.symbol_of_frame[context.frames[i]];
    uint32_t chains[MPD_REC_MAX_DEPTH];
    mpd_entry entry = {.record_of = MPD_USUAL_RECORDS};
    MPD_TRY_ALLOC(add_stack(self, &context, symbols, MPD_MAX(context.row.depth, 1), chains, &entry),
                  self->err);
    if (entry.frame_count > MPD_MAX_STACK_FRAMES)
        return mpd_fail(self->err, MPD_E_LIMIT,
                        "byte %zu: a call stack has more than the limit of %zu frames",
                        (size_t)reference * MPD_REC_UNIT, MPD_MAX_STACK_FRAMES);
    MPD_TRY_ALLOC(mpd_recording_counters(&self->dump, &context, &entry.counters, &self->histogram),
                  self->err);
    mpd_entry *copy = mpd_entry_copy(&entry, &self->batch_storage);
    MPD_TRY_ALLOC(copy && mpd_vec_push(&self->batch, copy), self->err);
    self->batch_bytes += sizeof entry + entry.stack.count * sizeof *chains +
                         entry.counters.histogram_size * sizeof(uint64_t);
    self->live_bytes = mpd_add_saturating(self->live_bytes, context.row.live_bytes);
    self->kinds |=
        mpd_recording_has_accesses(&self->dump, &context) ? MPD_RUNS_COUNTED : MPD_RUNS_UNCOUNTED;
    return MPD_OK;
}

static mpd_status yield_batch(recording_reader *self, bool is_last) {
    mpd_entry_cursor *cursor = mpd_batch_of_entries(self->batch.items, self->batch.count);
    MPD_TRY_ALLOC(cursor, self->err);
    self->batch.count = self->batch_bytes = 0;
    mpd_arena_free(&self->batch_storage);
    return self->reading->yield(self->reading, cursor, is_last, self->err);
}

/* The batches are small, because this memory counts as part of the cost of recording a program. */
static mpd_status add_contexts(recording_reader *self) {
    const mpd_u32s *contexts = &self->dump.contexts;
    size_t most_bytes = self->reading->sizes->batch_bytes / 16;
    for (size_t i = 0, released = 0; i < contexts->count; i++) {
        MPD_TRY(add_context(self, contexts->items[i]));
        mpd_recording_release(&self->dump, (size_t)contexts->items[i] * MPD_REC_UNIT, &released);
        bool is_last = i + 1 == contexts->count;
        if (is_last || self->batch_bytes > most_bytes)
            MPD_TRY(yield_batch(self, is_last));
    }
    return MPD_OK;
}

static bool add_chains(recording_reader *self) {
    size_t count = self->named.symbols.count;
    self->chains = mpd_new_array(uint32_t, count);
    self->traits = mpd_new_array(uint8_t, count);
    if (!self->chains || !self->traits ||
        !mpd_add_symbols(self->builder, self->named.symbols.items, count, self->reading->threads,
                         self->chains))
        return false;
    for (uint32_t i = 0; i < count; i++)
        self->traits[i] = traits_of(function_of(self, i));
    self->uses = mpd_new_array(uint8_t, mpd_builder_tables(self->builder)->chains.count);
    return self->uses != NULL;
}

static bool note_losses(recording_reader *self) {
    const mpd_rec_header *header = &self->dump.header;
    mpd_recording_losses *losses = &self->reading->recording_losses;
    *losses = (mpd_recording_losses){.allocations = header->lost_allocations,
                                     .bytes = header->lost_bytes,
                                     .is_cut = self->dump.is_cut};
    char program[sizeof header->program + 1] = "";
    memcpy(program, header->program, sizeof header->program);
    mpd_unattributed lost = {program, "[not recorded]", losses->allocations, losses->bytes};
    mpd_unattributed own = {program, "[its own malloc, not recorded]", 0, 0};
    return (!lost.allocations || mpd_builder_unattributed(self->builder, lost, 1)) &&
           (!(header->flags & MPD_REC_OWN_MALLOC) ||
            mpd_builder_unattributed(self->builder, own, 1));
}

static mpd_status read_recording(recording_reader *self) {
    mpd_recording *dump = &self->dump;
    MPD_TRY(mpd_recording_open(dump, self->reading->source, self->err));
    MPD_TRY(mpd_name_frames(&self->named, dump, self->reading, self->err));
    MPD_TRY_ALLOC(add_chains(self), self->err);
    MPD_TRY(add_contexts(self));
    MPD_TRY_ALLOC(mpd_add_call_sites(self->builder, self->uses) && note_losses(self), self->err);
    mpd_runs *run = &self->builder->tables.runs;
    /* The rows that were cut off count as an input whose figures are unknown. */
    run->kinds = self->kinds | (dump->is_cut ? MPD_RUNS_PLAIN : 0U);
    if (self->kinds)
        mpd_recording_series(dump, self->live_bytes, run);
    return MPD_OK;
}

mpd_status mpd_read_recording(mpd_reading *reading, mpd_error *err) {
    MPD_TRY(mpd_source_load(reading->source, err));
    reading->version = MPD_REC_VERSION;
    recording_reader self = {.reading = reading, .builder = &reading->builder, .err = err};
    mpd_status status = read_recording(&self);
    mpd_recording_free(&self.dump);
    mpd_named_frames_free(&self.named);
    mpd_intern_free(&self.starts);
    free(self.chains);
    free(self.traits);
    free(self.uses);
    free(self.histogram.items);
    free(self.batch.items);
    mpd_arena_free(&self.batch_storage);
    return status;
}

void mpd_report_recording_losses(const mpd_reading *reading) {
    const mpd_recording_losses *losses = &reading->recording_losses;
    const mpd_diagnostics *diagnostics = &reading->options->diagnostics;
    if (losses->is_cut)
        mpd_report(diagnostics, MPD_WARNING,
                   "%s: the recording is cut short, so its last contexts are lost and its peak, "
                   "live and held bytes are incomplete; copy it again",
                   reading->name);
    if (losses->allocations)
        mpd_report(diagnostics, MPD_WARNING,
                   "%s: the recorder lost %" PRIu64 " allocation%s of %" PRIu64
                   " bytes in all; those bytes count as unattributed",
                   reading->name, losses->allocations, mpd_plural(losses->allocations),
                   losses->bytes);
}
