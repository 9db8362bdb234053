#include "pgo/finish.h"

#include "base/prefetch.h"
#include "base/sort.h"
#include "pgo/record_order.h"
#include "pgo/targets.h"

typedef struct finisher {
    mpd_pgo_subtotal *subtotal;
    const mpd_read_options *options;
    const mpd_diagnostics *diagnostics;
    mpd_arena *storage;
    const mpd_pgo_record **records;
    size_t count;
    MPD_VEC(mpd_keyed_row) ranks;
    uint64_t cut_sites;
    mpd_error *err;
} finisher;

static const char *input_where(const finisher *self, uint64_t kind, bool is_set) {
    return self->subtotal->witnesses[__builtin_ctzll(kind)][is_set];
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
        if (one && other && self->subtotal->inputs > 1)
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

static bool settle_sites(finisher *self, const mpd_pgo_record *record) {
    uint64_t options = self->options->pgo_options;
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < record->site_counts[kind]; i++) {
            mpd_pgo_site *site = (mpd_pgo_site *)&record->sites[kind][i];
            if (!(options & MPD_PGO_UNRANKED_VALUES) && !rank_values(self, site))
                return false;
            if (site->value_count > MPD_PGO_MAX_SITE_VALUES && !(options & MPD_PGO_AS_LISTED)) {
                site->value_count = MPD_PGO_MAX_SITE_VALUES;
                self->cut_sites++;
            }
        }
    }
    return true;
}

static const char *const *texts_of(finisher *self, mpd_intern *set, bool sorts) {
    const char **texts = mpd_arena_array(self->storage, const char *, set->keys.count);
    for (size_t i = 0; texts && i < set->keys.count; i++)
        texts[i] = set->keys.items[i].data;
    if (texts && sorts)
        mpd_sort(texts, set->keys.count, sizeof *texts, mpd_compare_text);
    mpd_arena_adopt(self->storage, &set->storage);
    return texts;
}

static bool list_records(finisher *self) {
    const mpd_pgo_sum *sum = &self->subtotal->sum;
    self->count = sum->rows.count;
    self->records = mpd_arena_array(self->storage, const mpd_pgo_record *, self->count);
    if (self->records && !(self->options->pgo_options & MPD_PGO_AS_LISTED))
        return mpd_pgo_order_records(sum->rows.items, self->count, self->records);
    for (size_t i = 0; self->records && i < self->count; i++)
        self->records[i] = &sum->rows.items[i].total->record;
    return self->records != NULL;
}

static bool add_renamed(const finisher *self, mpd_pgo_sum *renamed) {
    const mpd_read_options *options = self->options;
    for (size_t first = 0, end; first < self->count; first = end) {
        end = mpd_pgo_name_end(self->records, self->count, first);
        const mpd_pgo_record *old = self->records[first];
        const char *name = options->pgo_rename(options->pgo_rename_user, old->name);
        uint64_t guid = !name || name == old->name ? old->guid : mpd_guid_verbatim(name);
        for (size_t i = first; name && i < end; i++) {
            mpd_pgo_total total = *(const mpd_pgo_total *)self->records[i];
            total.record.name = name;
            total.record.guid = guid;
            if (!mpd_pgo_sum_add_total(renamed, &total))
                return false;
        }
    }
    return true;
}

static bool rename_records(finisher *self) {
    mpd_pgo_sum renamed = {0};
    bool has_memory = add_renamed(self, &renamed);
    mpd_pgo_sum_free(&self->subtotal->sum);
    self->subtotal->sum = renamed;
    return has_memory && list_records(self);
}

/* Totals lie in the order in which they came, and all that follows walks the records by name. */
static bool gather_records(finisher *self) {
    enum {
        AHEAD = 16
    };
    mpd_pgo_record *gathered = mpd_arena_array(self->storage, mpd_pgo_record, self->count);
    for (size_t i = 0; gathered && i < self->count; i++) {
        if (i + AHEAD < self->count)
            mpd_prefetch(self->records[i + AHEAD], sizeof *gathered);
        gathered[i] = *self->records[i];
        self->records[i] = &gathered[i];
        if (!settle_sites(self, &gathered[i]))
            return false;
    }
    return gathered != NULL;
}

