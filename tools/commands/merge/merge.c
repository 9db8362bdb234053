#include "tools/cli/console.h"
#include "tools/cli/function_names.h"
#include "tools/cli/inputs.h"
#include "tools/cli/output.h"
#include "tools/cli/peek.h"
#include "tools/cli/reading.h"
#include "tools/cli/terminal.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/commands.h"
#include "tools/commands/merge/formats.h"
#include "tools/commands/merge/result.h"
#include "tools/commands/merge/total.h"
#include "tools/commands/sample/sample.h"
#include "tools/text/units.h"

#include <inttypes.h>
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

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
    if (operands->count || settings->weighted.count || settings->lists.count ||
        console.is_llvm_profdata)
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

static int check_output_was_read(const merge_settings *settings, const progress *state) {
    if (state->output_was_skipped)
        return fail("%s is both a skipped input and the output, so it is left as it is; write to "
                    "another file",
                    settings->output);
    return EXIT_OK;
}

static const char *name_to_keep(void *user, const char *name) {
    const char *renamed = remapped_name(user, name);
    return is_wanted_name(user, renamed) ? renamed : NULL;
}

/* Under LLVM's name, --text means the counters wherever there are any. */
static bool prefers_counters(format_choice choice) {
    return console.is_llvm_profdata && choice.for_counters_alone == MPD_FORMAT_PGO_TEXT;
}

static void ask_for_counters(mpd_read_options *reading, const merge_settings *settings,
                             format_choice choice) {
    bool beside_heap = holds_counters(choice.usual) || prefers_counters(choice);
    reading->keep_pgo_counters = holds_counters(choice.for_counters_alone);
    reading->pgo_options = MPD_PGO_TRACE_LIMITS | (settings->sparse ? MPD_PGO_SPARSE : 0U) |
                           (settings->keep_vtable_names ? MPD_PGO_KEEP_VTABLE_NAMES : 0U) |
                           (beside_heap ? 0U : MPD_PGO_ONLY_ALONE) |
                           (console.is_llvm_profdata ? MPD_PGO_SKIP_EMPTY : 0U);
    reading->pgo_max_traces = settings->max_traces;
    reading->pgo_max_trace_length = settings->max_trace_length;
    reading->pgo_correlate_with = file_to_correlate_with(&settings->correlation);
}

static int sum_inputs(const merge_settings *settings, const input_list *inputs,
                      mpd_read_options reading, mpd_profile **out) {
    function_names names;
    int status = function_names_open(&names, settings->function, settings->no_function,
                                     settings->remapping_file);
    if (names.has_wanted || names.has_unwanted || names.renamings.count) {
        reading.pgo_rename = name_to_keep;
        reading.pgo_rename_user = &names;
    }
    mpd_error err;
    if (status == EXIT_OK && settings->samples.supplement)
        status =
            merge_and_supplement(out, inputs->items, inputs->count, &reading, &settings->samples);
    else if (status == EXIT_OK &&
             mpd_merge(out, inputs->items, inputs->count, &reading, &err) != MPD_OK)
        status = fail_with(&err);
    if (status == EXIT_OK && names.out_of_memory)
        status = fail_out_of_memory();
    function_names_free(&names);
    return status;
}

