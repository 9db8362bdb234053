#include "reader/symbolize/elf_file.h"

#include "base/path.h"

#include <limits.h>

static mpd_status read_dynamic(const mpd_elf *elf, const mpd_elf_section *section,
                               mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    size_t each = MPD_ELF_SIZE(elf, Dyn), count = section->data ? section->size / each : 0;
    file->needed_count = 0;
    file->needed = mpd_arena_array(storage, const char *, count);
    MPD_TRY_ALLOC(file->needed, err);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = section->data + i * each;
        uint64_t tag = MPD_ELF_FIELD(elf, entry, Dyn, d_tag);
        const char **slot = tag == DT_NEEDED   ? &file->needed[file->needed_count]
                            : tag == DT_SONAME ? &file->name
                            : tag == DT_RUNPATH || tag == DT_RPATH ? &file->run_path
                                                                   : NULL;
        const char *text =
            slot ? mpd_elf_string(elf, section->link, MPD_ELF_FIELD(elf, entry, Dyn, d_un)) : NULL;
        if (!text || strnlen(text, PATH_MAX) == PATH_MAX)
            continue;
        *slot = mpd_arena_copy(storage, text, strlen(text));
        MPD_TRY_ALLOC(*slot, err);
        file->needed_count += tag == DT_NEEDED;
    }
    return MPD_OK;
}

static mpd_status read_section(const mpd_elf *elf, const mpd_elf_section *section,
                               mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    const char *name = section->name, *text = (const char *)section->data;
    file->has_dwarf |= section->type != SHT_NOBITS &&
                       (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0);
    if (text && !file->debug_link && strcmp(name, ".gnu_debuglink") == 0) {
        file->debug_link = mpd_arena_copy(storage, text, strnlen(text, section->size));
        MPD_TRY_ALLOC(file->debug_link, err);
    }
    return section->type == SHT_DYNAMIC && !file->needed
               ? read_dynamic(elf, section, storage, file, err)
               : MPD_OK;
}

static mpd_status read_segments(const mpd_elf *elf, mpd_arena *storage, mpd_elf_file *file,
                                mpd_error *err) {
    mpd_code_segment *segments = mpd_arena_array(storage, mpd_code_segment, elf->segment_count);
    MPD_TRY_ALLOC(segments, err);
    file->segments = segments;
    for (size_t i = 0; i < elf->segment_count; i++) {
        const uint8_t *header = elf->segments + i * MPD_ELF_SIZE(elf, Phdr);
        uint64_t type = MPD_ELF_FIELD(elf, header, Phdr, p_type);
        file->is_program |= type == PT_INTERP;
        if (type == PT_LOAD && (MPD_ELF_FIELD(elf, header, Phdr, p_flags) & PF_X))
            segments[file->segment_count++] =
                (mpd_code_segment){MPD_ELF_FIELD(elf, header, Phdr, p_vaddr),
                                   MPD_ELF_FIELD(elf, header, Phdr, p_offset),
                                   MPD_ELF_FIELD(elf, header, Phdr, p_memsz)};
    }
    return MPD_OK;
}

static mpd_status describe(const mpd_elf *elf, mpd_arena *storage, mpd_elf_file *file,
                           mpd_error *err) {
    file->is_program = MPD_ELF_FIELD(elf, elf->data, Ehdr, e_type) == ET_EXEC;
    for (size_t i = 0; i < elf->section_count; i++)
        MPD_TRY(read_section(elf, &elf->sections[i], storage, file, err));
    MPD_TRY(read_segments(elf, storage, file, err));
    const void *id = NULL;
    size_t id_size = 0;
    mpd_elf_build_id(elf, &id, &id_size);
    mpd_build_id_text(file->build_id, id, id_size);
    file->path = mpd_arena_copy(storage, file->path, strlen(file->path));
    MPD_TRY_ALLOC(file->path, err);
    if (!file->name || !*file->name)
        file->name = mpd_base_name(file->path);
    return MPD_OK;
}

mpd_status mpd_elf_inspect(const char *path, mpd_arena *storage, mpd_elf_file *out,
                           mpd_error *err) {
    mpd_elf elf;
    *out = (mpd_elf_file){.path = path};
    mpd_status status = mpd_elf_open(path, &elf, err);
    if (status == MPD_OK)
        status = describe(&elf, storage, out, err);
    mpd_elf_close(&elf);
    return status;
}
