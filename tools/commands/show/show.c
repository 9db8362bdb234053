#include "tools/commands/show/show.h"

#include "base/arithmetic.h"
#include "tools/cli/console.h"
#include "tools/cli/output.h"
#include "tools/cli/overwriting.h"
#include "tools/cli/peek.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/commands.h"
#include "tools/commands/sample/sample.h"
#include "tools/commands/show/counters.h"
#include "tools/commands/show/probes.h"
#include "tools/commands/top.h"
#include "tools/text/units.h"
#include "tools/view/unattributed.h"

#include <inttypes.h>
#include <stdlib.h>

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

enum {
    UNATTRIBUTED_SHOWN = 3
};

#define FIELD(name) offsetof(show_settings, name)

static const option options[] = {
    {"summary", OPTION_FLAG, FIELD(summary), NULL, "print only the summary"},
    {"memory", OPTION_FLAG, FIELD(memory), NULL, "print everything, as llvm-profdata does"},
    {"function", OPTION_TEXT, FIELD(function), "NAME|GUID",
     "print one function's contexts and call sites; NAME may be mangled or not"},
    {"names", OPTION_FLAG, FIELD(use_names), NULL, "with --memory, print names in place of GUIDs"},
    {"topn", OPTION_NUMBER, FIELD(top_count), "N",
     "also list the N largest contexts, or hottest functions; 'mpdata top' has more choices"},
    {"format", OPTION_CHOICE, FIELD(format), "text|json", "how to print (default: text)"},
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "write to a file"},
    /* For scripts written for llvm-profdata. */
    {"show-format", OPTION_CHOICE, FIELD(format), "text|json|yaml", NULL},
    {"json", OPTION_FLAG, FIELD(json), NULL, NULL},
};

static const option_group own_group = {"Options", options, COUNT_OF(options)};

typedef struct showing {
    const show_settings *settings;
    const char *path;
    mpd_profile *profile;
    mpd_thresholds thresholds;
    mpd_summary summary;
    unattributed_list unattributed;
    guid_list functions;
    FILE *out;
} showing;

static bool has_field(const showing *self, mpd_summary_field field) {
    return self->summary.present >> field & 1;
}

static void print_summary(const showing *self) {
    fputs("# MemProfSummary:\n", self->out);
    for (mpd_summary_field field = 0; mpd_summary_field_label(field); field++) {
        fprintf(self->out, "#   %s: ", mpd_summary_field_label(field));
        if (!has_field(self, field))
            fputs("absent\n", self->out);
        else if (field == MPD_SUMMARY_COLD_DENSITY_BITS)
            fprintf(self->out, "%g\n", self->thresholds.cold_density);
        else
            fprintf(self->out, "%" PRIu64 "\n", self->summary.fields[field]);
    }
}

static void json_summary(json_writer *json, const showing *self) {
    json_open_object(json, "summary");
    for (mpd_summary_field field = 0; mpd_summary_field_key(field); field++) {
        const char *key = mpd_summary_field_key(field);
        if (!has_field(self, field))
            json_text(json, key, NULL);
        else if (field == MPD_SUMMARY_COLD_DENSITY_BITS)
            json_real(json, key, self->thresholds.cold_density);
        else if (field == MPD_SUMMARY_USE_HOT_HINTS)
            json_bool(json, key, self->thresholds.use_hot_hints);
        else
            json_number(json, key, self->summary.fields[field]);
    }
    json_close_object(json);
}

static int json_inventory(json_writer *json, const showing *self) {
    const mpd_origin *origin = mpd_profile_origin(self->profile);
    const mpd_inventory *inventory = NULL;
    mpd_error err;
    if (mpd_profile_inventory(self->profile, &inventory, &err) != MPD_OK)
        return fail_with(&err);
    json_text(json, "format", mpd_format_name(origin->format));
    json_number(json, "format_version", origin->version);
    json_number(json, "function_count", inventory->functions);
    json_number(json, "record_count", inventory->records);
    json_number(json, "call_site_count", inventory->call_sites);
    json_number(json, "data_access_count", inventory->data_accesses);
    json_open_array(json, "build_ids");
    for (size_t i = 0; i < inventory->build_id_count; i++)
        json_text(json, NULL, inventory->build_ids[i]);
    json_close_array(json);
    return EXIT_OK;
}

