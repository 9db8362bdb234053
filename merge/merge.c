/* Each input is read on its own, on any thread, and joins the total only once all of it has proved
 * good. */
#include "merge/merge.h"

#include "base/bins.h"
#include "base/parallel.h"
#include "merge/result.h"
#include "reader/correlate/correlator.h"
#include "reader/counters.h"
#include "reader/formats.h"
#include "reader/inputs.h"
#include "reader/symbolize/symbolizer.h"

#include <pthread.h>

typedef struct merger {
    mpd_read_options options;
    const mpd_sizes *sizes;
    const mpd_input *inputs;
    size_t input_count;
    mpd_source *opened; /* the only input, if the caller has opened it */
    mpd_symbolizer *symbolizer;
    mpd_correlator *correlator;
    mpd_pgo_subtotal *subtotals; /* one for each thread, so counters need no lock */
    size_t thread_count;
    unsigned total_threads; /* more, if there are few inputs */

    pthread_mutex_t lock; /* guards the rest, and the callbacks */
    mpd_builder total;    /* the small tables of all good inputs... */
    mpd_terms terms;      /* ...and their contexts */
    bool has_heap_data;
    bool is_broken; /* memory ran out, perhaps while the total was being changed */
    mpd_gaps gaps;
    mpd_origin origin;
    mpd_summary stored_summary;
    mpd_chosen_thresholds chosen_thresholds;
    mpd_raw_listing *listing;
    mpd_error **failures; /* for each input; NULL if it was good */
} merger;

typedef struct staged_input {
    mpd_reading reading; /* first, so that a reading leads back here */
    const mpd_input *input;
    mpd_terms terms;
    mpd_error own_failure; /* of the merge, which is not the input's fault */
    bool is_skipped_as_empty;
} staged_input;

static mpd_status take_cursor(mpd_reading *reading, mpd_entry_cursor *cursor, bool is_last,
                              mpd_error *err) {
    staged_input *staged = (staged_input *)reading;
    const mpd_tables *tables = mpd_reading_tables(reading);
    MPD_TRY_ALLOC(mpd_terms_add(&staged->terms, cursor, tables->chains.count), err);
    if (is_last || mpd_terms_condense(&staged->terms, tables, NULL, reading->threads,
                                      &staged->own_failure) == MPD_OK)
        return MPD_OK;
    return mpd_error_forward(err, &staged->own_failure);
}

static mpd_status read_by_format(mpd_reading *reading, mpd_error *err) {
    const mpd_input_format *format = NULL;
    MPD_TRY(mpd_identify(reading->source, &format, err));
    reading->format = format->format;
    return format->read(reading, err);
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
    return mpd_reading_finish(reading, err);
}

