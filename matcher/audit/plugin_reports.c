#include "matcher/audit/plugin_reports.h"

#include "matcher/audit/words.h"

#include <stdlib.h>

#define MARKER "mpdata plug-in: "

static bool take_frame(const char **text, mpd_dropped_frame *frame) {
    return mpd_take_words(text, " ") && mpd_take_number(text, &frame->function) &&
           mpd_take_words(text, ":") && mpd_take_number(text, &frame->line_offset) &&
           mpd_take_words(text, ":") && mpd_take_number(text, &frame->column);
}

static bool add_dropped_call(mpd_plugin_reports *reports, const char *text) {
    mpd_dropped_frame frame = {.inlined = MPD_NONE};
    while (take_frame(&text, &frame)) {
        frame.inlined = mpd_intern_add(&reports->frames, &frame, sizeof frame);
        if (frame.inlined == MPD_NONE || (frame.inlined == reports->is_whole_call.count &&
                                          !mpd_vec_push(&reports->is_whole_call, false)))
            return false;
    }
    if (frame.inlined != MPD_NONE)
        reports->is_whole_call.items[frame.inlined] = true;
    return true;
}

/* The name is in quotes, as whatever keeps the log may add to the end of a line. */
static bool add_file(mpd_intern *files, const char *text) {
    return mpd_intern_add(files, text, strcspn(text, "\"")) != MPD_NONE;
}

static bool add_report(mpd_plugin_reports *reports, const char *text) {
    if (mpd_take_words(&text, "no hint can arrive")) {
        reports->hopeless_files++;
        return true;
    }
    reports->lines++;
    if (mpd_take_words(&text, "a cold hint is dropped at"))
        return add_dropped_call(reports, text);
    if (mpd_take_words(&text, "cold hints await the link of \""))
        return add_file(&reports->awaited_files, text);
    if (mpd_take_words(&text, "linked \""))
        return add_file(&reports->linked_files, text);
    reports->files_of_inline_functions += mpd_take_words(&text, "cold hints of inline functions");
    reports->has_passed_hints |= mpd_take_words(&text, "calls that pass a cold hint");
    return true;
}

bool mpd_plugin_reports_take(mpd_plugin_reports *reports, char *line) {
    char *marker = strstr(line, MARKER);
    if (!marker)
        return true;
    *marker = '\0';
    return add_report(reports, marker + strlen(MARKER));
}

void mpd_plugin_reports_count(const mpd_plugin_reports *reports, mpd_audit_totals *totals) {
    totals->hopeless_files = reports->hopeless_files;
    totals->plugin_reports = reports->lines;
    totals->unlinked_files = reports->has_passed_hints ? 0 : reports->files_of_inline_functions;
    for (size_t i = 0; i < reports->awaited_files.keys.count; i++) {
        const mpd_interned *name = &reports->awaited_files.keys.items[i];
        totals->unlinked_files +=
            !reports->has_passed_hints ||
            mpd_intern_find(&reports->linked_files, name->data, name->size) == MPD_NONE;
    }
}

void mpd_plugin_reports_free(mpd_plugin_reports *reports) {
    mpd_intern_free(&reports->frames);
    free(reports->is_whole_call.items);
    mpd_intern_free(&reports->awaited_files);
    mpd_intern_free(&reports->linked_files);
}
