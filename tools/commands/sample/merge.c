/* mpdata merge, for sample profiles. */
#include "tools/cli/output.h"
#include "tools/cli/text_files.h"
#include "tools/commands/sample/reading.h"
#include "tools/commands/sample/reshape.h"
#include "tools/text/units.h"

#include <mpdata/text.h>

#include <inttypes.h>
#include <string.h>

/* The first releases that read these. */
enum {
    RELEASE_OF_FLAT_MARK = 20,
    RELEASE_OF_VTABLES = 22
};

static const struct {
    mpd_sample_format format;
    const char *name;
} encodings[] = {
    [SAMPLE_AS_EXTBINARY] = {MPD_SAMPLE_EXTENSIBLE, "extensible binary"},
    [SAMPLE_AS_BINARY] = {MPD_SAMPLE_BINARY, "binary"},
    [SAMPLE_AS_TEXT] = {MPD_SAMPLE_TEXT, "text"},
};

static bool is_for_older_than(const sample_merge_request *request, uint32_t release) {
    return request->for_clang && request->for_clang < release;
}

static int check_options(const sample_merge_request *request) {
    const sample_merge_settings *settings = request->settings;
    if (request->encoding == SAMPLE_AS_GCC)
        return fail("GCC's sample format is only read; write --extbinary, --binary or --text");
    if (settings->supplement)
        return fail_usage(
            "--supplement-instr-with-sample corrects PGO counters, so the inputs must "
            "be those");
    if (settings->merge_cold && settings->merged_depth == 0)
        return fail_usage("--sample-frame-depth-for-cold-context must be at least 1");
    if (settings->cold_cutoff > MPD_SAMPLE_COLD_CUTOFF)
        return fail_usage("--profile-summary-cutoff-cold must be below 1000000");
    if (settings->write_vtables && is_for_older_than(request, RELEASE_OF_VTABLES))
        return fail_usage("clang %" PRIu32
                          " cannot read what --extbinary-write-vtable-type-prof writes",
                          request->for_clang);
    return EXIT_OK;
}

static int read_symbols(const char *path, text_list *symbols, text_list *owned) {
    char *text = NULL;
    if (!path || !*path)
        return EXIT_OK;
    int status = read_text_file(path, owned, &text);
    for (const char *line; status == EXIT_OK && (line = next_line(&text));)
        if (*line && !text_list_add(symbols, line))
            status = EXIT_FAILED;
    return status;
}

static int sum_inputs(mpd_sample_profile **out, const sample_merge_request *request,
                      const function_names *names, const text_list *symbols) {
    const sample_merge_settings *settings = request->settings;
    mpd_sample_rename *renames = mpd_new_array(mpd_sample_rename, names->renamings.count);
    if (!renames)
        return fail_out_of_memory();
    for (size_t i = 0; i < names->renamings.count; i++)
        renames[i] =
            (mpd_sample_rename){names->renamings.items[i].from, names->renamings.items[i].to};

    mpd_sample_read_options options = sample_read_options_from(&settings->reading);
    options.threads = request->threads;
    options.failure_mode = request->failure_mode;
    options.progress = request->progress;
    options.diagnostics.user = request->progress_user;
    options.renames = renames;
    options.rename_count = names->renamings.count;
    options.assumed_kinds |= settings->is_partial ? MPD_SAMPLE_PARTIAL : 0;
    options.symbols = symbols->items;
    options.symbol_count = symbols->count;
    options.drop_symbols = settings->drop_symbols;
    mpd_error err;
    mpd_status status =
        mpd_sample_merge(out, request->inputs, request->input_count, &options, &err);
    free(renames);
    return status == MPD_OK ? EXIT_OK : fail_with(&err);
}

static uint32_t write_flags(const sample_merge_request *request) {
    const sample_merge_settings *settings = request->settings;
    const struct {
        const char *option;
        mpd_sample_write_flag flag;
        bool is_set;
    } choices[] = {
        {"compress-all-sections", MPD_SAMPLE_COMPRESS, settings->compress},
        {"use-md5", MPD_SAMPLE_HASH_NAMES, settings->hash_names},
        {"split-layout", MPD_SAMPLE_SPLIT, settings->split},
        {"extbinary-write-vtable-type-prof", MPD_SAMPLE_WRITE_VTABLES, settings->write_vtables},
    };
    bool marks_text =
        request->encoding == SAMPLE_AS_TEXT && !is_for_older_than(request, RELEASE_OF_FLAT_MARK);
    uint32_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        bool applies = request->encoding == SAMPLE_AS_EXTBINARY ||
                       (marks_text && choices[i].flag == MPD_SAMPLE_SPLIT);
        if (choices[i].is_set && applies)
            flags |= choices[i].flag;
        else if (choices[i].is_set)
            warn("--%s has no effect on the %s format; it needs --extbinary", choices[i].option,
                 encodings[request->encoding].name);
    }
    return flags;
}

static int write_profile(const sample_merge_request *request, const mpd_sample_profile *profile) {
    mpd_sample_write_options options = MPD_SAMPLE_WRITE_OPTIONS_INIT;
    options.format = encodings[request->encoding].format;
    options.flags = write_flags(request);
    options.size_limit = request->settings->size_limit;
    options.diagnostics = console_diagnostics();
    clear_progress();
    mpd_error err;
    if (mpd_sample_write(profile, request->stream, &options, &err) != MPD_OK)
        return fail_to_write(request->output, &err);
    return EXIT_OK;
}

int merge_samples(const sample_merge_request *request, size_t *inputs_used) {
    int status = check_options(request);
    if (status != EXIT_OK)
        return status;
    function_names names;
    text_list symbols = {0}, owned = {0};
    mpd_sample_profile *profile = NULL;
    status = function_names_open(&names, request->function, request->no_function,
                                 request->remapping_file);
    if (status == EXIT_OK)
        status = read_symbols(request->settings->symbol_file, &symbols, &owned);
    if (status == EXIT_OK)
        status = sum_inputs(&profile, request, &names, &symbols);
    *inputs_used = profile ? profile->inputs_used : 0;
    if (status == EXIT_OK)
        status = reshape_samples(&profile, request, &names);
    if (status == EXIT_OK)
        status = write_profile(request, profile);
    mpd_sample_free(profile);
    free((void *)symbols.items);
    free_owned(&owned);
    function_names_free(&names);
    return status;
}

void tell_sample_result(const sample_merge_request *request, size_t inputs_used) {
    char skipped[40] = "";
    if (inputs_used < request->input_count)
        snprintf(skipped, sizeof skipped, " (%zu skipped)", request->input_count - inputs_used);
    tell("merged %zu sample profile%s%s into %s (%s)", inputs_used, plural(inputs_used), skipped,
         strcmp(request->output, "-") == 0 ? "<stdout>" : request->output,
         encodings[request->encoding].name);
}
