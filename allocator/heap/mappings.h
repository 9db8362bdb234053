/* What the program has set on its pages, from /proc/self/smaps. It calls no malloc. */
#ifndef MPD_ALLOCATOR_MAPPINGS_H
#define MPD_ALLOCATOR_MAPPINGS_H

#include <stddef.h>
#include <stdint.h>

enum {
    MPD_TRAIT_PROTECTION = 7, /* the PROT_ bits */
    MPD_TRAIT_NOT_DUMPED = 8
};

typedef struct mpd_mappings {
    int file;
    size_t at, size;
    char text[4096];
    uintptr_t start, end; /* of the mapping that was read last */
    uint8_t traits;
} mpd_mappings;

void mpd_mappings_open(mpd_mappings *mappings);
void mpd_mappings_close(mpd_mappings *mappings);

/* The traits of each page. Ask in order of address. Without /proc, all are readable and writable.
 */
void mpd_mappings_traits(mpd_mappings *mappings, uintptr_t start, size_t page_size, size_t count,
                         uint8_t *traits);

#endif
