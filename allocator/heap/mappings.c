#include "allocator/heap/mappings.h"

#include "allocator/files.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void mpd_mappings_open(mpd_mappings *mappings) {
    *mappings = (mpd_mappings){.file = mpd_open_above_standard("/proc/self/smaps", O_RDONLY, 0)};
}

void mpd_mappings_close(mpd_mappings *mappings) {
    if (mappings->file >= 0)
        close(mappings->file);
}

/* A long line is cut short. False at the end. */
static bool read_line(mpd_mappings *mappings, char *line, size_t room) {
    for (size_t length = 0;;) {
        if (mappings->at == mappings->size) {
            ssize_t size = read(mappings->file, mappings->text, sizeof mappings->text);
            if (size <= 0)
                return false;
            mappings->at = 0;
            mappings->size = (size_t)size;
        }
        char next = mappings->text[mappings->at++];
        if (next == '\n') {
            line[length] = '\0';
            return true;
        }
        if (length + 1 < room)
            line[length++] = next;
    }
}

/* A mapping's lines start with its addresses, and end with its flags. */
static void read_mapping(mpd_mappings *mappings) {
    char line[160];
    for (bool is_first = true; read_line(mappings, line, sizeof line); is_first = false) {
        if (is_first) {
            char *dash;
            mappings->start = strtoul(line, &dash, 16);
            mappings->end = strtoul(dash + (*dash == '-'), NULL, 16);
        } else if (strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0) {
            mappings->traits = (uint8_t)((strstr(line, " rd") ? PROT_READ : 0) |
                                         (strstr(line, " wr") ? PROT_WRITE : 0) |
                                         (strstr(line, " ex") ? PROT_EXEC : 0) |
                                         (strstr(line, " dd") ? MPD_TRAIT_NOT_DUMPED : 0));
            return;
        }
    }
    mappings->start = mappings->end = UINTPTR_MAX;
}

void mpd_mappings_traits(mpd_mappings *mappings, uintptr_t start, size_t page_size, size_t count,
                         uint8_t *traits) {
    for (size_t page = 0; page < count; page++) {
        uintptr_t address = start + page * page_size;
        while (mappings->end <= address)
            read_mapping(mappings);
        traits[page] = mappings->start <= address ? mappings->traits : PROT_READ | PROT_WRITE;
    }
}
