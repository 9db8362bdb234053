/* mpdata fields: which fields of the allocated types are used. */
#include "base/arithmetic.h"
#include "tools/cli/output.h"
#include "tools/cli/reading.h"
#include "tools/commands/commands.h"
#include "tools/text/json.h"
#include "tools/text/line.h"
#include "tools/text/units.h"

#include <mpdata/names.h>

#include <inttypes.h>
#include <string.h>

typedef struct fields_settings {
    uint32_t limit;
    bool full_names;
    report_settings report;
    input_settings input;
} fields_settings;

typedef struct selection {
    MPD_VEC(mpd_type_usage) types;
    size_t listed;
    mpd_type_labels *labels;
    bool full_names, is_recorded;
    uint64_t known_bytes, all_bytes;
} selection;

static const char *remark_on(const mpd_field *field, uint32_t remarks) {
    if (!field->name)
        return "(padding)";
    if (remarks & MPD_FIELD_LIBRARY)
        return " (library)";
    if (!field->accesses)
        return " (untouched)";
    if (remarks & MPD_FIELD_UNSURE)
        return field->is_shared ? " (shared, unsure)" : " (unsure)";
    return field->is_shared ? " (shared)" : "";
}

static void print_field(line_printer *line, const mpd_field *field, uint32_t remarks) {
    char count[48] = "";
    if (field->name)
        snprintf(count, sizeof count, "%s%s%s", human_count(field->accesses).text,
                 field->is_saturated ? "+" : "", remarks & MPD_FIELD_UNSURE ? "?" : "");
    line_format(line, STYLE_PLAIN, "%8" PRIu64 " %6" PRIu64 " %14s  ", field->offset, field->size,
                count);
    const char *remark = remark_on(field, remarks);
    bool is_untouched = !field->accesses && !(remarks & MPD_FIELD_LIBRARY);
    if (field->name)
        line_put_name(line, is_untouched ? STYLE_BLUE : STYLE_PLAIN, field->name,
                      strlen(remark) + 1);
    line_put(line, STYLE_FAINT, remark);
    line_end(line);
}

static void print_type(line_printer *line, const mpd_type_usage *type, const char *label) {
    line_end(line);
    line_put(line, STYLE_BOLD, label);
    line_end(line);
    line_format(line, STYLE_PLAIN,
                "%s in %s object%s of %" PRIu64 " bytes: %" PRIu64 " untouched, %" PRIu64
                " padding",
                human_bytes(type->bytes).text, human_count(type->objects).text,
                plural(type->objects), type->size, type->untouched_size, type->padding_size);
    line_end(line);
    if (type->saving) {
        line_format(line, STYLE_PLAIN, "%s, it would take %" PRIu64 " byte%s and would save %s",
                    type->untouched_size ? "Reordered and without untouched fields" : "Reordered",
                    type->packed_size, plural(type->packed_size), human_bytes(type->saving).text);
        line_end(line);
    }
    line_format(line, STYLE_FAINT, "%8s %6s %14s  %s", "OFFSET", "SIZE", "ACCESSES", "FIELD");
    line_end(line);
    for (size_t i = 0; i < type->field_count; i++)
        print_field(line, &type->fields[i], type->remarks[i]);
}

/* Explains the marks that the listed types have. */
static void print_key(FILE *stream, const selection *chosen) {
    bool has_shared = false, has_saturated = false;
    uint32_t remarks = 0;
    for (const mpd_type_usage *type = chosen->types.items;
         type < chosen->types.items + chosen->listed; type++) {
        for (size_t i = 0; i < type->field_count; i++) {
            has_shared |= type->fields[i].is_shared;
            has_saturated |= type->fields[i].is_saturated;
            remarks |= type->remarks[i];
        }
    }
    fputs(
        chosen->is_recorded
            ? "\nOnly instrumented code and common functions of the C library are seen. Copying\n"
              "or clearing a whole object can count as an access to each of its fields.\n"
            : "\nOnly instrumented code is seen. Most of a copy of a whole object is not counted,\n"
              "so a field that is only copied may look untouched.\n",
        stream);
    if (has_shared)
        fputs("shared: The count covers all fields in the same 8 bytes.\n", stream);
    if (has_saturated)
        fputs("+: The count may be too low, because it stops at 255 for each object.\n", stream);
    if (remarks & MPD_FIELD_UNSURE)
        fputs("?: The count may include accesses to earlier blocks at the same address.\n", stream);
    if (remarks & MPD_FIELD_LIBRARY)
        fputs("library: A library declares or manages the field, so it has to stay.\n", stream);
}