static int print_top(const showing *self, json_writer *json) {
    const show_settings *settings = self->settings;
    if (!settings->top_count)
        return EXIT_OK;
    if (!json)
        fputc('\n', self->out);
    return print_largest_contexts(self->out, json, self->profile, &settings->thresholds,
                                  settings->top_count);
}

static counter_view counters_to_show(const show_settings *settings) {
    counter_view wanted = settings->counters;
    wanted.function = settings->function;
    wanted.top_count = settings->top_count;
    return wanted;
}

static int print_json(const showing *self) {
    const show_settings *settings = self->settings;
    json_writer json = {.stream = self->out};
    int status = EXIT_OK;
    json_open_object(&json, NULL);
    json_summary(&json, self);
    json_unattributed(&json, &self->unattributed, 0);
    if (settings->function || settings->memory)
        status = json_records(&json, self->profile, settings->function ? &self->functions : NULL,
                              &self->thresholds);
    else if (!settings->summary)
        status = json_inventory(&json, self);
    if (status == EXIT_OK)
        status = print_top(self, &json);
    counter_view wanted = counters_to_show(settings);
    if (status == EXIT_OK && mpd_profile_pgo(self->profile))
        status = json_counters(&json, self->profile, &wanted);
    if (status == EXIT_OK)
        fputs("}\n", self->out);
    return status;
}

static void print_class_row(FILE *out, const char *label, uint64_t contexts, uint64_t bytes,
                            uint64_t total, uint64_t largest) {
    fprintf(out, "  %-6s %12s %12s %8s %17s\n", label, human_count(contexts).text,
            human_bytes(bytes).text, human_percent(bytes, total).text, human_bytes(largest).text);
}

static void print_classes(const showing *self) {
    const uint64_t *fields = self->summary.fields;
    const uint64_t all = fields[MPD_SUMMARY_CONTEXTS];
    const uint64_t total =
        mpd_add_saturating(fields[MPD_SUMMARY_TOTAL_BYTES], self->unattributed.bytes);
    uint64_t contexts[] = {fields[MPD_SUMMARY_COLD_CONTEXTS], 0, fields[MPD_SUMMARY_HOT_CONTEXTS]};
    contexts[MPD_WARM] = all - contexts[MPD_COLD] - contexts[MPD_HOT];
    uint64_t largest = 0;
    fprintf(self->out, "\n  %-6s %12s %12s %8s %17s\n", "", "contexts", "bytes", "share",
            "largest context");
    for (mpd_class which = MPD_COLD; which <= (self->thresholds.use_hot_hints ? MPD_HOT : MPD_WARM);
         which++) {
        uint64_t largest_here = fields[MPD_SUMMARY_MAX_COLD_BYTES + (int)which];
        print_class_row(self->out, mpd_class_name(which), contexts[which],
                        fields[MPD_SUMMARY_COLD_BYTES + (int)which], total, largest_here);
        largest = largest_here > largest ? largest_here : largest;
    }
    print_class_row(self->out, "total", all, fields[MPD_SUMMARY_TOTAL_BYTES], total, largest);
    line_printer line = line_printer_for(self->out);
    if (!self->settings->top_count) /* which lists them too */
        print_unattributed(&line, &self->unattributed, total, UNATTRIBUTED_SHOWN);
    fprintf(self->out,
            "\nCold: lives %" PRIu32 " s or more, with under %g accesses per byte per second.\n",
            self->thresholds.cold_lifetime, self->thresholds.cold_density);
    if (self->thresholds.use_hot_hints)
        fprintf(self->out, "Hot: over %" PRIu32 " accesses per byte per second.\n",
                self->thresholds.hot_density);
}

