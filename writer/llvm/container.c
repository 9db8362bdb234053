/* The outside of an LLVM indexed file, and which versions each clang release reads. */
#include "format/llvm_layout.h"
#include "pgo/writers.h"
#include "writer/llvm/parts.h"

typedef struct clang_release {
    uint32_t first;
    uint32_t newest_container, oldest_memprof, newest_memprof;
} clang_release;

static const clang_release releases[] = {
    {23, 14, 2, 4}, {22, 13, 2, 4}, {21, 12, 2, 4}, {20, 12, 2, 3},
    {19, 12, 0, 3}, {18, 11, 0, 0}, {16, 9, 0, 0},
};

/* The front end's hashes fit only the releases that compute them alike. */
static uint32_t container_for(const mpd_writing *writing, const clang_release *release) {
    const mpd_pgo_counters *counters = writing->profile->pgo;
    bool narrows = release->newest_container >= MPD_PGO_WITH_NARROW_HASHES;
    if (counters->hashes == MPD_PGO_NARROW_HASHES && !narrows)
        mpd_report(&writing->options.diagnostics, MPD_WARNING,
                   "these front-end counters are of clang 22 or later, so clang %" PRIu32
                   " will find the hashes of longer functions changed; profile with that release",
                   writing->options.for_clang);
    return counters->hashes == MPD_PGO_WIDE_HASHES && narrows ? MPD_PGO_WITH_NARROW_HASHES - 1
                                                              : release->newest_container;
}

/* Sets `container` only if there are counters. */
static mpd_status choose_versions(const mpd_writing *writing, uint32_t *version,
                                  uint32_t *container) {
    const mpd_pgo_counters *counters = writing->profile->pgo;
    if (counters)
        *container = MPD_MAX(counters->container, MPD_PGO_WITH_BINARY_IDS);
    uint32_t clang = writing->options.for_clang;
    int32_t asked = writing->options.memprof_version;
    if (asked < -1 || asked == 1 || asked > 4)
        return mpd_fail(writing->err, MPD_E_MISUSE,
                        "MemProf version %" PRId32 " is not one of 0, 2, 3 and 4", asked);
    *version = asked < 0 ? releases->newest_memprof : (uint32_t)asked;
    if (clang == 0 && counters && counters->hashes == MPD_PGO_PERHAPS_NARROW_HASHES &&
        *container >= MPD_PGO_WITH_NARROW_HASHES)
        mpd_report(
            &writing->options.diagnostics, MPD_NOTE,
            "these counters look like those of clang 22 or later, whose tools alone read the "
            "result; if they are older, name the release");
    if (clang == 0)
        return MPD_OK;
    const clang_release *release = releases;
    while (release->first > clang) {
        if (++release == releases + MPD_COUNT_OF(releases))
            return mpd_fail(writing->err, MPD_E_MISUSE,
                            "clang %" PRIu32 " cannot use heap profiles; 16 is the first that does",
                            clang);
    }
    if (asked < 0)
        *version = release->newest_memprof;
    if (*version < release->oldest_memprof || *version > release->newest_memprof)
        return mpd_fail(writing->err, MPD_E_MISUSE,
                        "clang %" PRIu32 " does not read MemProf version %" PRIu32
                        "; leave the version out",
                        clang, *version);
    if (counters)
        *container = container_for(writing, release);
    return MPD_OK;
}

typedef struct counter_table {
    mpd_buffer *out;
    const mpd_pgo *pgo;
    uint32_t container;
} counter_table;

static void put_counter_entry(void *user, uint32_t row) {
    const counter_table *self = user;
    mpd_pgo_put_entry(self->out, self->pgo, row, self->container);
}

static mpd_status put_counters(counter_table *self, mpd_error *err) {
    const mpd_pgo *pgo = self->pgo;
    mpd_hash_table table = {0};
    MPD_TRY_ALLOC(mpd_vec_reserve(&table.items, pgo->record_count), err);
    for (size_t row = 0; row < pgo->record_count;
         row = mpd_pgo_name_end(pgo->records, pgo->record_count, row))
        table.items.items[table.items.count++] =
            (mpd_table_item){.key = pgo->records[row]->guid, .row = (uint32_t)row};
    mpd_hash_table_arrange(&table);
    uint64_t directory = 0;
    mpd_status status = mpd_hash_table_put(&table, self->out, MPD_LLVM_NAMES, put_counter_entry,
                                           self, &directory, err);
    mpd_patch_u64(self->out, MPD_LLVM_FUNCTIONS_AT, directory);
    free(table.items.items);
    return status;
}

/* Tables hold absolute offsets that are known only later, so the whole file is built in memory. A
 * heap profile alone still has a summary of no counters, whose cutoffs the compiler looks for. */
mpd_status mpd_write_llvm(mpd_writing *writing) {
    static const mpd_pgo no_counters;
    const mpd_diagnostics *diagnostics = &writing->options.diagnostics;
    const mpd_pgo *pgo = mpd_profile_pgo(writing->profile);
    bool has_heap = !pgo || !mpd_pgo_is_alone(pgo, &writing->profile->origin);
    uint32_t version = 0, container = 0;
    MPD_TRY(choose_versions(writing, &version, &container));
    if (!pgo) {
        pgo = &no_counters;
        container = version == 0 ? 9 : 12;
    }
    mpd_buffer *out = &writing->sink.pending;
    mpd_put_u64(out, MPD_LLVM_MAGIC);
    mpd_put_u64(out, mpd_pgo_fit_container(pgo, container, diagnostics) |
                         (has_heap ? MPD_LLVM_HAS_MEMPROF : 0));
    mpd_put_repeated(out, 0, mpd_llvm_header_size(container) - 16);
    MPD_TRY(mpd_pgo_put_summaries(out, pgo, diagnostics, writing->err));
    MPD_TRY(put_counters(&(counter_table){out, pgo, container}, writing->err));
    if (has_heap) {
        mpd_patch_u64(out, MPD_LLVM_MEMPROF_AT, out->count);
        MPD_TRY(mpd_put_memprof(out, writing, version));
    }
    mpd_patch_u64(out, MPD_LLVM_BINARY_IDS_AT, out->count);
    mpd_pgo_put_binary_ids(out, pgo);
    if (container >= MPD_PGO_WITH_VTABLES) {
        mpd_patch_u64(out, MPD_LLVM_VTABLES_AT, out->count);
        mpd_pgo_put_vtable_names(out, pgo);
    }
    return MPD_OK;
}
