/* What merge, show and overlap do with sample profiles. Those commands parse the options, and come
 * here for --sample or when their first input is one. An int is an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_SAMPLE_SAMPLE_H
#define MPDATA_TOOLS_COMMANDS_SAMPLE_SAMPLE_H

#include "tools/cli/options.h"

#include <mpdata/sample_transform.h>

#include <stdio.h>

/* By content. The input is a regular file, or `data` that may be only the start of a pipe's. */
bool is_sample_profile(const mpd_input *input);

/* Options that only sample profiles have. */
typedef struct sample_reading_settings {
    bool is_flow_sensitive;
    int last_pass; /* 0 is all of them; then none, one, two and three */
} sample_reading_settings;

typedef enum sample_layout {
    SAMPLE_LAYOUT_KEPT = -1,
    SAMPLE_LAYOUT_NESTED,
    SAMPLE_LAYOUT_FLAT
} sample_layout;

typedef struct sample_merge_settings {
    bool sample;
    sample_reading_settings reading;

    bool compress, hash_names, is_partial, split, write_vtables, drop_symbols;
    const char *symbol_file;
    uint64_t size_limit;

    int layout; /* a sample_layout */
    bool nest, also_in_base;
    bool trim_cold, merge_cold;
    uint32_t merged_depth, cold_cutoff;
    uint64_t cold_total;

    const char *supplement; /* the sample profile that corrects the counters being merged */
    uint32_t min_counters;
    float max_zero_share;
    uint64_t cold_count;
} sample_merge_settings;

typedef struct sample_show_settings {
    bool sample, hot_functions, symbols, sections;
    sample_reading_settings reading;
} sample_show_settings;

typedef struct sample_overlap_settings {
    bool sample;
    uint64_t similarity_cutoff;
    sample_reading_settings reading;
} sample_overlap_settings;

/* clang-format off */
#define SAMPLE_MERGE_DEFAULTS \
    {.layout = SAMPLE_LAYOUT_KEPT, .merged_depth = 1, .cold_cutoff = MPD_SAMPLE_COLD_CUTOFF}
#define SAMPLE_SHOW_DEFAULTS {0}
#define SAMPLE_OVERLAP_DEFAULTS {0}
/* clang-format on */

extern const option_group sample_merge_options, sample_show_options, sample_overlap_options;

typedef enum sample_encoding {
    SAMPLE_AS_EXTBINARY,
    SAMPLE_AS_BINARY,
    SAMPLE_AS_TEXT,
    SAMPLE_AS_GCC
} sample_encoding;

/* The requests add the options that other kinds of profile have too. Texts may be NULL. */
typedef struct sample_merge_request {
    const sample_merge_settings *settings;
    const mpd_input *inputs;
    size_t input_count;
    const char *output; /* its name, for messages */
    FILE *stream;       /* which the caller opens and commits */
    sample_encoding encoding;
    mpd_failure_mode failure_mode;
    uint32_t threads, for_clang;
    const char *function, *no_function, *remapping_file;
    mpd_progress_fn *progress; /* tell it of each input, with `progress_user` */
    void *progress_user;
} sample_merge_request;

typedef struct sample_show_request {
    const sample_show_settings *settings;
    const mpd_input *input;
    FILE *stream;
    const char *function;
    bool json, all_functions, counts, detailed_summary;
    uint32_t top_count;
} sample_show_request;

typedef struct sample_overlap_request {
    const sample_overlap_settings *settings;
    const mpd_input *base, *test;
    FILE *stream;
    const char *function;
    uint64_t value_cutoff; /* UINT64_MAX if it was not given */
} sample_overlap_request;

int merge_samples(const sample_merge_request *request, size_t *inputs_used);
/* For when the output is committed. */
void tell_sample_result(const sample_merge_request *request, size_t inputs_used);

int show_samples(const sample_show_request *request);
int overlap_samples(const sample_overlap_request *request);

/* Stands in for mpd_merge under --supplement-instr-with-sample. */
int merge_and_supplement(mpd_profile **out, const mpd_input *inputs, size_t input_count,
                         const mpd_read_options *reading, const sample_merge_settings *settings);

#endif
