#include "reader/symbolize/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <setjmp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    COMPRESSED_WITH_ZSTD = 2 /* ELFCOMPRESS_ZSTD, which older headers lack */
};

#define WHAT_TO_DO "copy the binary again, or rebuild it and make a new profile"

static mpd_status damaged(const char *path, const char *cause, mpd_error *err) {
    MPD_TRY_ALLOC(errno != ENOMEM, err);
    return mpd_fail(err, MPD_E_BINARY, "%s: the ELF file is damaged: %s; " WHAT_TO_DO, path, cause);
}

mpd_status mpd_dwarf_failure(const char *path, uint64_t unit_offset, mpd_error *err) {
    MPD_TRY_ALLOC(errno != ENOMEM, err);
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: the debug info at offset 0x%" PRIx64 " is damaged (%s); " WHAT_TO_DO, path,
                    unit_offset, dwarf_errmsg(-1));
}

/* The mapping is private and writable, so that headers can be changed in memory. */
static mpd_status begin_elf(const char *path, Elf **elf, int *descriptor, mpd_error *err) {
    struct stat about;
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0 || fstat(*descriptor, &about) != 0)
        return mpd_fail_errno(err, "%s: cannot open", path);
    errno = 0;
    elf_version(EV_CURRENT);
    *elf = S_ISREG(about.st_mode) ? elf_begin(*descriptor, ELF_C_READ_MMAP_PRIVATE, NULL) : NULL;
    MPD_TRY_ALLOC(*elf || errno != ENOMEM, err);
    if (!*elf || elf_kind(*elf) != ELF_K_ELF)
        return mpd_fail(err, MPD_E_BINARY,
                        "%s: not an ELF file; name the executable or shared library that ran",
                        path);
    return MPD_OK;
}

static const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0 || !gelf_getshdr(section, header))
        return NULL;
    return elf_strptr(elf, names, header->sh_name);
}

static mpd_status read_sections(Elf *elf, mpd_elf_file *file, mpd_error *err) {
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(elf, &header) || elf_getshdrnum(elf, &count) != 0 ||
        (header.e_shoff && !count))
        return damaged(file->path, "its section headers are cut off", err);
    file->is_program = header.e_type == ET_EXEC;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr about;
        const char *name = section_name(elf, section, &about);
        if (!name)
            return damaged(file->path, "a section has no name", err);
        file->has_dwarf |= about.sh_type != SHT_NOBITS &&
                           (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0);
    }
    return MPD_OK;
}

static mpd_status read_segments(Elf *elf, mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    size_t count;
    if (elf_getphdrnum(elf, &count) != 0 || count > UINT16_MAX)
        return damaged(file->path, "its program headers are cut off", err);
    mpd_code_segment *segments = mpd_arena_array(storage, mpd_code_segment, count);
    MPD_TRY_ALLOC(segments, err);
    file->segments = segments;
    for (int i = 0; i < (int)count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(elf, i, &header))
            return damaged(file->path, "a program header cannot be read", err);
        file->is_program |= header.p_type == PT_INTERP;
        if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
            segments[file->segment_count++] =
                (mpd_code_segment){header.p_vaddr, header.p_offset, header.p_memsz};
    }
    return MPD_OK;
}

static mpd_status describe(Elf *elf, mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    MPD_TRY(read_sections(elf, file, err));
    MPD_TRY(read_segments(elf, storage, file, err));
    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
    mpd_build_id_text(file->build_id, id, (size_t)MPD_MAX(id_size, 0));
    GElf_Word unused_checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &unused_checksum);
    file->debug_link = link ? mpd_arena_copy(storage, link, strlen(link)) : NULL;
    file->path = mpd_arena_copy(storage, file->path, strlen(file->path));
    MPD_TRY_ALLOC(file->path && (file->debug_link || !link) && errno != ENOMEM, err);
    return MPD_OK;
}

