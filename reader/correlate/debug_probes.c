#include "reader/correlate/debug_probes.h"

#define COUNTERS_PREFIX "__profc_"

typedef struct walker {
    mpd_probe_walk *walk;
    mpd_unit_reader reader;
    mpd_dies parents;
    mpd_buffer path;

    /* Of the unit at hand, or of its skeleton. */
    mpd_dwarf_unit *unit;
    mpd_addressing addressing;
} walker;

/* 0 if the variable has none, as when the linker has discarded it. */
static mpd_status read_address(walker *self, const mpd_die *variable, uint64_t *address) {
    mpd_value location = mpd_die_stored(variable, DW_AT_location);
    *address = 0;
    if (location.meaning != MPD_VALUE_BLOCK)
        return MPD_OK;
    mpd_cursor steps = mpd_cursor_over(location.bytes, location.number, "", NULL);
    uint64_t step = mpd_cursor_uint(&steps, 1);
    if (step == DW_OP_addr)
        *address = mpd_cursor_uint(&steps, self->addressing.address_size);
    else if (step == DW_OP_addrx || step == DW_OP_GNU_addr_index)
        MPD_TRY(mpd_indexed_address(&self->addressing, mpd_read_leb(&steps, false), address,
                                    self->reader.err));
    if (mpd_cursor_left(&steps) && mpd_cursor_uint(&steps, 1) == DW_OP_plus_uconst)
        *address += mpd_read_leb(&steps, false); /* into variables that were merged */
    if (mpd_cursor_finish(&steps) != MPD_OK)
        *address = 0;
    return MPD_OK;
}

/* False if one is missing. */
static bool read_annotations(const mpd_die *variable, mpd_pgo_probe *probe) {
    enum {
        MOST_ANNOTATIONS = 16 /* which bounds the work on nested variables */
    };
    bool has_hash = false;
    mpd_die note = mpd_die_child(variable);
    for (int i = 0; i < MOST_ANNOTATIONS && note.start && !mpd_die_has_children(&note); i++) {
        const char *key =
            mpd_die_tag(&note) == DW_TAG_LLVM_annotation ? mpd_die_text(&note, DW_AT_name) : NULL;
        if (key && strcmp(key, "Function Name") == 0)
            probe->name = mpd_die_text(&note, DW_AT_const_value);
        else if (key && strcmp(key, "CFG Hash") == 0)
            has_hash = mpd_die_value(&note, DW_AT_const_value, &probe->hash);
        else if (key && strcmp(key, "Num Counters") == 0)
            probe->counter_count = mpd_die_number(&note, DW_AT_const_value);
        note = mpd_die_sibling(&note);
    }
    return has_hash && probe->name &&
           strnlen(probe->name, MPD_MAX_NAME_SIZE + 1) - 1 < MPD_MAX_NAME_SIZE &&
           probe->counter_count && probe->counter_count <= UINT32_MAX;
}

/* As the compiler was given it. */
static mpd_status read_file(walker *self, mpd_die function, const char **path) {
    mpd_line_table *lines = NULL;
    if (!mpd_die_seek_attribute(&function, DW_AT_decl_file))
        return MPD_OK;
    bool is_split = function.unit->dwarf != &self->reader.program &&
                    function.unit->dwarf != &self->reader.common;
    MPD_TRY(mpd_unit_lines(&self->reader, is_split ? self->unit : function.unit, &lines));
    uint64_t number = mpd_die_number(&function, DW_AT_decl_file);
    if (!lines || number >= lines->files.count || !lines->files.items[number].name)
        return MPD_OK;
    const mpd_line_file *file = &lines->files.items[number];
    const char *directory = file->directory && file->directory < lines->directories.count
                                ? lines->directories.items[file->directory].name
                                : NULL;
    self->path.count = 0;
    if (directory && *file->name != '/')
        mpd_put_format(&self->path, "%s/", directory);
    mpd_put(&self->path, file->name, strlen(file->name) + 1);
    MPD_TRY_ALLOC(!self->path.failed, self->reader.err);
    *path = (const char *)self->path.items;
    return MPD_OK;
}

