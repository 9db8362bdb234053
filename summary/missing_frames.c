#include "summary/missing_frames.h"

#include "summary/ranking.h"

#include <mpdata/names.h>

#include <stdio.h>

const mpd_missing_frames *mpd_ranking_missing_frames(const mpd_ranking *ranking,
                                                     const mpd_rank_row *row, size_t position) {
    if (position > row->call_count)
        return NULL;
    return mpd_leaves_missing_between(&ranking->profile->tables.leaves,
                                      position ? row->calls[position - 1] : MPD_NONE,
                                      position < row->call_count ? row->calls[position] : MPD_NONE);
}

char *mpd_missing_frames_name(const mpd_missing_frames *missing) {
    char *label = NULL, *name = NULL;
    if (mpd_demangle(missing->symbol, MPD_NAME_SHORT, &label, NULL) != MPD_OK ||
        asprintf(&name, "[no debug info: %s%s%s]", label, *label ? " in " : "", missing->module) <
            0)
        name = NULL;
    free(label);
    return name;
}
