#include "pgo/read/raw_targets.h"

#include "base/search.h"
#include "base/sort.h"

typedef struct target_resolver {
    const mpd_pgo_raw_layout *layout;
    mpd_pgo_record *records;
    size_t record_count;
    mpd_map callees;        /* the record at each address that was called */
    mpd_keyed_row *vtables; /* by address, then by GUID; the index is the size */
    size_t vtable_count;
} target_resolver;

typedef bool value_fn(target_resolver *self, mpd_pgo_value *value);

static inline bool each_value(target_resolver *self, mpd_pgo_value_kind kind, value_fn *visit) {
    for (size_t i = 0; i < self->record_count; i++) {
        const mpd_pgo_record *record = &self->records[i];
        for (size_t j = 0; j < record->site_counts[kind]; j++) {
            const mpd_pgo_site *site = &record->sites[kind][j];
            for (size_t k = 0; k < site->value_count; k++) {
                if (!visit(self, (mpd_pgo_value *)&site->values[k]))
                    return false;
            }
        }
    }
    return true;
}

static bool want_callee(target_resolver *self, mpd_pgo_value *value) {
    return mpd_map_at(&self->callees, value->value) != NULL;
}

static bool name_callee(target_resolver *self, mpd_pgo_value *value) {
    uint32_t row = mpd_map_get(&self->callees, value->value);
    value->value = row == MPD_NONE
                       ? 0
                       : mpd_pgo_load_function(self->layout, row * self->layout->record_size).guid;
    return true;
}

/* Few functions are called through a pointer, so only those enter the map. */
static bool resolve_callees(target_resolver *self) {
    const mpd_pgo_raw_layout *layout = self->layout;
    if (!each_value(self, MPD_PGO_CALL_TARGETS, want_callee))
        return false;
    const uint8_t *field = layout->records.data + layout->records.position + layout->address_at;
    size_t row_count = mpd_cursor_left(&layout->records) / layout->record_size;
    for (uint32_t row = 0; self->callees.count && row < row_count; row++) {
        uint64_t address = mpd_pgo_load_pointer(layout, field + row * layout->record_size);
        mpd_map_slot *slot = mpd_map_probe(&self->callees, address);
        if (address && slot->used && slot->value == MPD_NONE)
            slot->value = row;
    }
    return each_value(self, MPD_PGO_CALL_TARGETS, name_callee);
}

static bool sort_vtables(target_resolver *self) {
    const mpd_pgo_raw_layout *layout = self->layout;
    size_t count = mpd_cursor_left(&layout->vtables) / layout->vtable_size;
    const uint8_t *row = layout->vtables.data + layout->vtables.position;
    self->vtables = mpd_new_array(mpd_keyed_row, count);
    for (size_t i = 0; self->vtables && i < count; i++, row += layout->vtable_size) {
        uint64_t address = mpd_pgo_load_pointer(layout, row + 8);
        uint32_t size = (uint32_t)mpd_pgo_load_field(layout, row + 8 + layout->pointer_size, 4);
        if (address)
            self->vtables[self->vtable_count++] =
                (mpd_keyed_row){address, mpd_pgo_load_field(layout, row, 8), size};
    }
    return self->vtables && mpd_sort_keyed_rows(self->vtables, self->vtable_count);
}

/* An object points into its vtable, not at the start. */
static bool name_vtable(target_resolver *self, mpd_pgo_value *value) {
    if (!self->vtables && !sort_vtables(self))
        return false;
    size_t after;
    MPD_SEARCH(after, 0, self->vtable_count, self->vtables[after].high <= value->value);
    const mpd_keyed_row *vtable = after ? &self->vtables[after - 1] : NULL;
    value->value = vtable && value->value - vtable->high < vtable->index ? vtable->low : 0;
    return true;
}

mpd_status mpd_pgo_resolve_targets(mpd_pgo_listing *listing, size_t first,
                                   const mpd_pgo_raw_layout *layout, mpd_error *err) {
    target_resolver self = {.layout = layout,
                            .records = listing->records.items + first,
                            .record_count = listing->records.count - first};
    bool has_memory =
        resolve_callees(&self) && each_value(&self, MPD_PGO_VTABLE_TARGETS, name_vtable);
    mpd_map_free(&self.callees);
    free(self.vtables);
    return has_memory ? MPD_OK : mpd_out_of_memory(err);
}
