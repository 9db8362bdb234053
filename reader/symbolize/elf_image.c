#include "reader/symbolize/elf_image.h"

#include "base/arithmetic.h"
#include "base/cursor.h"
#include "base/vec.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

mpd_status mpd_elf_failure(const char *path, const char *cause, mpd_error *err) {
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: the ELF file is damaged: %s; " MPD_DAMAGED_BINARY_ADVICE, path, cause);
}

static bool starts_as_elf(const uint8_t *ident) {
    return memcmp(ident, ELFMAG, SELFMAG) == 0 &&
           (ident[EI_CLASS] == ELFCLASS32 || ident[EI_CLASS] == ELFCLASS64) &&
           (ident[EI_DATA] == ELFDATA2LSB || ident[EI_DATA] == ELFDATA2MSB);
}

static mpd_status map_file(const char *path, int descriptor, mpd_elf *elf, mpd_error *err) {
    struct stat about;
    if (descriptor < 0 || fstat(descriptor, &about) != 0)
        return mpd_fail_errno(err, "%s: cannot open", path);
    uint8_t ident[EI_NIDENT] = {0};
    bool may_be_elf = S_ISREG(about.st_mode) && (size_t)about.st_size >= sizeof(Elf64_Ehdr);
    if (may_be_elf && pread(descriptor, ident, sizeof ident, 0) < 0)
        return mpd_fail_errno(err, "%s: cannot read", path);
    if (!starts_as_elf(ident))
        return mpd_fail(err, MPD_E_BINARY,
                        "%s: not an ELF file; name the executable or shared library that ran",
                        path);
    void *data = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return mpd_fail_errno(err, "%s: cannot read", path);
    *elf = (mpd_elf){.data = data,
                     .size = (size_t)about.st_size,
                     .is_64_bit = ident[EI_CLASS] == ELFCLASS64,
                     .is_big_endian = ident[EI_DATA] == ELFDATA2MSB};
    return MPD_OK;
}

static mpd_elf_section read_section(const mpd_elf *elf, const uint8_t *header) {
    mpd_elf_section section = {.name = "",
                               .size = MPD_ELF_FIELD(elf, header, Shdr, sh_size),
                               .flags = MPD_ELF_FIELD(elf, header, Shdr, sh_flags),
                               .address = MPD_ELF_FIELD(elf, header, Shdr, sh_addr),
                               .alignment = MPD_ELF_FIELD(elf, header, Shdr, sh_addralign),
                               .type = (uint32_t)MPD_ELF_FIELD(elf, header, Shdr, sh_type),
                               .link = (uint32_t)MPD_ELF_FIELD(elf, header, Shdr, sh_link)};
    if (section.type != SHT_NOBITS)
        section.data =
            mpd_elf_bytes(elf, MPD_ELF_FIELD(elf, header, Shdr, sh_offset), section.size);
    return section;
}

static mpd_status read_sections(const char *path, mpd_elf *elf, mpd_error *err) {
    uint64_t offset = MPD_ELF_FIELD(elf, elf->data, Ehdr, e_shoff);
    uint64_t count = MPD_ELF_FIELD(elf, elf->data, Ehdr, e_shnum);
    uint64_t names = MPD_ELF_FIELD(elf, elf->data, Ehdr, e_shstrndx);
    size_t each = MPD_ELF_SIZE(elf, Shdr);
    if (!offset)
        return MPD_OK;
    /* Numbers that do not fit in the file's header stand in that of the first section. */
    const uint8_t *headers = mpd_elf_bytes(elf, offset, each);
    count = headers && !count ? MPD_ELF_FIELD(elf, headers, Shdr, sh_size) : count;
    names = headers && names == SHN_XINDEX ? MPD_ELF_FIELD(elf, headers, Shdr, sh_link) : names;
    if (!headers || !count || !mpd_elf_bytes(elf, offset, mpd_multiply_saturating(count, each)))
        return mpd_elf_failure(path, "its section headers are cut off", err);
    elf->sections = mpd_new_array(mpd_elf_section, count);
    MPD_TRY_ALLOC(elf->sections, err);
    elf->section_count = count;
    for (size_t i = 0; i < count; i++)
        elf->sections[i] = read_section(elf, headers + i * each);
    for (size_t i = 1; i < count; i++) {
        elf->sections[i].name =
            mpd_elf_string(elf, names, MPD_ELF_FIELD(elf, headers + i * each, Shdr, sh_name));
        if (!elf->sections[i].name)
            return mpd_elf_failure(path, "a section has no name", err);
    }
    return MPD_OK;
}

