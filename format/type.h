/* An allocated type. */
#ifndef MPD_FORMAT_TYPE_H
#define MPD_FORMAT_TYPE_H

#include <stddef.h>
#include <stdint.h>

#define MPD_MAX_MEMBERS 4096

/* A member of the type, of a base class or of a nested struct. It lies inside the type. */
typedef struct mpd_member {
    const char *name;
    uint64_t offset, size;
} mpd_member;

/* Neither has padding, so with interned names they can be hashed as bytes. */
typedef struct mpd_type {
    const char *name;
    uint64_t size;         /* 0 if the layout is unknown */
    uint64_t alignment;    /* 0 unless the source asks for one */
    uint64_t array_header; /* the bytes in which new[] keeps the count; 0 if none is known */
    uint64_t member_count; /* by offset */
    mpd_member members[];
} mpd_type;

static inline size_t mpd_type_bytes(size_t member_count) {
    return sizeof(mpd_type) + member_count * sizeof(mpd_member);
}

/* A total order, with NULL first. */
int mpd_type_compare(const mpd_type *a, const mpd_type *b);

#endif
