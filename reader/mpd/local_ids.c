/* Section `local_ids`. */
#include "reader/mpd/decoding.h"

mpd_status mpd_decode_local_ids(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    mpd_local_ids *ids = &self->tables->local_ids;
    MPD_SIZE_TABLE(self, ids, mpd_cursor_varint_count(in, 9));
    uint32_t function = 0;
    for (size_t i = 0; i < ids->count; i++) {
        function += mpd_cursor_varint_below(in, self->tables->functions.count - function,
                                            "the step to a function");
        MPD_TRY(in->status);
        ids->items[i] = (mpd_local_id){mpd_guid_at(self->tables, function), mpd_cursor_u64(in)};
        if (i > 0 && mpd_local_id_compare(&ids->items[i - 1], &ids->items[i]) >= 0)
            return mpd_cursor_fail(in, "its rows are not in ascending order");
    }
    return MPD_OK;
}
