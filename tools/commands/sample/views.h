/* The parts of what `show` prints of a sample profile. Their labels are llvm-profdata's, which
 * scripts parse. An int is an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_SAMPLE_VIEWS_H
#define MPDATA_TOOLS_COMMANDS_SAMPLE_VIEWS_H

#include <mpdata/sample.h>

/* `context` is the function's, as text. */
void print_sample_function(FILE *stream, const char *context, const mpd_sample_function *function);

int print_samples_as_json(FILE *stream, const mpd_sample_function *const *functions, size_t count);

int print_sample_summary(FILE *stream, const mpd_sample_profile *profile);

/* Lists no more than `limit`, unless that is 0. */
int print_hot_functions(FILE *stream, const mpd_sample_profile *profile, size_t limit);

void print_sample_sections(FILE *stream, const mpd_sample_file *file);

/* The largest count of a line of the function or its inlinees. */
uint64_t largest_sample_count(const mpd_sample_function *root);

void warn_of_wrapped_sums(void);

/* Pads to the column, or adds one space if `*column` is there already, and prints short text. */
void print_cell(FILE *stream, int *column, int start, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

static inline double percent_of(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole * 100 : 0;
}

#endif