static mpd_status settle_records(finisher *self) {
    mpd_pgo_sum *sum = &self->subtotal->sum;
    MPD_TRY_ALLOC(list_records(self) && (!self->options->pgo_rename || rename_records(self)),
                  self->err);
    for (int trouble = 0; sum->has_troubles && trouble < MPD_PGO_TROUBLE_COUNT; trouble++)
        report_trouble(self, (mpd_pgo_trouble)trouble);
    if (self->options->pgo_options & MPD_PGO_SPARSE)
        self->count = mpd_pgo_drop_idle_names(self->records, self->count);

    MPD_TRY_ALLOC(gather_records(self), self->err);
    mpd_arena_adopt(self->storage, &sum->names);
    mpd_arena_adopt(self->storage, &sum->storage);
    if (self->cut_sites)
        mpd_report(self->diagnostics, MPD_NOTE,
                   "only the %d most frequent values are kept at %" PRIu64
                   " value site%s, as LLVM's format holds no more",
                   MPD_PGO_MAX_SITE_VALUES, self->cut_sites, mpd_plural(self->cut_sites));
    return MPD_OK;
}

/* Inputs that are each too small to show their release may do so together. */
static bool settle_hashes(finisher *self, mpd_pgo_counters *counters) {
    const char **with = self->subtotal->input_with;
    if (input_where(self, MPD_PGO_IR, true))
        return true;
    if (with[MPD_PGO_UNSURE_HASHES] && !with[MPD_PGO_NARROW_HASHES]) {
        const mpd_pgo_sum *sum = &self->subtotal->sum;
        mpd_pgo_hash_evidence evidence = {0};
        for (size_t i = 0; i < sum->rows.count; i++)
            mpd_pgo_weigh_hash(&evidence, sum->rows.items[i].hash);
        if (!with[MPD_PGO_WIDE_HASHES] &&
            mpd_pgo_judge_hashes(&evidence, 0) == MPD_PGO_NARROW_HASHES)
            with[MPD_PGO_NARROW_HASHES] = with[MPD_PGO_UNSURE_HASHES];
    }
    for (int age = 0; age < MPD_PGO_HASH_AGES; age++) {
        if (with[age] && !(counters->input_with[age] =
                               mpd_arena_copy(self->storage, with[age], strlen(with[age]))))
            return false;
    }
    return true;
}

static bool settle_the_rest(finisher *self, mpd_pgo_counters *counters) {
    mpd_pgo_subtotal *subtotal = self->subtotal;
    mpd_pgo *pgo = &counters->visible;
    for (uint64_t kind = 1; kind <= MPD_PGO_KINDS; kind *= 2)
        pgo->kinds |= input_where(self, kind, true) ? kind & MPD_PGO_KINDS : 0;
    pgo->file_version = subtotal->version;
    pgo->records = self->records;
    pgo->record_count = self->count;
    pgo->binary_ids = texts_of(self, &subtotal->binary_ids, !counters->is_as_listed);
    pgo->binary_id_count = subtotal->binary_ids.keys.count;
    pgo->vtable_names = texts_of(self, &subtotal->vtable_names, true);
    pgo->vtable_name_count = subtotal->vtable_names.keys.count;
    pgo->inputs_without_heap = subtotal->inputs_without_heap;
    const char *const *callees = texts_of(self, &subtotal->callee_names, false);
    return pgo->binary_ids && pgo->vtable_names && callees &&
           mpd_pgo_reservoir_draw(&subtotal->traces, self->options, self->storage, pgo) &&
           mpd_pgo_name_targets(counters, callees, subtotal->callee_names.keys.count,
                                self->storage);
}

mpd_status mpd_pgo_finish(mpd_pgo_subtotal *subtotal, const mpd_read_options *options,
                          mpd_arena *storage, const mpd_pgo_counters **out, mpd_error *err) {
    finisher self = {.subtotal = subtotal,
                     .options = options,
                     .diagnostics = &options->diagnostics,
                     .storage = storage,
                     .err = err};
    MPD_TRY(check_kinds(&self));
    report_mixed_kinds(&self);
    mpd_pgo_listing_free(&subtotal->listing);
    subtotal->listing = (mpd_pgo_listing){0};
    mpd_pgo_counters *counters = mpd_arena_array(storage, mpd_pgo_counters, 1);
    MPD_TRY_ALLOC(counters, err);
    *counters = (mpd_pgo_counters){.container = subtotal->container,
                                   .is_as_listed = options->pgo_options & MPD_PGO_AS_LISTED};
    MPD_TRY_ALLOC(settle_hashes(&self, counters), err);
    mpd_status status = settle_records(&self);
    free(self.ranks.items);
    MPD_TRY(status);
    MPD_TRY_ALLOC(settle_the_rest(&self, counters), err);
    *out = counters;
    return MPD_OK;
}
