#include "base/sized_options.h"
#include "format/bare_frames.h"
#include "pgo/write/writers.h"
#include "writer/tune/tune.h"
#include "writer/writing.h"

static mpd_status write_counters_as_text(mpd_writing *self) {
    const mpd_pgo *pgo = mpd_profile_pgo(self->profile);
    if (!pgo)
        return mpd_fail(
            self->err, MPD_E_UNSUPPORTED,
            "there are no PGO counters, and their text format holds nothing else; write "
            "heap data as YAML");
    if (!mpd_pgo_is_alone(pgo, &self->profile->origin))
        mpd_report(&self->options.diagnostics, MPD_WARNING,
                   "the heap data is left out; only LLVM's indexed format keeps it beside PGO "
                   "counters");
    return mpd_pgo_put_text(&self->sink.pending, pgo, &self->options.diagnostics, self->err);
}

static mpd_status write_as_asked(mpd_writing *self) {
    const mpd_write_options *options = &self->options;
    const mpd_pgo_counters *counters = self->profile->pgo;
    if (counters && counters->is_as_listed &&
        (options->format == MPD_FORMAT_LLVM || options->format == MPD_FORMAT_PGO_TEXT))
        return mpd_fail(self->err, MPD_E_MISUSE,
                        "counters that were read as listed cannot be written");
    if (options->format == MPD_FORMAT_PGO_TEXT)
        return write_counters_as_text(self);
    if (options->format > MPD_FORMAT_YAML)
        return mpd_fail(self->err, MPD_E_MISUSE,
                        "profiles are written as .mpd, LLVM, YAML or PGO text only");
    MPD_TRY(mpd_take_thresholds(&self->thresholds, options->thresholds, self->err));
    const mpd_profile *profile = self->profile;
    MPD_TRY(mpd_profile_need_tables(profile, self->err));
    self->streams = options->format != MPD_FORMAT_YAML && profile->loader &&
                    self->tables->entries.count == profile->inventory.contexts;
    if (!self->streams)
        MPD_TRY(mpd_profile_need_everything(profile, self->err));
    if (mpd_profile_is_file(profile))
        profile->loader->report_unknown(profile->loader, &options->diagnostics);
    if (options->format == MPD_FORMAT_YAML && options->summary)
        self->summary = *options->summary;
    else
        MPD_TRY(mpd_summarize_with_figures(self->profile, &self->thresholds, &self->summary,
                                           &self->figures, &options->diagnostics, self->err));

    if (options->format == MPD_FORMAT_LLVM)
        return mpd_write_llvm(self);
    if (counters)
        mpd_report(&options->diagnostics, MPD_WARNING,
                   "the PGO counters are left out; only LLVM's format keeps them");
    return options->format == MPD_FORMAT_MPD ? mpd_write_mpd(self) : mpd_write_yaml(self);
}

static mpd_status write_tuned(mpd_writing *self) {
    if (self->options.format != MPD_FORMAT_LLVM && self->options.format != MPD_FORMAT_YAML)
        return mpd_fail(self->err, MPD_E_MISUSE,
                        "tuning changes counters, so it is for LLVM's format and YAML only");
    mpd_thresholds given;
    MPD_TRY(mpd_take_thresholds(&given, self->options.thresholds, self->err));
    mpd_profile *tuned;
    MPD_TRY(mpd_tune(&tuned, self->profile, &given, self->err));
    mpd_thresholds clang_thresholds = mpd_clang_thresholds(&given);
    tuned->pgo = self->profile->pgo;
    tuned->origin = self->profile->origin;
    const mpd_profile *original = self->profile;
    self->profile = tuned;
    self->tables = &tuned->tables;
    self->options.thresholds = &clang_thresholds;
    mpd_status status = write_as_asked(self);
    self->options.thresholds = NULL;
    mpd_profile_free(tuned);
    if (status == MPD_OK && self->options.summary_out)
        status = mpd_profile_summary(original, &given, &self->summary, self->err);
    return status;
}

/* Every program has a few such contexts in its libraries, so only a large loss gets a warning. */
static mpd_status report_bare_contexts(const mpd_writing *self, const mpd_profile *original) {
    enum {
        NOTABLE_BYTES = 1 << 20
    };
    mpd_summary all, kept;
    MPD_TRY(mpd_profile_summary(original, NULL, &all, self->err));
    MPD_TRY(mpd_profile_summary(self->profile, NULL, &kept, self->err));
    uint64_t total = all.fields[MPD_SUMMARY_TOTAL_BYTES];
    uint64_t lost = total - MPD_MIN(total, kept.fields[MPD_SUMMARY_TOTAL_BYTES]);
    if (lost && (lost == total || (lost > NOTABLE_BYTES && lost >= total / 10)))
        mpd_report(&self->options.diagnostics, MPD_WARNING,
                   "%.0f%% of the bytes have no frame with debug info, so they cannot be hinted "
                   "and are left out; compile the code that allocates them with -g",
                   100.0 * (double)lost / (double)total);
    return MPD_OK;
}

static mpd_status prepare_for_compiler(mpd_writing *self) {
    const mpd_profile *original = self->profile;
    MPD_TRY(mpd_profile_for_compiler(&self->profile, self->err));
    self->tables = &self->profile->tables;
    if (self->profile == original)
        return MPD_OK;
    self->options.summary = NULL; /* which counted other contexts */
    if (mpd_profile_is_file(original))
        original->loader->report_unknown(original->loader, &self->options.diagnostics);
    return report_bare_contexts(self, original);
}

mpd_status mpd_profile_write(const mpd_profile *profile, FILE *stream,
                             const mpd_write_options *options, uint64_t *written, mpd_error *err) {
    mpd_writing self = {.profile = profile,
                        .tables = &profile->tables,
                        .options = MPD_WRITE_OPTIONS_INIT,
                        .sink = {.stream = stream, .err = err},
                        .err = err};
    MPD_TRY(mpd_take_options(&self.options, options, err));
    if (self.options.format == MPD_FORMAT_LLVM || self.options.format == MPD_FORMAT_YAML)
        MPD_TRY(prepare_for_compiler(&self));
    MPD_TRY(mpd_sink_finish(&self.sink,
                            self.options.tune ? write_tuned(&self) : write_as_asked(&self)));
    mpd_summary_hide_unknown(profile, &self.summary);
    if (self.options.summary_out)
        *self.options.summary_out = self.summary;
    if (written)
        *written = self.sink.written;
    return MPD_OK;
}

mpd_status mpd_profile_save(const mpd_profile *profile, const char *path,
                            const mpd_write_options *options, mpd_error *err) {
    mpd_output *output = NULL;
    MPD_TRY(mpd_output_open(&output, path, err));
    mpd_status status = mpd_profile_write(profile, mpd_output_stream(output), options, NULL, err);
    if (status == MPD_E_IO)
        mpd_error_prefix(err, "%s: ", path);
    if (status == MPD_OK)
        status = mpd_output_commit(output, false, err);
    mpd_output_free(output);
    return status;
}
