#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "tools/cli/output.h"
#include "tools/cli/peek.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/commands.h"
#include "tools/commands/merge/result.h"
#include "tools/commands/merge/total.h"
#include "tools/commands/sample/sample.h"
#include "tools/text/units.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    UNSET = -1
};

typedef struct merge_settings {
    input_settings input;
    threshold_settings thresholds;
    sample_merge_settings samples;
    const char *output, *function, *no_function, *remapping_file;
    int format, failure_mode;
    text_list lists, weighted;
    bool text, binary, extbinary, gcc, use_names, full_schema, tune, random_hotness, dump_inputs,
        ignored;
    bool sparse, keep_vtable_names;
    uint32_t memprof_version, for_clang;
    uint64_t seed;
} merge_settings;

#define FIELD(name) offsetof(merge_settings, name)

static const option options[] = {
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "where to write; '-' is standard output"},
    {"format", OPTION_CHOICE, FIELD(format), "mpd|llvm|yaml|proftext",
     "the output's format (default: by its name)"},
    {"text", OPTION_FLAG, FIELD(text), NULL,
     "write YAML or, for PGO counters alone, their text format"},
    {"names", OPTION_FLAG, FIELD(use_names), NULL, "in YAML, write names in place of GUIDs"},
    {"f|input-files", OPTION_LIST, FIELD(lists), "FILE",
     "also merge the inputs in this list: PATH or WEIGHT,PATH on each line"},
    {"weighted-input", OPTION_LIST, FIELD(weighted), "WEIGHT,PATH",
     "also merge this input, counted WEIGHT times"},
    {"failure-mode", OPTION_CHOICE, FIELD(failure_mode), "any|all|warn",
     "fail if any input is bad (default), only if all are, or never; bad inputs are otherwise "
     "skipped"},
    {"sparse", OPTION_FLAG, FIELD(sparse), NULL,
     "leave out the PGO counters of functions that never ran"},
    {"keep-vtable-symbols", OPTION_FLAG, FIELD(keep_vtable_names), NULL,
     "keep the names of vtables with the PGO counters"},
    {"dump-input-file-list", OPTION_FLAG, FIELD(dump_inputs), NULL,
     "only list the inputs and their weights"},
    {"memprof-random-hotness", OPTION_FLAG, FIELD(random_hotness), NULL,
     "make about half of the contexts cold, to stress a compiler"},
    {"memprof-random-hotness-seed", OPTION_WIDE, FIELD(seed), "N",
     "the seed for that (default: the time)"},
    /* For scripts written for llvm-profdata. */
    {"binary", OPTION_FLAG, FIELD(binary), NULL, NULL},
    {"extbinary", OPTION_FLAG, FIELD(extbinary), NULL, NULL},
    {"gcc", OPTION_FLAG, FIELD(gcc), NULL, NULL},
    {"function", OPTION_TEXT, FIELD(function), "REGEX", NULL},
    {"no-function", OPTION_TEXT, FIELD(no_function), "REGEX", NULL},
    {"r|remapping-file", OPTION_TEXT, FIELD(remapping_file), "FILE", NULL},
    {"instr", OPTION_FLAG, FIELD(ignored), NULL, NULL},
};

static const option llvm_options[] = {
    {"tune", OPTION_FLAG, FIELD(tune), NULL,
     "get the most hints out of clang: keep the input's classes under clang's default thresholds, "
     "and add the callees and call sites that cloning needs"},
    {"for-clang", OPTION_NUMBER, FIELD(for_clang), "N",
     "write the newest version that this clang release reads, from 16"},
    {"memprof-version", OPTION_NUMBER, FIELD(memprof_version), "N",
     "write MemProf version 0, 2, 3 or 4 (default: 4, for clang 21 and later)"},
    {"memprof-full-schema", OPTION_FLAG, FIELD(full_schema), NULL,
     "write all counters, not only the four that clang uses"},
};

static bool ends_with(const char *text, const char *end) {
    size_t size = strlen(text);
    return size >= strlen(end) && strcmp(text + size - strlen(end), end) == 0;
}

static bool asks_for_llvm(const merge_settings *settings) {
    return settings->for_clang || settings->memprof_version != UINT32_MAX;
}

/* The two differ if neither the name nor an option settles the format. */
typedef struct format_choice {
    mpd_format usual, for_counters_alone;
} format_choice;

