/* The parts of raw stacks that have no debug info. A stack starts in the runtime's allocator. */
#include "base/prefixes.h"
#include "format/bare_frames.h"
#include "reader/raw/dump_reader.h"
#include "reader/symbolize/libraries.h"

#include <stdio.h>

#define UNKNOWN_CODE "unloaded code"
#define STRING_MEMBER "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"

static mpd_gap_cause cause_of(const mpd_dump_reader *self, uint32_t segment,
                              const mpd_elf_file *file) {
    const mpd_loaded_module *module = &self->modules[segment];
    if (file->path && mpd_is_language_runtime(file->name))
        return MPD_GAP_SYSTEM;
    if (module->binary)
        return MPD_GAP_OBJECT_FILE;
    if (segment == 0 || module->was_given)
        return MPD_GAP_EXPECTED;
    if (file->path)
        return file->has_dwarf                     ? MPD_GAP_NOT_GIVEN
               : mpd_is_system_library(file->path) ? MPD_GAP_SYSTEM
                                                   : MPD_GAP_NO_DEBUG_INFO;
    if (module->may_be_runtime)
        return MPD_GAP_PERHAPS_RUNTIME;
    return *self->segments[segment].build_id ? MPD_GAP_NOT_FOUND : MPD_GAP_NO_BUILD_ID;
}

/* Code that the compiler and its runtimes add to a program, without debug info. */
static bool is_runtime_function(const mpd_named_address *named) {
    static const char *const prefixes[] = {"__",   "_GLOBAL_", "_ZNSt",         "_ZNKSt",
                                           "_ZSt", "_Zn",      "_ZN9__gnu_cxx", "_ZN11__sanitizer",
                                           NULL};
    const char *name = named->name;
    return named->is_interceptor ||
           (name && (mpd_starts_with_any(name, prefixes) || strcmp(name, "_start") == 0 ||
                     strstr(name, "memprof") || strstr(name, "__rust")));
}

/* Rust's compiler makes a `main` without debug info, which only calls the runtime. */
static bool is_rusts_main(const mpd_dump_reader *self, const char *name) {
    if (!name || strcmp(name, "main") != 0)
        return false;
    for (size_t i = 0; i < self->symbols.count; i++) {
        const mpd_symbol *symbol = &self->symbols.items[i];
        if (symbol->frame_count &&
            strstr(symbol->frames[symbol->frame_count - 1].function->name, "lang_start"))
            return true;
    }
    return false;
}

/* What messages call the module: its path, or else `name` and what it may be. */
static uint32_t gap_of(mpd_dump_reader *self, const mpd_elf_file *file, const char *name,
                       const char *suspects, mpd_gap_cause cause) {
    char described[sizeof self->err->message];
    if (file->path && cause != MPD_GAP_SYSTEM) {
        name = file->path;
    } else if (!file->path && suspects) {
        snprintf(described, sizeof described, "%.200s (perhaps %.250s)", name, suspects);
        name = described;
    }
    return mpd_gaps_module(&self->reading->gaps, name, cause);
}

/* The usual flags for std::string help only a program that still calls into the library for it. */
static mpd_status check_for_strings(mpd_dump_reader *self, const mpd_named_address *named,
                                    size_t count, bool *imports_strings) {
    static const char *const growers[] = {STRING_MEMBER "9_M_createE",
                                          STRING_MEMBER "9_M_mutateE",
                                          STRING_MEMBER "9_M_appendE",
                                          STRING_MEMBER "9_M_assignE",
                                          STRING_MEMBER "10_M_replaceE",
                                          STRING_MEMBER "7reserveE",
                                          STRING_MEMBER "14_M_replace_auxE",
                                          STRING_MEMBER "12_M_constructE",
                                          NULL};
    bool has_strings = false;
    for (size_t i = 0; i < count; i++)
        has_strings |= mpd_starts_with(named[i].name, STRING_MEMBER);
    const char *program = self->modules->path;
    return has_strings && program
               ? mpd_elf_imports_any(program, growers, imports_strings, self->err)
               : MPD_OK;
}

/* `rows` are the addresses of one segment, in order. */
static mpd_status name_segment(mpd_dump_reader *self, const mpd_keyed_row *rows, size_t count,
                               mpd_named_address *named) {
    uint32_t segment = (uint32_t)rows->high;
    mpd_gap_cause cause = MPD_GAP_UNLOADED;
    mpd_elf_file file = {0};
    const char *suspects = NULL;
    char unknown[32 + MPD_BUILD_ID_TEXT_SIZE] = UNKNOWN_CODE;
    for (size_t i = 0; i < count; i++)
        named[i] = (mpd_named_address){.address = rows[i].low};
    if (segment != MPD_NONE) {
        const mpd_loaded_module *module = &self->modules[segment];
        const char *id = self->segments[segment].build_id;
        MPD_TRY(
            mpd_symbolizer_name(self->reading->symbolizer, module, named, count, &file, self->err));
        cause = cause_of(self, segment, &file);
        suspects = segment ? module->suspects : NULL;
        snprintf(unknown, sizeof unknown, "%s %s%s", segment ? "library" : "program",
                 *id ? "" : "without a build id", id);
    }
    const char *name = file.path ? file.name : unknown;
    bool is_runtime = file.path && mpd_is_language_runtime(name), imports_strings = false;
    if (is_runtime)
        MPD_TRY(check_for_strings(self, named, count, &imports_strings));
    uint32_t gap = gap_of(self, &file, name, suspects, cause);
    name = mpd_builder_text(&self->reading->builder, name, strlen(name));
    MPD_TRY_ALLOC(name && gap != MPD_NONE, self->err);
    for (size_t i = 0; i < count; i++) {
        mpd_raw_address *at = &self->addresses.items[rows[i].index];
        at->gap = gap;
        at->is_runtime =
            is_runtime || is_runtime_function(&named[i]) || is_rusts_main(self, named[i].name);
        at->is_identified = cause == MPD_GAP_OBJECT_FILE ? named[i].name != NULL
                                                         : file.path || cause == MPD_GAP_NOT_FOUND;
        at->is_movable_string = imports_strings && mpd_starts_with(named[i].name, STRING_MEMBER);
        at->module = name;
        at->symbol = named[i].name ? named[i].name : "";
        self->main_lacks_frames |= strcmp(at->symbol, "main") == 0;
        self->reading->gaps.has_whole_stacks |= strcmp(at->symbol, "_start") == 0;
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
        mpd_module_gap *gap = &gaps->modules.items[caller->gap];
        gap->unattributed_bytes = mpd_add_saturating(gap->unattributed_bytes, row.bytes);
        if (caller->is_movable_string)
            gap->string_bytes = mpd_add_saturating(gap->string_bytes, row.bytes);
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
    return done && mpd_raw_note_missing_frames(self, worker);
}
