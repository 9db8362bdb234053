/* An ELF file in memory, of either width and byte order. Errors carry the file's path. */
#ifndef MPD_READER_SYMBOLIZE_ELF_IMAGE_H
#define MPD_READER_SYMBOLIZE_ELF_IMAGE_H

#include "base/endian.h"
#include "base/error.h"

#include <elf.h>

#define MPD_DAMAGED_BINARY_ADVICE "copy the binary again, or rebuild it and make a new profile"

typedef struct mpd_elf_section {
    const char *name;
    const uint8_t *data; /* NULL if the file does not hold `size` bytes for it */
    uint64_t size, flags, address, alignment;
    uint32_t type, link;
} mpd_elf_section;

/* A zeroed one is closed. */
typedef struct mpd_elf {
    const uint8_t *data;
    size_t size;
    bool is_64_bit, is_big_endian;
    mpd_elf_section *sections;
    size_t section_count;
    const uint8_t *segments; /* the program headers */
    size_t segment_count;
} mpd_elf;

/* Maps the file and keeps no descriptor. Close it whether or not this succeeds. */
mpd_status mpd_elf_open(const char *path, mpd_elf *elf, mpd_error *err);
void mpd_elf_close(mpd_elf *elf);

static inline uint64_t mpd_elf_load(const mpd_elf *elf, const uint8_t *bytes, size_t width) {
    uint64_t value = mpd_load(bytes, width);
    return elf->is_big_endian ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
}

/* The size and a field of one of the structs in <elf.h>, such as Sym. Its bytes must be there. */
#define MPD_ELF_SIZE(elf, kind) ((elf)->is_64_bit ? sizeof(Elf64_##kind) : sizeof(Elf32_##kind))
#define MPD_ELF_FIELD_OF(elf, bytes, type, field)                                                  \
    mpd_elf_load(elf, (bytes) + offsetof(type, field), sizeof((type){0}.field))
#define MPD_ELF_FIELD(elf, bytes, kind, field)                                                     \
    ((elf)->is_64_bit ? MPD_ELF_FIELD_OF(elf, bytes, Elf64_##kind, field)                          \
                      : MPD_ELF_FIELD_OF(elf, bytes, Elf32_##kind, field))

/* NULL unless the file holds them all. */
static inline const uint8_t *mpd_elf_bytes(const mpd_elf *elf, uint64_t offset, uint64_t size) {
    return offset <= elf->size && size <= elf->size - offset ? elf->data + offset : NULL;
}

/* NULL unless a whole string starts there. A sound table ends in a NUL, which saves the search. */
static inline const char *mpd_string_in_table(const uint8_t *table, size_t size, uint64_t offset) {
    bool is_whole = offset < size && (!table[size - 1] || memchr(table + offset, 0, size - offset));
    return is_whole ? (const char *)table + offset : NULL;
}

/* NULL unless that section holds a whole string there. */
const char *mpd_elf_string(const mpd_elf *elf, uint64_t section, uint64_t offset);

/* `id` is NULL if there is none, and lasts as long as `elf`. */
void mpd_elf_build_id(const mpd_elf *elf, const void **id, size_t *size);

mpd_status mpd_elf_failure(const char *path, const char *cause, mpd_error *err);

#endif
