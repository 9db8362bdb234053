#include "tools/view/place.h"

#include "base/vec.h"
#include "tools/cli/console.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

int load_places(const mpd_profile *profile) {
    size_t count;
    mpd_error err;
    if (mpd_profile_places(profile, &(mpd_frame){0}, MPD_GROUP_SITES, NULL, 0, &count, &err) !=
        MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}

PRINTF_LIKE(2) static void append(place_text *out, const char *format, ...) {
    size_t used = strlen(out->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text + used, sizeof out->text - used, format, arguments);
    va_end(arguments);
}

/* The fewest last steps of the path that tell it from the other, or else its last. */
static const char *telling_end(const char *path, const char *other) {
    size_t size = strlen(path), other_size = strlen(other);
    if (strcmp(path, other) != 0) {
        while (size && other_size && path[size - 1] == other[other_size - 1])
            size--, other_size--;
        size -= size > 0;
    }
    while (size && path[size - 1] != '/')
        size--;
    return path + size;
}

static void append_place(place_text *out, const mpd_place *place, const char *other_file,
                         uint32_t column) {
    enum {
        LONGEST_NAME = 280
    };
    const char *name = telling_end(place->file, other_file);
    size_t size = strlen(name);
    append(out, size > LONGEST_NAME ? "...%s" : "%s",
           size > LONGEST_NAME ? name + size - LONGEST_NAME : name);
    if (place->line)
        append(out, ":%" PRIu32, place->line);
    if (place->line && column)
        append(out, ":%" PRIu32, column);
}

bool spell_place(place_text *out, const mpd_profile *profile, const mpd_frame *frame,
                 mpd_grouping grouping) {
    mpd_place places[2];
    out->text[0] = '\0';
    if (mpd_profile_places(profile, frame, grouping, places, 2, &out->count, NULL) != MPD_OK)
        return false;
    out->lacks_line = out->count == 1 && places[0].line == 0;
    /* Only rows of sites can differ in nothing but the column. */
    uint32_t column = grouping == MPD_GROUP_SITES ? frame->column : 0;
    out->has_column = out->count == 1 && places[0].line && column;
    if (out->count > 2) {
        append(out, "one of %zu places", out->count);
    } else if (out->count == 2) {
        append_place(out, &places[0], places[1].file, column);
        append(out, " or ");
        append_place(out, &places[1], places[0].file, column);
    } else if (out->count == 1) {
        append_place(out, &places[0], places[0].file, column);
    } else if (grouping != MPD_GROUP_FUNCTIONS) {
        append(out, column ? "%+" PRId32 ":%" PRIu32 : "%+" PRId32, (int32_t)frame->line_offset,
               column);
    }
    return true;
}

void drop_column(place_text *place) {
    char *colon = place->has_column ? strrchr(place->text, ':') : NULL;
    if (colon)
        *colon = '\0';
    place->has_column = false;
}

static void json_file_and_line(json_writer *json, const mpd_place *place) {
    json_text(json, "file", place->file);
    json_number(json, "line", place->line);
}

bool json_place(json_writer *json, const mpd_profile *profile, const mpd_frame *frame,
                mpd_grouping grouping) {
    mpd_place only;
    size_t count;
    if (mpd_profile_places(profile, frame, grouping, &only, 1, &count, NULL) != MPD_OK)
        return false;
    if (count == 1)
        json_file_and_line(json, &only);
    if (count <= 1)
        return true;
    mpd_place *places = mpd_new_array(mpd_place, count);
    bool done = places &&
                mpd_profile_places(profile, frame, grouping, places, count, &count, NULL) == MPD_OK;
    json_open_array(json, "places");
    for (size_t i = 0; done && i < count; i++) {
        json_open_object(json, NULL);
        json_file_and_line(json, &places[i]);
        json_close_object(json);
    }
    json_close_array(json);
    free(places);
    return done;
}
