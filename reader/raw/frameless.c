/* The parts of raw stacks that have no debug info. A stack starts in the runtime's allocator. */
#include "reader/raw/dump_reader.h"

#include <stdio.h>

#define UNKNOWN_CODE "unloaded code"

static mpd_gap_cause cause_of(const mpd_loaded_module *module, uint32_t segment,
                              const mpd_elf_file *file) {
    if (module->binary)
        return MPD_GAP_NO_DEBUG_INFO;
    if (segment == 0 || module->was_given)
        return MPD_GAP_EXPECTED;
    return !file->path       ? MPD_GAP_NOT_FOUND
           : file->has_dwarf ? MPD_GAP_NOT_GIVEN
                             : MPD_GAP_NO_DEBUG_INFO;
}

/* `rows` are the addresses of one segment, in order. */
static mpd_status name_segment(mpd_dump_reader *self, const mpd_keyed_row *rows, size_t count,
                               mpd_named_address *named) {
    uint32_t segment = (uint32_t)rows->high;
    mpd_gap_cause cause = MPD_GAP_UNLOADED;
    mpd_elf_file file = {0};
    char unknown[32 + MPD_BUILD_ID_TEXT_SIZE] = UNKNOWN_CODE;
    for (size_t i = 0; i < count; i++)
        named[i] = (mpd_named_address){.address = rows[i].low};
    if (segment != MPD_NONE) {
        const mpd_loaded_module *module = &self->modules[segment];
        const char *id = self->segments[segment].build_id;
        MPD_TRY(
            mpd_symbolizer_name(self->reading->symbolizer, module, named, count, &file, self->err));
        cause = cause_of(module, segment, &file);
        snprintf(unknown, sizeof unknown, "%s %s%s", segment ? "library" : "program",
                 *id ? "" : "without a build id", id);
    }
    const char *name = file.path ? file.name : unknown;
    uint32_t gap =
        mpd_gaps_module(&self->reading->gaps,
                        file.path && cause != MPD_GAP_NO_DEBUG_INFO ? file.path : name, cause);
    name = mpd_builder_text(&self->reading->builder, name, strlen(name));
    MPD_TRY_ALLOC(name && gap != MPD_NONE, self->err);
    for (size_t i = 0; i < count; i++) {
        mpd_raw_address *at = &self->addresses.items[rows[i].index];
        at->gap = gap;
        at->module = name;
        at->symbol = named[i].name ? named[i].name : "";
        self->main_lacks_frames |= strcmp(at->symbol, "main") == 0;
    }
    return MPD_OK;
}

mpd_status mpd_raw_name_frameless(mpd_dump_reader *self) {
    size_t count = 0;
    for (size_t i = 0; i < self->symbols.count; i++)
        count += self->symbols.items[i].frame_count == 0;
    mpd_keyed_row *rows = mpd_new_array(mpd_keyed_row, count);
    mpd_named_address *named = rows ? mpd_new_array(mpd_named_address, count) : NULL;
    for (uint32_t i = 0, next = 0; named && next < count; i++) {
        if (self->symbols.items[i].frame_count == 0)
            rows[next++] = (mpd_keyed_row){self->addresses.items[i].segment,
                                           self->symbols.items[i].address, i};
    }
    mpd_status status =
        named && mpd_sort_keyed_rows(rows, count) ? MPD_OK : mpd_out_of_memory(self->err);
    for (size_t first = 0, end = 1; status == MPD_OK && first < count; end++) {
        if (end == count || rows[end].high != rows[first].high) {
            status = name_segment(self, rows + first, end - first, named);
            first = end;
        }
    }
    free(rows);
    free(named);
    return status;
}

/* NULL if the stack is shorter, or has frames at that depth. */
static const mpd_raw_address *frameless(const mpd_dump_reader *self, uint32_t row) {
    return row != MPD_NONE && self->addresses.items[row].module ? &self->addresses.items[row]
                                                                : NULL;
}

