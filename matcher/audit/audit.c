/* <mpdata/audit.h>: joins the reports to the contexts, and sums them. */
#include "format/bare_frames.h"
#include "format/coroutines.h"
#include "format/ids.h"
#include "matcher/audit/causes.h"
#include "matcher/losses.h"
#include "matcher/program/presence.h"
#include "summary/summary.h"

struct mpd_audit {
    mpd_audit_totals totals;
    MPD_VEC(mpd_audit_loss) losses;
};

/* Tuning renames the parts of coroutines, and so changes the ids of contexts through them. */
typedef struct context_ids {
    uint64_t plain, tuned;
    uint32_t first_chain; /* MPD_NONE if the stack is empty */
} context_ids;

typedef struct auditor {
    mpd_audit *audit;
    const mpd_profile *profile;
    const mpd_thresholds *thresholds;
    bool is_forecast;
    MPD_VEC(context_ids) ids; /* by row */
    mpd_tables tuned;         /* only its functions are its own */
    bool has_coroutine_parts;
    mpd_reports reports;
    mpd_evidence evidence;
    mpd_presence names;
    mpd_loss_sums losses;
} auditor;

static bool rename_coroutine_parts(auditor *self) {
    const mpd_tables *tables = &self->profile->tables;
    self->tuned = *tables;
    self->tuned.functions.items = mpd_new_array(mpd_function_row, tables->functions.count);
    for (size_t i = 0; self->tuned.functions.items && i < tables->functions.count; i++) {
        const mpd_function *about = &tables->functions.items[i].about;
        size_t size = mpd_coroutine_name_size(about->name);
        self->tuned.functions.items[i].about.guid =
            size ? mpd_guid_of_bytes(about->name, size) : about->guid;
        self->has_coroutine_parts |= size > 0;
    }
    return self->tuned.functions.items != NULL;
}

/* Stops the pass if memory runs out, which leaves `ids` short. */
static bool expect_context(void *user, const mpd_entry *entry) {
    auditor *self = user;
    const mpd_stack *stack = &entry->stack;
    context_ids ids = {.plain = mpd_stack_context_id(&self->profile->tables, stack),
                       .first_chain = stack->count ? stack->items[0] : MPD_NONE};
    ids.tuned = self->has_coroutine_parts ? mpd_stack_context_id(&self->tuned, stack) : ids.plain;
    uint64_t bytes = entry->counters.values[MPD_TOTAL_SIZE];
    bool is_cold = mpd_classify_counters(&entry->counters, self->thresholds) == MPD_COLD;
    return mpd_plugin_reports_expect(&self->reports.plugin, &self->tuned, stack) &&
           mpd_reports_expect(&self->reports, ids.plain, bytes, is_cold) &&
           mpd_reports_expect(&self->reports, ids.tuned, bytes, is_cold) &&
           mpd_vec_push(&self->ids, ids);
}

static unsigned said_of(const auditor *self, size_t row) {
    return mpd_reports_on(&self->reports, self->ids.items[row].plain) |
           mpd_reports_on(&self->reports, self->ids.items[row].tuned);
}

/* A loss's example is the obstacle of its largest context. */
static mpd_status add_loss(auditor *self, const mpd_path_entry *entry, mpd_diagnosis diagnosis,
                           mpd_error *err) {
    mpd_add_if(true, &self->audit->totals.cold_bytes_lost[diagnosis.cause], entry->bytes);
    uint32_t site;
    MPD_TRY(mpd_presence_find_site(&self->names, &entry->stack, &site, err));
    site = site == MPD_NONE ? site : self->evidence.paths.position_of[site];
    MPD_TRY_ALLOC(
        mpd_loss_sums_add(&self->losses, diagnosis.cause, site, entry->bytes, diagnosis.obstacle),
        err);
    return MPD_OK;
}

static mpd_status add_context(auditor *self, const mpd_path_entry *entry, mpd_error *err) {
    mpd_audit_totals *totals = &self->audit->totals;
    uint64_t bytes = entry->bytes;
    unsigned said = said_of(self, entry->row);
    bool is_hinted = said & (MPD_SAID_COLD_AT_ONCE | MPD_SAID_COLD_CLONE);
    if (is_hinted &&
        mpd_plugin_reports_refute(&self->reports.plugin, &self->tuned, &entry->stack)) {
        said |= MPD_SAID_DROPPED;
        is_hinted = false;
    }
    mpd_add_if(true, &totals->bytes, bytes);
    if (!entry->is_cold) {
        mpd_add_if(is_hinted, &totals->not_cold_bytes_hinted_cold, bytes);
        return MPD_OK;
    }
    mpd_add_if(true, &totals->cold_bytes, bytes);
    mpd_add_if(said, &totals->cold_bytes_matched, bytes);
    if (!is_hinted)
        return add_loss(self, entry, mpd_diagnose(&self->evidence, entry, said), err);
    mpd_add_if(true, &totals->cold_bytes_hinted, bytes);
    mpd_add_if((said & MPD_SAID_COLD_CLONE) &&
                   mpd_find_recursion(&self->evidence, &entry->stack) != MPD_NONE,
               &totals->cold_bytes_unconfirmed, bytes);
    return MPD_OK;
}

