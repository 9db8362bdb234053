/* Visiting all contexts of a ranking without keeping a row for each. */
#include "summary/context_rows.h"

typedef struct row_stream {
    const mpd_ranking *ranking;
    mpd_row_sums_fn *visit;
    void *user;
    size_t serial;
    mpd_status status;
    mpd_error *err;
} row_stream;

static bool visit_entry(void *user, const mpd_entry *entry) {
    row_stream *self = user;
    const mpd_ranking *ranking = self->ranking;
    mpd_row_sums summed;
    if (!mpd_row_sums_of_counters(&summed, ranking, &entry->counters))
        return true;
    mpd_site_place place = mpd_find_site(ranking, &entry->stack);
    if (!mpd_stack_passes(ranking, &entry->stack, &place))
        return true;
    mpd_row_sums_place(&summed, ranking, &entry->stack, &place);
    mpd_row_sums_set_key(&summed, &ranking->options);
    summed.serial = self->serial++;
    summed.row.calls = entry->stack.items;
    summed.row.call_count = entry->stack.count;
    summed.row.histogram = entry->counters.histogram;
    summed.row.histogram_size = entry->counters.histogram_size;
    self->status = self->visit(self->user, &summed, self->err);
    return self->status == MPD_OK;
}

mpd_status mpd_each_row_sums(const mpd_ranking *ranking, bool ignores_limit, mpd_row_sums_fn *visit,
                             void *user, mpd_error *err) {
    if (!ignores_limit) {
        for (size_t i = 0; i < ranking->rows.count; i++)
            MPD_TRY(visit(user, &ranking->rows.items[i], err));
        return MPD_OK;
    }
    row_stream self = {.ranking = ranking, .visit = visit, .user = user, .err = err};
    MPD_TRY(mpd_profile_each_entry(ranking->profile, visit_entry, &self, err));
    return self.status;
}

typedef struct caller {
    mpd_row_fn *visit;
    void *user;
    bool has_stopped;
} caller;

/* Only a failure ends the stream, so a caller's wish to stop poses as one. */
static mpd_status give_row(void *user, const mpd_row_sums *summed, mpd_error *err) {
    (void)err;
    caller *self = user;
    self->has_stopped = !self->visit(self->user, &summed->row);
    return self->has_stopped ? MPD_E_NOT_FOUND : MPD_OK;
}

mpd_status mpd_ranking_each_row(const mpd_ranking *ranking, mpd_row_fn *visit, void *user,
                                mpd_error *err) {
    caller self = {visit, user, false};
    mpd_status status = mpd_each_row_sums(ranking, true, give_row, &self, err);
    return self.has_stopped ? MPD_OK : status;
}
