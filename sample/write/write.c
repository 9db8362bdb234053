/* Chooses the writer, says what its format cannot hold, and keeps to a limit on the size. */
#include "base/sized_options.h"
#include "sample/finish.h"
#include "sample/write/writers.h"

static mpd_sample_writer *const writers[] = {
    [MPD_SAMPLE_EXTENSIBLE] = mpd_sample_write_extensible,
    [MPD_SAMPLE_BINARY] = mpd_sample_write_binary,
    [MPD_SAMPLE_TEXT] = mpd_sample_write_text,
};

/* What only some files hold. */
typedef struct extras {
    bool has_vtables, has_attributes;
} extras;

static extras find_extras(const mpd_sample_profile *profile) {
    extras found = {0};
    for (size_t i = 0; i < profile->function_count; i++) {
        const mpd_sample_function *root = profile->functions[i];
        for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at)) {
            found.has_vtables |= at->vtable_count != 0;
            found.has_attributes |= at->attributes != 0;
        }
    }
    return found;
}

static void report_losses(const mpd_sample_profile *profile,
                          const mpd_sample_write_options *options) {
    const mpd_diagnostics *diagnostics = &options->diagnostics;
    bool is_text = options->format == MPD_SAMPLE_TEXT;
    bool is_extensible = options->format == MPD_SAMPLE_EXTENSIBLE;
    extras found = is_text ? (extras){0} : find_extras(profile);
    if (found.has_attributes && !(profile->kinds & (MPD_SAMPLE_CONTEXTS | MPD_SAMPLE_PREINLINED)))
        mpd_report(diagnostics, MPD_NOTE,
                   "the functions' attributes are left out, because none says what to inline; text "
                   "holds them");
    if (found.has_vtables && !(is_extensible && options->flags & MPD_SAMPLE_WRITE_VTABLES))
        mpd_report(diagnostics, MPD_WARNING,
                   "the counts of vtables are left out; text holds them, and so does the "
                   "extensible format on request");
    /* Hashed names come first. */
    if (is_extensible && profile->kinds & MPD_SAMPLE_HASHED &&
        !(options->flags & MPD_SAMPLE_HASH_NAMES) &&
        !profile->names[profile->name_count - 1]->is_hashed)
        mpd_report(diagnostics, MPD_NOTE,
                   "some names are known only by their MD5 hashes, so all are written as hashes");
    if (is_extensible)
        return;
    if (profile->symbol_count)
        mpd_report(diagnostics, MPD_WARNING,
                   "the list of %zu symbol%s is left out, because only the extensible format "
                   "holds one",
                   profile->symbol_count, mpd_plural(profile->symbol_count));
    if (profile->kinds & MPD_SAMPLE_HASHED)
        mpd_report(diagnostics, is_text ? MPD_NOTE : MPD_WARNING,
                   "names that are known only by their MD5 hashes are written as numbers, which "
                   "clang does not match with its functions; give it the extensible format");
    if (profile->kinds & (MPD_SAMPLE_FLOW_SENSITIVE | MPD_SAMPLE_PARTIAL))
        mpd_report(diagnostics, MPD_NOTE,
                   "only the extensible format records that a profile is flow-sensitive or "
                   "partial");
    if (!is_text && profile->kinds & MPD_SAMPLE_PREINLINED)
        mpd_report(diagnostics, MPD_WARNING,
                   "the attributes that say what to inline are left out; write the extensible "
                   "format or text");
}

/* Writes the file of the `count` functions with the most samples. */
static mpd_status write_hottest(mpd_sink *sink, const mpd_sample_profile *profile, size_t count,
                                const mpd_sample_write_options *options) {
    mpd_sample_profile *part = NULL;
    if (count < profile->function_count) {
        mpd_sample_builder builder = {0};
        mpd_sample_inherit(&builder, profile);
        for (size_t i = 0; i < count; i++) {
            const mpd_sample_function *function = profile->functions[i];
            mpd_sample_node *node = mpd_sample_function_like(
                &builder, function->name, function->callers, function->caller_count);
            mpd_sample_add_tree(&builder, node, function);
        }
        MPD_TRY(mpd_sample_finish(&part, &builder, NULL, sink->err));
    }
    mpd_status status = writers[options->format](sink, part ? part : profile, options->flags);
    mpd_sample_free(part);
    return status;
}

static mpd_status measure_hottest(uint64_t *size, const mpd_sample_profile *profile, size_t count,
                                  const mpd_sample_write_options *options, mpd_error *err) {
    mpd_sink counter = {.err = err};
    mpd_status status = write_hottest(&counter, profile, count, options);
    free(counter.pending.items);
    *size = counter.written;
    return status;
}

static mpd_status fit(mpd_sink *sink, const mpd_sample_profile *profile,
                      const mpd_sample_write_options *options) {
    uint64_t size = 0;
    MPD_TRY(measure_hottest(&size, profile, profile->function_count, options, sink->err));
    if (size <= options->size_limit)
        return write_hottest(sink, profile, profile->function_count, options);
    size_t fitting = 0;
    for (size_t too_many = profile->function_count; too_many - fitting > 1;) {
        size_t count = fitting + (too_many - fitting) / 2;
        MPD_TRY(measure_hottest(&size, profile, count, options, sink->err));
        *(size <= options->size_limit ? &fitting : &too_many) = count;
    }
    if (!fitting)
        return mpd_fail(sink->err, MPD_E_LIMIT,
                        "the profile takes %" PRIu64 " bytes with at most one function, which is "
                        "more than the limit of %" PRIu64,
                        size, options->size_limit);
    MPD_TRY(write_hottest(sink, profile, fitting, options));
    mpd_report(&options->diagnostics, MPD_NOTE,
               "%zu of %zu functions, those with the fewest samples, are left out to fit in "
               "%" PRIu64 " bytes",
               profile->function_count - fitting, profile->function_count, options->size_limit);
    return MPD_OK;
}

mpd_status mpd_sample_write(const mpd_sample_profile *profile, FILE *stream,
                            const mpd_sample_write_options *given, mpd_error *err) {
    mpd_sample_write_options options = MPD_SAMPLE_WRITE_OPTIONS_INIT;
    MPD_TRY(mpd_take_options(&options, given, err));
    if (options.format >= MPD_COUNT_OF(writers))
        return mpd_fail(
            err, MPD_E_UNSUPPORTED,
            "a sample profile can be written only as text, binary or extensible binary");
    if (options.flags >= 2 * MPD_SAMPLE_WRITE_VTABLES)
        return mpd_fail(err, MPD_E_UNSUPPORTED, "a flag is unknown to this release");
    if (!stream)
        return mpd_fail(err, MPD_E_MISUSE, "the stream is NULL");
    mpd_sink sink = {.stream = stream, .err = err};
    mpd_status status = options.size_limit ? fit(&sink, profile, &options)
                                           : writers[options.format](&sink, profile, options.flags);
    MPD_TRY(mpd_sink_finish(&sink, status));
    if (options.diagnostics.report)
        report_losses(profile, &options);
    return MPD_OK;
}
