#include "pgo/targets.h"

#include "base/map.h"
#include "base/search.h"
#include "base/sort.h"

typedef struct namer {
    mpd_map wanted; /* the row of each GUID that is referred to, once it has one */
    mpd_pgo_target *targets;
    size_t count;
} namer;

static bool want_values(namer *self, const mpd_pgo_record *record, mpd_pgo_value_kind kind) {
    for (size_t i = 0; i < record->site_counts[kind]; i++) {
        const mpd_pgo_site *site = &record->sites[kind][i];
        for (size_t j = 0; j < site->value_count; j++) {
            if (!mpd_map_at(&self->wanted, site->values[j].value))
                return false;
        }
    }
    return true;
}

static bool want_all(namer *self, const mpd_pgo *pgo) {
    for (size_t i = 0; i < pgo->record_count; i++) {
        if (!want_values(self, pgo->records[i], MPD_PGO_CALL_TARGETS) ||
            !want_values(self, pgo->records[i], MPD_PGO_VTABLE_TARGETS))
            return false;
    }
    for (size_t i = 0; i < pgo->trace_count; i++) {
        for (size_t j = 0; j < pgo->traces[i].function_count; j++) {
            if (!mpd_map_at(&self->wanted, pgo->traces[i].functions[j]))
                return false;
        }
    }
    return true;
}

static void offer(namer *self, uint64_t guid, const char *name) {
    mpd_map_slot *slot = mpd_map_probe(&self->wanted, guid);
    if (slot->used && slot->value == MPD_NONE) {
        slot->value = (uint32_t)self->count;
        self->targets[self->count++] = (mpd_pgo_target){guid, name};
    }
}

static void offer_all(namer *self, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        offer(self, mpd_guid_verbatim(names[i]), names[i]);
}

bool mpd_pgo_name_targets(mpd_pgo_counters *counters, const char *const *others, size_t other_count,
                          mpd_arena *storage) {
    const mpd_pgo *pgo = &counters->visible;
    namer self = {0};
    if (want_all(&self, pgo))
        self.targets = mpd_arena_array(storage, mpd_pgo_target, self.wanted.count);
    if (self.targets && self.wanted.count) {
        for (size_t i = 0; i < pgo->record_count; i++)
            offer(&self, pgo->records[i]->guid, pgo->records[i]->name);
        offer_all(&self, pgo->vtable_names, pgo->vtable_name_count);
        offer_all(&self, others, other_count);
        mpd_sort(self.targets, self.count, sizeof *self.targets, mpd_compare_u64);
    }
    counters->targets = self.targets;
    counters->target_count = self.count;
    mpd_map_free(&self.wanted);
    return self.targets != NULL;
}

const char *mpd_pgo_name(const mpd_pgo *pgo, uint64_t guid) {
    const mpd_pgo_counters *counters = (const mpd_pgo_counters *)pgo;
    const mpd_pgo_target *targets = counters->targets;
    size_t row;
    MPD_SEARCH(row, 0, counters->target_count, targets[row].guid < guid);
    return row < counters->target_count && targets[row].guid == guid ? targets[row].name : NULL;
}
