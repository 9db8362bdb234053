#include "recorder/tables/dump.h"

void *mpd_dump_begin_row(mpd_dump_file *dump, mpd_rec_kind kind, size_t size, uint32_t *reference) {
    size = (size + MPD_REC_UNIT - 1) / MPD_REC_UNIT * MPD_REC_UNIT;
    mpd_turn_take(&dump->store.turn);
    *reference = mpd_store_add(&dump->store, size);
    if (!*reference) {
        mpd_turn_end(&dump->store.turn);
        mpd_dump_flag(dump, MPD_REC_OUT_OF_ROOM);
        return NULL;
    }
    mpd_rec_row *row = mpd_dump_row(dump, *reference);
    *row = (mpd_rec_row){(uint32_t)size, kind};
    return row;
}

void mpd_dump_end_row(mpd_dump_file *dump) {
    __atomic_store_n(&dump->header->used, dump->store.used, __ATOMIC_RELEASE);
    mpd_turn_end(&dump->store.turn);
}

void mpd_dump_lose(mpd_dump_file *dump, uint64_t size) {
    __atomic_fetch_add(&dump->header->lost_allocations, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&dump->header->lost_bytes, size, __ATOMIC_RELAXED);
}
