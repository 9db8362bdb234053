#include "recorder/unwind/modules.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static size_t aligned(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static void read_build_id(mpd_rec_module *module, const ElfW(Phdr) * notes) {
    const size_t alignment = notes->p_align == 8 ? 8 : 4;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
    const char *start = (const char *)(module->bias + notes->p_vaddr);
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= notes->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(start + at);
        const size_t content = aligned(at + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            note->n_descsz <= MPD_REC_MAX_BUILD_ID && content + note->n_descsz <= notes->p_memsz &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            module->build_id_size = note->n_descsz;
            memcpy(module->build_id, start + content, note->n_descsz);
        }
        at = aligned(content + note->n_descsz, alignment);
    }
}

/* For a program with gaps between its segments, the loader reports only one segment. Returns
 * where the first segment's mapping ends, or 0. */
static uint64_t read_segments(mpd_rec_module *module, const struct dl_find_object *object) {
    const ElfW(Ehdr) *header = object->dlfo_map_start;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    if (!module->is_program) {
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
            header->e_phoff + header->e_phnum * sizeof *segments > (size_t)getpagesize())
            return 0;
        segments = (const void *)((const char *)header + header->e_phoff);
        count = header->e_phnum;
    }
    uint64_t first_end = 0;
    for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
        const uint64_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_NOTE) {
            read_build_id(module, segment);
        } else if (segment->p_type == PT_LOAD) {
            module->start = start < module->start ? start : module->start;
            module->end = end > module->end ? end : module->end;
            first_end = first_end ? first_end : aligned(end, (size_t)getpagesize());
        }
    }
    return first_end;
}

static bool read_link(const char *link, char path[PATH_MAX]) {
    const ssize_t size = readlink(link, path, PATH_MAX - 1);
    path[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* The loader has no name for the program, and a relative name may date from before a chdir. */
static const char *path_of(const char *name, const mpd_rec_module *module, uint64_t first_end,
                           char path[PATH_MAX]) {
    char link[64];
    if (*name == '/')
        return name;
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIx64 "-%" PRIx64,
             module->start & -(uint64_t)getpagesize(), first_end);
    /* Without AT_BASE, the loader was run as the program, and was given ours as an argument. */
    if ((!*name && getauxval(AT_BASE) && read_link("/proc/self/exe", path)) ||
        read_link(link, path))
        return path;
    name = *name ? name : program_invocation_name;
    const size_t size = strlen(name) + 1;
    if (*name == '/' || size + 2 > PATH_MAX || !getcwd(path, PATH_MAX - size - 1))
        return name;
    memcpy(stpcpy(path + strlen(path), "/"), name, size);
    return path;
}

static bool is_same(const mpd_rec_module *row, const mpd_rec_module *module, const char *path) {
    return row->bias == module->bias && row->end == module->end && module->build_id_size &&
           memcmp(row->build_id, module->build_id, sizeof row->build_id) == 0 &&
           strcmp((const char *)(row + 1), path) == 0;
}

uint32_t mpd_modules_row(mpd_modules *modules, mpd_dump_file *dump,
                         const struct dl_find_object *object) {
    const struct link_map *handle = object->dlfo_link_map;
    const uint32_t count = modules->count;
    for (uint32_t i = 0; i < count; i++) {
        if (modules->known[i].handle == handle)
            return modules->known[i].row;
    }
    mpd_rec_module module = {.bias = handle->l_addr,
                             .start = (uintptr_t)object->dlfo_map_start,
                             .end = (uintptr_t)object->dlfo_map_end,
                             .is_program = !*handle->l_name};
    const uint64_t first_end = read_segments(&module, object);
    const char *path = path_of(handle->l_name, &module, first_end, modules->path);
    mpd_known_module *known = count < MPD_MAX_MODULES ? &modules->known[count] : NULL;
    for (mpd_known_module *old = modules->known; old < modules->known + count; old++) {
        if (!old->handle && is_same(mpd_dump_row(dump, old->row), &module, path)) {
            old->handle = handle;
            return old->row;
        }
        if (!old->handle && !known)
            known = old;
    }
    uint32_t reference;
    const size_t path_size = strlen(path) + 1;
    mpd_rec_module *row =
        known ? mpd_dump_begin_row(dump, MPD_REC_MODULE, sizeof *row + path_size, &reference)
              : NULL;
    if (!row)
        return 0;
    module.row = row->row;
    *row = module;
    memcpy(row + 1, path, path_size);
    mpd_dump_end_row(dump);
    known->row = reference;
    known->handle = handle;
    modules->count += count < MPD_MAX_MODULES;
    return reference;
}

uint32_t mpd_modules_unload(mpd_modules *modules, const void *block) {
    for (uint32_t i = 0; i < modules->count; i++) {
        if (modules->known[i].handle == block) {
            modules->known[i].handle = NULL;
            return modules->known[i].row;
        }
    }
    return 0;
}
