#include "matcher/audit/plugin_reports.h"

#include "format/stack_walk.h"
#include "matcher/audit/words.h"

#include <stdlib.h>

#define MARKER "mpdata plug-in: "

/* A key, so it has no padding. */
typedef struct call_frame {
    uint64_t function, line_offset, column;
    uint64_t inlined; /* the number of the frame that is inlined here, or MPD_NONE */
} call_frame;

static call_frame frame_at(const mpd_tables *tables, uint32_t location, uint32_t inlined) {
    const mpd_location *row = &tables->locations.items[location];
    return (call_frame){mpd_guid_at(tables, row->function), row->line_offset, row->column, inlined};
}

bool mpd_plugin_reports_expect(mpd_plugin_reports *reports, const mpd_tables *tables,
                               const mpd_stack *stack) {
    uint32_t first = mpd_first_location(tables, stack);
    if (first == MPD_NONE)
        return true;
    call_frame frame = frame_at(tables, first, MPD_NONE);
    return mpd_intern_add(&reports->allocations, &frame, sizeof frame) != MPD_NONE;
}

static bool take_frame(const char **text, call_frame *frame) {
    return mpd_take_words(text, " ") && mpd_take_number(text, &frame->function) &&
           mpd_take_words(text, ":") && mpd_take_number(text, &frame->line_offset) &&
           mpd_take_words(text, ":") && mpd_take_number(text, &frame->column);
}

static bool add_call(mpd_reported_calls *calls, const char *text, bool by_function) {
    call_frame frame = {.inlined = MPD_NONE};
    while (take_frame(&text, &frame)) {
        if (by_function)
            frame.line_offset = frame.column = 0;
        frame.inlined = mpd_intern_add(&calls->frames, &frame, sizeof frame);
        if (frame.inlined == MPD_NONE || (frame.inlined == calls->is_outermost.count &&
                                          !mpd_vec_push(&calls->is_outermost, false)))
            return false;
    }
    if (frame.inlined != MPD_NONE)
        calls->is_outermost.items[frame.inlined] = true;
    return true;
}

/* A hint holds though the lines of its callers have changed, so they are not compared. A call that
 * is at no allocation of the profile was merged with another, and has lost its inner frames. */
static bool add_passed_call(mpd_plugin_reports *reports, const char *text) {
    call_frame first = {.inlined = MPD_NONE};
    const char *rest = text;
    if (!take_frame(&rest, &first))
        return true;
    if (mpd_intern_find(&reports->allocations, &first, sizeof first) != MPD_NONE)
        return add_call(&reports->passed, text, true);
    uint32_t *seen = mpd_map_at(&reports->merged, first.function);
    if (seen)
        *seen = 0;
    return seen != NULL;
}

static bool add_report(mpd_plugin_reports *reports, const char *text) {
    if (mpd_take_words(&text, "no hint can arrive")) {
        reports->hopeless_files++;
        return true;
    }
    reports->lines++;
    if (mpd_take_words(&text, "a cold hint is dropped at"))
        return add_call(&reports->dropped, text, false);
    if (mpd_take_words(&text, "a cold hint is passed at"))
        return add_passed_call(reports, text);
    reports->has_seen_link |= mpd_take_words(&text, "checking the final code");
    reports->awaiting_files += mpd_take_words(&text, "cold hints await the link");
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
    totals->unlinked_files = reports->has_seen_link ? 0 : reports->awaiting_files;
}

/* Whether the stack starts with the frames of one of the calls. One that is cut short within them
 * may get a hint, and so counts only for the calls that pass one. */
static bool starts_with_call(const mpd_reported_calls *calls, mpd_stack_walk walk,
                             const mpd_tables *tables, bool by_function) {
    uint32_t number = MPD_NONE;
    for (uint32_t location; (location = mpd_next_location(&walk)) != MPD_NONE;) {
        call_frame frame = frame_at(tables, location, number);
        if (by_function)
            frame.line_offset = frame.column = 0;
        number = mpd_intern_find(&calls->frames, &frame, sizeof frame);
        if (number == MPD_NONE || calls->is_outermost.items[number])
            return number != MPD_NONE;
    }
    return by_function;
}

static bool has_function_of(const mpd_map *functions, mpd_stack_walk walk,
                            const mpd_tables *tables) {
    for (uint32_t location; (location = mpd_next_location(&walk)) != MPD_NONE;) {
        uint64_t guid = mpd_guid_at(tables, tables->locations.items[location].function);
        if (mpd_map_get(functions, guid) != MPD_NONE)
            return true;
    }
    return false;
}

bool mpd_plugin_reports_refute(const mpd_plugin_reports *reports, const mpd_tables *tables,
                               const mpd_stack *stack) {
    mpd_stack_walk walk = mpd_walk_stack(tables, stack);
    return starts_with_call(&reports->dropped, walk, tables, false) ||
           (reports->has_seen_link && !starts_with_call(&reports->passed, walk, tables, true) &&
            !has_function_of(&reports->merged, walk, tables));
}

static void free_calls(mpd_reported_calls *calls) {
    mpd_intern_free(&calls->frames);
    free(calls->is_outermost.items);
}

void mpd_plugin_reports_free(mpd_plugin_reports *reports) {
    mpd_intern_free(&reports->allocations);
    free_calls(&reports->dropped);
    free_calls(&reports->passed);
    mpd_map_free(&reports->merged);
}
