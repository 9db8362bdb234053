/* What the fuzz targets share. A broken promise aborts, which libFuzzer takes for a finding. */
#ifndef MPDATA_TESTS_FUZZ_H
#define MPDATA_TESTS_FUZZ_H

#include <mpdata/mpdata.h>

#include <stdlib.h>
#include <string.h>

/* Each target defines this. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void require(bool holds, const char *promise, const mpd_error *err);

/* Some targets take several pieces, each ending in this. */
#define SEPARATOR "<|>"

typedef struct span {
    const uint8_t *data;
    size_t size;
} span;

static inline span next_piece(span *rest) {
    const uint8_t *end = memmem(rest->data, rest->size, SEPARATOR, strlen(SEPARATOR));
    span piece = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    size_t used = piece.size + (end ? strlen(SEPARATOR) : 0);
    *rest = (span){rest->data + used, rest->size - used};
    return piece;
}

/* The path of a file that seeds.py has put in $MPDATA_FUZZ_FILES. Valid until the next call. */
const char *fuzz_file(const char *name);

/* Opens the bytes, with the program `binary` if it is not NULL, and uses whatever parsed. The size
 * picks one use, so that each execution stays short. */
void fuzz_profile(const void *data, size_t size, const char *binary);

/* `module` may be NULL. The bits of `choice` set the options. */
void fuzz_match(const mpd_profile *profile, const mpd_module *module, size_t choice);

#endif
