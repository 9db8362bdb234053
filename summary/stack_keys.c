#include "summary/stack_keys.h"

static bool respell_call(mpd_respeller *self, uint32_t call) {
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

bool mpd_respell(mpd_respeller *self, const mpd_rank_row *row) {
    self->spelling.count = 0;
    if (row->call_count == 0) {
        uint32_t number = self->number(self->user, &row->site);
        return number != MPD_NONE && mpd_vec_push(&self->spelling, number);
    }
    size_t call_count = mpd_ranking_call_count(self->ranking);
    if (!self->calls && !(self->calls = mpd_new_array(mpd_sequence, call_count)))
        return false;
    for (size_t i = 0; i < row->call_count; i++) {
        const mpd_sequence *call = &self->calls[row->calls[i]];
        if ((!call->items && !respell_call(self, row->calls[i])) ||
            !mpd_vec_reserve(&self->spelling, call->count))
            return false;
        for (uint32_t frame = 0; frame < call->count; frame++)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): respell_call set it */
            self->spelling.items[self->spelling.count++] = call->items[frame];
    }
    return true;
}

void mpd_respeller_free(mpd_respeller *self) {
    free(self->spelling.items);
    free(self->calls);
    mpd_arena_free(&self->storage);
}