static format_choice only(mpd_format format) {
    return (format_choice){format, format};
}

static format_choice choose_format(const merge_settings *settings, const char *path) {
    if (settings->format != UNSET)
        return only(settings->format > MPD_FORMAT_YAML ? MPD_FORMAT_PGO_TEXT
                                                       : (mpd_format)settings->format);
    if (ends_with(path, ".proftext") && !settings->text && !settings->binary &&
        !settings->extbinary)
        return only(MPD_FORMAT_PGO_TEXT);
    if (ends_with(path, ".yaml") || ends_with(path, ".yml"))
        return only(MPD_FORMAT_YAML);
    if (settings->text)
        return (format_choice){MPD_FORMAT_YAML, MPD_FORMAT_PGO_TEXT};
    if (ends_with(path, ".mpd"))
        return only(MPD_FORMAT_MPD);
    if (ends_with(path, ".memprofdata") || ends_with(path, ".profdata") ||
        asks_for_llvm(settings) || settings->full_schema || settings->binary ||
        settings->extbinary || settings->tune || console.is_llvm_profdata)
        return only(MPD_FORMAT_LLVM);
    return (format_choice){MPD_FORMAT_MPD, MPD_FORMAT_LLVM};
}

static bool holds_counters(mpd_format format) {
    return format == MPD_FORMAT_LLVM || format == MPD_FORMAT_PGO_TEXT;
}

static int gather_inputs(const merge_settings *settings, const text_list *operands,
                         input_list *inputs) {
    int status = EXIT_OK;
    for (size_t i = 0; status == EXIT_OK && i < operands->count; i++)
        status = add_input(inputs, operands->items[i], 1);
    for (size_t i = 0; status == EXIT_OK && i < settings->weighted.count; i++)
        status = add_weighted_input(inputs, settings->weighted.items[i]);
    for (size_t i = 0; status == EXIT_OK && i < settings->lists.count; i++)
        status = add_listed_inputs(inputs, settings->lists.items[i]);
    if (status != EXIT_OK || inputs->count)
        return status;
    if (operands->count || settings->weighted.count || settings->lists.count)
        return fail("there are no profiles to merge");
    return isatty(STDIN_FILENO) ? fail_usage("name the profiles to merge")
                                : add_input(inputs, "-", 1);
}

typedef struct progress {
    const input_list *inputs;
    size_t done;
    bool output_was_skipped;
} progress;

static void input_done(void *user, size_t index, const mpd_error *failure) {
    progress *self = user;
    self->output_was_skipped |=
        failure && is_the_output(self->inputs, self->inputs->items[index].path);
    show_progress("read %zu of %zu inputs", ++self->done, self->inputs->count);
}

static int read_inputs(const merge_settings *settings, format_choice choice, progress *state,
                       mpd_profile **out) {
    mpd_read_options reading = read_options_from(&settings->input);
    reading.failure_mode = (mpd_failure_mode)settings->failure_mode;
    reading.keep_pgo_counters = holds_counters(choice.for_counters_alone);
    reading.pgo_options = (settings->sparse ? MPD_PGO_SPARSE : 0U) |
                          (settings->keep_vtable_names ? MPD_PGO_KEEP_VTABLE_NAMES : 0U) |
                          (holds_counters(choice.usual) ? 0U : MPD_PGO_ONLY_ALONE);
    reading.borrow_inputs = choice.usual == MPD_FORMAT_MPD;
    reading.diagnostics.user = state;
    reading.progress = input_done;
    if (settings->random_hotness) {
        reading.random_hotness_seed = settings->seed ? settings->seed : (uint64_t)time(NULL);
        note("using --memprof-random-hotness-seed=%" PRIu64, reading.random_hotness_seed);
    }
    show_progress("reading %zu input%s", state->inputs->count, plural(state->inputs->count));
    mpd_error err;
    if (mpd_merge(out, state->inputs->items, state->inputs->count, &reading, &err) != MPD_OK)
        return fail_with(&err);
    if (state->output_was_skipped)
        return fail("%s is both a skipped input and the output, so it is left as it is; write to "
                    "another file",
                    settings->output);
    if (mpd_profile_pgo(*out) && !has_only_counters(*out) && !holds_counters(choice.usual) &&
        reading.failure_mode == MPD_FAIL_IF_ANY)
        return fail("some inputs hold heap data and others PGO counters, which only LLVM's format "
                    "keeps together; give the output a name that ends in .profdata");
    return EXIT_OK;
}

