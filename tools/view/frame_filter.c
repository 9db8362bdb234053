#include "tools/view/frame_filter.h"

#include <inttypes.h>
#include <string.h>

/* Returns how long the text is without `ending`, or 0 if it does not end so. */
static size_t size_before(const char *text, const char *ending) {
    size_t size = strlen(text), ending_size = strlen(ending);
    bool ends_so = size > ending_size && strcmp(text + size - ending_size, ending) == 0;
    return ends_so ? size - ending_size : 0;
}

static bool path_ends_with(const char *path, const char *steps, size_t size) {
    size_t path_size = strlen(path);
    if (size == 0 || size > path_size)
        return false;
    const char *end = path + path_size - size;
    return memcmp(end, steps, size) == 0 && (end == path || end[-1] == '/' || *end == '/');
}

static bool names_place(const char *text, const mpd_place *place, uint32_t column) {
    if (!strchr(text, ':'))
        return false;
    char line[sizeof ":4294967295"], line_and_column[2 * sizeof line];
    snprintf(line, sizeof line, ":%" PRIu32, place->line);
    snprintf(line_and_column, sizeof line_and_column, "%s:%" PRIu32, line, column);
    return path_ends_with(place->file, text, size_before(text, line)) ||
           path_ends_with(place->file, text, size_before(text, line_and_column));
}

static uint32_t marks_of_place(glossary *names, const mpd_place *place, uint32_t column) {
    uint32_t marks = 0;
    for (size_t i = 0; i < names->pattern_count; i++) {
        const name_pattern *pattern = &names->patterns[i];
        if (pattern->mark & (MPD_MARK_FOCUSED | MPD_MARK_IGNORED) &&
            (names_place(pattern->text, place, column) ||
             regex_matches(&pattern->regex, place->file, &names->out_of_memory)))
            marks |= pattern->mark;
    }
    return marks;
}

uint32_t mark_frame_by_place(glossary *names, const mpd_profile *profile, const mpd_frame *frame,
                             place_rule rule) {
    size_t count = 0;
    mpd_place *places = NULL;
    bool done =
        mpd_profile_places(profile, frame, MPD_GROUP_CONTEXTS, NULL, 0, &count, NULL) == MPD_OK &&
        (places = mpd_new_array(mpd_place, count)) &&
        mpd_profile_places(profile, frame, MPD_GROUP_CONTEXTS, places, count, &count, NULL) ==
            MPD_OK;
    names->out_of_memory |= !done;
    uint32_t of_any = 0, of_all = UINT32_MAX;
    for (size_t i = 0; done && i < count; i++) {
        uint32_t marks = marks_of_place(names, &places[i], frame->column);
        of_any |= marks;
        of_all &= marks;
    }
    free(places);
    if (!names->partly_matched && of_any & ~of_all & ~glossary_marks(names, frame->function))
        names->partly_matched = glossary_label(names, frame->function);
    return rule == ANY_PLACE ? of_any : of_any & of_all;
}
