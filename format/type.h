/* An allocated type. */
#ifndef MPD_FORMAT_TYPE_H
#define MPD_FORMAT_TYPE_H

#include <stddef.h>
#include <stdint.h>

#define MPD_MAX_MEMBERS 4096
#define MPD_MEMBER_LEVELS 16

/* What decides whether a member can be moved or dropped. All are 0 if they are unknown. They do not
 * tell types apart: where two profiles disagree, a merge takes the more cautious values. */
typedef struct mpd_member_traits {
    uint32_t alignment;
    uint32_t struct_alignment; /* the most that the source asks for a struct or base around it */
    uint32_t declaration;      /* a hash that members share if one declaration makes them */
    uint16_t library_levels;   /* bit N: a library declares part N of the dotted name */
    uint16_t is_opaque;        /* its class has code of its own that may not be instrumented */
} mpd_member_traits;

/* A member of the type, of a base class or of a nested struct. It lies inside the type. */
typedef struct mpd_member {
    const char *name;
    uint64_t offset, size;
    mpd_member_traits traits;
} mpd_member;

/* No struct here has padding, so with interned names they can be hashed as bytes. */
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

/* A total order, with NULL first. It ignores traits. */
int mpd_type_compare(const mpd_type *a, const mpd_type *b);

#endif
