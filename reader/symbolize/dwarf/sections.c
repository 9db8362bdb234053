#include "reader/symbolize/dwarf/sections.h"

#include "base/arithmetic.h"
#include "format/limits.h"

#include <zlib.h>
#include <zstd.h>

enum {
    COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    GNU_HEADER_SIZE = 12
};

const char *const mpd_debug_section_names[MPD_DEBUG_SECTION_COUNT] = {
    ".debug_info",     ".debug_types",    ".debug_abbrev", ".debug_str",       ".debug_str_offsets",
    ".debug_line_str", ".debug_line",     ".debug_addr",   ".debug_ranges",    ".debug_rnglists",
    ".debug_cu_index", ".debug_tu_index", ".debug_sup",    ".gnu_debugaltlink"};

static mpd_debug_section section_named(const char *name, bool is_split) {
    if (*name != '.')
        return MPD_DEBUG_SECTION_COUNT;
    name += name[1] == 'z' ? 2 : 1;
    mpd_debug_section which = MPD_DEBUG_INFO;
    for (; which < MPD_DEBUG_SECTION_COUNT; which++) {
        const char *plain = mpd_debug_section_names[which] + 1;
        const char *ending = is_split && which < MPD_DEBUG_CU_INDEX ? ".dwo" : "";
        if (strncmp(name, plain, strlen(plain)) == 0 && strcmp(name + strlen(plain), ending) == 0)
            break;
    }
    return which;
}

/* libelf cannot unpack zstd before 0.189. */
static mpd_status unpack(mpd_debug_file *file, Elf_Scn *section, bool is_gnu_style, Elf_Data *data,
                         mpd_error *err) {
    GElf_Chdr header = {.ch_type = ELFCOMPRESS_ZLIB};
    const uint8_t *packed = data->d_buf;
    size_t skipped =
        is_gnu_style ? GNU_HEADER_SIZE : gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    bool is_whole = data->d_size >= skipped && (is_gnu_style || gelf_getchdr(section, &header));
    if (is_whole && is_gnu_style)
        header.ch_size = __builtin_bswap64(mpd_load(packed + 4, 8));
    if (!is_whole || header.ch_size > mpd_expansion_limit(data->d_size))
        return mpd_elf_failure(file->sections.path, "a compressed section's header is wrong", err);
    uint8_t *plain = mpd_arena_array(&file->storage, uint8_t, header.ch_size);
    MPD_TRY_ALLOC(plain, err);
    uLongf got = header.ch_size;
    if (header.ch_type == COMPRESSED_WITH_ZSTD) {
        got = ZSTD_decompress(plain, got, packed + skipped, data->d_size - skipped);
    } else {
        int result = uncompress(plain, &got, packed + skipped, data->d_size - skipped);
        MPD_TRY_ALLOC(result != Z_MEM_ERROR, err);
        got = result == Z_OK ? got : ~header.ch_size;
    }
    if (got != header.ch_size)
        return mpd_elf_failure(file->sections.path, "a compressed section is unreadable", err);
    *data = (Elf_Data){.d_buf = plain, .d_size = got};
    return MPD_OK;
}

/* A .dwo file has a section for each type unit, which a linker would join. */
static mpd_status take(mpd_debug_file *file, mpd_debug_section which, const Elf_Data *data,
                       size_t *room, mpd_error *err) {
    size_t known = file->sections.of[which].size;
    uint8_t *joined = known ? (uint8_t *)file->sections.of[which].data : data->d_buf;
    if (known && known + data->d_size > *room) {
        *room = 2 * (known + data->d_size);
        joined = mpd_arena_array(&file->storage, uint8_t, *room);
        MPD_TRY_ALLOC(joined, err);
        memcpy(joined, file->sections.of[which].data, known);
    }
    if (known)
        memcpy(joined + known, data->d_buf, data->d_size);
    file->sections.of[which].data = joined;
    file->sections.of[which].size += data->d_size;
    return MPD_OK;
}

mpd_status mpd_debug_file_open(mpd_debug_file *file, const char *path, bool is_split,
                               mpd_error *err) {
    *file = (mpd_debug_file){0};
    MPD_TRY(mpd_elf_open(path, &file->elf, err));
    file->sections.path = mpd_arena_copy(&file->storage, path, strlen(path));
    MPD_TRY_ALLOC(file->sections.path, err);
    GElf_Ehdr about;
    if (gelf_getehdr(file->elf, &about) && about.e_ident[EI_DATA] != ELFDATA2LSB)
        return mpd_fail(err, MPD_E_BINARY,
                        "%s: the debug info of a big-endian binary cannot be read", path);
    size_t room[MPD_DEBUG_SECTION_COUNT] = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *name = mpd_elf_section_name(file->elf, section, &header);
        if (!name)
            return mpd_elf_failure(path, "a section has no name", err);
        mpd_debug_section which = section_named(name, is_split);
        if (which == MPD_DEBUG_SECTION_COUNT || header.sh_type == SHT_NOBITS || !header.sh_size)
            continue;
        const Elf_Data *stored = elf_rawdata(section, NULL);
        if (!stored)
            return mpd_elf_failure(path, "a section cannot be read", err);
        Elf_Data data = *stored;
        if (name[1] == 'z' || (header.sh_flags & SHF_COMPRESSED))
            MPD_TRY(unpack(file, section, name[1] == 'z', &data, err));
        MPD_TRY(take(file, which, &data, &room[which], err));
    }
    return MPD_OK;
}

void mpd_debug_file_close(mpd_debug_file *file) {
    elf_end(file->elf);
    mpd_arena_free(&file->storage);
    *file = (mpd_debug_file){0};
}

mpd_cursor mpd_debug_cursor(const mpd_debug_sections *sections, mpd_debug_section which,
                            uint64_t offset) {
    const char *name = mpd_debug_section_names[which];
    size_t size = sections->of[which].size;
    mpd_cursor cursor =
        mpd_cursor_over(size ? (const void *)sections->of[which].data : "", size, name, NULL);
    mpd_cursor_seek(&cursor, offset, name);
    return cursor;
}

static mpd_status damage(const char *path, const char *section, uint64_t start, mpd_error *err) {
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: the debug info at offset 0x%" PRIx64
                    " of %s is damaged; " MPD_DAMAGED_BINARY_ADVICE,
                    path, start, section);
}

mpd_status mpd_debug_damage(const mpd_debug_sections *sections, mpd_debug_section which,
                            uint64_t start, mpd_error *err) {
    return damage(sections->path, mpd_debug_section_names[which], start, err);
}

mpd_status mpd_debug_check(const mpd_debug_sections *sections, const mpd_cursor *cursor,
                           uint64_t start, mpd_error *err) {
    if (cursor->status != MPD_OK && cursor->end == 0)
        return mpd_fail(err, MPD_E_BINARY,
                        "%s: its debug info lacks the section %s; give the binary as it was "
                        "before it was stripped",
                        sections->path, cursor->part);
    return cursor->status == MPD_OK ? MPD_OK : damage(sections->path, cursor->part, start, err);
}
