#include "tools/page/dictionary.h"

#include "tools/view/place.h"
#include "tools/view/rows.h"

#include <zlib.h>

/* True if the key is new, and so is still to be packed. */
static bool is_new(dictionary *self, int table, const void *key, size_t size, uint32_t *number) {
    mpd_intern *keys = &self->tables[table].keys;
    size_t known = keys->keys.count;
    *number = mpd_intern_add(keys, key, size);
    self->out_of_memory |= *number == MPD_NONE;
    return *number == known;
}

uint32_t dictionary_text(dictionary *self, const char *text) {
    uint32_t number;
    if (!is_new(self, TABLE_OF_TEXTS, text, strlen(text), &number))
        return number;
    mpd_buffer *out = &self->tables[TABLE_OF_TEXTS].bytes;
    size_t size = mpd_escape(NULL, 0, text);
    mpd_put_varint(out, size);
    if (mpd_buffer_reserve(out, size + 1))
        out->count += mpd_escape((char *)out->items + out->count, size + 1, text);
    return number;
}

/* Linkage names would outweigh all else, and a search only ever compares them whole. */
static uint32_t checksum_of_name(const char *name, const char *label) {
    if (!name || strcmp(name, label) == 0)
        return 0;
    return (uint32_t)crc32_z(0, (const unsigned char *)name, strlen(name));
}

static uint32_t number_function(dictionary *self, uint64_t guid) {
    uint32_t number;
    if (!is_new(self, TABLE_OF_FUNCTIONS, &guid, sizeof guid, &number))
        return number;
    glossary *names = self->sides->views[SIDE_NEW]->glossary;
    const mpd_function *function = &glossary_find(names, guid)->about;
    const char *label = glossary_label(names, guid);
    mpd_buffer *out = &self->tables[TABLE_OF_FUNCTIONS].bytes;
    mpd_put_varint(out, dictionary_text(self, label));
    mpd_put_varint(out, glossary_distance(names, guid));
    mpd_put_varint(out, checksum_of_name(function->name, label));
    return number;
}

static void put_places(dictionary *self, const mpd_profile *profile, const mpd_frame *frame,
                       size_t count) {
    mpd_buffer *out = &self->tables[TABLE_OF_FRAMES].bytes;
    mpd_place *places = mpd_new_array(mpd_place, count);
    self->out_of_memory |= !places || mpd_profile_places(profile, frame, MPD_GROUP_CONTEXTS, places,
                                                         count, &count, NULL) != MPD_OK;
    mpd_put_varint(out, count);
    for (size_t i = 0; i < count && !self->out_of_memory; i++) {
        mpd_put_varint(out, dictionary_text(self, places[i].file));
        mpd_put_varint(out, places[i].line);
    }
    free(places);
}

uint32_t dictionary_frame(dictionary *self, int side, const mpd_frame *frame) {
    uint64_t key[] = {frame->function, mpd_pair(frame->line_offset, frame->column),
                      mpd_pair((uint32_t)side, frame->is_inline)};
    uint32_t number;
    if (!is_new(self, TABLE_OF_FRAMES, key, sizeof key, &number))
        return number;
    const mpd_profile *profile = profile_with_places(self->sides->views[side], frame->function);
    place_text place = {0};
    self->out_of_memory |= !spell_place(&place, profile, frame, MPD_GROUP_CONTEXTS);
    mpd_buffer *out = &self->tables[TABLE_OF_FRAMES].bytes;
    mpd_put_varint(out, number_function(self, frame->function));
    mpd_put_varint(out, dictionary_text(self, place.text));
    mpd_put_varint(out, frame->column);
    mpd_put_varint(out, frame->is_inline);
    put_places(self, profile, frame, place.count);
    return number;
}

uint32_t dictionary_call(dictionary *self, int side, uint32_t call) {
    const mpd_ranking *ranking = self->sides->views[side]->ranking;
    if (!self->call_numbers[side] && !self->out_of_memory)
        self->call_numbers[side] = mpd_new_array(uint32_t, mpd_ranking_call_count(ranking));
    self->out_of_memory |= !self->call_numbers[side];
    if (self->out_of_memory)
        return 0;
    if (self->call_numbers[side][call])
        return self->call_numbers[side][call] - 1;

    uint64_t key = mpd_pair((uint32_t)side, call);
    uint32_t number;
    is_new(self, TABLE_OF_CALLS, &key, sizeof key, &number);
    size_t frame_count;
    const mpd_frame *frames = mpd_ranking_call(ranking, call, &frame_count);
    mpd_buffer *out = &self->tables[TABLE_OF_CALLS].bytes;
    mpd_put_varint(out, frame_count);
    for (size_t i = 0; i < frame_count; i++)
        mpd_put_varint(out, dictionary_frame(self, side, &frames[i]));
    self->call_numbers[side][call] = number + 1;
    return number;
}

bool dictionary_pack(const dictionary *self, mpd_buffer *out) {
    for (const packed_table *table = self->tables; table < self->tables + TABLE_COUNT; table++) {
        mpd_put_varint(out, table->keys.keys.count);
        mpd_put(out, table->bytes.items, table->bytes.count);
        out->failed |= table->bytes.failed;
    }
    return !out->failed && !self->out_of_memory;
}

void dictionary_free(dictionary *self) {
    for (int table = 0; table < TABLE_COUNT; table++) {
        mpd_intern_free(&self->tables[table].keys);
        free(self->tables[table].bytes.items);
    }
    for (int side = 0; side < MAX_SIDES; side++)
        free(self->call_numbers[side]);
}