static void prepare_for_large_inputs(void) {
    /* By default, glibc would keep the large arrays of each batch of contexts after their use. */
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    /* Each thread may hold dozens of scratch files, and the usual soft limit is only 1,024. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static int read_inputs(const merge_settings *settings, format_choice choice, progress *state,
                       mpd_profile **out) {
    mpd_read_options reading = read_options_from(&settings->input);
    reading.failure_mode = (mpd_failure_mode)settings->failure_mode;
    ask_for_counters(&reading, settings, choice);
    reading.borrow_inputs = true;
    prepare_for_large_inputs();
    /* Unless it is tuned, what goes to clang is what llvm-profdata would write. */
    reading.use_found_libraries &= choice.usual != MPD_FORMAT_LLVM || settings->tune;
    reading.diagnostics.user = state;
    reading.progress = input_done;
    if (settings->random_hotness) {
        reading.random_hotness_seed = settings->seed ? settings->seed : (uint64_t)time(NULL);
        (console.is_llvm_profdata && !settings->seed ? warn : note)(
            "using --memprof-random-hotness-seed=%" PRIu64, reading.random_hotness_seed);
    }
    show_progress("reading %zu input%s", state->inputs->count, plural(state->inputs->count));
    int status = sum_inputs(settings, state->inputs, reading, out);
    if (status != EXIT_OK)
        return status;
    warn_of_options_idle_for(*out);
    if (check_output_was_read(settings, state) != EXIT_OK)
        return EXIT_FAILED;
    if (mpd_profile_pgo(*out) && !has_only_counters(*out) && !holds_counters(choice.usual) &&
        !prefers_counters(choice) && reading.failure_mode == MPD_FAIL_IF_ANY)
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
    writing.memprof_version = choose_memprof_version(settings, profile);
    writing.for_clang =
        format == MPD_FORMAT_LLVM ? release_to_write_for(settings) : settings->for_clang;
    writing.full_schema = settings->full_schema;
    writing.tune = settings->tune;
    writing.summary_out = summary;
    writing.use_names = settings->use_names;
    writing.diagnostics = console_diagnostics();
    if (stream != stdout)
        show_progress("writing");
    else
        clear_progress();
    terminal_guard guard = {.stream = stream};
    int status = format == MPD_FORMAT_PGO_TEXT ? guard_terminal(&guard, stream) : EXIT_OK;
    mpd_error err;
    if (status == EXIT_OK &&
        mpd_profile_write(profile, guard.stream, &writing, size, &err) != MPD_OK)
        status = fail_to_write(settings->output, &err);
    return release_terminal(&guard, status);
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
    if (choice.usual != MPD_FORMAT_LLVM && asks_for_llvm(settings))
        warn("--for-clang and --memprof-version have no effect on %s output; for clang, write a "
             ".memprofdata file",
             mpd_format_name(choice.usual));
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    progress state = {.inputs = inputs};
    mpd_output *output = NULL;
    mpd_profile *profile = NULL;
    mpd_summary summary = {0};
    uint64_t size = 0;

    if (settings->gcc)
        return fail_usage("--gcc is an encoding of sample profiles");
    /* The output is opened first, so that a mistake in its path costs no time. */
    total_find_among(total, inputs);
    if (total->is_input && total->existed && kind_of_file(total->path) == FILE_LLVM &&
        choice.for_counters_alone == MPD_FORMAT_LLVM)
        choice = only(MPD_FORMAT_LLVM);
    int status = total_check(total, inputs, kind_of(choice.usual));
    if (status == EXIT_OK)
        status = total_open(total, &output, kind_of(choice.usual) != FILE_TEXT);
    if (status == EXIT_OK)
        status = read_inputs(settings, choice, &state, &profile);
    if (status == EXIT_OK && prefers_counters(choice) && mpd_profile_pgo(profile))
        choice = only(MPD_FORMAT_PGO_TEXT);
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
    if (status == EXIT_OK && has_heap && settings->thresholds.source == THRESHOLDS_AUTO)
        tell_hintable_share(profile, &thresholds);
    clear_progress();
    mpd_profile_free(profile);
    return status;
}

static int merge_as_samples(const merge_settings *settings, format_choice choice,
                            const input_list *inputs, total_file *total) {
    if (!holds_counters(choice.for_counters_alone))
        return fail("%s output holds only heap data; give a sample profile another name, such as "
                    "one that ends in .afdo",
                    mpd_format_name(choice.usual));
    warn_of_options_idle_for_samples();
    bool is_text = choice.for_counters_alone == MPD_FORMAT_PGO_TEXT;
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
                                    .for_clang = release_to_write_for(settings),
                                    .function = settings->function,
                                    .no_function = settings->no_function,
                                    .remapping_file = settings->remapping_file,
                                    .progress = input_done,
                                    .progress_user = &state};
    total_find_among(total, inputs);
    mpd_output *output = NULL;
    terminal_guard guard = {0};
    size_t inputs_used = 0;
    int status = total_open(total, &output, !is_text);
    if (status == EXIT_OK)
        status = guard_terminal(&guard, mpd_output_stream(output));
    request.stream = guard.stream;
    if (status == EXIT_OK)
        status = merge_samples(&request, &inputs_used);
    status = release_terminal(&guard, status);
    if (status == EXIT_OK)
        status = check_output_was_read(settings, &state);
    status = total_close(total, output, status);
    if (status == EXIT_OK)
        tell_sample_result(&request, inputs_used);
    clear_progress();
    return status;
}

