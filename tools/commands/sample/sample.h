/* What merge, show and overlap do with sample profiles. Those commands parse the options, and come
 * here for --sample or when their first input is one. An int is an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_SAMPLE_SAMPLE_H
#define MPDATA_TOOLS_COMMANDS_SAMPLE_SAMPLE_H

#include "tools/cli/options.h"

#include <mpdata/read.h>

#include <stdio.h>

/* By content. The input is a regular file, or `data` that may be only the start of a pipe's. */
bool is_sample_profile(const mpd_input *input);

/* Options that only sample profiles have. */
typedef struct sample_merge_settings {
    bool sample;
} sample_merge_settings;

typedef struct sample_show_settings {
    bool sample;
} sample_show_settings;

typedef struct sample_overlap_settings {
    bool sample;
} sample_overlap_settings;

/* clang-format off */
#define SAMPLE_MERGE_DEFAULTS {0}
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

int merge_samples(const sample_merge_request *request);
int show_samples(const sample_show_request *request);
int overlap_samples(const sample_overlap_request *request);

#endif
