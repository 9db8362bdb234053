/* <mpdata/audit.h>: joins the reports to the contexts, and sums them. */
#include "format/bare_frames.h"
#include "format/coroutines.h"
#include "format/ids.h"
#include "format/stack_walk.h"
#include "matcher/audit/causes.h"
#include "matcher/program/presence.h"
#include "summary/summary.h"

struct mpd_audit {
    mpd_audit_totals totals;
    MPD_VEC(mpd_audit_loss) losses;
};

/* Tuning renames the parts of coroutines, and so changes the ids of contexts through them. */
typedef struct context_ids {
    uint64_t plain, tuned;
} context_ids;

typedef struct auditor {
    mpd_audit *audit;
    const mpd_profile *profile;
    const mpd_thresholds *thresholds;
    bool is_forecast;
    context_ids *ids;
    mpd_tables tuned; /* only its functions are its own */
    mpd_reports reports;
    mpd_evidence evidence;
    mpd_presence names;
    mpd_map loss_by_site_and_cause;
    mpd_u64s largest; /* context of each loss */
} auditor;

static const mpd_entry *entry_at(const auditor *self, size_t row) {
    return self->profile->tables.entries.items[row];
}

static bool is_cold(const auditor *self, const mpd_entry *entry) {
    return mpd_classify_counters(&entry->counters, self->thresholds) == MPD_COLD;
}

static bool expect_contexts(auditor *self) {
    const mpd_tables *tables = &self->profile->tables;
    self->tuned = *tables;
    self->tuned.functions.items = mpd_new_array(mpd_function_row, tables->functions.count);
    bool done = self->tuned.functions.items != NULL, has_parts = false;
    for (size_t i = 0; done && i < tables->functions.count; i++) {
        const mpd_function *about = &tables->functions.items[i].about;
        size_t size = mpd_coroutine_name_size(about->name);
        self->tuned.functions.items[i].about.guid =
            size ? mpd_guid_of_bytes(about->name, size) : about->guid;
        has_parts |= size > 0;
    }
    for (size_t row = 0; done && row < self->profile->inventory.contexts; row++) {
        const mpd_entry *entry = entry_at(self, row);
        context_ids *ids = &self->ids[row];
        ids->plain = mpd_stack_context_id(tables, &entry->stack);
        ids->tuned = has_parts ? mpd_stack_context_id(&self->tuned, &entry->stack) : ids->plain;
        uint64_t bytes = entry->counters.values[MPD_TOTAL_SIZE];
        done = mpd_plugin_reports_expect(&self->reports.plugin, &self->tuned, &entry->stack) &&
               mpd_reports_expect(&self->reports, ids->plain, bytes, is_cold(self, entry)) &&
               mpd_reports_expect(&self->reports, ids->tuned, bytes, is_cold(self, entry));
    }
    return done;
}

static unsigned said_of(const auditor *self, size_t row) {
    return mpd_reports_on(&self->reports, self->ids[row].plain) |
           mpd_reports_on(&self->reports, self->ids[row].tuned);
}

static void add_if(bool condition, uint64_t *sum, uint64_t bytes) {
    *sum = mpd_add_saturating(*sum, condition ? bytes : 0);
}

static mpd_status describe(const auditor *self, uint32_t location, mpd_user_frame *out,
                           mpd_error *err) {
    const mpd_tables *tables = &self->profile->tables;
    if (location == MPD_NONE)
        return MPD_OK;
    out->function_guid = mpd_guid_at(tables, tables->locations.items[location].function);
    return mpd_presence_describe(&self->names, location, &out->frame, err);
}

