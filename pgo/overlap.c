#include "base/arithmetic.h"
#include "base/error.h"
#include "base/sort.h"
#include "base/vec.h"

#include <mpdata/overlap.h>

#include <string.h>

typedef MPD_VEC(mpd_pgo_value) value_list;

typedef struct comparison {
    const mpd_pgo *base;
    mpd_pgo_overlap *whole;
    value_list base_values, test_values; /* of one site */
} comparison;

/* The block counts are part 0, and the kinds of value follow. */
#define PART_COUNT (1 + MPD_PGO_VALUE_KIND_COUNT)

static mpd_pgo_shares *part_of(mpd_pgo_overlap *overlap, size_t part) {
    return part ? &overlap->values[part - 1] : &overlap->blocks;
}

static double total_of(const mpd_pgo_record *record, size_t part) {
    mpd_u128 total = 0;
    for (size_t i = 0; !part && i < record->counter_count; i++)
        total += record->counts[i];
    for (size_t i = 0; part && i < record->site_counts[part - 1]; i++) {
        const mpd_pgo_site *site = &record->sites[part - 1][i];
        for (size_t j = 0; j < site->value_count; j++)
            total += site->values[j].count;
    }
    return (double)total;
}

static double total_of_profile(const mpd_pgo *pgo, bool context_sensitive, size_t part) {
    double total = 0;
    for (size_t i = 0; i < pgo->record_count; i++) {
        if (!(pgo->kinds & MPD_PGO_IR) ||
            mpd_pgo_is_context_sensitive(pgo, pgo->records[i]) == context_sensitive)
            total += total_of(pgo->records[i], part);
    }
    return total;
}

static double share(double count, double total) {
    return total > 0 ? count / total : 0;
}

static double smaller_share(const mpd_pgo_shares *totals, uint64_t base, uint64_t test) {
    return MPD_MIN(share((double)base, totals->base_total),
                   share((double)test, totals->test_total));
}

static int compare_records(const mpd_pgo_record *a, const mpd_pgo_record *b) {
    int order = strcmp(a->name, b->name);
    return order ? order : MPD_ORDER(a->hash, b->hash);
}

/* The record of that name and hash, or else any of that name, or NULL. */
static const mpd_pgo_record *find_in(const mpd_pgo *base, const mpd_pgo_record *wanted) {
    const mpd_pgo_record *namesake = NULL;
    for (size_t first = 0, end = base->record_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        const mpd_pgo_record *record = base->records[middle];
        int order = compare_records(record, wanted);
        if (order == 0)
            return record;
        if (record->guid == wanted->guid)
            namesake = record;
        if (order < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return namesake;
}

static bool has_same_shape(const mpd_pgo_record *a, const mpd_pgo_record *b) {
    return a->hash == b->hash && a->counter_count == b->counter_count &&
           memcmp(a->site_counts, b->site_counts, sizeof a->site_counts) == 0;
}

static int compare_values(const void *left, const void *right) {
    const mpd_pgo_value *a = left;
    const mpd_pgo_value *b = right;
    return a->value != b->value ? MPD_ORDER(a->value, b->value) : MPD_ORDER(b->count, a->count);
}

static bool sort_by_value(value_list *out, const mpd_pgo_site *site) {
    out->count = 0;
    if (!mpd_vec_append(out, site->values, site->value_count))
        return false;
    mpd_sort(out->items, out->count, sizeof *out->items, compare_values);
    return true;
}

static void add_shared_values(const comparison *self, mpd_pgo_shares *shares) {
    const value_list *base = &self->base_values;
    const value_list *test = &self->test_values;
    double overlap = 0;
    for (size_t i = 0, j = 0; i < base->count && j < test->count;) {
        int order = MPD_ORDER(base->items[i].value, test->items[j].value);
        if (order == 0)
            overlap += smaller_share(shares, base->items[i].count, test->items[j].count);
        i += order <= 0;
        j += order >= 0;
    }
    shares->overlap += overlap;
}

static void add_shared_blocks(const mpd_pgo_record *base, const mpd_pgo_record *test,
                              mpd_pgo_shares *shares) {
    double overlap = 0;
    for (size_t i = 0; i < test->counter_count; i++)
        overlap += smaller_share(shares, base->counts[i], test->counts[i]);
    shares->overlap += overlap;
}

/* False if memory ran out. */
static bool add_pair(comparison *self, const mpd_pgo_record *base, const mpd_pgo_record *test,
                     mpd_pgo_overlap *alone) {
    *alone = (mpd_pgo_overlap){.matched = 1};
    for (size_t part = 0; part < PART_COUNT; part++)
        *part_of(alone, part) = (mpd_pgo_shares){.base_total = total_of(base, part),
                                                 .test_total = total_of(test, part)};
    self->whole->matched++;
    add_shared_blocks(base, test, &self->whole->blocks);
    add_shared_blocks(base, test, &alone->blocks);
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < test->site_counts[kind]; i++) {
            if (!sort_by_value(&self->base_values, &base->sites[kind][i]) ||
                !sort_by_value(&self->test_values, &test->sites[kind][i]))
                return false;
            add_shared_values(self, &self->whole->values[kind]);
            add_shared_values(self, &alone->values[kind]);
        }
    }
    return true;
}