mpd_status mpd_elf_open(const char *path, mpd_elf *elf, mpd_error *err) {
    *elf = (mpd_elf){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    mpd_status status = map_file(path, descriptor, elf, err);
    if (descriptor >= 0)
        close(descriptor);
    MPD_TRY(status);
    MPD_TRY(read_sections(path, elf, err));
    size_t count = MPD_ELF_FIELD(elf, elf->data, Ehdr, e_phnum);
    elf->segments = mpd_elf_bytes(elf, MPD_ELF_FIELD(elf, elf->data, Ehdr, e_phoff),
                                  count * MPD_ELF_SIZE(elf, Phdr));
    if (count && !elf->segments)
        return mpd_elf_failure(path, "its program headers are cut off", err);
    elf->segment_count = count;
    return MPD_OK;
}

void mpd_elf_close(mpd_elf *elf) {
    if (elf->data)
        munmap((void *)elf->data, elf->size);
    free(elf->sections);
    *elf = (mpd_elf){0};
}

const char *mpd_elf_string(const mpd_elf *elf, uint64_t section, uint64_t offset) {
    const mpd_elf_section *table = section < elf->section_count ? &elf->sections[section] : NULL;
    if (!table || table->type != SHT_STRTAB || !table->data)
        return NULL;
    return mpd_string_in_table(table->data, table->size, offset);
}

static void find_build_id(const mpd_elf *elf, const uint8_t *notes, uint64_t size,
                          uint64_t alignment, const void **id, size_t *id_size) {
    mpd_cursor in = mpd_cursor_over(notes, notes ? size : 0, "a note", NULL);
    size_t mask = alignment == 8 ? 7 : 3;
    while (!*id && mpd_cursor_left(&in) >= sizeof(Elf64_Nhdr)) {
        const uint8_t *header = mpd_cursor_bytes(&in, sizeof(Elf64_Nhdr));
        uint64_t name_size = MPD_ELF_FIELD_OF(elf, header, Elf64_Nhdr, n_namesz);
        uint64_t content_size = MPD_ELF_FIELD_OF(elf, header, Elf64_Nhdr, n_descsz);
        const uint8_t *name = mpd_cursor_bytes(&in, name_size);
        mpd_cursor_bytes(&in, -in.position & mask);
        const uint8_t *content = mpd_cursor_bytes(&in, content_size);
        mpd_cursor_bytes(&in, -in.position & mask);
        if (name && content &&
            MPD_ELF_FIELD_OF(elf, header, Elf64_Nhdr, n_type) == NT_GNU_BUILD_ID &&
            name_size == sizeof ELF_NOTE_GNU && memcmp(name, ELF_NOTE_GNU, name_size) == 0) {
            *id = content;
            *id_size = content_size;
        }
    }
}

/* A file of debug info keeps its notes in sections, and a wholly stripped one only in segments. */
void mpd_elf_build_id(const mpd_elf *elf, const void **id, size_t *size) {
    *id = NULL;
    *size = 0;
    for (size_t i = 0; i < elf->section_count; i++) {
        const mpd_elf_section *section = &elf->sections[i];
        if (section->type == SHT_NOTE)
            find_build_id(elf, section->data, section->size, section->alignment, id, size);
    }
    for (size_t i = 0; !elf->section_count && i < elf->segment_count; i++) {
        const uint8_t *header = elf->segments + i * MPD_ELF_SIZE(elf, Phdr);
        uint64_t length = MPD_ELF_FIELD(elf, header, Phdr, p_filesz);
        if (MPD_ELF_FIELD(elf, header, Phdr, p_type) == PT_NOTE)
            find_build_id(elf,
                          mpd_elf_bytes(elf, MPD_ELF_FIELD(elf, header, Phdr, p_offset), length),
                          length, MPD_ELF_FIELD(elf, header, Phdr, p_align), id, size);
    }
}
