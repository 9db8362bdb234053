#include "reader/record/frames.h"

#include "base/path.h"
#include "format/bare_frames.h"

#include <limits.h>
#include <stdio.h>

/* These stand in for both the function and the file of code that has neither. */
#define NO_MODULE "[generated code]"
#define NO_STACK "[no stack]"

typedef struct namer {
    mpd_named_frames *out;
    const mpd_recording *dump;
    mpd_reading *reading;
    mpd_error *err;
    MPD_VEC(mpd_named_address) unnamed; /* the addresses of one module that have no debug info */
} namer;

static bool give_bare_frame(namer *self, mpd_symbol *symbol, const char *name, const char *path) {
    mpd_arena *storage = &self->out->storage;
    mpd_function *function = mpd_arena_array(storage, mpd_function, 1);
    mpd_symbol_frame *frame = mpd_arena_array(storage, mpd_symbol_frame, 1);
    name = mpd_arena_copy(storage, name, strlen(name));
    if (!function || !frame || !name)
        return false;
    *function = mpd_bare_function(name, path);
    *frame = (mpd_symbol_frame){.function = function, .file = path};
    *symbol = (mpd_symbol){.frames = frame, .frame_count = 1};
    return true;
}

static mpd_status name_the_rest(namer *self, const mpd_loaded_module *module, const char *path,
                                mpd_symbol *symbols, size_t count) {
    self->unnamed.count = 0;
    for (size_t i = 0; i < count; i++)
        MPD_TRY_ALLOC(
            symbols[i].frame_count ||
                mpd_vec_push(&self->unnamed, (mpd_named_address){.address = symbols[i].address}),
            self->err);
    mpd_elf_file file;
    if (self->unnamed.count && module->path)
        MPD_TRY(mpd_symbolizer_name(self->reading->symbolizer, module, self->unnamed.items,
                                    self->unnamed.count, &file, self->err));
    for (size_t i = 0, next = 0; next < self->unnamed.count; i++) {
        if (symbols[i].frame_count)
            continue;
        const char *name = self->unnamed.items[next++].name;
        char by_offset[NAME_MAX + sizeof "+0x0123456789abcdef"];
        if (!name)
            snprintf(by_offset, sizeof by_offset, "%.*s+0x%" PRIx64, NAME_MAX, mpd_base_name(path),
                     symbols[i].address);
        MPD_TRY_ALLOC(give_bare_frame(self, &symbols[i], name ? name : by_offset, path), self->err);
    }
    return MPD_OK;
}

/* The symbols are those of one module, by address. */
static mpd_status name_module(namer *self, const mpd_recorded_module *recorded, mpd_symbol *symbols,
                              size_t count) {
    mpd_reading *reading = self->reading;
    mpd_loaded_module module;
    MPD_TRY(mpd_symbolizer_resolve_recorded(reading->symbolizer, recorded->path, recorded->build_id,
                                            symbols, count, reading->is_only_input, &module,
                                            self->err));
    MPD_TRY_ALLOC(!module.binary || !*module.build_id ||
                      mpd_builder_build_id(&reading->builder, module.build_id),
                  self->err);
    return name_the_rest(self, &module, *recorded->path ? recorded->path : "[unknown]", symbols,
                         count);
}

static bool add_bare_symbol(namer *self, const char *name) {
    mpd_symbol symbol;
    return give_bare_frame(self, &symbol, name, name) && mpd_vec_push(&self->out->symbols, symbol);
}

/* `rows` are frames of the dump, by module and address. */
static mpd_status name_sorted(namer *self, const mpd_keyed_row *rows, size_t count) {
    const mpd_recording *dump = self->dump;
    mpd_named_frames *out = self->out;
    mpd_detail detail = dump->header.flags & MPD_REC_HISTOGRAMS ? MPD_WITH_LAYOUT : MPD_WITH_TYPE;
    size_t row = 0;
    while (row < count && rows[row].high != MPD_NONE) {
        size_t first = out->symbols.count;
        uint64_t module = rows[row].high;
        for (; row < count && rows[row].high == module; row++) {
            bool repeats = out->symbols.count > first && rows[row].low == rows[row - 1].low;
            MPD_TRY_ALLOC(repeats ||
                              mpd_vec_push(&out->symbols, (mpd_symbol){.address = rows[row].low}),
                          self->err);
            out->symbol_of_frame[rows[row].index] = (uint32_t)out->symbols.count - 1;
            if (dump->frames.items[rows[row].index].may_call_new)
                out->symbols.items[out->symbols.count - 1].detail = detail;
        }
        MPD_TRY(name_module(self, &dump->modules.items[module], out->symbols.items + first,
                            out->symbols.count - first));
    }
    /* The addresses of generated code differ from run to run, so they all get one frame. */
    MPD_TRY_ALLOC(row == count || add_bare_symbol(self, NO_MODULE), self->err);
    for (; row < count; row++)
        out->symbol_of_frame[rows[row].index] = (uint32_t)out->symbols.count - 1;
    MPD_TRY_ALLOC(!dump->has_empty_stack || add_bare_symbol(self, NO_STACK), self->err);
    return MPD_OK;
}

mpd_status mpd_name_frames(mpd_named_frames *out, const mpd_recording *dump, mpd_reading *reading,
                           mpd_error *err) {
    *out = (mpd_named_frames){.symbol_of_frame = mpd_new_array(uint32_t, dump->frames.count)};
    namer self = {.out = out, .dump = dump, .reading = reading, .err = err};
    mpd_keyed_row *rows = mpd_new_array(mpd_keyed_row, dump->frames.count);
    size_t count = 0;
    for (uint32_t i = 0; rows && i < dump->frames.count; i++) {
        const mpd_recorded_frame *frame = &dump->frames.items[i];
        if (frame->is_used)
            rows[count++] = (mpd_keyed_row){frame->module, frame->address, i};
    }
    mpd_status status = out->symbol_of_frame && rows && mpd_sort_keyed_rows(rows, count)
                            ? name_sorted(&self, rows, count)
                            : mpd_out_of_memory(err);
    free(rows);
    free(self.unnamed.items);
    return status;
}

void mpd_named_frames_free(mpd_named_frames *frames) {
    free(frames->symbols.items);
    free(frames->symbol_of_frame);
    mpd_arena_free(&frames->storage);
}
