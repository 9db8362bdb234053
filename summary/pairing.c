#include "summary/pairing.h"

static uint32_t number_frame(void *user, const mpd_frame *frame) {
    mpd_frame_key key = {frame->function, frame->line_offset, frame->column};
    return mpd_intern_add(user, &key, sizeof key);
}

void mpd_pairing_start(mpd_pairing *pairing, const mpd_ranking *const rankings[MPD_SIDES]) {
    *pairing = (mpd_pairing){0};
    for (int side = 0; side < MPD_SIDES; side++)
        pairing->spellers[side] = (mpd_stack_keys){
            .ranking = rankings[side], .number = number_frame, .user = &pairing->frames};
}

/* The sum has the stack of the row that ranks higher. */
static const mpd_row_sums *sum_of(mpd_pairing *pairing, const mpd_row_sums *a,
                                  const mpd_row_sums *b) {
    bool a_leads = mpd_compare_ranks(a, b) < 0;
    mpd_row_sums *sum = mpd_arena_copy(&pairing->sums, a_leads ? a : b, sizeof *sum);
    if (sum) {
        mpd_row_sums_add(sum, a_leads ? b : a);
        mpd_row_sums_finish(sum);
    }
    return sum;
}

bool mpd_pairing_add_to(mpd_pairing *pairing, const mpd_row_sums **side,
                        const mpd_row_sums *summed) {
    *side = *side ? sum_of(pairing, *side, summed) : summed;
    return *side != NULL;
}

bool mpd_pairing_add(mpd_pairing *pairing, int side, const mpd_row_sums *summed) {
    const mpd_u32s *key = &pairing->spellers[side].key;
    if (!mpd_stack_keys_make(&pairing->spellers[side], &summed->row))
        return false;
    uint32_t index = mpd_intern_add(&pairing->stacks, key->items, key->count * sizeof *key->items);
    if (index == MPD_NONE ||
        (index == pairing->pairs.count && !mpd_vec_push(&pairing->pairs, (mpd_row_pair){0})))
        return false;
    return mpd_pairing_add_to(pairing, &pairing->pairs.items[index].sides[side], summed);
}

void mpd_pairing_clear(mpd_pairing *pairing) {
    pairing->pairs.count = 0;
    mpd_intern_free(&pairing->stacks);
    mpd_arena_free(&pairing->sums);
}

void mpd_pairing_free(mpd_pairing *pairing) {
    mpd_pairing_clear(pairing);
    for (int side = 0; side < MPD_SIDES; side++)
        mpd_stack_keys_free(&pairing->spellers[side]);
    mpd_intern_free(&pairing->frames);
    mpd_intern_free(&pairing->frame_shapes);
    free(pairing->shape_of_frame.items);
    free(pairing->pairs.items);
}
