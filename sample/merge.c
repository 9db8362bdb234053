/* Reads inputs on several threads, and adds each to the sum under one lock. */
#include "base/parallel.h"
#include "base/sized_options.h"
#include "reader/inputs.h"
#include "reader/source.h"
#include "sample/absorb.h"
#include "sample/finish.h"
#include "sample/profile.h"
#include "sample/read/readers.h"

#include <pthread.h>

enum {
    /* Reading takes about as long as adding, so more threads would only wait, holding memory. */
    MAX_READERS = 3,
    ASSUMABLE_KINDS = MPD_SAMPLE_FLOW_SENSITIVE | MPD_SAMPLE_PARTIAL
};

typedef struct outcome {
    uint64_t kinds;
    bool has_functions;
    mpd_sample_unknowns unknowns;
} outcome;

typedef struct merger {
    const mpd_input *inputs;
    size_t input_count;
    mpd_sample_read_options options;
    mpd_map renames;
    outcome *outcomes;
    mpd_error **failures; /* for each input; NULL if it was good */
    mpd_sample_listing listings[MAX_READERS];
    pthread_mutex_t lock;
    mpd_sample_builder total;
} merger;

static mpd_status absorb(merger *self, size_t index, mpd_sample_listing *listing, mpd_error *err) {
    const mpd_sample_read_options *options = &self->options;
    uint64_t kinds = listing->kinds | options->assumed_kinds;
    self->outcomes[index] = (outcome){kinds, listing->functions.count, listing->unknowns};
    uint64_t ignored =
        kinds & MPD_SAMPLE_FLOW_SENSITIVE ? (uint32_t)options->ignored_discriminator_bits : 0;
    mpd_sample_treatment treatment = {.weight = self->inputs[index].weight,
                                      .location_mask = ~ignored,
                                      .renames = &self->renames,
                                      .rename_list = options->renames,
                                      .drop_symbols = options->drop_symbols};
    pthread_mutex_lock(&self->lock);
    mpd_sample_absorb(&self->total, listing, &treatment);
    bool failed = self->total.failed;
    pthread_mutex_unlock(&self->lock);
    return failed ? mpd_out_of_memory(err) : MPD_OK;
}

static mpd_status tell_progress(merger *self, size_t index) {
    if (self->options.progress) {
        pthread_mutex_lock(&self->lock);
        self->options.progress(self->options.diagnostics.user, index, self->failures[index]);
        pthread_mutex_unlock(&self->lock);
    }
    return MPD_OK;
}

static mpd_status merge_input(void *user, size_t index, unsigned worker, mpd_error *err) {
    merger *self = user;
    mpd_sample_listing *listing = &self->listings[worker];
    mpd_sample_listing_reset(listing);
    mpd_error failure;
    mpd_source source;
    mpd_status status = mpd_source_open(&source, &self->inputs[index], &failure);
    if (status == MPD_OK)
        status = mpd_source_load(&source, &failure);
    if (status == MPD_OK)
        status = mpd_sample_read(listing, source.data, source.size, &failure);
    if (status == MPD_OK)
        status = absorb(self, index, listing, &failure);
    mpd_source_close(&source);
    if (status == MPD_OK)
        return tell_progress(self, index);
    mpd_error_prefix(&failure, "%s: ", mpd_input_name(&self->inputs[index]));
    if (mpd_is_shortage(&failure))
        return mpd_error_forward(err, &failure);
    mpd_error *kept = self->failures[index] = malloc(sizeof *kept);
    MPD_TRY_ALLOC(kept, err);
    *kept = failure;
    return tell_progress(self, index);
}

static void report_unknowns(const merger *self) {
    const mpd_diagnostics *diagnostics = &self->options.diagnostics;
    for (size_t i = 0; i < self->input_count; i++) {
        const mpd_sample_unknowns *unknowns = &self->outcomes[i].unknowns;
        const char *name = mpd_input_name(&self->inputs[i]);
        if (unknowns->sections)
            mpd_report(diagnostics, MPD_WARNING,
                       "%s: leaving out %" PRIu64 " byte%s in %" PRIu64
                       " section%s that this release "
                       "does not know, the first of type %" PRIu64,
                       name, unknowns->bytes, mpd_plural(unknowns->bytes), unknowns->sections,
                       mpd_plural(unknowns->sections), unknowns->first_type);
        if (unknowns->flags)
            mpd_report(
                diagnostics, MPD_WARNING,
                "%s: ignoring flags of its sections that this release does not know: 0x%" PRIx64,
                name, unknowns->flags);
    }
}

/* Neither side is the bad input, so this fails in every mode. */
static mpd_status check_agreement(const merger *self, uint64_t kind, const char *description,
                                  mpd_error *err) {
    const mpd_input *first[2] = {NULL, NULL};
    for (size_t i = self->input_count; i--;) {
        if (self->outcomes[i].has_functions)
            first[(self->outcomes[i].kinds & kind) != 0] = &self->inputs[i];
    }
    if (!first[0] || !first[1])
        return MPD_OK;
    return mpd_fail(err, MPD_E_UNSUPPORTED,
                    "%s is %s and %s is not, so their samples cannot be added; merge each kind "
                    "apart",
                    mpd_input_name(first[1]), description, mpd_input_name(first[0]));
}

