#include "recorder/entry/withdraw.h"

#include <link.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

extern __attribute__((visibility("hidden"))) char own_start[] __asm__("__ehdr_start");

/* The loader may or may not have added the library's address to the entry. */
static void *dynamic_table(ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = _DYNAMIC;
    while (entry->d_tag != tag)
        entry++;
    const uintptr_t address = entry->d_un.d_ptr, start = (uintptr_t)own_start;
    return own_start + (address >= start ? address - start : address);
}

/* The symbol table lies in the first segment, which may also hold code. */
static int first_segment_protection(void) {
    const ElfW(Ehdr) *header = (const void *)own_start;
    const ElfW(Phdr) *segment = (const void *)(own_start + header->e_phoff);
    while (segment->p_type != PT_LOAD)
        segment++;
    return PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

/* In ELF, a local symbol takes no part in the binding of other modules. The library is linked with
 * a DT_HASH table, whose second word is the number of symbols. */
void mpd_withdraw_symbols(bool (*is_unwanted)(const char *symbol)) {
    ElfW(Sym) *symbols = dynamic_table(DT_SYMTAB);
    const char *names = dynamic_table(DT_STRTAB);
    const size_t count = ((const Elf32_Word *)dynamic_table(DT_HASH))[1];
    const size_t size = (size_t)((char *)(symbols + count) - own_start);
    const int protection = first_segment_protection();
    if (mprotect(own_start, size, protection | PROT_WRITE) != 0)
        return;
    for (ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++) {
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            is_unwanted(names + symbol->st_name))
            symbol->st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
    }
    mprotect(own_start, size, protection);
}