static mpd_status read_place(walker *self, mpd_die function, mpd_pgo_probe *probe) {
    probe->linkage_name = mpd_die_inherited_text(function, DW_AT_linkage_name);
    if (!probe->linkage_name)
        probe->linkage_name = mpd_die_inherited_text(function, DW_AT_name);
    MPD_TRY(read_file(self, function, &probe->file));
    if (mpd_die_seek_attribute(&function, DW_AT_decl_line))
        probe->line = mpd_die_number(&function, DW_AT_decl_line);
    return MPD_OK;
}

static mpd_status read_variable(walker *self, const mpd_die *variable, const mpd_die *function) {
    mpd_probe_walk *walk = self->walk;
    const char *name = mpd_die_text(variable, DW_AT_name);
    if (!name || strncmp(name, COUNTERS_PREFIX, strlen(COUNTERS_PREFIX)) != 0)
        return MPD_OK;
    uint64_t address = 0;
    MPD_TRY(read_address(self, variable, &address));
    mpd_pgo_probe probe = {.counter_offset = address - walk->counters_address};
    if (address == 0 || probe.counter_offset >= walk->counters_size)
        return MPD_OK;
    if (!read_annotations(variable, &probe)) {
        walk->incomplete++;
        return MPD_OK;
    }
    if (walk->wants_places)
        MPD_TRY(read_place(self, *function, &probe));
    MPD_TRY_ALLOC(walk->visit(walk->user, &probe), self->reader.err);
    return MPD_OK;
}

/* Passes each entry once, in the order of the file. */
static mpd_status walk_unit(walker *self, mpd_dwarf_unit *unit) {
    mpd_die root = mpd_die_root(unit);
    const mpd_split_part *part = NULL;
    self->unit = unit;
    MPD_TRY(mpd_die_addressing(&root, &self->addressing, self->reader.err));
    MPD_TRY(mpd_unit_enter_split(&self->reader, &root, &part));
    self->parents.count = 0;
    for (const uint8_t *place = root.start; place && place < root.unit->end;) {
        mpd_die die = mpd_die_at(root.unit, place);
        if (!die.start && self->parents.count <= 1)
            break;
        if (!die.start) {
            self->parents.count--;
            place++;
            continue;
        }
        if (mpd_die_tag(&die) == DW_TAG_variable && mpd_die_has_children(&die) &&
            self->parents.count)
            MPD_TRY(read_variable(self, &die, &self->parents.items[self->parents.count - 1]));
        if (mpd_die_has_children(&die))
            MPD_TRY_ALLOC(mpd_vec_push(&self->parents, die), self->reader.err);
        place = mpd_die_own_end(&die);
    }
    return MPD_OK;
}

mpd_status mpd_walk_opened_probes(mpd_probe_walk *walk, mpd_debug_info *info, mpd_error *err) {
    walker self = {.walk = walk, .reader = {.info = info, .err = err}};
    mpd_status status = mpd_unit_reader_open(&self.reader);
    for (size_t i = 0; status == MPD_OK && i < self.reader.program.info_unit_count; i++) {
        mpd_dwarf_unit *unit = &self.reader.program.units.items[i];
        if (!unit->type_offset)
            status = mpd_unit_outcome(&self.reader, walk_unit(&self, unit));
    }
    mpd_unit_reader_close(&self.reader);
    free(self.parents.items);
    free(self.path.items);
    return status;
}

mpd_status mpd_walk_probes(mpd_probe_walk *walk, const char *path, mpd_error *err) {
    mpd_debug_info info = {.companions = {.neighbours = {path, path},
                                          .directories = walk->directories,
                                          .directory_count = walk->directory_count,
                                          .lock = PTHREAD_MUTEX_INITIALIZER}};
    mpd_status status = mpd_debug_file_open(&info.program, path, false, 1, err);
    if (status == MPD_OK)
        status =
            mpd_companions_open_common(&info.companions, &info.program.sections, &info.common, err);
    if (status == MPD_OK)
        status = mpd_walk_opened_probes(walk, &info, err);
    mpd_companions_rest(&info.companions);
    mpd_debug_file_close(&info.program);
    mpd_debug_file_close(&info.common);
    pthread_mutex_destroy(&info.companions.lock);
    return status;
}