mpd_status mpd_elf_inspect(const char *path, mpd_arena *storage, mpd_elf_file *out,
                           mpd_error *err) {
    Elf *elf = NULL;
    int descriptor = -1;
    *out = (mpd_elf_file){.path = path};
    mpd_status status = begin_elf(path, &elf, &descriptor, err);
    if (status == MPD_OK)
        status = describe(elf, storage, out, err);
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

static mpd_status unpack_section(Elf *elf, Elf_Scn *section, const char *path,
                                 mpd_unpacked_sections *unpacked, mpd_error *err) {
    GElf_Chdr header;
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getchdr(section, &header) ||
        header.ch_size > mpd_expansion_limit(data->d_size))
        return damaged(path, "a compressed section's header is wrong", err);
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    const uint8_t *packed = (const uint8_t *)data->d_buf + header_size;
    size_t packed_size = data->d_size - header_size;
    mpd_unpacked_section plain = {elf_ndxscn(section), header.ch_size,
                                  mpd_arena_array(&unpacked->storage, uint8_t, header.ch_size)};
    MPD_TRY_ALLOC(plain.data && mpd_vec_push(&unpacked->sections, plain), err);
    uLongf got = plain.size;
    if (header.ch_type == COMPRESSED_WITH_ZSTD)
        got = ZSTD_decompress(plain.data, plain.size, packed, packed_size);
    else if (uncompress(plain.data, &got, packed, packed_size) != Z_OK)
        got = ~plain.size;
    return got == plain.size ? MPD_OK : damaged(path, "a compressed section is unreadable", err);
}

/* libdw would unpack zlib sections anew for each handle, and before 0.189 it cannot unpack zstd. */
static mpd_status unpack_sections(Elf *elf, const char *path, mpd_unpacked_sections *unpacked,
                                  mpd_error *err) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !unpacked->complete && (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED))
            MPD_TRY(unpack_section(elf, section, path, unpacked, err));
    }
    if (!unpacked->complete)
        unpacked->complete = true;
    for (size_t i = 0; i < unpacked->sections.count; i++) {
        const mpd_unpacked_section *plain = &unpacked->sections.items[i];
        Elf_Scn *section = elf_getscn(elf, plain->index);
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data || !gelf_getshdr(section, &header))
            return damaged(path, "a section cannot be read", err);
        header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
        data->d_buf = plain->data;
        data->d_size = plain->size;
        data->d_type = ELF_T_BYTE;
    }
    return MPD_OK;
}

static Elf_Data *find_line_tables(Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = section_name(elf, section, &header);
        if (name && strcmp(name, ".debug_line") == 0)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

/* libdw's handler takes no argument. This is set only for the length of one mpd_dwarf_guard. */
static _Thread_local jmp_buf *way_out;

__attribute__((noreturn)) static void leave_libdw(void) {
    longjmp(*way_out, 1);
}

void mpd_dwarf_catch_out_of_memory(Dwarf *dwarf) {
    dwarf_new_oom_handler(dwarf, leave_libdw);
}

mpd_status mpd_dwarf_guard(mpd_status (*work)(void *user), void *user, mpd_error *err) {
    jmp_buf here;
    if (setjmp(here))
        return mpd_out_of_memory(err);
    way_out = &here;
    errno = 0;
    mpd_status status = work(user);
    way_out = NULL;
    /* Many libdw calls report a failed allocation as an absent attribute. */
    MPD_TRY_ALLOC(errno != ENOMEM, err);
    return status;
}

mpd_status mpd_dwarf_open(mpd_dwarf_handle *handle, const char *path,
                          mpd_unpacked_sections *unpacked, mpd_error *err) {
    int descriptor = -1;
    mpd_status status = begin_elf(path, &handle->elf, &descriptor, err);
    if (status == MPD_OK)
        status = unpack_sections(handle->elf, path, unpacked, err);
    if (status == MPD_OK) {
        handle->line_tables = find_line_tables(handle->elf);
        handle->dwarf = dwarf_begin_elf(handle->elf, DWARF_C_READ, NULL);
        if (!handle->dwarf || elf_cntl(handle->elf, ELF_C_FDREAD) != 0)
            status = mpd_dwarf_failure(path, 0, err);
        else
            mpd_dwarf_catch_out_of_memory(handle->dwarf);
    }
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

void mpd_dwarf_close(mpd_dwarf_handle *handle) {
    dwarf_end(handle->dwarf);
    elf_end(handle->elf);
    *handle = (mpd_dwarf_handle){0};
}

void mpd_unpacked_sections_free(mpd_unpacked_sections *unpacked) {
    free(unpacked->sections.items);
    mpd_arena_free(&unpacked->storage);
    *unpacked = (mpd_unpacked_sections){0};
}