static mpd_status add_loss(auditor *self, const mpd_entry *entry, mpd_diagnosis diagnosis,
                           mpd_error *err) {
    mpd_audit *audit = self->audit;
    uint64_t bytes = entry->counters.values[MPD_TOTAL_SIZE];
    add_if(true, &audit->totals.cold_bytes_lost[diagnosis.cause], bytes);
    uint32_t site;
    MPD_TRY(mpd_presence_find_site(&self->names, &entry->stack, &site, err));
    site = site == MPD_NONE ? site : self->evidence.paths.position_of[site];
    uint32_t *index = mpd_map_at(&self->loss_by_site_and_cause, mpd_pair(site, diagnosis.cause));
    MPD_TRY_ALLOC(index, err);
    if (*index == MPD_NONE) {
        mpd_audit_loss loss = {.cause = diagnosis.cause};
        MPD_TRY(describe(self, site, &loss.site, err));
        *index = (uint32_t)audit->losses.count;
        MPD_TRY_ALLOC(mpd_vec_push(&audit->losses, loss) && mpd_vec_push(&self->largest, 0), err);
    }
    mpd_audit_loss *loss = &audit->losses.items[*index];
    loss->contexts++;
    add_if(true, &loss->bytes, bytes);
    if (bytes < self->largest.items[*index])
        return MPD_OK;
    self->largest.items[*index] = bytes;
    return describe(self, diagnosis.obstacle, &loss->obstacle, err);
}

static mpd_status add_context(auditor *self, size_t row, mpd_error *err) {
    mpd_audit_totals *totals = &self->audit->totals;
    const mpd_entry *entry = entry_at(self, row);
    uint64_t bytes = entry->counters.values[MPD_TOTAL_SIZE];
    unsigned said = said_of(self, row);
    bool is_hinted = said & (MPD_SAID_COLD_AT_ONCE | MPD_SAID_COLD_CLONE);
    if (is_hinted &&
        mpd_plugin_reports_refute(&self->reports.plugin, &self->tuned, &entry->stack)) {
        said |= MPD_SAID_DROPPED;
        is_hinted = false;
    }
    add_if(true, &totals->bytes, bytes);
    if (!is_cold(self, entry)) {
        add_if(is_hinted, &totals->not_cold_bytes_hinted_cold, bytes);
        return MPD_OK;
    }
    add_if(true, &totals->cold_bytes, bytes);
    add_if(said, &totals->cold_bytes_matched, bytes);
    if (!is_hinted)
        return add_loss(self, entry, mpd_diagnose(&self->evidence, &entry->stack, said), err);
    add_if(true, &totals->cold_bytes_hinted, bytes);
    add_if((said & MPD_SAID_COLD_CLONE) &&
               mpd_find_recursion(&self->evidence, &entry->stack) != MPD_NONE,
           &totals->cold_bytes_unconfirmed, bytes);
    return MPD_OK;
}

static mpd_status foresee_context(auditor *self, size_t row, mpd_error *err) {
    mpd_audit_totals *totals = &self->audit->totals;
    const mpd_entry *entry = entry_at(self, row);
    uint64_t bytes = entry->counters.values[MPD_TOTAL_SIZE];
    add_if(true, &totals->bytes, bytes);
    if (!is_cold(self, entry))
        return MPD_OK;
    add_if(true, &totals->cold_bytes, bytes);
    mpd_diagnosis diagnosis;
    if (mpd_foresee_loss(&self->evidence, &entry->stack, &diagnosis))
        return add_loss(self, entry, diagnosis, err);
    add_if(true, &totals->cold_bytes_hinted, bytes);
    add_if(mpd_may_be_lost(&self->evidence, &entry->stack), &totals->cold_bytes_unconfirmed, bytes);
    return MPD_OK;
}

static int compare_losses(const void *left, const void *right) {
    const mpd_audit_loss *a = left;
    const mpd_audit_loss *b = right;
    if (a->bytes != b->bytes)
        return MPD_ORDER(b->bytes, a->bytes);
    if (a->cause != b->cause)
        return MPD_ORDER(a->cause, b->cause);
    if (a->site.function_guid != b->site.function_guid)
        return MPD_ORDER(a->site.function_guid, b->site.function_guid);
    return MPD_ORDER(mpd_pair(a->site.frame.line_offset, a->site.frame.column),
                     mpd_pair(b->site.frame.line_offset, b->site.frame.column));
}

