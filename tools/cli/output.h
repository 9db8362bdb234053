/* A command's output file, whose temporary does not outlive a signal.
 * Functions that return an int return an exit status, and have printed the reason for a failure. */
#ifndef MPDATA_TOOLS_CLI_OUTPUT_H
#define MPDATA_TOOLS_CLI_OUTPUT_H

#include "tools/cli/console.h"
#include "tools/cli/options.h"

/* --format and -o. Zeroed by default. */
typedef struct report_settings {
    int format;
    const char *output;
} report_settings;

enum {
    REPORT_TEXT,
    REPORT_JSON
};

extern const option_group report_options;

/* Where a command's result goes; a NULL path means standard output. Signals remove the temporary
 * file. Binary data is refused on a terminal, and so is a file that overwriting.h protects. */
int open_output(mpd_output **out, const char *path, bool is_binary);

/* For an error from one of the library's writers, which do not know their stream's name. */
int fail_to_write(const char *path, const mpd_error *err);

/* Commits the output if `status` is EXIT_OK or EXIT_GATE, frees it, and returns the final status.
 */
int close_output(mpd_output *output, int status);
int close_output_durably(mpd_output *output, int status);

#endif
