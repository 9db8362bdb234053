/* Checks what loading a .mpd file takes on trust: that its tables are in canonical order, that its
 * record index follows from them, and that its summary does too. */
#include "format/canonical.h"
#include "format/plain_order.h"
#include "summary/summary.h"

#include <string.h>

static mpd_status inconsistent(mpd_error *err, const char *section, const char *what, size_t row) {
    return mpd_fail(err, MPD_E_CORRUPT,
                    "section '%s': %s %zu is out of order or at odds with the other sections; "
                    "merging the file rebuilds it",
                    section, what, row);
}

static bool same_entry(const mpd_entry *a, const mpd_entry *b) {
    return a->record_of == b->record_of && mpd_sequence_compare(&a->stack, &b->stack) == 0 &&
           mpd_counters_compare(&a->counters, &b->counters) == 0;
}

static bool same_record(const mpd_profile *a, const mpd_profile *b, uint32_t function) {
    mpd_entry_walk walks[2] = {mpd_walk_record(a, function), mpd_walk_record(b, function)};
    for (uint32_t entry = 0; entry != MPD_NONE;) {
        entry = mpd_walk_next(&walks[0]);
        if (entry != mpd_walk_next(&walks[1]))
            return false;
    }
    return a->tables.functions.items[function].has_record ==
           b->tables.functions.items[function].has_record;
}

static mpd_status compare_entries(const mpd_profile *file, const mpd_profile *rebuilt,
                                  mpd_error *err) {
    const mpd_tables *a = &file->tables;
    const mpd_tables *b = &rebuilt->tables;
    for (size_t i = 0; i < MPD_MAX(a->entries.count, b->entries.count); i++) {
        if (i >= a->entries.count || i >= b->entries.count ||
            !same_entry(a->entries.items[i], b->entries.items[i]) ||
            (i < file->inventory.contexts) != (i < rebuilt->inventory.contexts))
            return inconsistent(err, "entries", "entry", i);
    }
    return MPD_OK;
}

/* Rebuilding only reorders and combines, so it never has more rows than the file. */
static mpd_status compare_tables(const mpd_profile *file, const mpd_profile *rebuilt,
                                 bool with_entries, mpd_error *err) {
    const mpd_tables *a = &file->tables;
    const mpd_tables *b = &rebuilt->tables;
    for (size_t i = 0; i < a->locations.count; i++) {
        if (i >= b->locations.count ||
            mpd_location_compare(&a->locations.items[i], &b->locations.items[i]))
            return inconsistent(err, "chains", "frame", i);
    }
    for (size_t i = 0; i < a->chains.count; i++) {
        if (i >= b->chains.count || mpd_sequence_compare(&a->chains.items[i], &b->chains.items[i]))
            return inconsistent(err, "chains", "chain", i);
    }
    if (with_entries)
        MPD_TRY(compare_entries(file, rebuilt, err));
    for (size_t i = 0; i < a->call_sites.count; i++) {
        if (i >= b->call_sites.count ||
            a->call_sites.items[i].record_of != b->call_sites.items[i].record_of ||
            mpd_sequence_compare(&a->call_sites.items[i].stack, &b->call_sites.items[i].stack))
            return inconsistent(err, "records", "call site", i);
    }
    for (uint32_t i = 0; i < a->functions.count; i++) {
        if (!same_record(file, rebuilt, i))
            return inconsistent(err, "records", "the record of function", i);
    }
    return MPD_OK;
}

/* Plain entries are in order already, and are only needed for the index. */
static mpd_status rebuild(const mpd_profile *profile, bool is_plain, mpd_builder *builder,
                          mpd_profile **out, mpd_error *err) {
    if (!is_plain) {
        MPD_TRY_ALLOC(mpd_builder_absorb(builder, &profile->tables, 1), err);
        return mpd_builder_to_profile(builder, out, err);
    }
    uint32_t *chain_rows = mpd_new_array(uint32_t, profile->tables.chains.count);
    bool absorbed =
        chain_rows && mpd_builder_absorb_tables(builder, &profile->tables, 1, chain_rows);
    free(chain_rows);
    MPD_TRY_ALLOC(absorbed, err);
    MPD_TRY(mpd_builder_to_profile(builder, out, err));
    uint64_t count = 0;
    mpd_record_index_free(&(*out)->index);
    MPD_TRY(mpd_record_index_stream(&(*out)->index, profile, &count, err));
    mpd_profile_mark_records(*out);
    return MPD_OK;
}

static mpd_status verify_tables(const mpd_profile *profile, bool is_plain, mpd_error *err) {
    mpd_builder builder = {0};
    mpd_profile *rebuilt = NULL;
    mpd_status status = rebuild(profile, is_plain, &builder, &rebuilt, err);
    if (status == MPD_OK)
        status = compare_tables(profile, rebuilt, !is_plain, err);
    mpd_builder_clear(&builder);
    mpd_profile_free(rebuilt);
    return status;
}

static mpd_status verify_summary(const mpd_profile *profile, mpd_error *err) {
    const mpd_summary *stored = &profile->stored_summary;
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    mpd_summary computed;
    mpd_figures figures;
    mpd_summary_thresholds(stored, &thresholds);
    MPD_TRY(mpd_summarize_with_figures(profile, &thresholds, &computed, &figures, NULL, err));
    for (int field = 0; field < MPD_SUMMARY_FIELD_COUNT; field++) {
        if ((stored->present >> field & 1) && stored->fields[field] != computed.fields[field])
            return mpd_fail(err, MPD_E_CORRUPT,
                            "section 'summary': '%s' is %" PRIu64 ", but the contexts give %" PRIu64
                            "; merging the file rebuilds it",
                            mpd_summary_field_label((mpd_summary_field)field),
                            stored->fields[field], computed.fields[field]);
    }
    if (memcmp(&figures, &profile->stored_figures, sizeof figures) != 0)
        return mpd_fail(err, MPD_E_CORRUPT,
                        "section 'figures': its totals are not those of the contexts; merging the "
                        "file rebuilds it");
    return MPD_OK;
}

mpd_status mpd_profile_verify(const mpd_profile *profile, mpd_error *err) {
    if (!mpd_profile_is_file(profile))
        return MPD_OK;
    bool is_plain = false;
    MPD_TRY(mpd_profile_check_plain(profile, &is_plain, err));
    if (!is_plain)
        MPD_TRY(mpd_profile_need_everything(profile, err));
    mpd_status status = verify_tables(profile, is_plain, err);
    if (status == MPD_OK)
        status = verify_summary(profile, err);
    if (status == MPD_E_CORRUPT)
        mpd_error_prefix(err, "%s: ", profile->loader->path);
    return status;
}
