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

typedef struct joiner {
    mpd_pairing *pairing;
    mpd_intern sources[MPD_SIDES];
    mpd_u32s pair_of_source[MPD_SIDES]; /* an index into `joined`, or MPD_NONE */
    mpd_row_pairs joined;
} joiner;

/* Returns where the joined pair of the row's source is noted, or NULL if memory ran out. */
static uint32_t *slot_of(joiner *self, int side, const mpd_row_sums *summed) {
    const mpd_ranking *ranking = self->pairing->spellers[side].ranking;
    mpd_u32s *slots = &self->pair_of_source[side];
    uint32_t source = mpd_number_source(&self->sources[side], ranking->profile, &summed->row.site,
                                        ranking->options.grouping);
    if (source == MPD_NONE || (source == slots->count && !mpd_vec_push(slots, MPD_NONE)))
        return NULL;
    return &slots->items[source];
}

static bool join_pair(joiner *self, const mpd_row_pair *pair) {
    uint32_t *slots[MPD_SIDES] = {NULL, NULL}, index = (uint32_t)self->joined.count;
    for (int side = 0; side < MPD_SIDES; side++) {
        if (pair->sides[side] && !(slots[side] = slot_of(self, side, pair->sides[side])))
            return false;
        index = slots[side] ? MPD_MIN(index, *slots[side]) : index;
    }
    if (index == self->joined.count &&
        !mpd_vec_push(&self->joined, (mpd_row_pair){.change.moved = pair->change.moved}))
        return false;
    for (int side = 0; side < MPD_SIDES; side++) {
        if (!slots[side])
            continue;
        *slots[side] = index;
        if (!mpd_pairing_add_to(self->pairing, &self->joined.items[index].sides[side],
                                pair->sides[side]))
            return false;
    }
    return true;
}

bool mpd_join_paired_instances(mpd_pairing *pairing) {
    mpd_grouping grouping = pairing->spellers[MPD_BEFORE].ranking->options.grouping;
    if (grouping != MPD_GROUP_SITES && grouping != MPD_GROUP_FUNCTIONS)
        return true;
    joiner self = {.pairing = pairing};
    bool done = true;
    /* Whole pairs go first, since they tell which old source became which new one. */
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; done && i < pairing->pairs.count; i++) {
            const mpd_row_pair *pair = &pairing->pairs.items[i];
            bool is_whole = pair->sides[MPD_BEFORE] && pair->sides[MPD_AFTER];
            if (is_whole == (round == 0))
                done = join_pair(&self, pair);
        }
    }
    free(pairing->pairs.items);
    pairing->pairs = self.joined;
    for (int side = 0; side < MPD_SIDES; side++) {
        mpd_intern_free(&self.sources[side]);
        free(self.pair_of_source[side].items);
    }
    return done;
}