static int print_overview(showing *self) {
    enum {
        BUILD_IDS_SHOWN = 5
    };
    const mpd_origin *origin = mpd_profile_origin(self->profile);
    const mpd_inventory *inventory = NULL;
    mpd_error err;
    if (mpd_profile_inventory(self->profile, &inventory, &err) != MPD_OK)
        return fail_with(&err);
    if (!has_field(self, MPD_SUMMARY_USE_HOT_HINTS) &&
        mpd_profile_summary(self->profile, &self->thresholds, &self->summary, &err) != MPD_OK)
        return fail_with(&err);
    print_escaped(self->out, self->path ? self->path : "<stdin>");
    fprintf(self->out, ": %s heap profile", mpd_format_name(origin->format));
    if (origin->format != MPD_FORMAT_YAML)
        fprintf(self->out, ", version %" PRIu32, origin->version);
    uint64_t allocations = self->summary.fields[MPD_SUMMARY_ALLOCATIONS];
    fprintf(self->out, "\n%s allocation%s, %s function%s, %s call site%s",
            human_count(allocations).text, plural(allocations),
            human_count(inventory->functions).text, plural(inventory->functions),
            human_count(inventory->call_sites).text, plural(inventory->call_sites));
    if (inventory->data_accesses)
        fprintf(self->out, ", %s data access record%s", human_count(inventory->data_accesses).text,
                plural(inventory->data_accesses));
    for (size_t i = 0; i < inventory->build_id_count && i < BUILD_IDS_SHOWN; i++) {
        fputs("\nbuild id ", self->out);
        print_escaped(self->out, inventory->build_ids[i]);
    }
    fputs(inventory->build_id_count > BUILD_IDS_SHOWN ? " and more\n" : "\n", self->out);
    print_classes(self);
    if (self->summary.fields[MPD_SUMMARY_COLD_CONTEXTS])
        fputs("'mpdata top --cold' lists the cold contexts.\n", self->out);
    fflush(self->out);
    explain_nothing_cold(&self->summary);
    return EXIT_OK;
}

static int print_memory(const showing *self, const uint64_t *only_function) {
    mpd_write_options writing = MPD_WRITE_OPTIONS_INIT;
    writing.format = MPD_FORMAT_YAML;
    writing.summary = &self->summary;
    writing.use_names = self->settings->use_names;
    writing.only_function = only_function;
    writing.diagnostics = console_diagnostics();
    mpd_error err;
    mpd_status status =
        mpd_profile_origin(self->profile)->format == MPD_FORMAT_RAW && !only_function
            ? mpd_profile_write_raw_listing(self->profile, self->out, &self->thresholds, &err)
            : mpd_profile_write(self->profile, self->out, &writing, NULL, &err);
    return status == MPD_OK ? EXIT_OK : fail_to_write(self->settings->output, &err);
}

static int print(showing *self) {
    const show_settings *settings = self->settings;
    if (settings->format == AS_JSON)
        return print_json(self);
    if (settings->summary)
        print_summary(self);
    int status = EXIT_OK;
    for (size_t i = 0; status == EXIT_OK && i < self->functions.count; i++)
        status = settings->memory ? print_memory(self, &self->functions.items[i])
                                  : print_record(self->out, self->profile, self->functions.items[i],
                                                 &self->thresholds);
    if (!settings->function && !settings->summary)
        status = settings->memory ? print_memory(self, NULL) : print_overview(self);
    return status == EXIT_OK ? print_top(self, NULL) : status;
}

static bool asks_for_counters(const show_settings *settings) {
    const counter_view *wanted = &settings->counters;
    return !settings->memory && !settings->summary &&
           (console.is_llvm_profdata || wanted->instr || wanted->all_functions || wanted->counts ||
            wanted->detailed_summary || wanted->context_sensitive ||
            was_any_given(&counter_view_options,
                          "instr|all-functions|counts|detailed-summary|showcs"));
}

static int print_only_counters(showing *self) {
    counter_view wanted = counters_to_show(self->settings);
    if (self->settings->format != AS_JSON)
        return print_counters(self->out, self->profile, &wanted);
    json_writer json = {.stream = self->out};
    json_open_object(&json, NULL);
    json_text(&json, "format", mpd_format_name(mpd_profile_origin(self->profile)->format));
    int status = json_counters(&json, self->profile, &wanted);
    fputs("}\n", self->out);
    return status;
}

