#include "reader/symbolize/elf_file.h"

#include "base/arithmetic.h"
#include "base/path.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* libelf's error numbers are private. Asking for one clears it. */
static bool libelf_ran_out_of_memory(void) {
    int number = elf_errno();
    return number && strcmp(elf_errmsg(number), "out of memory") == 0;
}

mpd_status mpd_elf_failure(const char *path, const char *cause, mpd_error *err) {
    MPD_TRY_ALLOC(!libelf_ran_out_of_memory(), err);
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: the ELF file is damaged: %s; " MPD_DAMAGED_BINARY_ADVICE, path, cause);
}

/* The first look at a section header loads them all, and gelf_getshdr would hide why that failed.
 */
static bool load_section_headers(Elf *elf) {
    Elf_Scn *first = elf_getscn(elf, 0);
    bool is_loaded = gelf_getclass(elf) == ELFCLASS32 ? elf32_getshdr(first) != NULL
                                                      : elf64_getshdr(first) != NULL;
    return is_loaded || !libelf_ran_out_of_memory();
}

static mpd_status map_file(const char *path, int descriptor, Elf **elf, mpd_error *err) {
    struct stat about;
    if (descriptor < 0 || fstat(descriptor, &about) != 0)
        return mpd_fail_errno(err, "%s: cannot open", path);
    elf_version(EV_CURRENT);
    if (S_ISREG(about.st_mode))
        *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (*elf && elf_kind(*elf) == ELF_K_ELF && elf_cntl(*elf, ELF_C_FDREAD) == 0)
        return load_section_headers(*elf) ? MPD_OK : mpd_out_of_memory(err);
    MPD_TRY_ALLOC(!libelf_ran_out_of_memory(), err);
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: not an ELF file; name the executable or shared library that ran", path);
}

mpd_status mpd_elf_open(const char *path, Elf **elf, mpd_error *err) {
    *elf = NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    mpd_status status = map_file(path, descriptor, elf, err);
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

const char *mpd_elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0 || !gelf_getshdr(section, header))
        return NULL;
    return elf_strptr(elf, names, header->sh_name);
}

static void find_build_id(Elf_Data *notes, const void **id, size_t *size) {
    GElf_Nhdr note;
    size_t name, content;
    for (size_t next = 0; !*id && (next = gelf_getnote(notes, next, &note, &name, &content));) {
        const char *bytes = notes->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            *id = bytes + content;
            *size = note.n_descsz;
        }
    }
}

/* A file of debug info keeps its notes in sections, and a wholly stripped one only in segments. */
mpd_status mpd_elf_build_id(const char *path, Elf *elf, const void **id, size_t *size,
                            mpd_error *err) {
    *id = NULL;
    *size = 0;
    for (Elf_Scn *section = NULL; !*id && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
            continue;
        Elf_Data *notes = elf_getdata(section, NULL);
        if (!notes)
            return mpd_elf_failure(path, "its notes cannot be read", err);
        find_build_id(notes, id, size);
    }
    GElf_Phdr segment;
    for (int i = 0; !*id && !elf_nextscn(elf, NULL) && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_NOTE)
            continue;
        Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz,
                                               segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
        if (!notes)
            return mpd_elf_failure(path, "its notes cannot be read", err);
        find_build_id(notes, id, size);
    }
    return MPD_OK;
}

static mpd_status read_debug_link(Elf_Scn *section, mpd_arena *storage, mpd_elf_file *file,
                                  mpd_error *err) {
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf)
        return mpd_elf_failure(file->path, "its debug link cannot be read", err);
    file->debug_link = mpd_arena_copy(storage, data->d_buf, strnlen(data->d_buf, data->d_size));
    MPD_TRY_ALLOC(file->debug_link, err);
    return MPD_OK;
}

static mpd_status read_dynamic(Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
                               mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    Elf_Data *data = elf_getdata(section, NULL);
    size_t count = data ? data->d_size / sizeof(Elf32_Dyn) : 0;
    file->needed_count = 0;
    file->needed = mpd_arena_array(storage, const char *, count);
    MPD_TRY_ALLOC(file->needed, err);
    GElf_Dyn entry;
    for (size_t i = 0; i < count && gelf_getdyn(data, (int)i, &entry); i++) {
        const char **slot = entry.d_tag == DT_NEEDED   ? &file->needed[file->needed_count]
                            : entry.d_tag == DT_SONAME ? &file->name
                            : entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH ? &file->run_path
                                                                                   : NULL;
        const char *text = slot ? elf_strptr(elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (!text || strlen(text) >= PATH_MAX)
            continue;
        *slot = mpd_arena_copy(storage, text, strlen(text));
        MPD_TRY_ALLOC(*slot, err);
        file->needed_count += entry.d_tag == DT_NEEDED;
    }
    return MPD_OK;
}

static mpd_status read_sections(Elf *elf, mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(elf, &header) || elf_getshdrnum(elf, &count) != 0 ||
        (header.e_shoff && !count))
        return mpd_elf_failure(file->path, "its section headers are cut off", err);
    file->is_program = header.e_type == ET_EXEC;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr about;
        const char *name = mpd_elf_section_name(elf, section, &about);
        if (!name)
            return mpd_elf_failure(file->path, "a section has no name", err);
        file->has_dwarf |= about.sh_type != SHT_NOBITS &&
                           (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0);
        if (about.sh_type == SHT_PROGBITS && about.sh_size && strcmp(name, ".gnu_debuglink") == 0)
            MPD_TRY(read_debug_link(section, storage, file, err));
        if (about.sh_type == SHT_DYNAMIC)
            MPD_TRY(read_dynamic(elf, section, &about, storage, file, err));
    }
    return MPD_OK;
}

static mpd_status read_segments(Elf *elf, mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    size_t count;
    if (elf_getphdrnum(elf, &count) != 0 || count > UINT16_MAX)
        return mpd_elf_failure(file->path, "its program headers are cut off", err);
    mpd_code_segment *segments = mpd_arena_array(storage, mpd_code_segment, count);
    MPD_TRY_ALLOC(segments, err);
    file->segments = segments;
    for (int i = 0; i < (int)count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(elf, i, &header))
            return mpd_elf_failure(file->path, "a program header cannot be read", err);
        file->is_program |= header.p_type == PT_INTERP;
        if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
            segments[file->segment_count++] =
                (mpd_code_segment){header.p_vaddr, header.p_offset, header.p_memsz};
    }
    return MPD_OK;
}

static mpd_status describe(Elf *elf, mpd_arena *storage, mpd_elf_file *file, mpd_error *err) {
    MPD_TRY(read_sections(elf, storage, file, err));
    MPD_TRY(read_segments(elf, storage, file, err));
    const void *id = NULL;
    size_t id_size = 0;
    MPD_TRY(mpd_elf_build_id(file->path, elf, &id, &id_size, err));
    mpd_build_id_text(file->build_id, id, id_size);
    file->path = mpd_arena_copy(storage, file->path, strlen(file->path));
    MPD_TRY_ALLOC(file->path && !libelf_ran_out_of_memory(), err);
    if (!file->name || !*file->name)
        file->name = mpd_base_name(file->path);
    return MPD_OK;
}

mpd_status mpd_elf_inspect(const char *path, mpd_arena *storage, mpd_elf_file *out,
                           mpd_error *err) {
    Elf *elf = NULL;
    *out = (mpd_elf_file){.path = path};
    mpd_status status = mpd_elf_open(path, &elf, err);
    if (status == MPD_OK)
        status = describe(elf, storage, out, err);
    elf_end(elf);
    return status;
}
