#include "reader/symbolize/elf_symbols.h"

#include "base/cursor.h"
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

static mpd_status scan_table(const char *path, Elf *elf, Elf_Scn *section, size_t strings,
                             mpd_named_address *addresses, size_t count, const char **best,
                             mpd_error *err) {
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data)
        return mpd_elf_failure(path, "its symbols cannot be read", err);
    GElf_Sym symbol;
    for (int i = 0; i < INT32_MAX && gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        size_t at;
        MPD_SEARCH(at, 0, count, addresses[at].address < symbol.st_value);
        for (; at < count && addresses[at].address - symbol.st_value < symbol.st_size; at++) {
            const char *name = elf_strptr(elf, strings, symbol.st_name);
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

mpd_status mpd_elf_name_addresses(const char *path, mpd_named_address *addresses, size_t count,
                                  mpd_arena *storage, mpd_error *err) {
    const char **best = mpd_new_array(const char *, count);
    MPD_TRY_ALLOC(best, err);
    Elf *elf = NULL;
    mpd_status status = mpd_elf_open(path, &elf, err);
    for (Elf_Scn *section = NULL; status == MPD_OK && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            status = scan_table(path, elf, section, header.sh_link, addresses, count, best, err);
    }
    for (size_t i = 0; status == MPD_OK && i < count; i++) {
        if (best[i] && !addresses[i].name &&
            !(addresses[i].name = mpd_arena_copy(storage, best[i], strcspn(best[i], "@"))))
            status = mpd_out_of_memory(err);
    }
    elf_end(elf);
    free(best);
    return status;
}
