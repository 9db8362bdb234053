/* The probes of a program's debug info, as a list for the caller. */
#include "reader/correlate/counter_sections.h"
#include "reader/correlate/debug_probes.h"

typedef struct probe_list {
    mpd_pgo_probes visible;
    MPD_VEC(mpd_pgo_probe) items;
    mpd_map offsets; /* each file that has an inline function describes its one set of counters */
    mpd_intern texts;
} probe_list;

static bool keep_text(probe_list *self, const char **text) {
    return !*text || (*text = mpd_intern_text(&self->texts, *text));
}

static bool keep_probe(void *user, const mpd_pgo_probe *probe) {
    probe_list *self = user;
    mpd_pgo_probe kept = *probe;
    uint32_t *row = mpd_map_at(&self->offsets, probe->counter_offset);
    if (!row || *row != MPD_NONE)
        return row != NULL;
    *row = (uint32_t)self->items.count;
    return keep_text(self, &kept.name) && keep_text(self, &kept.linkage_name) &&
           keep_text(self, &kept.file) && mpd_vec_push(&self->items, kept);
}

static mpd_status read_probes(probe_list *self, const char *path,
                              const mpd_diagnostics *diagnostics, mpd_error *err) {
    mpd_elf elf;
    mpd_pgo_program_sections sections;
    mpd_status status = mpd_elf_open(path, &elf, err);
    if (status == MPD_OK)
        status = mpd_find_counter_sections(&elf, path, &sections, err);
    mpd_elf_close(&elf);
    MPD_TRY(status);
    mpd_probe_walk walk = {.counters_address = sections.counters_address,
                           .counters_size = sections.counters_size,
                           .wants_places = true,
                           .visit = keep_probe,
                           .user = self};
    MPD_TRY(mpd_walk_probes(&walk, path, err));
    if (self->items.count == 0)
        return mpd_fail(err, MPD_E_BINARY,
                        "%s: no debug info in it describes counters; compile with -g -mllvm "
                        "-profile-correlate=debug-info, and do not strip it",
                        path);
    if (walk.incomplete && diagnostics)
        mpd_report(diagnostics, MPD_WARNING,
                   "%s: the debug info describes the counters of %" PRIu64 " function%s only in "
                   "part, so they are left out",
                   path, walk.incomplete, mpd_plural(walk.incomplete));
    self->visible = (mpd_pgo_probes){self->items.items, self->items.count, sections.counters_size};
    return MPD_OK;
}

mpd_status mpd_pgo_probes_open(mpd_pgo_probes **out, const char *path,
                               const mpd_diagnostics *diagnostics, mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_check_path(path, err));
    probe_list *self = mpd_new_array(probe_list, 1);
    MPD_TRY_ALLOC(self, err);
    mpd_error failure = {0}; /* the readers look at the error, and the caller's may be NULL */
    if (read_probes(self, path, diagnostics, &failure) != MPD_OK) {
        mpd_pgo_probes_free(&self->visible);
        return mpd_error_forward(err, &failure);
    }
    *out = &self->visible;
    return MPD_OK;
}

void mpd_pgo_probes_free(mpd_pgo_probes *probes) {
    probe_list *self = (probe_list *)probes;
    if (!self)
        return;
    free(self->items.items);
    mpd_map_free(&self->offsets);
    mpd_intern_free(&self->texts);
    free(self);
}