static int write_output(const merge_settings *settings, mpd_format format,
                        const mpd_profile *profile, const mpd_thresholds *thresholds, FILE *stream,
                        mpd_summary *summary, uint64_t *size) {
    mpd_write_options writing = MPD_WRITE_OPTIONS_INIT;
    writing.format = format;
    writing.threads = settings->input.threads;
    writing.thresholds = thresholds;
    writing.memprof_version = (int32_t)settings->memprof_version;
    writing.for_clang = settings->for_clang;
    writing.full_schema = settings->full_schema;
    writing.tune = settings->tune;
    writing.summary_out = summary;
    writing.use_names = settings->use_names;
    writing.diagnostics = console_diagnostics();
    if (stream != stdout)
        show_progress("writing");
    else
        clear_progress();
    mpd_error err;
    if (mpd_profile_write(profile, stream, &writing, size, &err) == MPD_OK)
        return EXIT_OK;
    return fail_to_write(settings->output, &err);
}

static int classify_by(const merge_settings *settings, mpd_format format,
                       const mpd_profile *profile, mpd_thresholds *thresholds) {
    int status =
        settle_thresholds(profile, &settings->thresholds,
                          settings->tune ? THRESHOLDS_STORED : THRESHOLDS_DEFAULT, thresholds);
    bool is_chosen = settings->tune || !mpd_thresholds_equal(thresholds, NULL);
    if (status == EXIT_OK && is_chosen && settings->thresholds.source != THRESHOLDS_AUTO)
        status = warn_of_narrow_margin(profile, thresholds);
    if (status == EXIT_OK && !settings->tune)
        status = warn_of_unstored_thresholds(profile, thresholds, format);
    if (status == EXIT_OK && format == MPD_FORMAT_LLVM && thresholds->use_hot_hints)
        note("clang tells hot from warm only with -mllvm -memprof-use-hot-hints");
    return status;
}

static file_kind kind_of(mpd_format format) {
    return format == MPD_FORMAT_MPD ? FILE_MPD : format == MPD_FORMAT_LLVM ? FILE_LLVM : FILE_TEXT;
}

static int merge_inputs(const merge_settings *settings, format_choice choice,
                        const input_list *inputs, total_file *total) {
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    progress state = {.inputs = inputs};
    mpd_output *output = NULL;
    mpd_profile *profile = NULL;
    mpd_summary summary = {0};
    uint64_t size = 0;

    /* The output is opened first, so that a mistake in its path costs no time. */
    total_find_among(total, inputs);
    if (total->is_input && total->existed && kind_of_file(total->path) == FILE_LLVM &&
        choice.for_counters_alone == MPD_FORMAT_LLVM)
        choice = only(MPD_FORMAT_LLVM);
    int status = total_check(total, inputs, kind_of(choice.usual));
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, kind_of(choice.usual) != FILE_TEXT);
    if (status == EXIT_OK && total->is_input && total->existed &&
        !mpd_output_temporary_path(output))
        status = fail("%s is an input, and cannot be replaced through a descriptor", total->path);
    if (status == EXIT_OK)
        status = read_inputs(settings, choice, &state, &profile);
    bool has_heap = status == EXIT_OK && !has_only_counters(profile);
    mpd_format format = has_heap ? choice.usual : choice.for_counters_alone;
    if (has_heap && format != MPD_FORMAT_PGO_TEXT)
        status = classify_by(settings, format, profile, &thresholds);
    if (status == EXIT_OK)
        status = write_output(settings, format, profile, &thresholds, mpd_output_stream(output),
                              &summary, &size);
    status = total_close(total, output, status);
    if (status == EXIT_OK)
        tell_result(settings->output, format, profile, &summary, size);
    clear_progress();
    mpd_profile_free(profile);
    return status;
}