static bool is_empty_or_missing(const char *path) {
    struct stat about;
    if (stat_regular(path, STDIN_FILENO, &about))
        return about.st_size == 0;
    return strcmp(path, "-") != 0 && access(path, F_OK) != 0;
}

/* The first input with content decides. If bad inputs are skipped, all must agree, or one stray
 * sample profile would cost all the others. */
static bool has_samples(const merge_settings *settings, const input_list *inputs) {
    if (settings->samples.sample || settings->instr)
        return settings->samples.sample;
    bool has_any = false;
    for (size_t i = 0; i < inputs->count; i++) {
        if (is_empty_or_missing(inputs->items[i].path))
            continue;
        has_any = peek_at(inputs->items[i].path, is_sample_profile);
        if (!has_any || settings->failure_mode == MPD_FAIL_IF_ANY)
            break;
    }
    return has_any;
}

static void dump_inputs(const input_list *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        printf("%" PRIu64 ",", inputs->items[i].weight);
        print_escaped(stdout, inputs->items[i].path);
        putchar('\n');
    }
}

static int run(void *user, const text_list *operands) {
    merge_settings *settings = user;
    if (!settings->output && settings->format == FORMAT_UNSET && !settings->text &&
        !settings->dump_inputs && !console.is_llvm_profdata)
        return fail_usage("name the output with -o FILE");
    int status = settle_merge_options(settings);
    if (status != EXIT_OK)
        return status;
    format_choice choice = choose_format(settings);
    if (!settings->output)
        settings->output = "-";
    if (choice.usual == MPD_FORMAT_MPD && settings->tune)
        return fail_usage("--tune changes counters to suit clang, so it does not write .mpd; name "
                          "a .memprofdata file");

    total_file total = total_lock(settings->dump_inputs ? "-" : settings->output);
    input_list inputs = new_input_list(settings->output);
    status = gather_inputs(settings, operands, &inputs);
    if (status == EXIT_OK && settings->dump_inputs)
        dump_inputs(&inputs);
    else if (status == EXIT_OK && has_samples(settings, &inputs))
        status = merge_as_samples(settings, choice, &inputs, &total);
    else if (status == EXIT_OK)
        status = merge_inputs(settings, choice, &inputs, &total);
    total_release(&total);
    free_input_list(&inputs);
    return status;
}

const command merge_command = {
    .name = "merge",
    .operands = "INPUT... -o OUT",
    .summary = "combine heap profiles, PGO counters or sample profiles into one file",
    .details =
        "Combines profiles into one file. The inputs may have different formats, and an INPUT may "
        "be a directory of profiles. Allocations that have the same call stack are added up. The "
        "output may be one of the inputs, because it is replaced only when it is complete.\n"
        "The name of the output chooses its format. A name that ends in .memprofdata or .profdata "
        "gets LLVM's format, which clang reads with -fmemory-profile-use. A name that ends in "
        ".yaml or .yml gets YAML. Any other name gets the .mpd format, unless an option such as "
        "--for-clang asks for LLVM's. Only a .mpd file keeps function names, source lines, and "
        "peak, live and held bytes.\n"
        "PGO and coverage counters are written in LLVM's format, alone or beside heap data. A name "
        "that ends in .proftext gets them as text.",
    .examples =
        "mpdata merge memprof.profraw.* --profiled-binary app --thresholds auto -o app.mpd\n"
        "mpdata merge app.mpd --tune -o app.memprofdata",
    .uses = merge_uses,
    .use_count = MERGE_USE_COUNT,
    .settings_size = sizeof merge_defaults,
    .defaults = &merge_defaults,
    .run = run,
};
