/* Folded stacks. Contexts that differ only in lines or columns become one line. */
#include "summary/stack_keys.h"
#include "writer/export/formats.h"

typedef struct folder {
    mpd_exporter *exporter;
    mpd_intern stacks; /* of name numbers, leaf first */
    mpd_u64s sums;     /* for each stack */
} folder;

static uint32_t name_frame(void *user, const mpd_frame *frame) {
    mpd_exporter *exporter = user;
    return mpd_export_name(exporter,
                           mpd_profile_find_function(exporter->ranking->profile, frame->function));
}

static uint64_t value_of(const folder *self, const mpd_rank_row *row) {
    const uint64_t values[] = {[MPD_VALUE_BYTES] = row->bytes,
                               [MPD_VALUE_ALLOCATIONS] = row->allocations,
                               [MPD_VALUE_COLD_BYTES] = row->cold_bytes};
    return values[self->exporter->options.value];
}

static bool add_line(folder *self, const uint32_t *names, size_t count, uint64_t value) {
    uint32_t stack = mpd_intern_add(&self->stacks, names, count * sizeof *names);
    if (stack == MPD_NONE || (stack == self->sums.count && !mpd_vec_push(&self->sums, 0)))
        return false;
    self->sums.items[stack] = mpd_add_saturating(self->sums.items[stack], value);
    return true;
}

static bool add_row(folder *self, mpd_stack_keys *speller, const mpd_rank_row *row) {
    uint64_t value = value_of(self, row);
    return value == 0 || (mpd_stack_keys_make(speller, row) &&
                          add_line(self, speller->key.items, speller->key.count, value));
}

static bool add_unattributed(folder *self, const mpd_unattributed *row) {
    uint64_t value =
        value_of(self, &(mpd_rank_row){.allocations = row->allocations, .bytes = row->bytes});
    uint32_t names[3];
    size_t count = mpd_export_unattributed(self->exporter, row, names);
    return count && (value == 0 || add_line(self, names, count, value));
}

static void put_name(mpd_buffer *out, const char *name) {
    for (const char *semicolon; (semicolon = strchr(name, ';')); name = semicolon + 1) {
        mpd_put(out, name, (size_t)(semicolon - name));
        mpd_put_text(out, "\\x3b");
    }
    mpd_put_text(out, name);
}

static mpd_status write_line(mpd_exporter *exporter, const mpd_interned *stack, uint64_t sum) {
    mpd_buffer *out = &exporter->sink.pending;
    const uint32_t *names = stack->data;
    for (size_t depth = stack->size / sizeof *names; depth-- > 0;) {
        put_name(out, exporter->strings.keys.items[names[depth]].data);
        mpd_put(out, depth ? ";" : " ", 1);
        MPD_TRY(mpd_sink_drain(&exporter->sink));
    }
    mpd_put_decimal(out, sum);
    mpd_put_text(out, "\n");
    return MPD_OK;
}

mpd_status mpd_export_folded(mpd_exporter *self, mpd_error *err) {
    folder lines = {.exporter = self};
    mpd_stack_keys speller = {.ranking = self->ranking, .number = name_frame, .user = self};
    mpd_status status = MPD_OK;
    for (size_t i = 0; status == MPD_OK && i < self->ranking->rows.count; i++) {
        if (!add_row(&lines, &speller, &self->ranking->rows.items[i].row))
            status = mpd_out_of_memory(err);
    }
    for (size_t i = 0; status == MPD_OK && i < self->options.unattributed_count; i++) {
        if (!add_unattributed(&lines, &self->options.unattributed[i]))
            status = mpd_out_of_memory(err);
    }
    for (size_t i = 0; status == MPD_OK && i < lines.sums.count; i++)
        status = write_line(self, &lines.stacks.keys.items[i], lines.sums.items[i]);
    mpd_stack_keys_free(&speller);
    mpd_intern_free(&lines.stacks);
    free(lines.sums.items);
    return status;
}