static int merge_as_samples(const merge_settings *settings, const input_list *inputs,
                            total_file *total) {
    bool is_text = settings->text || settings->format > MPD_FORMAT_YAML;
    progress state = {.inputs = inputs};
    sample_merge_request request = {.settings = &settings->samples,
                                    .inputs = inputs->items,
                                    .input_count = inputs->count,
                                    .output = settings->output,
                                    .encoding = is_text            ? SAMPLE_AS_TEXT
                                                : settings->gcc    ? SAMPLE_AS_GCC
                                                : settings->binary ? SAMPLE_AS_BINARY
                                                                   : SAMPLE_AS_EXTBINARY,
                                    .failure_mode = (mpd_failure_mode)settings->failure_mode,
                                    .threads = settings->input.threads,
                                    .for_clang = settings->for_clang,
                                    .function = settings->function,
                                    .no_function = settings->no_function,
                                    .remapping_file = settings->remapping_file,
                                    .progress = input_done,
                                    .progress_user = &state};
    total_find_among(total, inputs);
    mpd_output *output = NULL;
    int status = open_output(&output, settings->output, !is_text);
    if (status != EXIT_OK)
        return status;
    request.stream = mpd_output_stream(output);
    status = total_close(total, output, merge_samples(&request));
    clear_progress();
    return status;
}

static int run(void *user, const text_list *operands) {
    merge_settings *settings = user;
    format_choice choice = choose_format(settings, settings->output ? settings->output : "");
    mpd_format format = choice.usual;
    if (!settings->output && settings->format == UNSET && !settings->text && !settings->dump_inputs)
        return fail_usage("name the output with -o FILE");
    if (!settings->output)
        settings->output = "-";
    if (settings->memprof_version != UINT32_MAX &&
        (settings->memprof_version > 4 || settings->memprof_version == 1))
        return fail_usage("--memprof-version takes 0, 2, 3 or 4");
    if (format == MPD_FORMAT_MPD && settings->tune)
        return fail_usage("--tune changes counters to suit clang, so it does not write .mpd; name "
                          "a .memprofdata file");
    if (format != MPD_FORMAT_LLVM && asks_for_llvm(settings))
        warn("--for-clang and --memprof-version have no effect on %s output; for clang, write a "
             ".memprofdata file",
             mpd_format_name(format));

    total_file total = total_lock(settings->dump_inputs ? "-" : settings->output);
    input_list inputs = new_input_list(settings->output);
    int status = gather_inputs(settings, operands, &inputs);
    for (size_t i = 0; status == EXIT_OK && settings->dump_inputs && i < inputs.count; i++) {
        printf("%" PRIu64 ",", inputs.items[i].weight);
        print_escaped(stdout, inputs.items[i].path);
        putchar('\n');
    }
    if (status == EXIT_OK && !settings->dump_inputs)
        status = settings->samples.sample || peek_at(inputs.items[0].path, is_sample_profile)
                     ? merge_as_samples(settings, &inputs, &total)
                     : merge_inputs(settings, choice, &inputs, &total);
    total_release(&total);
    free_input_list(&inputs);
    return status;
}

static const option_group own_group = {"Options", options, COUNT_OF(options)};
static const option_group llvm_group = {"Output for clang", llvm_options, COUNT_OF(llvm_options)};
static const option_use uses[] = {{&own_group, 0},
                                  {&llvm_group, 0},
                                  {&sample_merge_options, FIELD(samples)},
                                  {&input_options, FIELD(input)},
                                  {&threshold_options, FIELD(thresholds)}};
static const merge_settings defaults = {.samples = SAMPLE_MERGE_DEFAULTS,
                                        .thresholds = THRESHOLDS_UNSET,
                                        .format = UNSET,
                                        .memprof_version = UINT32_MAX};

const command merge_command = {
    .name = "merge",
    .operands = "INPUT... -o OUT",
    .summary = "combine heap profiles, PGO counters or both into one file",
    .details =
        "Combines profiles of any formats, adding up equal contexts. An INPUT may be a directory. "
        "The output may be one of the inputs, and is replaced only when it is complete.\n"
        "Names ending in .memprofdata or .profdata get LLVM's format, which clang reads with "
        "-fmemory-profile-use. Names ending in .yaml or .yml get YAML. Others get .mpd, which "
        "keeps names and all counters, unless an option for clang is given.\n"
        "PGO and coverage counters go into LLVM's format, alone or beside heap data, or into a "
        "name "
        "ending in .proftext. Alone, they get LLVM's format where heap data would get .mpd.",
    .examples =
        "mpdata merge memprof.profraw.* --profiled-binary app --thresholds auto -o app.mpd\n"
        "mpdata merge app.mpd --tune -o app.memprofdata",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
