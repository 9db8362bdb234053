/* A sample profile's summary and hot functions. */
#include "base/arithmetic.h"
#include "tools/cli/console.h"
#include "tools/commands/sample/names.h"
#include "tools/commands/sample/views.h"

#include <mpdata/sample_transform.h>

enum {
    MAX_COLUMN = 24,
    ENTRY_COLUMN = 42,
    NAME_COLUMN = 58
};

static void print_summary(FILE *stream, const mpd_sample_summary *summary) {
    fprintf(stream,
            "Total functions: %" PRIu64 "\nMaximum function count: %" PRIu64
            "\nMaximum internal block count: 0\nTotal number of blocks: %" PRIu64
            "\nTotal count: %" PRIu64 "\nDetailed summary:\n",
            summary->functions, summary->max_head, summary->lines, summary->total_count);
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        const mpd_sample_cutoff *row = &summary->cutoffs[i];
        /* In single precision, so that the last digit is LLVM's. */
        float share = summary->lines ? 100.F * (float)row->lines / (float)summary->lines : 0;
        fprintf(stream,
                "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
                " account for %g%% of the total counts.\n",
                row->lines, (double)share, row->min_count, (double)row->cutoff / 10000);
    }
}

int print_sample_summary(FILE *stream, const mpd_sample_profile *profile) {
    if (profile->file && profile->file->summary) {
        print_summary(stream, profile->file->summary);
        return EXIT_OK;
    }
    mpd_sample_summary *summary;
    mpd_error err;
    if (mpd_sample_summarize(&summary, profile, &err) != MPD_OK)
        return fail_with(&err);
    print_summary(stream, summary);
    mpd_sample_summary_free(summary);
    return EXIT_OK;
}

uint64_t largest_sample_count(const mpd_sample_function *root) {
    uint64_t largest = 0;
    for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at))
        for (size_t i = 0; i < at->line_count; i++)
            largest = MPD_MAX(largest, at->lines[i].count);
    return largest;
}

void warn_of_wrapped_sums(void) {
    warn("the samples add up to 2^64 or more; the sums wrap around, as in llvm-profdata, so they "
         "and their percentages mean nothing");
}

void print_cell(FILE *stream, int *column, int start, const char *format, ...) {
    if (start)
        *column += fprintf(stream, "%*s", MPD_MAX(start - *column, 1), "");
    va_list arguments;
    va_start(arguments, format);
    *column += vfprintf(stream, format, arguments);
    va_end(arguments);
}

/* Returns the total of all functions. */
static uint64_t print_hot_heading(FILE *stream, const mpd_sample_profile *profile,
                                  uint64_t threshold) {
    uint64_t total = 0, hot_total = 0;
    size_t hot_count = 0;
    bool has_wrapped = false;
    for (size_t i = 0; i < profile->function_count; i++) {
        const mpd_sample_function *function = profile->functions[i];
        has_wrapped |= __builtin_add_overflow(total, function->total, &total);
        if (largest_sample_count(function) >= threshold) {
            hot_total += function->total;
            hot_count++;
        }
    }
    if (has_wrapped)
        warn_of_wrapped_sums();
    fprintf(stream,
            "%zu out of %zu functions with profile (%.2f%%) are considered hot functions (max "
            "sample >= %" PRIu64 ").\n%" PRIu64 " out of %" PRIu64
            " profile counts (%.2f%%) are from hot functions.\n"
            " Total sample (%%)       Max sample        Entry sample    Function name\n",
            hot_count, profile->function_count, percent_of(hot_count, profile->function_count),
            threshold, hot_total, total, percent_of(hot_total, total));
    return total;
}

int print_hot_functions(FILE *stream, const mpd_sample_profile *profile, size_t limit) {
    uint64_t threshold;
    mpd_error err;
    if (mpd_sample_threshold(profile, MPD_SAMPLE_HOT_CUTOFF, &threshold, &err) != MPD_OK)
        return fail_with(&err);
    uint64_t total = print_hot_heading(stream, profile, threshold);
    mpd_buffer context = {0};
    for (size_t i = 0, listed = 0; i < profile->function_count && (!limit || listed < limit); i++) {
        const mpd_sample_function *function = profile->functions[i];
        uint64_t largest = largest_sample_count(function);
        if (largest < threshold)
            continue;
        int column = 0;
        print_cell(stream, &column, 0, " %" PRIu64 " (%.2f%%)", function->total,
                   total ? (double)function->total * 100 / (double)total : 0);
        print_cell(stream, &column, MAX_COLUMN, "%" PRIu64, largest);
        print_cell(stream, &column, ENTRY_COLUMN, "%" PRIu64,
                   mpd_sample_entry_count(profile, function));
        print_cell(stream, &column, NAME_COLUMN, "%s", "");
        print_escaped(stream, spell_context(&context, function));
        putc('\n', stream);
        listed++;
    }
    return finish_spelling(&context);
}
