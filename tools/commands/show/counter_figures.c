#include "tools/commands/show/counter_figures.h"

#include "base/arithmetic.h"
#include "tools/cli/reading.h"

#include <string.h>

enum {
    WHOLE_CUTOFF = 1000000
};

uint64_t largest_count(const mpd_pgo_record *record) {
    uint64_t most = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        most = MPD_MAX(most, record->counts[i]);
    return most;
}

static bool wants_context_sensitive(const counter_figures *self) {
    return self->view->context_sensitive && self->pgo->kinds & MPD_PGO_IR;
}

bool is_in_view(const counter_figures *self, const mpd_pgo_record *record) {
    return mpd_pgo_is_context_sensitive(self->pgo, record) == wants_context_sensitive(self);
}

bool is_asked_for(const counter_figures *self, const mpd_pgo_record *record) {
    const counter_view *view = self->view;
    return is_in_view(self, record) &&
           (view->all_functions || (view->function && strstr(record->name, view->function)));
}

bool is_below_cutoff(const counter_figures *self, const mpd_pgo_record *record) {
    return is_in_view(self, record) && largest_count(record) < self->view->value_cutoff;
}

static bool is_cut_off(const counter_figures *self, const mpd_pgo_record *record) {
    return self->view->list_below_cutoff || is_below_cutoff(self, record);
}

bool is_listed(const counter_figures *self, const mpd_pgo_record *record) {
    return is_asked_for(self, record) && (is_pseudo(record) || !is_cut_off(self, record));
}

static int add_cutoffs(counter_figures *self, const char *list) {
    for (const char *rest = list; rest;) {
        char digits[24];
        int size = (int)strcspn(rest, ",");
        uint64_t cutoff = 0;
        if (snprintf(digits, sizeof digits, "%.*s", size, rest) >= (int)sizeof digits ||
            !parse_option_number(digits, &cutoff) || cutoff > WHOLE_CUTOFF)
            return fail_usage("--detailed-summary-cutoffs takes millionths from 0 to %d, with "
                              "commas between, not '%s'",
                              WHOLE_CUTOFF, list);
        if (!mpd_vec_push(&self->cutoffs, (mpd_pgo_cutoff){.cutoff = cutoff}))
            return fail_out_of_memory();
        rest = rest[size] ? rest + size + 1 : NULL;
    }
    return EXIT_OK;
}

static int compare_cutoffs(const void *a, const void *b) {
    return MPD_ORDER(((const mpd_pgo_cutoff *)a)->cutoff, ((const mpd_pgo_cutoff *)b)->cutoff);
}

static int find_cutoffs(counter_figures *self) {
    const text_list *lists = &self->view->cutoffs;
    if (!lists->count)
        return mpd_vec_append(&self->cutoffs, self->summary.cutoffs, MPD_PGO_CUTOFF_COUNT)
                   ? EXIT_OK
                   : fail_out_of_memory();
    int status = EXIT_OK;
    for (size_t i = 0; status == EXIT_OK && i < lists->count; i++)
        status = add_cutoffs(self, lists->items[i]);
    mpd_sort(self->cutoffs.items, self->cutoffs.count, sizeof *self->cutoffs.items,
             compare_cutoffs);
    mpd_error err;
    if (status == EXIT_OK &&
        mpd_pgo_find_cutoffs(self->pgo, wants_context_sensitive(self), self->cutoffs.items,
                             self->cutoffs.count, &err) != MPD_OK)
        return fail_with(&err);
    return status;
}

static int rank_records(counter_figures *self) {
    const uint32_t top_count = self->view->top_count;
    for (uint32_t i = 0; i < self->pgo->record_count; i++) {
        const mpd_pgo_record *record = self->pgo->records[i];
        self->below_cutoff += is_below_cutoff(self, record);
        if (top_count && is_in_view(self, record) && !is_pseudo(record) &&
            !is_cut_off(self, record) &&
            !mpd_vec_push(&self->hottest, (mpd_keyed_row){~largest_count(record), i, i}))
            return fail_out_of_memory();
    }
    if (self->hottest.count && !mpd_sort_keyed_rows(self->hottest.items, self->hottest.count))
        return fail_out_of_memory();
    self->hottest.count = MPD_MIN(self->hottest.count, top_count);
    return EXIT_OK;
}

int gather_counter_figures(counter_figures *out, const mpd_profile *profile,
                           const counter_view *view) {
    *out = (counter_figures){
        .pgo = counters_or_none(profile), .has_counters = mpd_profile_pgo(profile), .view = view};
    mpd_error err;
    if (mpd_pgo_summarize(out->pgo, wants_context_sensitive(out), &out->summary, &err) != MPD_OK)
        return fail_with(&err);
    if (out->summary.total_overflowed)
        warn("the total count has overflowed 64 bits, as it does in llvm-profdata");
    int status = find_cutoffs(out);
    return status == EXIT_OK ? rank_records(out) : status;
}

void free_counter_figures(counter_figures *self) {
    free(self->cutoffs.items);
    free(self->hottest.items);
}
