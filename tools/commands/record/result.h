/* Turns the dumps of a recording into a profile. */
#ifndef MPDATA_TOOLS_RECORD_RESULT_H
#define MPDATA_TOOLS_RECORD_RESULT_H

#include "recorder/watch/session.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"

typedef struct record_settings {
    const char *output, *dump_dir;
    float every;
    bool wait;
    input_settings input;
    threshold_settings thresholds;
} record_settings;

/* What `record` knows beside the dumps. */
typedef struct run_facts {
    const char *program;
    bool is_snapshot, has_obstacles;
    uint64_t resident_bytes; /* the most that any process had; 0 if it is unknown */
} run_facts;

/* Returns an exit status. `*keep_dumps` is set if they hold data that is in no profile. */
int write_recording(const record_settings *settings, const mpd_session *session,
                    const run_facts *facts, const char *path, bool *keep_dumps);

#endif
