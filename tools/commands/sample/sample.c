#include "tools/commands/sample/sample.h"

#include "tools/cli/console.h"

static const option options[] = {{"sample", OPTION_FLAG, 0, NULL, NULL}};

const option_group sample_merge_options = {"Sample profiles", options, COUNT_OF(options)};
const option_group sample_show_options = {"Sample profiles", options, COUNT_OF(options)};
const option_group sample_overlap_options = {"Sample profiles", options, COUNT_OF(options)};

bool is_sample_profile(const mpd_input *input) {
    (void)input;
    return false;
}

static int refuse(const mpd_input *input) {
    return fail("%s: sample profiles are not read; use llvm-profdata", input->path);
}

int merge_samples(const sample_merge_request *request) {
    return refuse(request->inputs);
}

int show_samples(const sample_show_request *request) {
    return refuse(request->input);
}

int overlap_samples(const sample_overlap_request *request) {
    return refuse(request->base);
}
