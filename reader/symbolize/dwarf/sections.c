#include "reader/symbolize/dwarf/sections.h"

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/vec.h"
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

typedef struct packed_section {
    const uint8_t *packed;
    uint8_t *plain;
    size_t packed_size, size;
    bool is_zstd;
} packed_section;

/* The debug sections of a file, in its order, and those of them that are yet to be unpacked. */
typedef struct section_list {
    mpd_debug_file *file;
    MPD_VEC(mpd_elf_section) sections;
    MPD_VEC(packed_section) packed;
} section_list;

/* Points `section` at room for its unpacked bytes. */
static mpd_status plan_unpacking(section_list *list, mpd_elf_section *section, mpd_error *err) {
    mpd_debug_file *file = list->file;
    const mpd_elf *elf = &file->elf;
    bool is_gnu_style = section->name[1] == 'z';
    const uint8_t *packed = section->data;
    size_t skipped = is_gnu_style ? GNU_HEADER_SIZE : MPD_ELF_SIZE(elf, Chdr);
    uint64_t size = section->size < skipped ? UINT64_MAX
                    : is_gnu_style          ? __builtin_bswap64(mpd_load(packed + 4, 8))
                                            : MPD_ELF_FIELD(elf, packed, Chdr, ch_size);
    if (size > mpd_expansion_limit(section->size))
        return mpd_elf_failure(file->sections.path, "a compressed section's header is wrong", err);
    packed_section job = {
        packed + skipped, mpd_arena_array(&file->storage, uint8_t, size), section->size - skipped,
        size, !is_gnu_style && MPD_ELF_FIELD(elf, packed, Chdr, ch_type) == COMPRESSED_WITH_ZSTD};
    MPD_TRY_ALLOC(job.plain && mpd_vec_push(&list->packed, job), err);
    section->data = job.plain;
    section->size = size;
    return MPD_OK;
}

static mpd_status unpack(void *user, size_t job, unsigned worker, mpd_error *err) {
    (void)worker;
    const section_list *list = user;
    const packed_section *section = &list->packed.items[job];
    uLongf got = section->size;
    if (section->is_zstd) {
        got = ZSTD_decompress(section->plain, got, section->packed, section->packed_size);
    } else {
        int result = uncompress(section->plain, &got, section->packed, section->packed_size);
        MPD_TRY_ALLOC(result != Z_MEM_ERROR, err);
        got = result == Z_OK ? got : ~section->size;
    }
    return got == section->size ? MPD_OK
                                : mpd_elf_failure(list->file->sections.path,
                                                  "a compressed section is unreadable", err);
}

static int largest_first(const void *left, const void *right) {
    const packed_section *a = left, *b = right;
    return MPD_ORDER(b->packed_size, a->packed_size);
}

/* A .dwo file has a section for each type unit, which a linker would join. */
static mpd_status take(mpd_debug_file *file, mpd_debug_section which,
                       const mpd_elf_section *section, size_t *room, mpd_error *err) {
    size_t known = file->sections.of[which].size;
    uint8_t *joined = (uint8_t *)(known ? file->sections.of[which].data : section->data);
    if (known && known + section->size > *room) {
        *room = 2 * (known + section->size);
        joined = mpd_arena_array(&file->storage, uint8_t, *room);
        MPD_TRY_ALLOC(joined, err);
        memcpy(joined, file->sections.of[which].data, known);
    }
    if (known)
        memcpy(joined + known, section->data, section->size);
    file->sections.of[which].data = joined;
    file->sections.of[which].size += section->size;
    return MPD_OK;
}

static mpd_status read_sections(section_list *list, bool is_split, unsigned threads,
                                mpd_error *err) {
    mpd_debug_file *file = list->file;
    for (size_t i = 0; i < file->elf.section_count; i++) {
        mpd_elf_section section = file->elf.sections[i];
        if (section_named(section.name, is_split) == MPD_DEBUG_SECTION_COUNT ||
            section.type == SHT_NOBITS || !section.size)
            continue;
        if (!section.data)
            return mpd_elf_failure(file->sections.path, "a section cannot be read", err);
        if (section.name[1] == 'z' || (section.flags & SHF_COMPRESSED))
            MPD_TRY(plan_unpacking(list, &section, err));
        MPD_TRY_ALLOC(mpd_vec_push(&list->sections, section), err);
    }
    mpd_sort(list->packed.items, list->packed.count, sizeof(packed_section), largest_first);
    MPD_TRY(mpd_parallel_for(list->packed.count, threads, unpack, list, err));
    size_t room[MPD_DEBUG_SECTION_COUNT] = {0};
    for (size_t i = 0; i < list->sections.count; i++) {
        mpd_debug_section which = section_named(list->sections.items[i].name, is_split);
        MPD_TRY(take(file, which, &list->sections.items[i], &room[which], err));
    }
    return MPD_OK;
}

mpd_status mpd_debug_file_open(mpd_debug_file *file, const char *path, bool is_split,
                               unsigned threads, mpd_error *err) {
    *file = (mpd_debug_file){0};
    MPD_TRY(mpd_elf_open(path, &file->elf, err));
    file->sections.path = mpd_arena_copy(&file->storage, path, strlen(path));
    MPD_TRY_ALLOC(file->sections.path, err);
    if (file->elf.is_big_endian)
        return mpd_fail(err, MPD_E_BINARY,
                        "%s: the debug info of a big-endian binary cannot be read", path);
    section_list list = {.file = file};
    mpd_status status = read_sections(&list, is_split, threads, err);
    free(list.sections.items);
    free(list.packed.items);
    return status;
}

void mpd_debug_file_close(mpd_debug_file *file) {
    mpd_elf_close(&file->elf);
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
