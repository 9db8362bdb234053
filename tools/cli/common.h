/* Options and steps that several commands share. Functions that return an int return an exit
 * status, and have printed the reason if it is not EXIT_OK. */
#ifndef MPDATA_TOOLS_CLI_COMMON_H
#define MPDATA_TOOLS_CLI_COMMON_H

#include "tools/cli/console.h"
#include "tools/cli/options.h"

/* --profiled-binary, --binary-dir and -j. Zeroed by default. */
typedef struct input_settings {
    text_list binaries, binary_dirs;
    uint32_t threads;
} input_settings;

extern const option_group input_options;

mpd_read_options read_options_from(const input_settings *settings);

/* A NULL path means standard input, which must then not be a terminal. */
int open_profile(mpd_profile **out, const char *path, const mpd_read_options *options);

/* LLVM's three thresholds and --use-hot-hints. */
typedef struct threshold_settings {
    float cold_density;
    uint32_t cold_lifetime, hot_density;
    bool use_hot_hints;
} threshold_settings;

#define THRESHOLDS_UNSET                                                                           \
    { -1, UINT32_MAX, UINT32_MAX, false }

extern const option_group threshold_options;

/* Overwrites the thresholds that options gave, and tells whether there were any. */
bool apply_thresholds(const threshold_settings *settings, mpd_thresholds *thresholds);

/* For views: the file's own thresholds, changed by any options, and the summary that goes with
 * them. An LLVM file's summary can lack fields; compute one with `thresholds` if they are needed.
 */
int summarize(const mpd_profile *profile, const threshold_settings *settings,
              mpd_thresholds *thresholds, mpd_summary *summary);

/* If the profile has contexts but none is cold, says why in a note. */
void explain_nothing_cold(const mpd_summary *summary);

/* Where a command's result goes; a NULL path means standard output. Signals remove the temporary
 * file. Binary data is refused on a terminal. */
int open_output(mpd_output **out, const char *path, bool is_binary);

/* For an error from one of the library's writers, which do not know their stream's name. */
int fail_to_write(const char *path, const mpd_error *err);

/* Commits the output if `status` is EXIT_OK or EXIT_GATE, frees it, and returns the final status.
 */
int close_output(mpd_output *output, int status);
int close_output_durably(mpd_output *output, int status);

#endif
