/* From a skeleton to its unit in a package or a .dwo file. */
#include "reader/symbolize/unit_reader.h"

typedef struct wanted_unit {
    mpd_split_part *part;
    uint64_t id;
    mpd_die root;
    mpd_error *fault;
    mpd_error damage; /* of a file that stood in a likely place */
} wanted_unit;

static uint64_t id_of(const mpd_die *root) {
    uint64_t id = 0;
    return mpd_die_value(root, DW_AT_GNU_dwo_id, &id) ? id : root->unit->id;
}

static bool find_root(wanted_unit *wanted) {
    const mpd_dwarf *handle = &wanted->part->handle;
    for (size_t i = 0; i < handle->info_unit_count; i++) {
        mpd_dwarf_unit *unit = &handle->units.items[i];
        wanted->root = unit->type_offset ? (mpd_die){0} : mpd_die_root(unit);
        if (wanted->root.start && id_of(&wanted->root) == wanted->id)
            return true;
    }
    return false;
}

/* A damaged file is no fault of the reader's, as the right one may stand elsewhere. */
static mpd_status consider_file(void *user, const char *path, mpd_error *err) {
    wanted_unit *wanted = user;
    mpd_split_part *part = wanted->part;
    mpd_status status = mpd_debug_file_open(&part->file, path, true, 1, err);
    part->sections = part->file.sections;
    if (status == MPD_OK && mpd_dwarf_open(&part->handle, &part->sections, err) == MPD_OK &&
        find_root(wanted)) {
        part->handle.fault = wanted->fault;
        return MPD_OK;
    }
    if (err->status == MPD_E_BINARY && !wanted->damage.status)
        wanted->damage = *err;
    mpd_dwarf_close(&part->handle);
    mpd_debug_file_close(&part->file);
    return MPD_E_NOT_FOUND;
}

/* Finds the unit's part, and opens it if it is new and a package has it. */
static mpd_status take_part(mpd_unit_reader *reader, mpd_debug_section index, wanted_unit *wanted) {
    uint32_t *row = mpd_map_at(&reader->part_by_id, wanted->id);
    MPD_TRY_ALLOC(row, reader->err);
    if (*row != MPD_NONE) {
        wanted->part = reader->parts.items[*row];
        return MPD_OK;
    }
    mpd_split_part *part = wanted->part = mpd_arena_array(&reader->storage, mpd_split_part, 1);
    MPD_TRY_ALLOC(part && mpd_vec_push(&reader->parts, part), reader->err);
    *part = (mpd_split_part){0};
    *row = (uint32_t)reader->parts.count - 1;
    MPD_TRY(mpd_companions_find_packaged(&reader->info->companions, index, wanted->id,
                                         &part->sections, reader->err));
    if (part->sections.path)
        mpd_dwarf_open(&part->handle, &part->sections, &reader->fault);
    return mpd_unit_outcome(reader, MPD_OK);
}

mpd_status mpd_unit_enter_split(mpd_unit_reader *reader, mpd_die *root,
                                const mpd_split_part **part) {
    *part = NULL;
    const char *name = mpd_die_text(root, DW_AT_dwo_name);
    if (!name && !(name = mpd_die_text(root, DW_AT_GNU_dwo_name)))
        return MPD_OK;
    wanted_unit wanted = {.id = id_of(root), .fault = &reader->fault};
    MPD_TRY(take_part(reader, MPD_DEBUG_CU_INDEX, &wanted));
    mpd_status status = find_root(&wanted) ? MPD_OK : MPD_E_NOT_FOUND;
    if (status != MPD_OK && !wanted.part->handle.sections)
        status =
            mpd_companions_search(&reader->info->companions, mpd_die_text(root, DW_AT_comp_dir),
                                  name, consider_file, &wanted, reader->err);
    if (status == MPD_E_NOT_FOUND && wanted.damage.status)
        return mpd_error_forward(reader->err, &wanted.damage);
    if (status == MPD_E_NOT_FOUND)
        return mpd_fail(reader->err, MPD_E_BINARY,
                        "%s: its split debug info %s is missing or from another build; put that "
                        "file or a .dwp package beside the binary, or give its folder as a binary "
                        "directory",
                        reader->info->program.sections.path, name);
    MPD_TRY(status);
    *root = wanted.root;
    *part = wanted.part;
    return MPD_OK;
}

mpd_status mpd_unit_packaged_type(mpd_unit_reader *reader, uint64_t signature, mpd_die *type) {
    wanted_unit wanted = {.id = signature};
    *type = (mpd_die){0};
    MPD_TRY(take_part(reader, MPD_DEBUG_TU_INDEX, &wanted));
    mpd_dwarf_unit *unit = mpd_dwarf_type_unit(&wanted.part->handle, signature);
    if (unit)
        *type = mpd_die_in_unit(unit, unit->type_offset);
    return MPD_OK;
}
