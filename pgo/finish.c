#include "pgo/finish.h"

#include "base/sort.h"

typedef struct finisher {
    mpd_pgo_tally *tally;
    const mpd_diagnostics *diagnostics;
    mpd_arena *storage;
    const mpd_pgo_record **records;
    size_t count;
    MPD_VEC(mpd_keyed_row) ranks;
    uint64_t cut_sites;
    mpd_error *err;
} finisher;

static const char *input_where(const finisher *self, uint64_t kind, bool is_set) {
    return self->tally->witnesses[__builtin_ctzll(kind)][is_set];
}

static mpd_status check_kinds(const finisher *self) {
    static const struct {
        uint64_t one, other;
        const char *one_name, *other_name;
    } clashes[] = {
        {MPD_PGO_STATED_FRONT_END, MPD_PGO_IR, "front-end", "IR-level"},
        {MPD_PGO_ENTRY_ONLY, MPD_PGO_ENTRY_FIRST, "entry-only", "entry-first"},
        {MPD_PGO_ENTRY_ONLY, MPD_PGO_LOOP_ENTRIES, "entry-only", "loop-entry"},
    };
    for (size_t i = 0; i < MPD_COUNT_OF(clashes); i++) {
        const char *one = input_where(self, clashes[i].one, true);
        const char *other = input_where(self, clashes[i].other, true);
        if (one && other && self->tally->inputs > 1)
            return mpd_fail(self->err, MPD_E_UNSUPPORTED,
                            "%s has %s PGO counters and %s has %s ones, which cannot be merged; "
                            "merge each kind into a file of its own",
                            one, clashes[i].one_name, other, clashes[i].other_name);
    }
    return MPD_OK;
}

/* LLVM merges these in silence. Context-sensitive counters are meant to join others. */
static void report_mixed_kinds(const finisher *self) {
    static const struct {
        uint64_t kind;
        const char *name;
    } kinds[] = {{MPD_PGO_IR, "IR-level"},
                 {MPD_PGO_ENTRY_ONLY, "entry-only"},
                 {MPD_PGO_SINGLE_BYTE, "single-byte"},
                 {MPD_PGO_ENTRY_FIRST, "entry-first"},
                 {MPD_PGO_LOOP_ENTRIES, "loop-entry"}};
    for (size_t i = 0; i < MPD_COUNT_OF(kinds); i++) {
        const char *with = input_where(self, kinds[i].kind, true);
        const char *without = input_where(self, kinds[i].kind, false);
        if (with && without) {
            mpd_report(self->diagnostics, MPD_WARNING,
                       "%s has %s PGO counters and %s does not; the result marks all as %s, so "
                       "merge only runs that were instrumented alike",
                       with, kinds[i].name, without, kinds[i].name);
            return;
        }
    }
}

static void report_trouble(const finisher *self, mpd_pgo_trouble trouble) {
    enum {
        MOST_LISTED = 10
    };
    static const struct {
        const char *name, *outcome;
    } texts[] = {
        {"counter mismatch", "another record with this hash has more counters, or real ones, so "
                             "this one is left out; merge only runs of one build"},
        {"bitmap mismatch", "another record with this hash has a larger bitmap, so this one's is "
                            "left out; merge only runs of one build"},
        {"value site count mismatch", "another record with this hash has more sites, so this one's "
                                      "are left out; merge only runs of one build"},
        {"counter overflow", "the sum stops at the largest count; use smaller weights"},
    };
    size_t met = 0;
    for (size_t i = 0; i < self->count; i++) {
        const mpd_pgo_total *total = (const mpd_pgo_total *)self->records[i];
        if (total->troubles && total->troubles[trouble] && met++ < MOST_LISTED)
            mpd_report(self->diagnostics, MPD_WARNING, "%s: %s: %s: %s", total->troubles[trouble],
                       total->record.name, texts[trouble].name, texts[trouble].outcome);
    }
    if (met > MOST_LISTED)
        mpd_report(self->diagnostics, MPD_WARNING, "%s in %zu more function%s", texts[trouble].name,
                   met - MOST_LISTED, mpd_plural(met - MOST_LISTED));
}

static int by_name_then_hash(const void *left, const void *right) {
    const mpd_pgo_record *a = *(const mpd_pgo_record *const *)left;
    const mpd_pgo_record *b = *(const mpd_pgo_record *const *)right;
    return a->guid == b->guid ? MPD_ORDER(a->hash, b->hash) : strcmp(a->name, b->name);
}

static bool has_run(const mpd_pgo_record *record) {
    for (size_t i = 0; i < record->counter_count; i++) {
        if (record->counts[i])
            return true;
    }
    for (size_t i = 0; i < record->bitmap_size; i++) {
        if (record->bitmap[i])
            return true;
    }
    return false;
}

size_t mpd_pgo_drop_idle_names(const mpd_pgo_record **records, size_t count) {
    size_t kept = 0;
    for (size_t first = 0, end; first < count; first = end) {
        end = mpd_pgo_name_end(records, count, first);
        bool is_kept = false;
        for (size_t i = first; i < end; i++)
            is_kept = is_kept || has_run(records[i]);
        for (size_t i = first; is_kept && i < end; i++)
            records[kept++] = records[i];
    }
    return kept;
}

