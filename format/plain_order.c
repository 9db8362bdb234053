#include "format/plain_order.h"

typedef struct order_check {
    mpd_u32s previous;
    bool is_plain, out_of_memory;
} order_check;

/* No stack in its usual records is empty, so the first comes after the empty one. */
static bool check_entry(void *user, const mpd_entry *entry) {
    order_check *self = user;
    mpd_stack previous = {self->previous.items, (uint32_t)self->previous.count, 0};
    self->is_plain =
        entry->record_of == MPD_USUAL_RECORDS && mpd_sequence_compare(&previous, &entry->stack) < 0;
    self->previous.count = 0;
    self->out_of_memory = !mpd_vec_append(&self->previous, entry->stack.items, entry->stack.count);
    return self->is_plain && !self->out_of_memory;
}

mpd_status mpd_profile_check_plain(const mpd_profile *profile, bool *is_plain, mpd_error *err) {
    const mpd_tables *tables = &profile->tables;
    *is_plain = false;
    MPD_TRY(mpd_profile_need_tables(profile, err));
    if (tables->entries.count != profile->inventory.contexts)
        return MPD_OK;
    for (size_t i = 1; i < tables->chains.count; i++) {
        if (mpd_sequence_compare(&tables->chains.items[i - 1], &tables->chains.items[i]) >= 0)
            return MPD_OK;
    }
    order_check self = {.is_plain = true};
    mpd_status status = mpd_profile_each_entry(profile, check_entry, &self, err);
    free(self.previous.items);
    MPD_TRY_ALLOC(!self.out_of_memory, err);
    *is_plain = status == MPD_OK && self.is_plain;
    return status;
}
