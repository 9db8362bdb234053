#include "writer/tune/tune.h"

#include "format/canonical.h"
#include "format/coroutines.h"
#include "format/ids.h"
#include "writer/tune/tuner.h"

/* How many of the profiled build's real calls clang may have inlined around an allocation. */
enum {
    MOST_CALLS_IN_ALLOCATION = 3
};

typedef struct tuner {
    mpd_cold_paths paths;
    mpd_builder builder; /* gets all but the entries */
    mpd_site_adder sites;
    mpd_record_filer records;
} tuner;

/* clang looks for an allocation in the record of the function that holds it, which may be a caller
 * of the one that held it in the profiled build. Every context that goes along with a cold one is
 * filed there, or clang would take the allocation for wholly cold. The calls are counted on the
 * path and not in each stack, so that all contexts on one path stop at the same frame. */
static mpd_status tune_allocation(void *user, mpd_error *err) {
    tuner *self = user;
    bool go_further = true;
    for (const mpd_path_step *step; (step = mpd_cold_paths_next(&self->paths, go_further));) {
        if (self->paths.steps.count == 1 || step[-1].calls <= MOST_CALLS_IN_ALLOCATION)
            mpd_cold_paths_mark(&self->paths);
        MPD_TRY_ALLOC(mpd_add_sites(&self->sites, &go_further), err);
        go_further |= step->calls <= MOST_CALLS_IN_ALLOCATION;
    }
    MPD_TRY_ALLOC(mpd_file_contexts(&self->records), err);
    return MPD_OK;
}

/* Makes all of the tuned profile but its entries. Sets `chain_rows` to the index there of each of
 * the original's chains. Functions keep their indexes, as tuning adds none. */
static mpd_status make_tables(tuner *self, mpd_profile **out, uint32_t *chain_rows,
                              mpd_error *err) {
    const mpd_tables *from = &self->paths.profile->tables;
    self->sites = (mpd_site_adder){.paths = &self->paths, .builder = &self->builder};
    MPD_TRY_ALLOC(mpd_record_filer_start(&self->records, &self->paths) &&
                      mpd_builder_absorb_tables(&self->builder, from, 1, chain_rows),
                  err);
    MPD_TRY(mpd_cold_paths_each_allocation(&self->paths, tune_allocation, self, err));
    MPD_TRY(mpd_builder_to_profile(&self->builder, out, err));
    uint32_t *sorted_rows = mpd_sorted_chain_rows(&(*out)->tables);
    MPD_TRY_ALLOC(sorted_rows, err);
    for (size_t i = 0; i < from->chains.count; i++)
        chain_rows[i] = sorted_rows[chain_rows[i]];
    free(sorted_rows);
    MPD_TRY_ALLOC(mpd_record_filer_finish(&self->records, &(*out)->index), err);
    return MPD_OK;
}

static mpd_status tune_tables(mpd_profile **out, const mpd_profile *profile,
                              const mpd_thresholds *thresholds, uint32_t *chain_rows,
                              mpd_error *err) {
    tuner self = {0};
    mpd_status status = mpd_cold_paths_start(&self.paths, profile, thresholds, err);
    if (status == MPD_OK)
        status = make_tables(&self, out, chain_rows, err);
    mpd_cold_paths_free(&self.paths);
    mpd_builder_clear(&self.builder);
    mpd_intern_free(&self.sites.windows);
    mpd_record_filer_free(&self.records);
    return status;
}

/* Makes a copy in which the parts of each coroutine have the coroutine's own name. That reorders
 * the stacks, so the copy is whole in memory. */
static mpd_status join_coroutines(mpd_profile **out, const mpd_profile *profile, mpd_error *err) {
    MPD_TRY(mpd_profile_need_everything(profile, err));
    mpd_tables renamed = profile->tables;
    size_t count = renamed.functions.count;
    mpd_builder builder = {0};
    mpd_function_row *rows = mpd_new_array(mpd_function_row, count);
    bool done = rows != NULL;
    for (size_t i = 0; done && i < count; i++) {
        rows[i] = renamed.functions.items[i];
        mpd_function *about = &rows[i].about;
        size_t size = mpd_coroutine_name_size(about->name);
        if (size) {
            about->guid = mpd_guid_of_bytes(about->name, size);
            done = (about->name = mpd_builder_text(&builder, about->name, size)) != NULL;
        }
    }
    renamed.functions.items = rows;
    mpd_status status = done && mpd_builder_absorb(&builder, &renamed, 1)
                            ? mpd_builder_to_profile(&builder, out, err)
                            : mpd_out_of_memory(err);
    mpd_builder_clear(&builder);
    free(rows);
    return status;
}

static bool has_coroutine_parts(const mpd_tables *tables) {
    for (size_t i = 0; i < tables->functions.count; i++) {
        if (mpd_coroutine_name_size(tables->functions.items[i].about.name))
            return true;
    }
    return false;
}

mpd_status mpd_tune(mpd_profile **out, const mpd_profile *profile, const mpd_thresholds *thresholds,
                    mpd_error *err) {
    mpd_profile *joined = NULL;
    *out = NULL;
    MPD_TRY(mpd_profile_need_tables(profile, err));
    if (has_coroutine_parts(&profile->tables))
        MPD_TRY(join_coroutines(&joined, profile, err));
    const mpd_profile *original = joined ? joined : profile;
    uint32_t *chain_rows = mpd_new_array(uint32_t, original->tables.chains.count);
    mpd_status status = chain_rows ? tune_tables(out, original, thresholds, chain_rows, err)
                                   : mpd_out_of_memory(err);
    if (status == MPD_OK) {
        status = mpd_tune_entries(*out, original, thresholds, chain_rows, joined, err);
    } else {
        free(chain_rows);
        mpd_profile_free(joined);
    }
    if (status != MPD_OK) {
        mpd_profile_free(*out);
        *out = NULL;
    }
    return status;
}
