#include "tools/cli/reading.h"

#include "tools/cli/overwriting.h"

#include <unistd.h>

static const option inputs[] = {
    {"profiled-binary", OPTION_LIST, offsetof(input_settings, binaries), "FILE",
     "the program or a library that ran, or its debug file; needed for raw profiles, and gives "
     "names to others; may be repeated"},
    {"binary-dir", OPTION_LIST, offsetof(input_settings, binary_dirs), "DIR",
     "search here for binaries and debug files, by build id; may be repeated"},
    {"j|num-threads", OPTION_NUMBER, offsetof(input_settings, threads), "N",
     "use N threads (default: every core)"},
};

const option_group input_options = {"Reading", inputs, COUNT_OF(inputs)};

mpd_read_options read_options_from(const input_settings *settings) {
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.binaries = settings->binaries.items;
    options.binary_count = settings->binaries.count;
    options.binary_dirs = settings->binary_dirs.items;
    options.binary_dir_count = settings->binary_dirs.count;
    options.threads = settings->threads;
    options.diagnostics = console_diagnostics();
    return options;
}

int open_profile(mpd_profile **out, const char *path, const mpd_read_options *options) {
    *out = NULL;
    if (!path && isatty(STDIN_FILENO))
        return fail_usage("name a profile, or pipe one in");
    if (protect_input(path ? path : "-") != EXIT_OK)
        return EXIT_FAILED;
    mpd_error err;
    return mpd_profile_open(out, path ? path : "-", options, &err) == MPD_OK ? EXIT_OK
                                                                             : fail_with(&err);
}
