#include "summary/instances.h"

#include "base/buffer.h"

#include <mpdata/names.h>
#include <mpdata/place.h>

uint32_t mpd_number_source(mpd_intern *sources, const mpd_profile *profile, const mpd_frame *site,
                           mpd_grouping grouping) {
    mpd_place place;
    size_t count;
    if (mpd_profile_places(profile, site, grouping, &place, 1, &count, NULL) != MPD_OK)
        return MPD_NONE;
    mpd_buffer key = {0};
    mpd_put_varint(&key, count);
    mpd_put_varint(&key, site->column);
    if (count == 1) {
        uint32_t row = mpd_profile_find_function(profile, site->function);
        char *label;
        if (mpd_function_label(&profile->tables.functions.items[row].about, MPD_NAME_SHORT, &label,
                               NULL) == MPD_OK) {
            mpd_put_varint(&key, place.line);
            mpd_put(&key, label, strlen(label) + 1);
            mpd_put_text(&key, place.file);
            free(label);
        } else {
            key.failed = true;
        }
    } else {
        mpd_put_varint(&key, site->function);
        mpd_put_varint(&key, site->line_offset);
    }
    uint32_t number = key.failed ? MPD_NONE : mpd_intern_add(sources, key.items, key.count);
    free(key.items);
    return number;
}