static void print_text(FILE *stream, const selection *chosen) {
    line_printer line = line_printer_for(stream);
    if (chosen->full_names)
        line.width = SIZE_MAX;
    fprintf(stream, "%s of the %s in contexts (%s) is in structs and classes of known layout.\n",
            human_bytes(chosen->known_bytes).text, human_bytes(chosen->all_bytes).text,
            human_percent(chosen->known_bytes, chosen->all_bytes).text);
    for (size_t i = 0; i < chosen->listed; i++) {
        const mpd_type_usage *type = &chosen->types.items[i];
        print_type(&line, type,
                   chosen->full_names ? type->name : mpd_type_label(chosen->labels, type->name));
    }
    if (chosen->listed < chosen->types.count)
        fprintf(stream, "\nThe top %zu of %zu types by saving; -n lists more.", chosen->listed,
                chosen->types.count);
    if (chosen->listed)
        print_key(stream, chosen);
}

static void json_fields(json_writer *json, const mpd_type_usage *type, bool of_padding) {
    json_open_array(json, of_padding ? "padding" : "fields");
    for (const mpd_field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (of_padding != !field->name)
            continue;
        json_open_object(json, NULL);
        json_number(json, "offset", field->offset);
        json_number(json, "size", field->size);
        if (field->name) {
            json_text(json, "name", field->name);
            json_number(json, "accesses", field->accesses);
            json_bool(json, "shared", field->is_shared);
            json_bool(json, "saturated", field->is_saturated);
            uint32_t remarks = type->remarks[field - type->fields];
            json_bool(json, "unsure", remarks & MPD_FIELD_UNSURE);
            json_bool(json, "library", remarks & MPD_FIELD_LIBRARY);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

static void print_json(FILE *stream, const selection *chosen) {
    json_writer json = {.stream = stream};
    json_open_object(&json, NULL);
    json_number(&json, "profile_bytes", chosen->all_bytes);
    json_number(&json, "known_bytes", chosen->known_bytes);
    json_number(&json, "type_count", chosen->types.count);
    json_open_array(&json, "types");
    for (size_t i = 0; i < chosen->listed; i++) {
        const mpd_type_usage *type = &chosen->types.items[i];
        json_open_object(&json, NULL);
        json_text(&json, "name", type->name);
        json_number(&json, "size", type->size);
        json_number(&json, "bytes", type->bytes);
        json_number(&json, "objects", type->objects);
        json_number(&json, "untouched_size", type->untouched_size);
        json_number(&json, "padding_size", type->padding_size);
        json_number(&json, "packed_size", type->packed_size);
        json_number(&json, "saving_bytes", type->saving);
        json_fields(&json, type, false);
        json_fields(&json, type, true);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    fputc('\n', stream);
}

static bool is_called(const selection *chosen, const mpd_type_usage *type, const char *wanted) {
    return strcmp(type->name, wanted) == 0 ||
           strcmp(mpd_type_label(chosen->labels, type->name), wanted) == 0;
}

/* Text that is no type's name or label stands for all types that contain it. */
static int choose(selection *chosen, const mpd_field_report *report, const char *wanted) {
    const mpd_type_usage *type;
    bool is_whole = false;
    for (size_t i = 0; (type = mpd_field_report_type(report, i)); i++) {
        is_whole |= is_called(chosen, type, wanted);
        chosen->known_bytes = mpd_add_saturating(chosen->known_bytes, type->bytes);
    }
    const char *holder = NULL;
    for (size_t i = 0; (type = mpd_field_report_type(report, i)); i++) {
        const char *label = mpd_type_label(chosen->labels, type->name);
        if (!strstr(type->name, wanted) && !strstr(label, wanted))
            continue;
        if (is_whole && !is_called(chosen, type, wanted))
            holder = holder || !strchr(label, '<') ? holder : label;
        else if (!mpd_vec_push(&chosen->types, *type))
            return fail_out_of_memory();
    }
    if (holder)
        note("objects inside other types are counted under those, perhaps under %s", holder);
    if (*wanted && !chosen->types.count)
        return fail("no struct or class of known layout is called '%s'; 'mpdata top --group types' "
                    "lists the allocated types",
                    wanted);
    return EXIT_OK;
}

static int report_fields(const fields_settings *settings, const mpd_profile *profile,
                         const char *wanted) {
    mpd_field_report *report = NULL;
    mpd_summary summary;
    mpd_error err;
    if (mpd_profile_summary(profile, NULL, &summary, &err) != MPD_OK ||
        mpd_profile_fields(profile, &report, &err) != MPD_OK)
        return fail_with(&err);
    selection chosen = {.all_bytes = summary.fields[MPD_SUMMARY_TOTAL_BYTES],
                        .full_names = settings->full_names,
                        .is_recorded =
                            mpd_profile_certainty(profile, MPD_PEAK_BYTES) == MPD_MEASURED};
    mpd_output *output = NULL;
    int status = mpd_type_labels_new(&profile, 1, &chosen.labels, &err) == MPD_OK
                     ? choose(&chosen, report, wanted)
                     : fail_with(&err);
    chosen.listed =
        settings->limit ? MPD_MIN(settings->limit, chosen.types.count) : chosen.types.count;
    if (status == EXIT_OK)
        status = open_output(&output, settings->report.output, false);
    if (status == EXIT_OK)
        (settings->report.format == REPORT_JSON ? print_json
                                                : print_text)(mpd_output_stream(output), &chosen);
    free(chosen.types.items);
    mpd_type_labels_free(chosen.labels);
    mpd_field_report_free(report);
    return close_output(output, status);
}

static int run(void *given, const text_list *operands) {
    const fields_settings *settings = given;
    if (operands->count < 1 || operands->count > 2)
        return fail_usage("fields takes a profile, and perhaps a type");
    mpd_profile *profile = NULL;
    mpd_read_options reading = read_options_from(&settings->input);
    int status = open_profile(&profile, operands->items[0], &reading);
    if (status == EXIT_OK)
        status = report_fields(settings, profile, operands->count == 2 ? operands->items[1] : "");
    mpd_profile_free(profile);
    return status;
}

static const option options[] = {
    {"n|topn", OPTION_NUMBER, offsetof(fields_settings, limit), "N",
     "how many types to list; 10 by default, and 0 lists all"},
    {"full-names", OPTION_FLAG, offsetof(fields_settings, full_names), NULL,
     "show the whole names of types, with all template arguments"},
};

static const option_group own_group = {"Options", options, COUNT_OF(options)};
static const option_use uses[] = {{&own_group, 0},
                                  {&report_options, offsetof(fields_settings, report)},
                                  {&input_options, offsetof(fields_settings, input)}};
static const fields_settings defaults = {.limit = 10};

const command fields_command = {
    .name = "fields",
    .operands = "PROFILE [TYPE]",
    .summary = "show which fields of the allocated types are never used",
    .details = "For each struct or class that the program allocates, this lists the fields with "
               "their offsets, their sizes and how often they were read or written. The types come "
               "in order of the bytes that you could save by dropping untouched fields and "
               "reordering the rest. Give TYPE to see only the type of that name or, if there is "
               "none, the types whose names contain it.\n"
               "The profile must count the accesses within objects. To get one, build the program "
               "with the flags that 'mpdata flags instrument --record --fields' prints, and run it "
               "under 'mpdata record'.",
    .examples = "mpdata fields fields.mpd -n 3\n"
                "mpdata fields fields.mpd Session",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
