/* Names and the hashes that stand for them. base.h declares the public ones. */
#ifndef MPD_FORMAT_IDS_H
#define MPD_FORMAT_IDS_H

#include "base/blake3.h"
#include "format/limits.h"

#include <mpdata/base.h>

#define MPD_BUILD_ID_TEXT_SIZE (2 * MPD_MAX_BUILD_ID_SIZE + 1)

/* How much of a function's name, and of a data symbol's, LLVM keeps. */
size_t mpd_canonical_name_size(const char *name, size_t size);
size_t mpd_canonical_symbol_size(const char *symbol);

/* No linkage name does, so in YAML such text is a GUID, or one that a script has mangled. */
static inline bool mpd_starts_like_number(const char *text) {
    text += *text == '-' || *text == '+';
    return *text >= '0' && *text <= '9';
}

uint64_t mpd_guid_of_bytes(const char *name, size_t size);

/* Adds one frame to a context id in the making. */
void mpd_hash_frame(mpd_blake3 *hash, const mpd_frame *frame);

/* Lower-case hex of at most MPD_MAX_BUILD_ID_SIZE bytes. */
void mpd_build_id_text(char text[MPD_BUILD_ID_TEXT_SIZE], const uint8_t *id, size_t size);

#endif
