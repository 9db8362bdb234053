/* Section `local_ids`. */
#include "writer/mpd/encoding.h"

void mpd_encode_local_ids(mpd_buffer *out, const mpd_encoding *from) {
    const mpd_local_ids *ids = &from->tables->local_ids;
    if (ids->count)
        mpd_put_varint(out, ids->count);
    for (size_t i = 0, previous = 0; i < ids->count; i++) {
        uint32_t function = mpd_profile_find_function(from->profile, ids->items[i].guid);
        mpd_put_varint(out, function - previous);
        mpd_put_u64(out, ids->items[i].link_guid);
        previous = function;
    }
}
