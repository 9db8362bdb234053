/* The recording of this process. */
#ifndef MPD_RECORDER_PROCESS_H
#define MPD_RECORDER_PROCESS_H

#include "recorder/shared/notice.h"
#include "recorder/tables/blocks.h"
#include "recorder/tables/contexts.h"
#include "recorder/unwind/unwinder.h"

typedef enum mpd_phase {
    MPD_NOT_BEGUN,
    MPD_RECORDING,
    MPD_NOT_RECORDING
} mpd_phase;

/* The kernel zeroes all of this in a forked child, however it was forked. So the child inherits no
 * lock and no block, and begins a recording of its own when it first allocates. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what threads write lies apart */
typedef struct mpd_process {
    _Atomic mpd_phase phase;
    mpd_turn beginning;
    uint64_t clock_start_us;
    mpd_contexts contexts;
    mpd_dump_file dump;
    mpd_unwinder unwinder;
    mpd_live_blocks blocks;
} mpd_process;

/* These stay the same from start-up on, also in a forked child. */
typedef struct mpd_setup {
    mpd_process *process; /* NULL if the program does not run under `mpdata record` */
    bool pads_blocks;     /* so that no two share an access count */
    bool has_histograms;
    char directory[MPD_DIRECTORY_SIZE];
} mpd_setup;

extern mpd_setup mpd_recorder;

void mpd_process_set_up(void);

/* Opens the dump, unless another thread has. False if the process is not recorded. */
bool mpd_process_begin(mpd_process *process);

/* Microseconds since the recording began. */
uint64_t mpd_process_now(mpd_process *process);

#endif
