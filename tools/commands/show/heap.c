#include "tools/commands/show/heap.h"

#include "base/arithmetic.h"
#include "tools/cli/output.h"
#include "tools/commands/show/figures.h"
#include "tools/commands/show/records.h"
#include "tools/commands/top.h"
#include "tools/text/units.h"
#include "tools/view/certainty.h"
#include "tools/view/unattributed.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    UNATTRIBUTED_SHOWN = 3
};

typedef struct showing {
    const show_settings *settings;
    const char *path;
    const mpd_profile *profile;
    mpd_thresholds thresholds;
    mpd_summary summary;
    mpd_figures figures;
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
    print_summary_figures(self->out, self->profile, &self->figures);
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
    json_summary_figures(json, self->profile, &self->figures);
    json_close_object(json);
    json_certainty(json, self->profile);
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

static void print_unattributed_bytes(const showing *self, uint64_t total) {
    line_printer line = line_printer_for(self->out);
    if (!self->settings->top_count) /* which lists them too */
        print_unattributed(&line, &self->unattributed, total, UNATTRIBUTED_SHOWN);
}

static void print_without_classes(const showing *self) {
    const uint64_t *fields = self->summary.fields;
    const uint64_t contexts = fields[MPD_SUMMARY_CONTEXTS];
    print_figures(self->out, self->profile, &self->figures);
    fprintf(self->out, "  %-19s %12s  in %s context%s\n", "allocated in all",
            human_bytes(fields[MPD_SUMMARY_TOTAL_BYTES]).text, human_count(contexts).text,
            plural(contexts));
    print_unattributed_bytes(
        self, mpd_add_saturating(fields[MPD_SUMMARY_TOTAL_BYTES], self->unattributed.bytes));
    bool has_some = mpd_profile_certainty(self->profile, MPD_TOTAL_ACCESS_COUNT) == MPD_PARTIAL;
    fprintf(self->out,
            "\nAccesses were %s, so it is unknown which data is cold.\n"
            "'mpdata flags instrument --record' shows how to build a program that counts them.\n",
            has_some ? "counted in only some runs" : "not counted");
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
    print_figures(self->out, self->profile, &self->figures);
    print_unattributed_bytes(self, total);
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
    if (knows_classes(self->profile) && !has_field(self, MPD_SUMMARY_USE_HOT_HINTS) &&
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
    if (knows_classes(self->profile))
        print_classes(self);
    else
        print_without_classes(self);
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
    writing.thresholds = &self->thresholds;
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

/* The sums that a file stores hold for its own thresholds, and take no time to read. */
static int sum_figures(showing *self) {
    mpd_thresholds stored = MPD_THRESHOLDS_INIT;
    mpd_profile_chosen_thresholds(self->profile, &stored);
    bool are_stored = mpd_thresholds_equal(&stored, &self->thresholds);
    mpd_error err;
    if (mpd_profile_figures(self->profile, are_stored ? NULL : &self->thresholds, &self->figures,
                            &err) != MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}

static int prepare_heap_data(showing *self) {
    const show_settings *settings = self->settings;
    int status = summarize(self->profile, &settings->thresholds, &self->thresholds, &self->summary);
    if (status == EXIT_OK)
        status = sum_figures(self);
    if (status == EXIT_OK)
        status = unattributed_list_make(&self->unattributed, self->profile, NULL);
    if (status == EXIT_OK && settings->function)
        status = find_functions(self->profile, settings->function, &self->functions);
    return status;
}

int show_heap_data(const show_settings *settings, const char *path, const mpd_profile *profile) {
    showing self = {.settings = settings, .path = path, .profile = profile};
    mpd_output *output = NULL;
    int status = prepare_heap_data(&self);
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, false);
    if (status == EXIT_OK) {
        self.out = mpd_output_stream(output);
        status = close_output(output, print(&self));
    }
    unattributed_list_clear(&self.unattributed);
    free(self.functions.items);
    return status;
}