static int prepare_heap_data(showing *self) {
    const show_settings *settings = self->settings;
    int status = summarize(self->profile, &settings->thresholds, &self->thresholds, &self->summary);
    if (status == EXIT_OK)
        status = unattributed_list_make(&self->unattributed, self->profile, NULL);
    if (status == EXIT_OK && settings->function)
        status = find_functions(self->profile, settings->function, &self->functions);
    return status;
}

static int show_as_samples(const show_settings *settings, const char *path) {
    static const char what[] = "sample profiles";
    if (settings->format == AS_YAML)
        return fail_usage("a sample profile is shown as text or JSON");
    warn_of_idle_options(&own_group, "function|topn|format|output|show-format|json|memory", what);
    warn_of_idle_options(&counter_view_options, "instr|all-functions|detailed-summary", what);
    warn_of_idle_options(&input_options, "num-threads", what);
    warn_of_idle_options(&threshold_options, NULL, what);
    warn_of_idle_options(&correlation_options, NULL, what);
    mpd_output *output = NULL;
    int status = protect_input(path);
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, false);
    if (status != EXIT_OK)
        return status;
    sample_show_request request = {.settings = &settings->samples,
                                   .input = &(mpd_input){.path = path, .weight = 1},
                                   .stream = mpd_output_stream(output),
                                   .function = settings->function,
                                   .json = settings->format == AS_JSON,
                                   .all_functions = settings->counters.all_functions,
                                   .counts = settings->counters.counts,
                                   .detailed_summary = settings->counters.detailed_summary,
                                   .top_count = settings->top_count};
    return close_output(output, show_samples(&request));
}

static int show_probes(const show_settings *settings, const char *path) {
    static const char what[] = "the functions of --debug-info";
    if (settings->format == AS_JSON)
        return fail_usage("%s are shown as text, or with --show-format=yaml", what);
    if (path)
        warn("%s is not read; with --debug-info, only that file's functions are shown", path);
    warn_of_idle_options(&own_group, "format|output|show-format", what);
    warn_of_idle_options(&counter_view_options, "instr|detailed-summary", what);
    warn_of_idle_options(&sample_show_options, "show-prof-sym-list", what);
    probe_view wanted = {.as_yaml = settings->format == AS_YAML,
                         .names = was_given("show-prof-sym-list"),
                         .section_size = settings->counters.detailed_summary};
    mpd_output *output = NULL;
    int status = open_output(&output, settings->output, false);
    if (status == EXIT_OK)
        status = print_probes(mpd_output_stream(output), settings->correlation.debug_info, wanted);
    return close_output(output, status);
}

static mpd_read_options reading_for(const show_settings *settings) {
    mpd_read_options reading = read_options_from(&settings->input);
    reading.keep_raw_listing =
        settings->memory && !settings->function && settings->format != AS_JSON;
    reading.keep_pgo_counters = !settings->memory && !settings->summary;
    reading.pgo_options = MPD_PGO_AS_LISTED | MPD_PGO_KEEP_VTABLE_NAMES |
                          (settings->format == AS_JSON ? 0U : MPD_PGO_UNRANKED_VALUES) |
                          (asks_for_counters(settings) ? 0U : MPD_PGO_ONLY_ALONE);
    reading.pgo_correlate_with = file_to_correlate_with(&settings->correlation);
    return reading;
}

static bool shows_only_counters(const showing *self) {
    if (console.is_llvm_profdata && asks_for_counters(self->settings))
        return true;
    return mpd_profile_pgo(self->profile) &&
           (has_only_counters(self->profile) || self->settings->format != AS_JSON);
}

static void warn_of_what_is_not_shown(const showing *self, bool is_of_counters) {
    const show_settings *settings = self->settings;
    const bool has_counters = mpd_profile_pgo(self->profile);
    warn_of_idle_options(&sample_show_options, "sample", is_of_counters ? "counters" : "heap data");
    if (!is_of_counters && settings->format == AS_YAML && !settings->memory)
        warn("--show-format=yaml has no effect without --memory");
    if (is_of_counters && !has_counters)
        warn("the profile has no counters; --memory shows its heap data");
    else if (!has_counters)
        warn_of_idle_options(&counter_view_options, "instr", "heap data");
    else if (settings->format == AS_YAML)
        warn("counters have no YAML, and are shown as text");
    else if (settings->format != AS_JSON && settings->counters.cutoffs.count &&
             !settings->counters.detailed_summary)
        warn("--detailed-summary-cutoffs has no effect without --detailed-summary");
}

