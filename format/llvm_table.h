/* Walking one of the hash tables in an LLVM indexed file. */
#ifndef MPD_FORMAT_LLVM_TABLE_H
#define MPD_FORMAT_LLVM_TABLE_H

#include "base/cursor.h"

typedef enum mpd_llvm_keys {
    MPD_LLVM_SIZED_IDS, /* a key is a u64 and its own hash */
    MPD_LLVM_BARE_IDS,  /* the same, and entries do not store its size */
    MPD_LLVM_NAMES      /* a key is a name, and `read_entry` checks that the hash is its GUID */
} mpd_llvm_keys;

typedef struct mpd_llvm_key {
    uint64_t hash;
    const uint8_t *bytes;
    size_t size;
} mpd_llvm_key;

typedef struct mpd_llvm_table {
    const char *part;
    uint64_t payload, directory;
    mpd_llvm_keys keys;
    /* Must read all of `value`. */
    mpd_status (*read_entry)(void *user, const mpd_llvm_key *key, mpd_cursor *value);
} mpd_llvm_table;

/* The cursor spans the whole file. */
mpd_status mpd_llvm_read_table(mpd_cursor *file, mpd_llvm_table table, void *user);

#endif
