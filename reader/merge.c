/* Each input is read on its own, on any thread, and joins the total only once all of it has proved
 * good. */
#include "reader/merge.h"

#include "base/parallel.h"
#include "base/sized_options.h"
#include "format/plain_order.h"
#include "reader/correlate/correlator.h"
#include "reader/counters.h"
#include "reader/formats.h"
#include "reader/inputs.h"
#include "reader/mpd/streamed.h"
#include "reader/random_hotness.h"
#include "reader/symbolize/symbolizer.h"

#include <pthread.h>

typedef struct merger {
    mpd_read_options options;
    const mpd_input *inputs;
    size_t input_count;
    mpd_source *opened; /* the only input, if the caller has opened it */
    mpd_symbolizer *symbolizer;
    mpd_correlator *correlator;
    mpd_pgo_subtotal *subtotals; /* one for each thread, so counters need no lock */
    size_t thread_count;
    unsigned total_threads; /* more, if there are few inputs */

    pthread_mutex_t lock; /* guards the rest, and the callbacks */
    mpd_builder total;
    bool has_heap_data;
    mpd_raw_run *run;             /* of the only input, whose builder is the total */
    mpd_streamed_inputs streamed; /* their tables are in the total, but not their entries */
    bool is_broken;               /* memory ran out, perhaps while the total was being changed */
    mpd_gaps gaps;
    mpd_origin origin;
    mpd_summary stored_summary;
    mpd_chosen_thresholds chosen_thresholds;
    mpd_raw_listing *listing;
    mpd_error **failures; /* for each input; NULL if it was good */
} merger;

typedef struct staged_input {
    const mpd_input *input;
    mpd_reading reading;
    bool will_stream, is_skipped_as_empty;
} staged_input;

static mpd_status read_by_format(mpd_reading *reading, mpd_error *err) {
    const mpd_input_format *format = NULL;
    MPD_TRY(mpd_identify(reading->source, &format, err));
    reading->format = format->format;
    return format->read(reading, err);
}

/* A streamed input keeps a block of entries in memory, and an absorbed one costs nothing if the
 * total has its contexts already. Keeping the two in balance wastes a small factor at most. */
static bool is_worth_streaming(merger *self, const mpd_profile *mapped) {
    enum {
        ENTRIES_IN_A_BLOCK = 1024
    };
    pthread_mutex_lock(&self->lock);
    size_t if_streamed = (self->streamed.count + 1) * ENTRIES_IN_A_BLOCK;
    size_t if_absorbed =
        mpd_builder_tables(&self->total)->entries.count + mapped->tables.entries.count;
    pthread_mutex_unlock(&self->lock);
    return self->options.borrow_inputs && !self->options.random_hotness_seed &&
           if_streamed < if_absorbed;
}

static mpd_status check_mapped(merger *self, staged_input *staged, mpd_error *err) {
    const mpd_profile *mapped = staged->reading.mapped;
    MPD_TRY(mpd_profile_need_index(mapped, err));
    if (is_worth_streaming(self, mapped))
        MPD_TRY(mpd_profile_check_plain(mapped, &staged->will_stream, err));
    return staged->will_stream ? MPD_OK : mpd_profile_need_everything(mapped, err);
}

static mpd_status stage(merger *self, staged_input *staged, mpd_error *err) {
    mpd_reading *reading = &staged->reading;
    mpd_status status =
        self->opened ? MPD_OK : mpd_source_open(reading->source, staged->input, err);
    if (status == MPD_OK)
        status = mpd_source_look_ahead(reading->source, err);
    staged->is_skipped_as_empty = status == MPD_OK &&
                                  self->options.pgo_options & MPD_PGO_SKIP_EMPTY &&
                                  mpd_holds_no_data(reading->source);
    if (status == MPD_OK && !staged->is_skipped_as_empty)
        status = read_by_format(reading, err);
    if (status != MPD_OK) {
        mpd_error_prefix(err, "%s: ", reading->name);
        return status;
    }
    if (reading->counters)
        MPD_TRY_ALLOC(mpd_pgo_subtotal_add(reading->subtotal, &self->options, reading->name,
                                           staged->input->weight, !reading->lacks_heap_profile),
                      err);
    return reading->mapped ? check_mapped(self, staged, err) : MPD_OK;
}

static bool add_raw_input(merger *self, mpd_reading *reading, uint64_t weight) {
    const mpd_tables *tables = mpd_builder_tables(&reading->builder);
    uint32_t *chain_rows = mpd_new_array(uint32_t, tables->chains.count);
    bool done = mpd_builder_absorb_noting_chains(&self->total, tables, weight, chain_rows) &&
                mpd_raw_run_absorb(reading->run, &self->total, chain_rows, weight);
    free(chain_rows);
    return done;
}

