/* What the options of `mpdata show` ask for. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_SETTINGS_H
#define MPDATA_TOOLS_COMMANDS_SHOW_SETTINGS_H

#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/sample/sample.h"
#include "tools/commands/show/counters.h"

typedef struct show_settings {
    input_settings input;
    threshold_settings thresholds;
    const char *output, *function;
    bool summary, memory, use_names, json;
    counter_view counters;
    sample_show_settings samples;
    correlation_settings correlation;
    int format;
    uint32_t top_count;
} show_settings;

enum {
    AS_TEXT,
    AS_JSON,
    AS_YAML
};

static inline counter_view counters_to_show(const show_settings *settings) {
    counter_view wanted = settings->counters;
    wanted.function = settings->function;
    wanted.top_count = settings->top_count;
    return wanted;
}

#endif
