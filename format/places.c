#include "format/places.h"

#include "base/pages.h"
#include "base/path.h"
#include "base/sort.h"

#include <string.h>

void mpd_places_free(mpd_places *places) {
    free(places->files.items);
    free(places->rows.items);
}

void mpd_place_index_free(mpd_place_index *index) {
    mpd_intern_free(&index->plain_paths);
    free(index->first_by_location.items);
    mpd_intern_free(&index->further_rows);
}

static bool is_preferred(const char *path, const char *known) {
    int order = MPD_ORDER(strlen(path), strlen(known));
    return (order ? order : strcmp(path, known)) < 0;
}

uint32_t mpd_places_add_file(mpd_places *places, mpd_place_index *index, const char *path,
                             mpd_arena *storage) {
    size_t size = strlen(path);
    char *key = strdup(path);
    if (!key)
        return MPD_NONE;
    mpd_tidy_path(key);
    uint32_t file = mpd_intern_add(&index->plain_paths, key, strlen(key));
    free(key);
    if (file == MPD_NONE || (file == places->files.count && !mpd_vec_push(&places->files, NULL)))
        return MPD_NONE;
    const char **known = &places->files.items[file];
    if (!*known || is_preferred(path, *known))
        *known = mpd_arena_copy(storage, path, size);
    return *known ? file : MPD_NONE;
}

bool mpd_places_add(mpd_places *places, mpd_place_index *index, mpd_place_row row) {
    while (index->first_by_location.count <= row.location) {
        if (!mpd_vec_push(&index->first_by_location, 0))
            return false;
    }
    uint32_t *first = &index->first_by_location.items[row.location];
    if (!*first) {
        *first = (uint32_t)places->rows.count + 1;
    } else if (memcmp(&places->rows.items[*first - 1], &row, sizeof row) == 0) {
        return true;
    } else {
        size_t known = index->further_rows.keys.count;
        uint32_t number = mpd_intern_add(&index->further_rows, &row, sizeof row);
        if (number != known)
            return number != MPD_NONE;
    }
    return places->rows.count < MPD_NONE - 1 && mpd_vec_push(&places->rows, row);
}

bool mpd_places_absorb(mpd_places *places, mpd_place_index *index, const mpd_places *from,
                       const uint32_t *new_location, mpd_arena *storage) {
    uint32_t *new_file = mpd_new_array(uint32_t, from->files.count);
    bool done = new_file != NULL;
    for (size_t i = 0; done && i < from->files.count; i++) {
        new_file[i] = mpd_places_add_file(places, index, from->files.items[i], storage);
        done = new_file[i] != MPD_NONE;
    }
    for (size_t i = 0; done && i < from->rows.count; i++) {
        const mpd_place_row *row = &from->rows.items[i];
        done = new_location[row->location] == MPD_NONE ||
               mpd_places_add(
                   places, index,
                   (mpd_place_row){new_location[row->location], new_file[row->file], row->line});
    }
    free(new_file);
    return done;
}

typedef struct numbered_file {
    const char *path; /* first, for mpd_compare_text */
    uint32_t row;
} numbered_file;

/* Returns the new row of each file. */
static uint32_t *sort_files(mpd_places *places) {
    size_t count = places->files.count;
    numbered_file *files = mpd_new_array(numbered_file, count);
    uint32_t *new_file = files ? mpd_new_array(uint32_t, count) : NULL;
    if (new_file) {
        for (uint32_t i = 0; i < count; i++)
            files[i] = (numbered_file){places->files.items[i], i};
        mpd_sort(files, count, sizeof *files, mpd_compare_text);
        for (uint32_t i = 0; i < count; i++) {
            places->files.items[i] = files[i].path;
            new_file[files[i].row] = i;
        }
    }
    free(files);
    return new_file;
}

bool mpd_places_sort(mpd_places *places) {
    mpd_place_row *rows = places->rows.items;
    size_t count = places->rows.count;
    uint32_t *new_file = sort_files(places);
    mpd_keyed_row *keys = new_file ? mpd_array_to_fill(mpd_keyed_row, count) : NULL;
    for (size_t i = 0; keys && i < count; i++)
        keys[i] =
            (mpd_keyed_row){rows[i].location, mpd_pair(new_file[rows[i].file], rows[i].line), 0};
    bool done = keys && mpd_sort_keyed_rows(keys, count);
    for (size_t i = 0; done && i < count; i++)
        rows[i] = (mpd_place_row){(uint32_t)keys[i].high, (uint32_t)(keys[i].low >> 32),
                                  (uint32_t)keys[i].low};
    free(keys);
    free(new_file);
    return done;
}