/* False if memory ran out. */
static bool add_heap_data(merger *self, staged_input *staged) {
    mpd_reading *reading = &staged->reading;
    uint64_t weight = staged->input->weight;
    bool is_first = !self->has_heap_data;
    self->has_heap_data = true;
    if (is_first && weight == 1 && !reading->mapped) {
        self->total = reading->builder;
        reading->builder = (mpd_builder){0};
        if (!reading->is_only_input || self->total.tables.entries.count ||
            self->options.random_hotness_seed)
            return !reading->run || mpd_raw_run_absorb(reading->run, &self->total, NULL, 1);
        self->run = reading->run;
        reading->run = NULL;
        return true;
    }
    if (reading->run)
        return add_raw_input(self, reading, weight);
    if (staged->will_stream)
        return mpd_streamed_inputs_add(&self->streamed, &self->total, reading->mapped, weight);
    const mpd_tables *tables =
        reading->mapped ? &reading->mapped->tables : mpd_builder_tables(&reading->builder);
    return mpd_builder_absorb(&self->total, tables, weight);
}

static mpd_status join_total(merger *self, staged_input *staged, mpd_error *err) {
    mpd_reading *reading = &staged->reading;
    uint64_t weight = staged->input->weight;
    if (staged->is_skipped_as_empty) {
        mpd_report(&self->options.diagnostics, MPD_WARNING,
                   "skipped %s: it is empty; a raw profile is left so when its program is killed",
                   reading->name);
        self->origin.inputs_skipped++;
        return MPD_OK;
    }
    mpd_report_counter_losses(reading);
    mpd_report_recording_losses(reading);
    if (reading->mapped)
        reading->mapped->loader->report_unknown(reading->mapped->loader,
                                                &self->options.diagnostics);
    self->listing = reading->listing;
    reading->listing = NULL;

    bool is_first = self->origin.inputs_used++ == 0;
    if (!reading->lacks_heap_profile)
        MPD_TRY_ALLOC(add_heap_data(self, staged), err);
    MPD_TRY_ALLOC(mpd_gaps_add(&self->gaps, &reading->gaps, weight), err);
    self->origin.format =
        is_first || self->origin.format == reading->format ? reading->format : MPD_FORMAT_MIXED;
    self->origin.version = MPD_MAX(self->origin.version, reading->version);
    if (reading->mapped)
        mpd_chosen_thresholds_add(&self->chosen_thresholds, &reading->mapped->stored_summary);
    if (self->input_count == 1 && weight == 1)
        self->stored_summary =
            reading->mapped ? reading->mapped->stored_summary : reading->stored_summary;
    return MPD_OK;
}

static mpd_status keep_failure(merger *self, size_t index, mpd_error *err) {
    const mpd_error *binary_failure = mpd_symbolizer_failure(self->symbolizer);
    if (!binary_failure)
        binary_failure = mpd_correlator_failure(self->correlator);
    if (binary_failure)
        return mpd_error_forward(err, binary_failure);
    if (mpd_is_shortage(err))
        return err->status;
    self->failures[index] = malloc(sizeof *err);
    MPD_TRY_ALLOC(self->failures[index], err);
    *self->failures[index] = *err;
    self->origin.inputs_skipped++;
    return MPD_OK;
}

static mpd_status merge_input(void *user, size_t index, unsigned worker, mpd_error *err) {
    merger *self = user;
    mpd_source source = {.descriptor = -1};
    staged_input staged = {
        .input = &self->inputs[index],
        .reading = {.source = self->opened ? self->opened : &source,
                    .name = mpd_input_name(&self->inputs[index]),
                    .options = &self->options,
                    .symbolizer = self->symbolizer,
                    .correlator = self->correlator,
                    .subtotal = &self->subtotals[worker],
                    .threads = self->total_threads / (unsigned)self->thread_count,
                    .is_only_input = self->input_count == 1}};
    mpd_status status = stage(self, &staged, err);
    mpd_source_close(staged.reading.source);

    pthread_mutex_lock(&self->lock);
    if (self->is_broken)
        status = mpd_out_of_memory(err);
    else
        status = status == MPD_OK ? join_total(self, &staged, err) : keep_failure(self, index, err);
    self->is_broken |= status == MPD_E_NOMEM;
    if (status == MPD_OK && self->options.progress)
        self->options.progress(self->options.diagnostics.user, index, self->failures[index]);
    pthread_mutex_unlock(&self->lock);

    mpd_builder_clear(&staged.reading.builder);
    mpd_raw_run_free(staged.reading.run);
    mpd_gaps_free(&staged.reading.gaps);
    mpd_raw_listing_free(staged.reading.listing);
    mpd_profile_free(staged.reading.mapped);
    return status;
}

