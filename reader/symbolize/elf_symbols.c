#include "reader/symbolize/elf_symbols.h"

#include "base/cursor.h"
#include "base/prefixes.h"
#include "base/search.h"
#include "base/vec.h"
#include "reader/symbolize/elf_file.h"

/* The profiling runtime defines malloc and the like under these names too. */
static const char *without_interceptor(const char *name) {
    static const char prefix[] = "interceptor_";
    const char *rest = name + strspn(name, "_");
    return rest > name && strncmp(rest, prefix, sizeof prefix - 1) == 0 ? rest + sizeof prefix - 1
                                                                        : name;
}

/* Among aliases, the shortest is mostly the public one. */
static bool is_preferred(const char *name, const char *known) {
    return !known || strlen(name) < strlen(known) ||
           (strlen(name) == strlen(known) && strcmp(name, known) < 0);
}

/* The variants of a constructor or destructor differ in one digit, and aliases in their suffix. */
static bool is_same_function(const char *a, const char *b) {
    size_t size = strcspn(a, ".@"), same = 0;
    while (same < size && a[same] == b[same])
        same++;
    bool is_variant =
        same > 0 && same < size && strchr("CDI", a[same - 1]) && a[same] >= '0' && a[same] <= '2';
    return size == strcspn(b, ".@") &&
           (same == size ||
            (is_variant && memcmp(a + same + 1, b + same + 1, size - same - 1) == 0));
}

static mpd_status scan_table(const char *path, const mpd_elf *elf, const mpd_elf_section *table,
                             mpd_named_address *addresses, size_t count, const char **best,
                             mpd_error *err) {
    if (!table->data)
        return mpd_elf_failure(path, "its symbols cannot be read", err);
    size_t each = MPD_ELF_SIZE(elf, Sym);
    for (size_t i = 0; i < table->size / each; i++) {
        const uint8_t *symbol = table->data + i * each;
        if (ELF64_ST_TYPE(MPD_ELF_FIELD(elf, symbol, Sym, st_info)) != STT_FUNC ||
            MPD_ELF_FIELD(elf, symbol, Sym, st_shndx) == SHN_UNDEF)
            continue;
        uint64_t start = MPD_ELF_FIELD(elf, symbol, Sym, st_value);
        uint64_t size = MPD_ELF_FIELD(elf, symbol, Sym, st_size);
        size_t at;
        MPD_SEARCH(at, 0, count, addresses[at].address < start);
        for (; at < count && addresses[at].address - start < size; at++) {
            const char *name =
                mpd_elf_string(elf, table->link, MPD_ELF_FIELD(elf, symbol, Sym, st_name));
            addresses[at].is_interceptor |= name && without_interceptor(name) != name;
            name = name ? without_interceptor(name) : "";
            if (!*name || strlen(name) > MPD_MAX_TEXT_SIZE)
                continue;
            addresses[at].is_folded |= best[at] && !is_same_function(name, best[at]);
            if (is_preferred(name, best[at]))
                best[at] = name;
        }
    }
    return MPD_OK;
}

mpd_status mpd_elf_name_addresses_in(const mpd_elf *elf, const char *path,
                                     mpd_named_address *addresses, size_t count, mpd_arena *storage,
                                     mpd_error *err) {
    const char **best = mpd_new_array(const char *, count);
    MPD_TRY_ALLOC(best, err);
    mpd_status status = MPD_OK;
    for (size_t i = 0; status == MPD_OK && i < elf->section_count; i++) {
        const mpd_elf_section *section = &elf->sections[i];
        if (section->type == SHT_SYMTAB || section->type == SHT_DYNSYM)
            status = scan_table(path, elf, section, addresses, count, best, err);
    }
    for (size_t i = 0; status == MPD_OK && i < count; i++) {
        if (best[i] && !addresses[i].name &&
            !(addresses[i].name = mpd_arena_copy(storage, best[i], strcspn(best[i], "@"))))
            status = mpd_out_of_memory(err);
    }
    free(best);
    return status;
}

mpd_status mpd_elf_name_addresses(const char *path, mpd_named_address *addresses, size_t count,
                                  mpd_arena *storage, mpd_error *err) {
    mpd_elf elf;
    mpd_status status = mpd_elf_open(path, &elf, err);
    if (status == MPD_OK)
        status = mpd_elf_name_addresses_in(&elf, path, addresses, count, storage, err);
    mpd_elf_close(&elf);
    return status;
}

static bool imports_any(const mpd_elf *elf, const mpd_elf_section *table,
                        const char *const *prefixes) {
    size_t each = MPD_ELF_SIZE(elf, Sym);
    for (size_t i = 0; table->data && i < table->size / each; i++) {
        const uint8_t *symbol = table->data + i * each;
        if (MPD_ELF_FIELD(elf, symbol, Sym, st_shndx) == SHN_UNDEF &&
            mpd_starts_with_any(
                mpd_elf_string(elf, table->link, MPD_ELF_FIELD(elf, symbol, Sym, st_name)),
                prefixes))
            return true;
    }
    return false;
}

mpd_status mpd_elf_imports_any(const char *path, const char *const *prefixes, bool *imports,
                               mpd_error *err) {
    mpd_elf elf;
    mpd_status status = mpd_elf_open(path, &elf, err);
    *imports = false;
    for (size_t i = 0; status == MPD_OK && i < elf.section_count; i++)
        *imports |=
            elf.sections[i].type == SHT_DYNSYM && imports_any(&elf, &elf.sections[i], prefixes);
    mpd_elf_close(&elf);
    return status;
}