/* False if memory ran out. */
static bool add_heap_data(merger *self, staged_input *staged) {
    mpd_reading *reading = &staged->reading;
    const mpd_tables *tables = mpd_reading_tables(reading);
    uint64_t weight = staged->input->weight;
    bool is_first = !self->has_heap_data;
    self->has_heap_data = true;
    /* Adding tables to nothing would only copy them. */
    if (is_first && weight == 1 && reading->builder_is_whole) {
        self->total = reading->builder;
        reading->builder = (mpd_builder){0};
        return mpd_terms_take(&self->terms, &staged->terms, NULL, weight);
    }
    uint32_t *chain_rows = mpd_new_array(uint32_t, tables->chains.count);
    bool done = mpd_builder_absorb_noting_chains(&self->total, tables, weight, chain_rows) &&
                mpd_terms_take(&self->terms, &staged->terms, chain_rows, weight);
    free(chain_rows);
    return done;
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

static mpd_status keep_failure(merger *self, const staged_input *staged, mpd_error *err) {
    size_t index = (size_t)(staged->input - self->inputs);
    if (staged->own_failure.status != MPD_OK)
        return mpd_error_forward(err, &staged->own_failure);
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

/* Near the end, it pays to leave all terms to the last sum, which every thread shares. The inputs
 * still to come are guessed to need as much memory as this one. */
static bool is_near_the_end(const merger *self, size_t index, size_t memory) {
    size_t left = self->input_count - MPD_MIN(self->input_count, index + self->thread_count);
    return left < self->sizes->fan_in / 2 && left * memory <= self->sizes->waiting_bytes / 2;
}

static mpd_status merge_input(void *user, size_t index, unsigned worker, mpd_error *err) {
    merger *self = user;
    mpd_source source = {.descriptor = -1};
    staged_input staged = {
        .input = &self->inputs[index],
        .terms.sizes = self->sizes,
        .reading = {.source = self->opened ? self->opened : &source,
                    .name = mpd_input_name(&self->inputs[index]),
                    .options = &self->options,
                    .symbolizer = self->symbolizer,
                    .correlator = self->correlator,
                    .subtotal = &self->subtotals[worker],
                    .threads = self->total_threads / (unsigned)self->thread_count,
                    .sizes = self->sizes,
                    .yield = take_cursor,
                    .is_only_input = self->input_count == 1}};
    mpd_status status = stage(self, &staged, err);
    mpd_source_close(staged.reading.source);
    size_t memory = 0;
    for (size_t i = 0; i < staged.terms.count; i++)
        memory += staged.terms.items[i].cursor->memory;

    pthread_mutex_lock(&self->lock);
    if (self->is_broken)
        status = mpd_out_of_memory(err);
    else
        status =
            status == MPD_OK ? join_total(self, &staged, err) : keep_failure(self, &staged, err);
    self->is_broken |= status == MPD_E_NOMEM;
    if (status == MPD_OK && self->options.progress)
        self->options.progress(self->options.diagnostics.user, index, self->failures[index]);
    pthread_mutex_unlock(&self->lock);

    mpd_terms_free(&staged.terms);
    mpd_reading_clear(&staged.reading);

    if (status != MPD_OK || is_near_the_end(self, index, memory))
        return status;
    return mpd_terms_condense(&self->terms, mpd_builder_tables(&self->total), &self->lock,
                              staged.reading.threads, err);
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

    if (self->options.random_hotness_seed)
        self->stored_summary.present = 0;
    self->total.threads = self->total_threads;
    MPD_TRY(mpd_make_result(out, &self->total, &self->terms, &self->options, err));
    mpd_bins_report_refusal(self->terms.scratch_refusal, &self->options.diagnostics);
    mpd_profile *profile = *out;
    profile->sizes = self->sizes;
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

static mpd_status start(merger *self, const mpd_input *inputs, size_t count,
                        const mpd_read_options *options, const mpd_sizes *sizes, mpd_error *err) {
    *self = (merger){.sizes = sizes,
                     .terms.sizes = sizes,
                     .inputs = inputs,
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
    mpd_terms_free(&self->terms);
    mpd_gaps_free(&self->gaps);
    mpd_raw_listing_free(self->listing);
    pthread_mutex_destroy(&self->lock);
    return status;
}

mpd_status mpd_merge(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                     const mpd_read_options *options, mpd_error *err) {
    return mpd_merge_sized(out, inputs, input_count, options, &mpd_usual_sizes, err);
}

mpd_status mpd_merge_sized(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                           const mpd_read_options *options, const mpd_sizes *sizes,
                           mpd_error *err) {
    merger self;
    *out = NULL;
    mpd_status status = start(&self, inputs, input_count, options, sizes, err);
    return finish(&self, status == MPD_OK ? run(&self, out, err) : status, out);
}

mpd_status mpd_merge_opened(mpd_profile **out, const mpd_input *input, mpd_source *source,
                            const mpd_read_options *options, mpd_error *err) {
    merger self;
    mpd_status status = start(&self, input, 1, options, &mpd_usual_sizes, err);
    self.opened = source;
    self.options.failure_mode = MPD_FAIL_IF_ANY;
    return finish(&self, status == MPD_OK ? run(&self, out, err) : status, out);
}