static int show_profile(const show_settings *settings, const char *path) {
    showing self = {.settings = settings, .path = path};
    mpd_read_options reading = reading_for(settings);
    mpd_output *output = NULL;
    int status = open_profile(&self.profile, self.path, &reading);
    bool is_of_counters = status == EXIT_OK && shows_only_counters(&self);
    if (status == EXIT_OK)
        warn_of_what_is_not_shown(&self, is_of_counters);
    if (status == EXIT_OK && !is_of_counters)
        status = prepare_heap_data(&self);
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, false);
    if (status == EXIT_OK) {
        self.out = mpd_output_stream(output);
        status = close_output(output, is_of_counters ? print_only_counters(&self) : print(&self));
    }
    unattributed_list_clear(&self.unattributed);
    free(self.functions.items);
    mpd_profile_free(self.profile);
    return status;
}

static int settle_options(show_settings *settings) {
    static const char kinds[] = "instr|sample|memory";
    counter_view *counters = &settings->counters;
    settings->samples.sample &= is_last_given("sample", kinds);
    counters->instr &= is_last_given("instr", "sample");
    settings->memory &= is_last_given("memory", console.is_llvm_profdata ? kinds : "sample");
    if (console.is_llvm_profdata && settings->function && !*settings->function)
        settings->function = NULL;
    if (settings->json)
        settings->format = AS_JSON;
    if (settings->summary && settings->memory)
        return fail_usage("choose --summary or --memory, which starts with the summary");
    if (settings->top_count && settings->memory && console.is_llvm_profdata) {
        warn("--topn has no effect with --memory, which prints every context");
        settings->top_count = 0;
    }
    if (settings->top_count && settings->memory)
        return fail_usage("choose --topn or --memory, which prints every context");
    if (settings->format == AS_JSON && (counters->as_text || counters->covered ||
                                        counters->list_below_cutoff || counters->version))
        return fail_usage(
            "--text, --covered, --list-below-cutoff and --profile-version have no JSON");
    return settle_correlation(&settings->correlation, &settings->input);
}

static int run(void *user, const text_list *operands) {
    show_settings *settings = user;
    if (operands->count > 1)
        return fail_usage("show takes one profile; merge several first");
    int status = settle_options(settings);
    if (status != EXIT_OK)
        return status;
    const char *path = operands->count ? operands->items[0] : NULL;
    const char *debug_info = settings->correlation.debug_info;
    if (debug_info && *debug_info && (!path || console.is_llvm_profdata))
        return show_probes(settings, path);
    if (settings->samples.sample || (!settings->counters.instr && !settings->memory &&
                                     peek_at(path ? path : "-", is_sample_profile)))
        return show_as_samples(settings, path ? path : "-");
    return show_profile(settings, path);
}

static const option_use uses[] = {{&own_group, 0},
                                  {&counter_view_options, FIELD(counters)},
                                  {&correlation_options, FIELD(correlation)},
                                  {&sample_show_options, FIELD(samples)},
                                  {&input_options, FIELD(input)},
                                  {&threshold_options, FIELD(thresholds)}};
static const show_settings defaults = {.samples = SAMPLE_SHOW_DEFAULTS,
                                       .thresholds = THRESHOLDS_UNSET};

const command show_command = {
    .name = "show",
    .operands = "[FILE]",
    .summary = "print a profile's overview, its summary, one function or all of it",
    .details = "Prints an overview of a profile, or the part that an option asks for. Contexts are "
               "classified with the thresholds that a .mpd file was written with, unless options "
               "change them.",
    .examples = "mpdata show app.mpd\n"
                "mpdata show app.mpd --function makeBuffer\n"
                "mpdata show app.mpd --summary --format json",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