static mpd_status run(merger *self, mpd_profile **out, mpd_error *err) {
    self->failures = mpd_new_array(mpd_error *, self->input_count);
    self->total_threads = mpd_thread_count(self->options.threads);
    self->thread_count = MPD_MIN(self->input_count, self->total_threads);
    self->subtotals = mpd_new_array(mpd_pgo_subtotal, self->thread_count);
    self->correlator = mpd_correlator_new(&self->options);
    MPD_TRY_ALLOC(self->failures && self->subtotals && self->correlator, err);
    MPD_TRY(mpd_symbolizer_new(&self->symbolizer, &self->options, err));
    MPD_TRY(
        mpd_parallel_for(self->input_count, (unsigned)self->thread_count, merge_input, self, err));
    mpd_symbolizer_rest(self->symbolizer);
    mpd_symbolizer_report(self->symbolizer);
    mpd_correlator_report(self->correlator);
    MPD_TRY(mpd_judge_failures(self->failures, self->input_count, self->origin.inputs_used,
                               self->options.failure_mode, &self->options.diagnostics, err));
    mpd_symbolizer_report_unused(self->symbolizer);
    MPD_TRY(mpd_gaps_report(&self->gaps, &self->options.diagnostics, err));

    if (self->options.random_hotness_seed) {
        mpd_randomize_hotness(mpd_builder_tables(&self->total), self->options.random_hotness_seed);
        self->stored_summary.present = 0;
    }
    self->total.threads = self->total_threads;
    MPD_TRY(mpd_streamed_to_profile(&self->streamed, &self->total, out, err));
    mpd_profile *profile = *out;
    mpd_raw_run *raw = self->run;
    self->run = NULL;
    if (raw)
        MPD_TRY(mpd_raw_run_to_profile(raw, profile, self->options.borrow_inputs,
                                       self->total_threads, err));
    profile->origin = self->origin;
    profile->origin.dropped_contexts = self->gaps.dropped_contexts;
    profile->origin.dropped_bytes = self->gaps.dropped_bytes;
    profile->stored_summary = self->stored_summary;
    profile->chosen_thresholds = self->chosen_thresholds;
    profile->raw_listing = self->listing;
    self->listing = NULL;
    MPD_TRY(mpd_gather_counters(self->subtotals, self->thread_count, &self->options, profile, err));
    return mpd_symbolizer_name_functions(self->symbolizer, profile, err);
}

mpd_status mpd_take_read_options(mpd_read_options *options, const mpd_read_options *given,
                                 const mpd_input *inputs, size_t count, mpd_error *err) {
    *options = (mpd_read_options)MPD_READ_OPTIONS_INIT;
    MPD_TRY(mpd_take_options(options, given, err));
    if (options->pgo_options >= 2 * MPD_PGO_TRACE_LIMITS)
        return mpd_fail(err, MPD_E_UNSUPPORTED, "a PGO option is unknown to this release");
    if (!(options->pgo_options & MPD_PGO_TRACE_LIMITS) &&
        (options->pgo_max_traces || options->pgo_max_trace_length))
        return mpd_fail(err, MPD_E_MISUSE, "limits for traces need MPD_PGO_TRACE_LIMITS");
    if (options->pgo_options & MPD_PGO_AS_LISTED && (count != 1 || inputs->weight != 1))
        return mpd_fail(err, MPD_E_MISUSE, "only one input, without a weight, can stay as listed");
    if (options->pgo_options & MPD_PGO_AS_LISTED ? options->pgo_rename != NULL
                                                 : options->pgo_options & MPD_PGO_UNRANKED_VALUES)
        return mpd_fail(err, MPD_E_MISUSE,
                        "counters that stay as listed cannot be renamed, and only they can have "
                        "unranked values");
    return mpd_check_inputs(inputs, count, options->failure_mode, err);
}

static mpd_status start(merger *self, const mpd_input *inputs, size_t count,
                        const mpd_read_options *options, mpd_error *err) {
    *self = (merger){.inputs = inputs,
                     .input_count = count,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .origin.format = MPD_FORMAT_MIXED};
    return mpd_take_read_options(&self->options, options, inputs, count, err);
}

static mpd_status finish(merger *self, mpd_status status, mpd_profile **out) {
    if (status != MPD_OK) {
        mpd_profile_free(*out);
        *out = NULL;
    }
    for (size_t i = 0; self->failures && i < self->input_count; i++)
        free(self->failures[i]);
    free(self->failures);
    for (size_t i = 0; self->subtotals && i < self->thread_count; i++)
        mpd_pgo_subtotal_free(&self->subtotals[i]);
    free(self->subtotals);
    mpd_symbolizer_free(self->symbolizer);
    mpd_correlator_free(self->correlator);
    mpd_builder_clear(&self->total);
    mpd_raw_run_free(self->run);
    mpd_streamed_inputs_free(&self->streamed);
    mpd_gaps_free(&self->gaps);
    mpd_raw_listing_free(self->listing);
    pthread_mutex_destroy(&self->lock);
    return status;
}

mpd_status mpd_merge(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                     const mpd_read_options *options, mpd_error *err) {
    merger self;
    *out = NULL;
    mpd_status status = start(&self, inputs, input_count, options, err);
    return finish(&self, status == MPD_OK ? run(&self, out, err) : status, out);
}

mpd_status mpd_merge_opened(mpd_profile **out, const mpd_input *input, mpd_source *source,
                            const mpd_read_options *options, mpd_error *err) {
    merger self;
    mpd_status status = start(&self, input, 1, options, err);
    self.opened = source;
    self.options.failure_mode = MPD_FAIL_IF_ANY;
    return finish(&self, status == MPD_OK ? run(&self, out, err) : status, out);
}
