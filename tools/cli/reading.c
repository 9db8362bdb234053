#include "tools/cli/reading.h"

#include "tools/cli/overwriting.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const option inputs[] = {
    {"profiled-binary", OPTION_LIST, offsetof(input_settings, binaries), "FILE",
     "the program or a library that ran, or its debug file; needed for raw profiles, and gives "
     "names to others; may be repeated"},
    {"binary-dir", OPTION_LIST, offsetof(input_settings, binary_dirs), "DIR",
     "search here for binaries and debug files, by build id; may be repeated"},
    {"no-library-search", OPTION_FLAG, offsetof(input_settings, no_library_search), NULL,
     "for raw profiles, take no frames from the libraries that the program links to, unless they "
     "are given"},
    {"j|num-threads", OPTION_NUMBER, offsetof(input_settings, threads), "N",
     "use N threads (default: every core)"},
};

const option_group input_options = {"Reading", inputs, COUNT_OF(inputs)};

#define FIELD(name) offsetof(correlation_settings, name)

static const option correlation[] = {
    {"debug-info", OPTION_TEXT, FIELD(debug_info), "FILE",
     "the program or debug file whose debug info describes the raw counters; --binary-dir finds it "
     "by build id"},
    {"binary-file", OPTION_TEXT, FIELD(binary_file), "FILE",
     "the unstripped program whose sections describe them"},
    /* A raw file says how it is correlated, and all bad probes share one warning. */
    {"correlate", OPTION_CHOICE, FIELD(method), "debug-info|binary|", NULL},
    {"max-debug-info-correlation-warnings", OPTION_NUMBER, FIELD(max_warnings), "N", NULL},
    {"debug-file-directory", OPTION_LIST, FIELD(directories), "DIR", NULL},
    {"debuginfod", OPTION_FLAG, FIELD(debuginfod), NULL, NULL},
};

const option_group correlation_options = {"Correlating raw counters", correlation,
                                          COUNT_OF(correlation)};

static bool is_named(const char *path) {
    return path && *path;
}

const char *file_to_correlate_with(const correlation_settings *settings) {
    return is_named(settings->debug_info)    ? settings->debug_info
           : is_named(settings->binary_file) ? settings->binary_file
                                             : NULL;
}

int settle_correlation(const correlation_settings *settings, input_settings *input) {
    if (is_named(settings->debug_info) && is_named(settings->binary_file))
        return fail_usage("choose --debug-info or --binary-file");
    if (settings->debuginfod)
        warn("--debuginfod has no effect, because mpdata never uses the network; fetch the files, "
             "and name their directory with --debug-file-directory");
    const text_list *more = &settings->directories;
    if (!mpd_vec_append(&input->binary_dirs, more->items, more->count))
        return fail_out_of_memory();
    const char *file = file_to_correlate_with(settings);
    /* It is read only if a raw file needs it, so a wrong name could go unnoticed. */
    if (file && access(file, R_OK) != 0)
        return fail("%s: cannot open: %s", file, strerror(errno));
    return file ? protect_input(file) : EXIT_OK;
}

mpd_read_options read_options_from(const input_settings *settings) {
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.binaries = settings->binaries.items;
    options.binary_count = settings->binaries.count;
    options.binary_dirs = settings->binary_dirs.items;
    options.binary_dir_count = settings->binary_dirs.count;
    /* llvm-profdata reads only the binary that it is given. */
    options.use_found_libraries = !settings->no_library_search && !console.is_llvm_profdata;
    options.library_path = getenv("LD_LIBRARY_PATH");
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
    /* llvm-profdata refuses to show a file of no bytes, but not one that has only comments. */
    mpd_read_options reading = *options;
    struct stat about;
    if (console.is_llvm_profdata && reading.keep_pgo_counters &&
        stat_regular(path ? path : "-", STDIN_FILENO, &about) && about.st_size)
        reading.pgo_options |= MPD_PGO_SKIP_EMPTY;
    mpd_error err;
    return mpd_profile_open(out, path ? path : "-", &reading, &err) == MPD_OK ? EXIT_OK
                                                                              : fail_with(&err);
}
