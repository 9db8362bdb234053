#include "summary/stack_keys.h"

#include "summary/missing_frames.h"

static bool key_of_call(mpd_stack_keys *self, uint32_t call) {
    size_t count;
    const mpd_frame *frames = mpd_ranking_call(self->ranking, call, &count);
    uint32_t *numbers = mpd_arena_array(&self->storage, uint32_t, count);
    for (size_t i = 0; numbers && i < count; i++) {
        numbers[i] = self->number(self->user, &frames[i]);
        if (numbers[i] == MPD_NONE)
            return false;
    }
    self->calls[call] = (mpd_sequence){.items = numbers, .count = (uint32_t)count};
    return numbers != NULL;
}

static bool add_missing(mpd_stack_keys *self, const mpd_rank_row *row, size_t position) {
    const mpd_missing_frames *missing = mpd_ranking_missing_frames(self->ranking, row, position);
    if (!missing)
        return true;
    uint32_t *number = mpd_map_at(&self->number_by_missing, (uintptr_t)missing);
    if (number && *number == MPD_NONE) {
        char *name = mpd_missing_frames_name(missing);
        *number = name ? self->number_missing(self->user, name) : MPD_NONE;
        free(name);
    }
    return number && *number != MPD_NONE && mpd_vec_push(&self->key, *number);
}

bool mpd_stack_keys_make(mpd_stack_keys *self, const mpd_rank_row *row) {
    self->key.count = 0;
    if (row->call_count == 0) {
        uint32_t number = self->number(self->user, &row->site);
        return number != MPD_NONE && mpd_vec_push(&self->key, number);
    }
    size_t call_count = mpd_ranking_call_count(self->ranking);
    if (!self->calls && !(self->calls = mpd_new_array(mpd_sequence, call_count)))
        return false;
    bool shows_missing =
        self->number_missing && self->ranking->profile->tables.leaves.missing.count;
    for (size_t i = 0; i < row->call_count; i++) {
        const mpd_sequence *call = &self->calls[row->calls[i]];
        if ((shows_missing && !add_missing(self, row, i)) ||
            (!call->items && !key_of_call(self, row->calls[i])) ||
            !mpd_vec_reserve(&self->key, call->count))
            return false;
        for (uint32_t frame = 0; frame < call->count; frame++)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): key_of_call set it */
            self->key.items[self->key.count++] = call->items[frame];
    }
    return !shows_missing || add_missing(self, row, row->call_count);
}

void mpd_stack_keys_free(mpd_stack_keys *self) {
    mpd_map_free(&self->number_by_missing);
    free(self->key.items);
    free(self->calls);
    mpd_arena_free(&self->storage);
}
