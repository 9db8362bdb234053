#include "format/bare_frames.h"

#include "base/path.h"
#include "base/prefixes.h"
#include "format/canonical.h"

mpd_function mpd_bare_function(const char *name, const char *module_path) {
    return (mpd_function){.guid = ~mpd_guid(name), .name = name, .file = module_path};
}

bool mpd_function_is_bare(const mpd_function *function) {
    return function->line == 0 && function->file && function->name &&
           function->guid == ~mpd_guid(function->name);
}

bool mpd_is_language_runtime(const char *path) {
    static const char *const names[] = {"libc.so",      "libc-2.",      "ld-linux",     "ld-2.",
                                        "libpthread",   "libm.so",      "libdl.so",     "librt.so",
                                        "libresolv.so", "libstdc++.so", "libgcc_s",     "libc++.so",
                                        "libc++abi.so", "libunwind.so", "libclang_rt.", NULL};
    return mpd_starts_with_any(mpd_base_name(path), names);
}

typedef struct stripper {
    mpd_builder builder;
    const mpd_tables *from;
    uint32_t *chain_rows; /* MPD_NONE for a bare chain */
    mpd_u32s chains;
} stripper;

static bool add_stripped(stripper *self, const mpd_entry *entry) {
    self->chains.count = 0;
    for (uint32_t depth = 0; depth < entry->stack.count; depth++) {
        uint32_t chain = self->chain_rows[entry->stack.items[depth]];
        if (chain != MPD_NONE && !mpd_vec_push(&self->chains, chain))
            return false;
    }
    if (entry->stack.count && !self->chains.count)
        return true;
    uint32_t record_of = entry->record_of;
    if (record_of != MPD_USUAL_RECORDS) {
        const mpd_function *owner = &self->from->functions.items[record_of].about;
        if (mpd_function_is_bare(owner))
            return true;
        if ((record_of = mpd_builder_function(&self->builder, owner)) == MPD_NONE)
            return false;
    }
    uint32_t stack = mpd_builder_stack(&self->builder, self->chains.items, self->chains.count);
    return stack != MPD_NONE &&
           mpd_builder_entry(&self->builder, stack, record_of, &entry->counters, 1);
}

static mpd_status strip(const mpd_profile *profile, mpd_profile **out, mpd_error *err) {
    MPD_TRY(mpd_profile_need_everything(profile, err));
    const mpd_tables *from = &profile->tables;
    stripper self = {.from = from, .chain_rows = mpd_new_array(uint32_t, from->chains.count)};
    bool done = mpd_vec_reserve(&self.chains, 1) &&
                mpd_builder_absorb_compiled_tables(&self.builder, from, self.chain_rows);
    for (size_t row = 0; done && row < from->entries.count; row++)
        done = add_stripped(&self, from->entries.items[row]);
    mpd_status status =
        done ? mpd_builder_to_profile(&self.builder, out, err) : mpd_out_of_memory(err);
    mpd_builder_clear(&self.builder);
    free(self.chain_rows);
    free(self.chains.items);
    MPD_TRY(status);
    (*out)->origin = profile->origin;
    (*out)->pgo = profile->pgo;
    (*out)->chosen_thresholds = profile->chosen_thresholds;
    mpd_chosen_thresholds_add(&(*out)->chosen_thresholds, &profile->stored_summary);
    (*out)->for_compiler = *out;
    return MPD_OK;
}

mpd_status mpd_profile_require_classes(const mpd_profile *profile, mpd_error *err) {
    if (mpd_profile_has_classes(profile))
        return MPD_OK;
    bool has_some = mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) == MPD_PARTIAL;
    return mpd_fail(err, MPD_E_UNSUPPORTED,
                    "%s no access counts, without which cold data cannot be told from warm; %s",
                    has_some ? "a part of the profile has" : "the profile has",
                    has_some ? "merge only recordings of instrumented programs"
                             : "record a build that is instrumented");
}

mpd_status mpd_profile_for_compiler(const mpd_profile **profile, mpd_error *err) {
    mpd_profile *original = (mpd_profile *)*profile;
    MPD_TRY(mpd_profile_require_classes(original, err));
    if (!(original->tables.runs.kinds & MPD_RUNS_RECORDED))
        return MPD_OK;
    mpd_profile *known = atomic_load(&original->for_compiler);
    if (!known) {
        mpd_profile *made = NULL;
        MPD_TRY(strip(original, &made, err));
        if (atomic_compare_exchange_strong(&original->for_compiler, &known, made))
            known = made;
        else
            mpd_profile_free(made); /* another thread was quicker */
    }
    *profile = known;
    return MPD_OK;
}