static mpd_status read_logs(auditor *self, const char *const *paths, size_t path_count,
                            mpd_error *err) {
    size_t count = self->profile->inventory.contexts;
    self->reports.totals = &self->audit->totals;
    self->ids = mpd_new_array(context_ids, count);
    MPD_TRY_ALLOC(self->ids && expect_contexts(self), err);
    for (size_t i = 0; i < path_count; i++)
        MPD_TRY(mpd_reports_read(&self->reports, paths[i], err));
    mpd_plugin_reports_count(&self->reports.plugin, &self->audit->totals);
    for (size_t row = 0; row < count; row++) {
        const mpd_stack *stack = &entry_at(self, row)->stack;
        if (stack->count && said_of(self, row))
            self->evidence.is_reported[stack->items[0]] = true;
    }
    return MPD_OK;
}

static mpd_status run(auditor *self, const char *const *paths, size_t path_count, mpd_error *err) {
    const mpd_profile *profile = self->profile;
    MPD_TRY(mpd_profile_need_everything(profile, err));
    MPD_TRY_ALLOC(
        mpd_presence_start(&self->names, profile) &&
            mpd_evidence_start(&self->evidence, profile, self->thresholds, &self->audit->totals),
        err);
    if (!self->is_forecast)
        MPD_TRY(read_logs(self, paths, path_count, err));
    for (size_t row = 0; row < profile->inventory.contexts; row++)
        MPD_TRY(self->is_forecast ? foresee_context(self, row, err) : add_context(self, row, err));
    mpd_sort(self->audit->losses.items, self->audit->losses.count, sizeof(mpd_audit_loss),
             compare_losses);
    return MPD_OK;
}

static mpd_status make_audit(mpd_audit **out, auditor self, const char *const *paths,
                             size_t path_count, mpd_error *err) {
    mpd_thresholds known = MPD_THRESHOLDS_INIT;
    *out = NULL;
    MPD_TRY(mpd_profile_for_compiler(&self.profile, err));
    MPD_TRY(mpd_take_thresholds(&known, self.thresholds, err));
    self.thresholds = &known;
    self.audit = mpd_new_array(mpd_audit, 1);
    MPD_TRY_ALLOC(self.audit, err);
    mpd_status status = run(&self, paths, path_count, err);
    free(self.ids);
    free(self.tuned.functions.items);
    free(self.largest.items);
    mpd_reports_free(&self.reports);
    mpd_evidence_free(&self.evidence);
    mpd_presence_free(&self.names);
    mpd_map_free(&self.loss_by_site_and_cause);
    if (status == MPD_OK)
        *out = self.audit;
    else
        mpd_audit_free(self.audit);
    return status;
}

mpd_status mpd_audit_logs(mpd_audit **out, const mpd_profile *profile, const char *const *paths,
                          size_t path_count, const mpd_thresholds *thresholds, mpd_error *err) {
    return make_audit(out, (auditor){.profile = profile, .thresholds = thresholds}, paths,
                      path_count, err);
}

mpd_status mpd_audit_forecast(mpd_audit **out, const mpd_profile *profile,
                              const mpd_thresholds *thresholds, mpd_error *err) {
    auditor self = {.profile = profile, .thresholds = thresholds, .is_forecast = true};
    return make_audit(out, self, NULL, 0, err);
}

void mpd_audit_free(mpd_audit *audit) {
    if (audit)
        free(audit->losses.items);
    free(audit);
}

const mpd_audit_totals *mpd_audit_get_totals(const mpd_audit *audit) {
    return &audit->totals;
}

const mpd_audit_loss *mpd_audit_get_loss(const mpd_audit *audit, size_t index) {
    return index < audit->losses.count ? &audit->losses.items[index] : NULL;
}
