#include "tools/view/debug_frames.h"

#include "tools/text/units.h"
#include "tools/view/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int print_function(FILE *stream, const char *name, uint64_t guid) {
    char *label = function_label(&(mpd_function){.guid = guid, .name = name}, false);
    if (!label)
        return fail_out_of_memory();
    print_escaped(stream, label);
    free(label);
    return EXIT_OK;
}

int print_debug_frame(FILE *stream, const mpd_debug_frame *frame, uint64_t guid) {
    int status = print_function(stream, frame->function, guid);
    fputs(" (", stream);
    if (frame->file) {
        const char *slash = strrchr(frame->file, '/');
        print_escaped(stream, slash ? slash + 1 : frame->file);
        fprintf(stream, ":%" PRIu32, frame->line);
    } else {
        fprintf(stream, "%+" PRId32, (int32_t)frame->line_offset);
    }
    fprintf(stream, ":%" PRIu32 ")", frame->column);
    return status;
}

void print_share(FILE *stream, int indent, const char *label, uint64_t part, uint64_t whole) {
    fprintf(stream, "%*s%-*s %10s %7s\n", indent, "", 34 - indent, label, human_bytes(part).text,
            human_percent(part, whole).text);
}

void write_function(json_writer *json, const char *name, uint64_t guid) {
    if (name)
        json_text(json, "function", name);
    else
        json_id(json, "function", guid);
}

void write_frame_keys(json_writer *json, const mpd_debug_frame *frame, uint64_t guid) {
    write_function(json, frame->function, guid);
    json_number(json, "line_offset", frame->line_offset);
    json_number(json, "column", frame->column);
    json_text(json, "file", frame->file);
    json_number(json, "line", frame->line);
}

void write_user_frame(json_writer *json, const char *key, const mpd_user_frame *site) {
    if (!site->function_guid) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    write_frame_keys(json, &site->frame, site->function_guid);
    json_close_object(json);
}
