#include "sample/versions.h"

typedef struct transfer {
    mpd_sample_node *to;
    const mpd_sample_node *from;
} transfer;

typedef MPD_VEC(transfer) transfers;

static void add_node(mpd_sample_builder *builder, transfer job, transfers *pending) {
    mpd_sample_add(builder, &job.to->total, job.from->total);
    mpd_sample_add(builder, &job.to->head, job.from->head);
    job.to->attributes |= job.from->attributes;
    for (size_t i = 0; i < job.from->cell_count; i++) {
        const mpd_sample_cell *cell = &job.from->cells[i];
        mpd_sample_cell_kind kind = (mpd_sample_cell_kind)(cell->what >> 32);
        uint32_t name = (uint32_t)cell->what;
        if (kind != MPD_CELL_INLINEE) {
            mpd_sample_add_count(builder, job.to, cell->location, kind, name, cell->count);
            continue;
        }
        mpd_sample_node *inlinee = mpd_sample_inlinee_at(builder, job.to, cell->location, name);
        for (const mpd_sample_node *from = cell->inlinee; from; from = from->other_version) {
            transfer next = {mpd_sample_version(builder, inlinee, from->checksum), from};
            builder->failed |= !next.to || !mpd_vec_push(pending, next);
        }
    }
}

static bool outranks(const mpd_sample_node *a, const mpd_sample_node *b) {
    return a->total > b->total || (a->total == b->total && a->checksum < b->checksum);
}

mpd_sample_node *mpd_sample_settle(mpd_sample_builder *builder, mpd_sample_node *node,
                                   bool *dropped) {
    mpd_sample_node *best = NULL, *unchecked = NULL;
    for (mpd_sample_node *version = node; version; version = version->other_version) {
        if (!version->checksum) {
            unchecked = version;
            continue;
        }
        *dropped |= best != NULL;
        best = !best || outranks(version, best) ? version : best;
    }
    if (!best || !unchecked)
        return best ? best : unchecked;
    transfers pending = {0};
    add_node(builder, (transfer){best, unchecked}, &pending);
    while (pending.count)
        add_node(builder, pending.items[--pending.count], &pending);
    free(pending.items);
    return best;
}
