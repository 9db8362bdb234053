/* The options of `mpdata merge`. */
#ifndef MPDATA_TOOLS_COMMANDS_MERGE_SETTINGS_H
#define MPDATA_TOOLS_COMMANDS_MERGE_SETTINGS_H

#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/sample/sample.h"

enum {
    FORMAT_UNSET = -1
};

typedef struct merge_settings {
    input_settings input;
    threshold_settings thresholds;
    correlation_settings correlation;
    sample_merge_settings samples;
    const char *output, *function, *no_function, *remapping_file;
    int format, failure_mode;
    text_list lists, weighted;
    bool text, binary, extbinary, gcc, instr, previous_version;
    bool use_names, full_schema, tune, random_hotness, dump_inputs;
    bool sparse, keep_vtable_names, compress_names;
    uint32_t memprof_version, for_clang;
    uint64_t seed, max_traces, max_trace_length;
} merge_settings;

extern const merge_settings merge_defaults;

#define MERGE_USE_COUNT 8
extern const option_use merge_uses[MERGE_USE_COUNT];

/* Of options that exclude each other, leaves the one that counts. Returns an exit status. */
int settle_merge_options(merge_settings *settings);

/* The clang release to write for, by an option or the program's name; 0 if none is named. */
uint32_t release_to_write_for(const merge_settings *settings);

void warn_of_options_idle_for_samples(void);
void warn_of_options_idle_for(const mpd_profile *profile);

#endif