/* A sum is partial only if all of its inputs are. An input without functions says nothing of the
 * others' layout. */
static uint64_t kinds_of_sum(const merger *self) {
    uint64_t of_any = 0, of_filled = 0, of_all = UINT64_MAX;
    for (size_t i = 0; i < self->input_count; i++) {
        const outcome *input = &self->outcomes[i];
        of_any |= input->kinds;
        of_filled |= input->has_functions ? input->kinds : 0;
        of_all &= self->failures[i] ? UINT64_MAX : input->kinds;
    }
    uint64_t kinds = self->total.functions.count ? of_filled : of_any;
    return (kinds & (of_all | ~(uint64_t)MPD_SAMPLE_PARTIAL)) | self->options.assumed_kinds;
}

static mpd_status prepare(merger *self, mpd_error *err) {
    const mpd_sample_read_options *options = &self->options;
    for (size_t i = 0; i < options->rename_count; i++) {
        uint32_t *index = mpd_map_at(&self->renames, mpd_guid_verbatim(options->renames[i].from));
        MPD_TRY_ALLOC(index, err);
        *index = MPD_MIN(*index, (uint32_t)i);
    }
    for (size_t i = 0; i < options->symbol_count; i++) {
        if (*options->symbols[i])
            mpd_sample_add_symbol(&self->total, options->symbols[i], strlen(options->symbols[i]));
    }
    self->outcomes = mpd_new_array(outcome, self->input_count);
    self->failures = mpd_new_array(mpd_error *, self->input_count);
    MPD_TRY_ALLOC(self->outcomes && self->failures, err);
    return MPD_OK;
}

static mpd_status run(merger *self, mpd_sample_profile **out, mpd_error *err) {
    MPD_TRY(prepare(self, err));
    unsigned threads = mpd_thread_count(self->options.threads);
    MPD_TRY(
        mpd_parallel_for(self->input_count, MPD_MIN(threads, MAX_READERS), merge_input, self, err));
    size_t bad = 0;
    for (size_t i = 0; i < self->input_count; i++)
        bad += self->failures[i] != NULL;
    MPD_TRY(mpd_judge_failures(self->failures, self->input_count, bad < self->input_count,
                               self->options.failure_mode, &self->options.diagnostics, err));
    MPD_TRY(check_agreement(self, MPD_SAMPLE_CONTEXTS, "context-sensitive", err));
    MPD_TRY(check_agreement(self, MPD_SAMPLE_PROBES, "based on pseudo probes", err));
    report_unknowns(self);
    self->total.kinds = kinds_of_sum(self);

    mpd_sample_file file = {0};
    mpd_arena parts_of_file = {0};
    for (size_t i = 0; i < MAX_READERS; i++) {
        if (self->input_count == 1 && self->inputs->weight == 1 && self->listings[i].file.size) {
            file = self->listings[i].file;
            mpd_arena_adopt(&parts_of_file, &self->listings[i].storage);
        }
        mpd_sample_listing_free(&self->listings[i]);
    }
    mpd_status status = mpd_sample_finish(out, &self->total, &self->options.diagnostics, err);
    if (status == MPD_OK) {
        (*out)->inputs_used = self->input_count - bad;
        if (((const mpd_sample_stored *)*out)->summary_wraps)
            mpd_report(&self->options.diagnostics, MPD_WARNING,
                       "the counts of all lines add up to 2^64 or more, so the summary's total "
                       "wraps, as in LLVM, and its thresholds for hot and cold mean nothing");
        if (file.size && !bad && !mpd_sample_set_file(*out, &file))
            status = mpd_out_of_memory(err);
    }
    mpd_arena_free(&parts_of_file);
    return status;
}

static mpd_status check_request(const merger *self, mpd_error *err) {
    if (self->options.assumed_kinds & ~(uint64_t)ASSUMABLE_KINDS)
        return mpd_fail(err, MPD_E_MISUSE,
                        "a profile can only be assumed to be flow-sensitive or partial");
    return mpd_check_inputs(self->inputs, self->input_count, self->options.failure_mode, err);
}

mpd_status mpd_sample_merge(mpd_sample_profile **out, const mpd_input *inputs, size_t input_count,
                            const mpd_sample_read_options *options, mpd_error *err) {
    *out = NULL;
    merger self = {.inputs = inputs,
                   .input_count = input_count,
                   .options = MPD_SAMPLE_READ_OPTIONS_INIT,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    MPD_TRY(check_request(&self, err));
    mpd_status status = run(&self, out, err);
    if (status != MPD_OK) {
        mpd_sample_free(*out);
        *out = NULL;
    }
    for (size_t i = 0; self.failures && i < input_count; i++)
        free(self.failures[i]);
    free(self.failures);
    free(self.outcomes);
    for (size_t i = 0; i < MAX_READERS; i++)
        mpd_sample_listing_free(&self.listings[i]);
    mpd_map_free(&self.renames);
    mpd_sample_builder_free(&self.total);
    pthread_mutex_destroy(&self.lock);
    return status;
}
