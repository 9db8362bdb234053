#include "sample/read/metadata.h"

#include "sample/layout.h"

typedef struct finder {
    mpd_sample_listing *listing;
    mpd_map function_of_key;
    /* Filled only if the section lists inlinees in another order than the functions did. */
    mpd_intern places;
    mpd_u32s inlinee_of_place;
    uint32_t last_found;
} finder;

typedef struct place {
    uint32_t parent, name;
    uint64_t location;
} place;

static place place_of(const mpd_listed_function *function) {
    return (place){function->parent, function->name, function->location};
}

static bool index_functions(finder *self) {
    for (uint32_t i = 0; i < self->listing->functions.count; i++) {
        const mpd_listed_function *function = &self->listing->functions.items[i];
        if (function->parent != MPD_NONE)
            continue;
        uint32_t *index = mpd_map_at(&self->function_of_key, function->name);
        if (!index)
            return false;
        *index = i;
    }
    return true;
}

static bool index_inlinees(finder *self) {
    for (uint32_t i = 0; i < self->listing->functions.count; i++) {
        place key = place_of(&self->listing->functions.items[i]);
        uint32_t number = mpd_intern_add(&self->places, &key, sizeof key);
        if (number == MPD_NONE ||
            (number == self->inlinee_of_place.count && !mpd_vec_push(&self->inlinee_of_place, i)))
            return false;
    }
    return true;
}

/* `out` is MPD_NONE if there is no such inlinee. False if memory ran out. */
static bool find_inlinee(finder *self, place wanted, uint32_t *out) {
    *out = MPD_NONE;
    if (wanted.parent == MPD_NONE)
        return true;
    if (self->last_found + 1 < self->listing->functions.count) {
        place next = place_of(&self->listing->functions.items[self->last_found + 1]);
        if (memcmp(&next, &wanted, sizeof next) == 0) {
            *out = self->last_found + 1;
            return true;
        }
    }
    if (!self->inlinee_of_place.count && !index_inlinees(self))
        return false;
    uint32_t number = mpd_intern_find(&self->places, &wanted, sizeof wanted);
    if (number < self->inlinee_of_place.count)
        *out = self->inlinee_of_place.items[number];
    return true;
}

static void decode_values(finder *self, mpd_cursor *cursor, uint64_t flags, uint32_t index) {
    mpd_listed_function absent = {0};
    mpd_listed_function *function = &absent;
    if (index != MPD_NONE) {
        function = &self->listing->functions.items[index];
        self->last_found = index;
    }
    if (flags & MPD_METADATA_PROBES)
        function->checksum = mpd_cursor_varint(cursor);
    if (flags & MPD_METADATA_ATTRIBUTES)
        function->attributes |=
            mpd_cursor_varint_below(cursor, MPD_SAMPLE_ANY_U32, "a set of attributes");
}

static mpd_status decode(finder *self, const mpd_sample_decoder *decoder, mpd_cursor *cursor,
                         uint64_t flags) {
    MPD_TRY_ALLOC(index_functions(self), cursor->err);
    struct {
        uint32_t index;
        size_t inlinees_left;
    } open[MPD_SAMPLE_MAX_DEPTH + 1];
    for (size_t depth = 0; cursor->status == MPD_OK && (depth || mpd_cursor_left(cursor));) {
        uint32_t index = MPD_NONE;
        if (!depth) {
            index = mpd_map_get(&self->function_of_key, mpd_sample_decode_key(decoder, cursor));
        } else if (open[depth - 1].inlinees_left) {
            if (depth > MPD_SAMPLE_MAX_DEPTH)
                return mpd_sample_too_deep(cursor);
            open[depth - 1].inlinees_left--;
            place wanted = {.parent = open[depth - 1].index};
            wanted.location = mpd_sample_decode_location(cursor, MPD_SAMPLE_ANY_U32);
            wanted.name = mpd_sample_decode_name(decoder, cursor);
            MPD_TRY_ALLOC(find_inlinee(self, wanted, &index), cursor->err);
        } else {
            depth--;
            continue;
        }
        decode_values(self, cursor, flags, index);
        open[depth].index = index;
        open[depth++].inlinees_left =
            self->listing->kinds & MPD_SAMPLE_CONTEXTS ? 0 : mpd_cursor_varint_count(cursor, 4);
    }
    return cursor->status;
}

mpd_status mpd_sample_decode_metadata(mpd_sample_decoder *decoder, mpd_cursor *cursor,
                                      uint64_t flags) {
    finder self = {.listing = decoder->listing};
    mpd_status status = decode(&self, decoder, cursor, flags);
    mpd_map_free(&self.function_of_key);
    mpd_intern_free(&self.places);
    free(self.inlinee_of_place.items);
    return status;
}
