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

static uint32_t address_at(const mpd_dump_reader *self, const mpd_raw_stack *stack, size_t depth) {
    return mpd_map_get(&self->address_by_pc, mpd_load(stack->addresses + 8 * depth, 8));
}

/* NULL if the stack is shorter, or has frames at that depth. */
static const mpd_raw_address *frameless(const mpd_dump_reader *self, uint32_t row) {
    return row != MPD_NONE && self->addresses.items[row].module ? &self->addresses.items[row]
                                                                : NULL;
}

static bool note_unattributed(mpd_dump_reader *self, const mpd_raw_address *caller,
                              const mpd_counters *counters) {
    mpd_gaps *gaps = &self->reading->gaps;
    mpd_unattributed row = {caller ? caller->module : "no stack", caller ? caller->symbol : "",
                            counters->values[MPD_ALLOC_COUNT], counters->values[MPD_TOTAL_SIZE]};
    gaps->dropped_contexts++;
    gaps->dropped_bytes = mpd_add_saturating(gaps->dropped_bytes, row.bytes);
    if (caller) {
        uint64_t *bytes = &gaps->modules.items[caller->gap].unattributed_bytes;
        *bytes = mpd_add_saturating(*bytes, row.bytes);
    }
    return mpd_builder_unattributed(&self->reading->builder, row, 1);
}

/* The runtime cuts all stacks at one length. A whole one ends in the C library, above main. */
static bool was_cut(const mpd_dump_reader *self, const mpd_raw_stack *stack) {
    enum {
        MOST_THAT_IS_RECORDED = 255
    };
    if (stack->count < self->longest_stack)
        return false;
    for (size_t depth = stack->count - MPD_MIN(stack->count, 4); depth < stack->count; depth++) {
        uint32_t row = address_at(self, stack, depth);
        const mpd_symbol *symbol = row == MPD_NONE ? NULL : &self->symbols.items[row];
        if (!symbol ||
            (symbol->frame_count &&
             strcmp(symbol->frames[symbol->frame_count - 1].function->name, "main") == 0))
            return false;
    }
    return stack->count >= MOST_THAT_IS_RECORDED ||
           !frameless(self, address_at(self, stack, stack->count - 1));
}

bool mpd_raw_note_ends(mpd_dump_reader *self, const mpd_raw_stack *stack,
                       const mpd_counters *counters) {
    mpd_builder *builder = &self->reading->builder;
    mpd_gaps *gaps = &self->reading->gaps;
    uint64_t bytes = counters->values[MPD_TOTAL_SIZE];
    gaps->bytes = mpd_add_saturating(gaps->bytes, bytes);
    uint32_t first = stack->count ? address_at(self, stack, 0) : MPD_NONE;
    uint32_t second = stack->count > 1 ? address_at(self, stack, 1) : MPD_NONE;
    const mpd_raw_address *allocator = frameless(self, first);
    const mpd_raw_address *caller = allocator ? frameless(self, second) : NULL;
    if (self->chains.count == 0)
        return note_unattributed(self, caller ? caller : allocator, counters);
    if (caller) {
        uint64_t *sum = &gaps->modules.items[caller->gap].indirect_bytes;
        *sum = mpd_add_saturating(*sum, bytes);
    }
    uint32_t leaf_row = self->listed.items[0] - (uint32_t)self->first_listed_address;
    mpd_raw_address *leaf = &self->addresses.items[leaf_row];
    if (allocator && (leaf->noted_allocator != first || leaf->noted_caller != second)) {
        leaf->noted_allocator = first;
        leaf->noted_caller = second;
        mpd_leaf_row row = {leaf->chain, allocator->symbol, caller ? caller->module : "",
                            caller ? caller->symbol : "",
                            caller ? NULL : self->symbols.items[leaf_row].type};
        if (!mpd_builder_leaf(builder, row))
            return false;
    }
    return !was_cut(self, stack) ||
           mpd_builder_cut(builder, self->chains.items[self->chains.count - 1],
                           (uint32_t)self->chains.count);
}
