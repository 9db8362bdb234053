/* An ELF file: its headers, notes, dynamic section, symbols and packed sections. */
#include "fuzz.h"
#include "reader/symbolize/dwarf/sections.h"
#include "reader/symbolize/elf_symbols.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int descriptor = memfd_create("fuzzed", 0);
    require(descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size,
            "the input can be stored", NULL);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    mpd_arena storage = {0};
    mpd_elf_file about;
    mpd_error err = {0};
    if (mpd_elf_inspect(path, &storage, &about, &err) == MPD_OK) {
        mpd_named_address address = {.address = about.segment_count ? about.segments->address : 0};
        mpd_debug_file debug;
        mpd_elf_name_addresses(path, &address, 1, &storage, &err);
        mpd_debug_file_open(&debug, path, size % 2, 1, &err);
        mpd_debug_file_close(&debug);
    }
    require(err.status == MPD_OK || strncmp(err.message, path, strlen(path)) == 0,
            "an error names the file", &err);
    mpd_arena_free(&storage);
    close(descriptor);
    return 0;
}