static mpd_status foresee_context(auditor *self, const mpd_path_entry *entry, mpd_error *err) {
    mpd_audit_totals *totals = &self->audit->totals;
    uint64_t bytes = entry->bytes;
    mpd_add_if(true, &totals->bytes, bytes);
    if (!entry->is_cold)
        return MPD_OK;
    mpd_add_if(true, &totals->cold_bytes, bytes);
    mpd_diagnosis diagnosis;
    if (mpd_foresee_loss(&self->evidence, entry, &diagnosis))
        return add_loss(self, entry, diagnosis, err);
    mpd_add_if(true, &totals->cold_bytes_hinted, bytes);
    mpd_add_if(mpd_may_be_lost(&self->evidence, entry), &totals->cold_bytes_unconfirmed, bytes);
    return MPD_OK;
}

static mpd_status add_allocation(void *user, mpd_error *err) {
    auditor *self = user;
    const mpd_cold_paths *paths = &self->evidence.paths;
    mpd_mark_partings(&self->evidence);
    for (size_t i = 0; i < paths->context_count; i++)
        MPD_TRY((self->is_forecast ? foresee_context : add_context)(self, &paths->entries.items[i],
                                                                    err));
    return MPD_OK;
}

static mpd_status list_losses(auditor *self, mpd_error *err) {
    mpd_loss_sums_sort(&self->losses);
    for (size_t i = 0; i < self->losses.rows.count; i++) {
        const mpd_loss_sum *sum = &self->losses.rows.items[i];
        mpd_audit_loss loss = {
            .cause = (mpd_audit_cause)sum->cause, .contexts = sum->contexts, .bytes = sum->bytes};
        MPD_TRY(mpd_presence_describe_frame(&self->names, sum->position, &loss.site, err));
        MPD_TRY(mpd_presence_describe_frame(&self->names, sum->example, &loss.obstacle, err));
        MPD_TRY_ALLOC(mpd_vec_push(&self->audit->losses, loss), err);
    }
    return MPD_OK;
}

static mpd_status read_logs(auditor *self, const mpd_input *logs, size_t log_count,
                            mpd_error *err) {
    self->reports.totals = &self->audit->totals;
    MPD_TRY_ALLOC(rename_coroutine_parts(self), err);
    MPD_TRY(mpd_profile_each_entry(self->profile, expect_context, self, err));
    MPD_TRY_ALLOC(self->ids.count == self->profile->inventory.contexts, err);
    for (size_t i = 0; i < log_count; i++)
        MPD_TRY(mpd_reports_read(&self->reports, &logs[i], err));
    mpd_plugin_reports_count(&self->reports.plugin, &self->audit->totals);
    for (size_t row = 0; row < self->ids.count; row++) {
        uint32_t chain = self->ids.items[row].first_chain;
        if (chain != MPD_NONE && said_of(self, row))
            self->evidence.is_reported[chain] = true;
    }
    return MPD_OK;
}

static mpd_status run(auditor *self, const mpd_input *logs, size_t log_count, mpd_error *err) {
    const mpd_profile *profile = self->profile;
    MPD_TRY(
        mpd_evidence_start(&self->evidence, profile, self->thresholds, &self->audit->totals, err));
    MPD_TRY_ALLOC(mpd_presence_start(&self->names, profile), err);
    if (!self->is_forecast)
        MPD_TRY(read_logs(self, logs, log_count, err));
    MPD_TRY(mpd_cold_paths_each_allocation(&self->evidence.paths, add_allocation, self, err));
    return list_losses(self, err);
}

static mpd_status make_audit(mpd_audit **out, auditor self, const mpd_input *logs, size_t log_count,
                             mpd_error *err) {
    mpd_thresholds known = MPD_THRESHOLDS_INIT;
    *out = NULL;
    MPD_TRY(mpd_profile_for_compiler(&self.profile, err));
    MPD_TRY(mpd_take_thresholds(&known, self.thresholds, err));
    self.thresholds = &known;
    mpd_audit *audit = mpd_new_array(mpd_audit, 1);
    MPD_TRY_ALLOC(audit, err);
    self.audit = audit;
    mpd_status status = run(&self, logs, log_count, err);
    free(self.ids.items);
    free(self.tuned.functions.items);
    mpd_reports_free(&self.reports);
    mpd_evidence_free(&self.evidence);
    mpd_presence_free(&self.names);
    mpd_loss_sums_free(&self.losses);
    if (status == MPD_OK)
        *out = audit;
    else
        mpd_audit_free(audit);
    return status;
}

mpd_status mpd_audit_inputs(mpd_audit **out, const mpd_profile *profile, const mpd_input *logs,
                            size_t log_count, const mpd_thresholds *thresholds, mpd_error *err) {
    return make_audit(out, (auditor){.profile = profile, .thresholds = thresholds}, logs, log_count,
                      err);
}

mpd_status mpd_audit_logs(mpd_audit **out, const mpd_profile *profile, const char *const *paths,
                          size_t path_count, const mpd_thresholds *thresholds, mpd_error *err) {
    *out = NULL;
    mpd_input *logs = mpd_new_array(mpd_input, path_count);
    MPD_TRY_ALLOC(logs, err);
    for (size_t i = 0; i < path_count; i++)
        logs[i].path = paths[i];
    mpd_status status = mpd_audit_inputs(out, profile, logs, path_count, thresholds, err);
    free(logs);
    return status;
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