static bool note_unattributed(mpd_dump_reader *self, const mpd_raw_address *caller,
                              const mpd_start_sums *sums) {
    mpd_gaps *gaps = &self->reading->gaps;
    mpd_unattributed row = {caller ? caller->module : "no stack", caller ? caller->symbol : "",
                            sums->allocations, sums->bytes};
    gaps->dropped_contexts += sums->contexts;
    gaps->dropped_bytes = mpd_add_saturating(gaps->dropped_bytes, row.bytes);
    if (caller) {
        uint64_t *bytes = &gaps->modules.items[caller->gap].unattributed_bytes;
        *bytes = mpd_add_saturating(*bytes, row.bytes);
    }
    return mpd_builder_unattributed(&self->reading->builder, row, 1);
}

/* The runtime cuts all stacks at one length. A whole one ends in the C library, above main. */
bool mpd_raw_was_cut(const mpd_dump_reader *self, const uint32_t *rows, size_t count) {
    enum {
        MOST_THAT_IS_RECORDED = 255
    };
    if (count < self->pairing.longest_stack || count == 0 ||
        (count < MOST_THAT_IS_RECORDED && frameless(self, rows[count - 1])))
        return false;
    for (size_t depth = count - MPD_MIN(count, 4); depth < count; depth++) {
        const mpd_symbol *symbol = &self->symbols.items[rows[depth]];
        if (symbol->frame_count &&
            strcmp(symbol->frames[symbol->frame_count - 1].function->name, "main") == 0)
            return false;
    }
    return true;
}

static bool note_start(mpd_dump_reader *self, const mpd_stack_start *start,
                       const mpd_start_sums *sums) {
    mpd_gaps *gaps = &self->reading->gaps;
    gaps->bytes = mpd_add_saturating(gaps->bytes, sums->bytes);
    const mpd_raw_address *allocator = frameless(self, start->first);
    const mpd_raw_address *caller = allocator ? frameless(self, start->second) : NULL;
    if (start->leaf == MPD_NONE)
        return note_unattributed(self, caller ? caller : allocator, sums);
    if (caller) {
        uint64_t *sum = &gaps->modules.items[caller->gap].indirect_bytes;
        *sum = mpd_add_saturating(*sum, sums->bytes);
    }
    if (!allocator)
        return true;
    /* Merged calls keep the type of one, and make_unique also allocates for default arguments. */
    bool is_other_type = caller || (start->misfits && strncmp(allocator->symbol, "_Znw", 4) == 0);
    mpd_leaf_row row = {self->addresses.items[start->leaf].chain, allocator->symbol,
                        caller ? caller->module : "", caller ? caller->symbol : "",
                        is_other_type ? NULL : self->symbols.items[start->leaf].type};
    return mpd_builder_leaf(&self->reading->builder, row);
}

bool mpd_raw_note_ends(mpd_dump_reader *self, const mpd_raw_worker *worker) {
    mpd_gaps *gaps = &self->reading->gaps;
    gaps->bytes = mpd_add_saturating(gaps->bytes, worker->direct_bytes);
    bool done = true;
    for (uint32_t row = 0; done && worker->direct_starts && row < self->addresses.count; row++) {
        const struct mpd_direct_start *known = &worker->direct_starts[row];
        done = !known->is_seen ||
               note_start(self, &(mpd_stack_start){known->first, row, row, known->misfits},
                          &(mpd_start_sums){0});
    }
    for (size_t i = 0; done && i < worker->sums.count; i++)
        done = note_start(self, worker->starts.keys.items[i].data, &worker->sums.items[i]);
    for (size_t i = 0; done && i < worker->cuts.keys.count; i++) {
        uint64_t cut = *(const uint64_t *)worker->cuts.keys.items[i].data;
        done = mpd_builder_cut(&self->reading->builder, (uint32_t)(cut >> 32), (uint32_t)cut);
    }
    return done;
}