static void add_unpaired(mpd_pgo_overlap *whole, const mpd_pgo_record *test, bool has_namesake) {
    ++*(has_namesake ? &whole->mismatched : &whole->only_in_test);
    for (size_t part = 0; part < PART_COUNT; part++) {
        mpd_pgo_shares *shares = part_of(whole, part);
        *(has_namesake ? &shares->mismatched : &shares->only_in_test) +=
            share(total_of(test, part), shares->test_total);
    }
}

static bool add_record(comparison *self, const mpd_pgo_record *test, mpd_pgo_overlap_fn *each,
                       void *user) {
    const mpd_pgo_record *base = find_in(self->base, test);
    mpd_pgo_overlap alone;
    if (base && total_of(test, 0) == 0)
        self->whole->matched++;
    else if (!base || !has_same_shape(base, test))
        add_unpaired(self->whole, test, base != NULL);
    else if (!add_pair(self, base, test, &alone))
        return false;
    else if (each)
        each(user, test, &alone);
    return true;
}

static mpd_status check_arguments(const mpd_pgo *base, uint64_t options, mpd_error *err) {
    if (options & ~(uint64_t)(MPD_PGO_OVERLAP_CONTEXT_SENSITIVE | MPD_PGO_OVERLAP_BOTH_KINDS))
        return mpd_fail(err, MPD_E_MISUSE, "an option of the overlap is unknown to this release");
    for (size_t i = 1; i < base->record_count; i++) {
        if (compare_records(base->records[i - 1], base->records[i]) >= 0)
            return mpd_fail(err, MPD_E_MISUSE, "the base of an overlap must not be read as listed");
    }
    return MPD_OK;
}

mpd_status mpd_pgo_compare(const mpd_pgo *base, const mpd_pgo *test, uint64_t options,
                           mpd_pgo_overlap_fn *each, void *user, mpd_pgo_overlap *out,
                           mpd_error *err) {
    *out = (mpd_pgo_overlap){0};
    MPD_TRY(check_arguments(base, options, err));
    const bool context_sensitive = options & MPD_PGO_OVERLAP_CONTEXT_SENSITIVE;
    for (size_t part = 0; part < PART_COUNT; part++) {
        part_of(out, part)->base_total = total_of_profile(base, context_sensitive, part);
        part_of(out, part)->test_total = total_of_profile(test, context_sensitive, part);
    }
    comparison self = {.base = base, .whole = out};
    const bool takes_all = options & MPD_PGO_OVERLAP_BOTH_KINDS || !(test->kinds & MPD_PGO_IR);
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < test->record_count; i++) {
        if (takes_all || mpd_pgo_is_context_sensitive(test, test->records[i]) == context_sensitive)
            has_memory = add_record(&self, test->records[i], each, user);
    }
    free(self.base_values.items);
    free(self.test_values.items);
    return has_memory ? MPD_OK : mpd_out_of_memory(err);
}
