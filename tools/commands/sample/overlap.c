/* mpdata overlap, for sample profiles. The labels are llvm-profdata's, which scripts parse. */
#include "tools/cli/console.h"
#include "tools/commands/sample/names.h"
#include "tools/commands/sample/reading.h"
#include "tools/commands/sample/views.h"

#include <mpdata/sample_overlap.h>

#define FIELD(name) offsetof(sample_overlap_settings, name)

static const option options[] = {
    {"sample", OPTION_FLAG, FIELD(sample), NULL,
     "treat the inputs as sample profiles (default: detect this from their content)"},
    {"similarity-cutoff", OPTION_WIDE, FIELD(similarity_cutoff), "N",
     "list the functions whose similarity is below N millionths"},
    SAMPLE_READING_OPTIONS(sample_overlap_settings),
};

const option_group sample_overlap_options = {"Sample profiles", options, COUNT_OF(options)};

static void print_sharing(FILE *stream, const char *title, const char *things,
                          mpd_sample_sharing sharing) {
    fprintf(stream,
            "  %s overlap: %.3f%%\n    overlap %s: %" PRIu64 "\n"
            "    %s unique in base profile: %" PRIu64 "\n"
            "    %s unique in test profile: %" PRIu64 "\n",
            title, percent_of(sharing.both, sharing.both + sharing.only_base + sharing.only_test),
            things, sharing.both, things, sharing.only_base, things, sharing.only_test);
}

static void print_whole(const sample_overlap_request *request, const mpd_sample_overlap *overlap) {
    FILE *stream = request->stream;
    const mpd_sample_likeness *whole = &overlap->likeness;
    fputs("Profile overlap information for base_profile: ", stream);
    print_escaped(stream, request->base->path);
    fputs(" and test_profile: ", stream);
    print_escaped(stream, request->test->path);
    fprintf(stream,
            "\nProgram level:\n"
            "  Whole program profile similarity: %.3f%%\n"
            "  Whole program sample overlap: %.3f%%\n"
            "    percentage of samples unique in base profile: %.3f%%\n"
            "    percentage of samples unique in test profile: %.3f%%\n"
            "    total samples in base profile: %" PRIu64 "\n"
            "    total samples in test profile: %" PRIu64 "\n",
            whole->similarity * 100, percent_of(whole->smaller, whole->larger),
            percent_of(whole->only_base, whole->base), percent_of(whole->only_test, whole->test),
            whole->base, whole->test);
    print_sharing(stream, "Function", "functions", overlap->functions);
    print_sharing(stream, "Hot-function", "hot functions", overlap->hot_functions);
    print_sharing(stream, "Hot-block", "hot blocks", overlap->hot_lines);
}

static bool is_listed(const sample_overlap_request *request, const mpd_sample_pair *pair,
                      mpd_buffer *context) {
    if (!pair->test)
        return false;
    if (largest_sample_count(pair->test) >= request->value_cutoff)
        return true;
    if (!pair->base)
        return false;
    const char *wanted = request->function;
    return pair->likeness.similarity < (double)request->settings->similarity_cutoff / 1e6 ||
           (wanted && *wanted &&
            (is_named(pair->base->name, wanted) ||
             strstr(spell_context(context, pair->base), wanted)));
}

/* All but the name. */
static void print_figures(FILE *stream, const mpd_sample_likeness *whole,
                          const mpd_sample_likeness *function) {
    static const int starts[] = {0, 15, 30, 43, 53, 67, 81, 96, 111};
    const double percentages[] = {percent_of(function->base, whole->base),
                                  percent_of(function->test, whole->test),
                                  function->similarity * 100,
                                  percent_of(function->smaller, function->larger),
                                  percent_of(function->only_base, function->base),
                                  percent_of(function->only_test, function->test)};
    const int *start = starts;
    int column = 0;
    for (size_t i = 0; i < COUNT_OF(percentages); i++)
        print_cell(stream, &column, *start++, "%.2f%%", percentages[i]);
    print_cell(stream, &column, *start++, "%" PRIu64, function->base);
    print_cell(stream, &column, *start++, "%" PRIu64, function->test);
    print_cell(stream, &column, *start, "%s", "");
}

static int print_functions(const sample_overlap_request *request,
                           const mpd_sample_overlap *overlap) {
    const char *heading = "Function-level details:\n"
                          "Base weight    Test weight    Similarity   Overlap   Base unique   "
                          "Test unique   Base samples   Test samples   Function name\n";
    mpd_buffer context = {0};
    for (size_t i = 0; i < overlap->pair_count; i++) {
        const mpd_sample_pair *pair = &overlap->pairs[i];
        if (!is_listed(request, pair, &context))
            continue;
        fputs(heading, request->stream);
        heading = "";
        print_figures(request->stream, &overlap->likeness, &pair->likeness);
        print_escaped(request->stream, spell_context(&context, pair->test));
        putc('\n', request->stream);
    }
    return finish_spelling(&context);
}

static void print_if_empty(FILE *stream, const mpd_input *input, uint64_t samples) {
    if (samples)
        return;
    fputs("Sum of sample counts for profile ", stream);
    print_escaped(stream, input->path);
    fputs(" is 0.\n", stream);
}

static int print_overlap(const sample_overlap_request *request, const mpd_sample_overlap *overlap) {
    if (overlap->overflowed)
        warn_of_wrapped_sums();
    if (overlap->likeness.base && overlap->likeness.test) {
        print_whole(request, overlap);
        return print_functions(request, overlap);
    }
    print_if_empty(request->stream, request->base, overlap->likeness.base);
    print_if_empty(request->stream, request->test, overlap->likeness.test);
    return EXIT_OK;
}

int overlap_samples(const sample_overlap_request *request) {
    mpd_sample_profile *base = NULL, *test = NULL;
    mpd_sample_overlap *overlap = NULL;
    mpd_error err;
    int status = open_samples(&base, request->base, &request->settings->reading);
    if (status == EXIT_OK)
        status = open_samples(&test, request->test, &request->settings->reading);
    if (status == EXIT_OK)
        status = mpd_sample_compare(&overlap, base, test, &err) == MPD_OK
                     ? print_overlap(request, overlap)
                     : fail("%s and %s: %s", request->base->path, request->test->path, err.message);
    mpd_sample_overlap_free(overlap);
    mpd_sample_free(base);
    mpd_sample_free(test);
    return status;
}