/* The most frequent first; equals keep their order. */
static bool rank_values(finisher *self, mpd_pgo_site *site) {
    mpd_pgo_value *values = (mpd_pgo_value *)site->values;
    size_t count = site->value_count;
    if (count < 2)
        return true;
    if (!mpd_vec_reserve(&self->ranks, count))
        return false;
    mpd_keyed_row *ranks = self->ranks.items;
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = (mpd_keyed_row){~values[i].count, 0, i};
    if (!mpd_sort_keyed_rows(ranks, count))
        return false;
    for (size_t i = 0; i < count; i++)
        ranks[i].low = values[ranks[i].index].value;
    for (size_t i = 0; i < count; i++)
        values[i] = (mpd_pgo_value){ranks[i].low, ~ranks[i].high};
    return true;
}

/* Moves the record out of its total, which is about to be freed. */
static bool settle_record(finisher *self, mpd_pgo_record *to, size_t row, bool is_as_listed) {
    *to = *self->records[row];
    self->records[row] = to;
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < to->site_counts[kind]; i++) {
            mpd_pgo_site *site = (mpd_pgo_site *)&to->sites[kind][i];
            if (!rank_values(self, site))
                return false;
            if (site->value_count > MPD_PGO_MAX_SITE_VALUES && !is_as_listed) {
                site->value_count = MPD_PGO_MAX_SITE_VALUES;
                self->cut_sites++;
            }
        }
    }
    return true;
}

static const char *const *sorted_texts(finisher *self, mpd_intern *set) {
    const char **texts = mpd_arena_array(self->storage, const char *, set->keys.count);
    for (size_t i = 0; texts && i < set->keys.count; i++)
        texts[i] = set->keys.items[i].data;
    if (texts)
        mpd_sort(texts, set->keys.count, sizeof *texts, mpd_compare_text);
    mpd_arena_adopt(self->storage, &set->storage);
    return texts;
}

static mpd_status settle_records(finisher *self, uint64_t options) {
    mpd_pgo_sum *sum = &self->tally->sum;
    self->count = sum->totals.count;
    self->records = mpd_arena_array(self->storage, const mpd_pgo_record *, self->count);
    MPD_TRY_ALLOC(self->records, self->err);
    for (size_t i = 0; i < self->count; i++)
        self->records[i] = &sum->totals.items[i].record;
    if (!(options & MPD_PGO_AS_LISTED))
        mpd_sort(self->records, self->count, sizeof *self->records, by_name_then_hash);
    for (int trouble = 0; trouble < MPD_PGO_TROUBLE_COUNT; trouble++)
        report_trouble(self, (mpd_pgo_trouble)trouble);
    if (options & MPD_PGO_SPARSE)
        self->count = mpd_pgo_drop_idle_names(self->records, self->count);

    mpd_pgo_record *settled = mpd_arena_array(self->storage, mpd_pgo_record, self->count);
    MPD_TRY_ALLOC(settled, self->err);
    for (size_t i = 0; i < self->count; i++)
        MPD_TRY_ALLOC(settle_record(self, &settled[i], i, options & MPD_PGO_AS_LISTED), self->err);
    mpd_arena_adopt(self->storage, &sum->storage);
    if (self->cut_sites)
        mpd_report(self->diagnostics, MPD_NOTE,
                   "only the %d most frequent values are kept at %" PRIu64
                   " value site%s, as LLVM's format holds no more",
                   MPD_PGO_MAX_SITE_VALUES, self->cut_sites, mpd_plural(self->cut_sites));
    return MPD_OK;
}

mpd_status mpd_pgo_finish(mpd_pgo_tally *tally, const mpd_read_options *options, mpd_arena *storage,
                          const mpd_pgo_counters **out, mpd_error *err) {
    finisher self = {
        .tally = tally, .diagnostics = &options->diagnostics, .storage = storage, .err = err};
    MPD_TRY(check_kinds(&self));
    report_mixed_kinds(&self);
    mpd_pgo_listing_free(&tally->listing);
    tally->listing = (mpd_pgo_listing){0};
    mpd_status status = settle_records(&self, options->pgo_options);
    free(self.ranks.items);
    MPD_TRY(status);

    mpd_pgo_counters *counters = mpd_arena_array(storage, mpd_pgo_counters, 1);
    MPD_TRY_ALLOC(counters, err);
    *counters = (mpd_pgo_counters){
        .visible = {.records = self.records,
                    .record_count = self.count,
                    .binary_ids = sorted_texts(&self, &tally->binary_ids),
                    .binary_id_count = tally->binary_ids.keys.count,
                    .vtable_names = sorted_texts(&self, &tally->vtable_names),
                    .vtable_name_count = tally->vtable_names.keys.count,
                    .inputs_without_heap = tally->inputs_without_heap},
        .container = tally->container,
        .hashes = input_where(&self, MPD_PGO_IR, true) ? MPD_PGO_ANY_HASHES : tally->hashes,
        .is_as_listed = options->pgo_options & MPD_PGO_AS_LISTED};
    MPD_TRY_ALLOC(counters->visible.binary_ids && counters->visible.vtable_names, err);
    for (uint64_t kind = 1; kind < MPD_PGO_KINDS; kind *= 2)
        counters->visible.kinds |= input_where(&self, kind, true) ? kind : 0;
    if (counters->hashes == MPD_PGO_WIDE_HASHES)
        counters->container = MPD_MIN(counters->container, MPD_PGO_WITH_NARROW_HASHES - 1);
    *out = counters;
    return MPD_OK;
}
