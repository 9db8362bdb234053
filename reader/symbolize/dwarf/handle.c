/* Opening libdw on sections that are in memory. */
#include "reader/symbolize/dwarf/entries.h"

#include <setjmp.h>

enum {
    SHOWN_SECTIONS = MPD_DEBUG_LINE_STR + 1
};

/* libdw takes only an ELF file, so this is one with empty sections, whose data is then set. */
typedef struct elf_headers {
    Elf64_Ehdr file;
    Elf64_Shdr sections[2 + SHOWN_SECTIONS];
    char names[128];
} elf_headers;

static void fill_headers(elf_headers *headers) {
    headers->file = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(elf_headers, sections),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = 2 + SHOWN_SECTIONS,
        .e_shstrndx = 1};
    headers->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                        .sh_offset = offsetof(elf_headers, names),
                                        .sh_size = sizeof headers->names};
    char *name = headers->names + 1;
    for (size_t i = 0; i < SHOWN_SECTIONS; i++) {
        headers->sections[2 + i] =
            (Elf64_Shdr){.sh_name = (Elf64_Word)(name - headers->names), .sh_type = SHT_PROGBITS};
        name = stpcpy(name, mpd_debug_section_names[i]) + 1;
    }
}

mpd_status mpd_dwarf_failure(const char *path, uint64_t offset, mpd_error *err) {
    const char *cause = dwarf_errmsg(-1); /* its numbers are private */
    MPD_TRY_ALLOC(strcmp(cause, "out of memory") != 0, err);
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: the debug info at offset 0x%" PRIx64
                    " is damaged (%s); " MPD_DAMAGED_BINARY_ADVICE,
                    path, offset, cause);
}

/* libdw's handler takes no argument. This is set only for the length of one mpd_dwarf_guard. */
static _Thread_local jmp_buf *way_out;

__attribute__((noreturn)) static void leave_libdw(void) {
    longjmp(*way_out, 1);
}

mpd_status mpd_dwarf_guard(mpd_status (*work)(void *user), void *user, mpd_error *err) {
    jmp_buf here;
    if (setjmp(here))
        return mpd_out_of_memory(err);
    way_out = &here;
    mpd_status status = work(user);
    way_out = NULL;
    return status;
}

/* glibc leaves ENOMEM after each allocation that succeeds in a thread that has no arena. */
static bool errno_tells_of_failure(void) {
    enum {
        TOO_LARGE_FOR_THE_CACHE = 4096
    };
    errno = 0;
    void *volatile block = malloc(TOO_LARGE_FOR_THE_CACHE);
    bool tells = !block || *(volatile int *)&errno != ENOMEM;
    free(block);
    return tells;
}

/* libdw goes on without a table that it could not allocate for a unit, and would crash later. Only
 * errno shows that, so all units are loaded here. */
static mpd_status load_units(mpd_dwarf_handle *handle, const char *path, mpd_error *err) {
    bool errno_tells = errno_tells_of_failure();
    for (Dwarf_CU *unit = NULL;;) {
        Dwarf_Die root;
        errno = 0;
        int step = dwarf_get_units(handle->dwarf, unit, &unit, NULL, NULL, &root, NULL);
        MPD_TRY_ALLOC(errno != ENOMEM || !errno_tells || !errno_tells_of_failure(), err);
        if (step > 0)
            return MPD_OK;
        size_t count = handle->units.count;
        if (step < 0)
            return mpd_dwarf_failure(
                path, count ? dwarf_dieoffset(&handle->units.items[count - 1]) : 0, err);
        MPD_TRY_ALLOC(!root.addr || mpd_vec_push(&handle->units, root), err);
    }
}

mpd_status mpd_dwarf_open(mpd_dwarf_handle *handle, const mpd_debug_sections *sections,
                          mpd_error *err) {
    if (!sections->of[MPD_DEBUG_INFO].size && !sections->of[MPD_DEBUG_TYPES].size &&
        !sections->of[MPD_DEBUG_STR].size)
        return MPD_OK;
    handle->headers = mpd_new_array(elf_headers, 1);
    MPD_TRY_ALLOC(handle->headers, err);
    fill_headers(handle->headers);
    handle->elf = elf_memory(handle->headers, sizeof(elf_headers));
    for (size_t i = 0; i < SHOWN_SECTIONS; i++) {
        Elf_Data *data = elf_getdata(elf_getscn(handle->elf, 2 + i), NULL);
        MPD_TRY_ALLOC(data, err);
        data->d_buf = (void *)sections->of[i].data;
        data->d_size = sections->of[i].size;
        /* libdw refuses a file without this section, but dwz may share only strings, and a
         * package's type unit stands elsewhere. It takes so few bytes for the end. */
        if (i == MPD_DEBUG_INFO && !data->d_size) {
            data->d_buf = "";
            data->d_size = 1;
        }
    }
    handle->dwarf = dwarf_begin_elf(handle->elf, DWARF_C_READ, NULL);
    if (!handle->dwarf)
        return mpd_dwarf_failure(sections->path, 0, err);
    dwarf_new_oom_handler(handle->dwarf, leave_libdw);
    return load_units(handle, sections->path, err);
}

void mpd_dwarf_close(mpd_dwarf_handle *handle) {
    dwarf_end(handle->dwarf);
    elf_end(handle->elf);
    free(handle->headers);
    free(handle->units.items);
    *handle = (mpd_dwarf_handle){0};
}
