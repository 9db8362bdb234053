/* mpdata fields: which fields of the allocated types are used. */
#include "base/arithmetic.h"
#include "tools/cli/output.h"
#include "tools/cli/reading.h"
#include "tools/commands/commands.h"
#include "tools/text/json.h"
#include "tools/text/line.h"
#include "tools/text/units.h"

#include <inttypes.h>
#include <string.h>

typedef struct fields_settings {
    uint32_t limit;
    report_settings report;
    input_settings input;
} fields_settings;

typedef struct selection {
    MPD_VEC(mpd_type_usage) types;
    size_t listed;
    uint64_t known_bytes, all_bytes;
} selection;

static void print_field(line_printer *line, const mpd_field *field) {
    char count[48] = "";
    if (field->name)
        snprintf(count, sizeof count, "%s%s", human_count(field->accesses).text,
                 field->is_saturated ? "+" : "");
    line_format(line, STYLE_PLAIN, "%8" PRIu64 " %6" PRIu64 " %14s  ", field->offset, field->size,
                count);
    if (field->name)
        line_put_name(line, field->accesses ? STYLE_PLAIN : STYLE_BLUE, field->name,
                      sizeof " (untouched)");
    line_put(line, STYLE_FAINT,
             !field->name       ? "(padding)"
             : !field->accesses ? " (untouched)"
             : field->is_shared ? " (shared)"
                                : "");
    line_end(line);
}

static void print_type(line_printer *line, const mpd_type_usage *type) {
    line_end(line);
    line_put(line, STYLE_BOLD, type->name);
    line_end(line);
    line_format(line, STYLE_PLAIN,
                "%s in %s object%s of %" PRIu64 " bytes: %" PRIu64 " untouched, %" PRIu64
                " padding",
                human_bytes(type->bytes).text, human_count(type->objects).text,
                plural(type->objects), type->size, type->untouched_size, type->padding_size);
    line_end(line);
    if (type->saving) {
        line_format(line, STYLE_PLAIN, "At %" PRIu64 " bytes without those, it would save %s",
                    type->packed_size, human_bytes(type->saving).text);
        line_end(line);
    }
    line_format(line, STYLE_FAINT, "%8s %6s %14s  %s", "OFFSET", "SIZE", "ACCESSES", "FIELD");
    line_end(line);
    for (size_t i = 0; i < type->field_count; i++)
        print_field(line, &type->fields[i]);
}

static void print_text(FILE *stream, const selection *chosen) {
    line_printer line = line_printer_for(stream);
    fprintf(stream, "%s of the %s in contexts (%s) is in structs and classes of known layout.\n",
            human_bytes(chosen->known_bytes).text, human_bytes(chosen->all_bytes).text,
            human_percent(chosen->known_bytes, chosen->all_bytes).text);
    for (size_t i = 0; i < chosen->listed; i++)
        print_type(&line, &chosen->types.items[i]);
    if (chosen->listed < chosen->types.count)
        fprintf(stream, "\nThe top %zu of %zu types by saving; -n lists more.", chosen->listed,
                chosen->types.count);
    if (chosen->listed)
        fputs(
            "\nAccesses are counted in steps of 8 bytes, so shared counts include neighbours.\n"
            "They stop at 255 for each object; + marks a count that may be saturated.\n"
            "Only instrumented code is seen. A wide access counts where it starts, and a copy of "
            "a\n"
            "whole object only at a few places, so a field that is only copied looks untouched.\n",
            stream);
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

/* A name that is no type's whole name stands for all that contain it. */
static int choose(selection *chosen, const mpd_field_report *report, const char *wanted) {
    const mpd_type_usage *type;
    bool is_whole = false;
    for (size_t i = 0; (type = mpd_field_report_type(report, i)); i++) {
        is_whole |= strcmp(type->name, wanted) == 0;
        chosen->known_bytes = mpd_add_saturating(chosen->known_bytes, type->bytes);
    }
    const char *holder = NULL;
    for (size_t i = 0; (type = mpd_field_report_type(report, i)); i++) {
        if (!strstr(type->name, wanted))
            continue;
        if (is_whole && strcmp(type->name, wanted) != 0)
            holder = holder || !strchr(type->name, '<') ? holder : type->name;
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
    selection chosen = {.all_bytes = summary.fields[MPD_SUMMARY_TOTAL_BYTES]};
    mpd_output *output = NULL;
    int status = choose(&chosen, report, wanted);
    chosen.listed =
        settings->limit ? MPD_MIN(settings->limit, chosen.types.count) : chosen.types.count;
    if (status == EXIT_OK)
        status = open_output(&output, settings->report.output, false);
    if (status == EXIT_OK)
        (settings->report.format == REPORT_JSON ? print_json
                                                : print_text)(mpd_output_stream(output), &chosen);
    free(chosen.types.items);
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
     "how many types to list; 0 lists all"},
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
    .details = "Lists each field's offset, size and accesses, and ranks types by the bytes that "
               "dropping their padding and untouched fields would save. TYPE is a name or a part "
               "of one.\n"
               "Build the program with the flags of 'mpdata flags instrument --fields'.",
    .examples = "mpdata fields fields.mpd -n 3",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
