/* One thread's means of reading types, and the steps from one type's entry to another's. */
#ifndef MPD_READER_SYMBOLIZE_TYPES_READER_H
#define MPD_READER_SYMBOLIZE_TYPES_READER_H

#include "base/buffer.h"
#include "base/intern.h"
#include "base/prefixes.h"
#include "reader/symbolize/unit_reader.h"

/* A type whose members are yet to be listed. */
typedef struct mpd_nested_type {
    mpd_die die;
    const char *name; /* of the member that it is; empty for the whole */
    uint64_t offset;
    uint64_t object_offset, object_size; /* of what it is a base of; the size is 0 if of nothing */
    bool is_users;                       /* it is a member of a type of the program's */
    bool is_anonymous;
    unsigned level;           /* how many parts its name has */
    mpd_member_traits traits; /* as far as they are known before its own type is read */
} mpd_nested_type;

/* Starts as zeros but for `units`, whose arena of results receives the types. */
typedef struct mpd_type_reader {
    mpd_unit_reader *units;
    mpd_map type_by_die[MPD_DETAIL_COUNT];
    MPD_VEC(const mpd_type *) types;
    mpd_buffer name, declarator;
    MPD_VEC(mpd_nested_type) pending;
    MPD_VEC(mpd_member) members, tails;
    mpd_dies unaligned; /* the entries that an alignment still depends on */
    bool has_listed_definitions;
    mpd_intern definition_names;
    mpd_dies definitions; /* one for each name */
} mpd_type_reader;

/* Leaves `types` ready for use again. */
void mpd_type_reader_free(mpd_type_reader *types);

/* The rest are for the other files of this folder. */

enum {
    MPD_MAX_TYPE_STEPS = 64 /* against circles */
};

/* Follows a reference to a type, into its type unit if it has one. `type` may be `die`. */
mpd_status mpd_type_follow(mpd_type_reader *types, mpd_die *die, unsigned attribute, mpd_die *type);

/* Passes typedefs and qualifiers. */
mpd_status mpd_type_peel(mpd_type_reader *types, mpd_die *type);

bool mpd_is_class_tag(unsigned tag);

/* Whether a child of a class is a base or a member of each object. */
bool mpd_takes_room(mpd_die *child);

/* The length of one dimension of an array; 0 if it has none. */
uint64_t mpd_subrange_count(mpd_die *subrange);

/* The first type among the template arguments of a class or function. */
mpd_status mpd_type_argument(mpd_type_reader *types, mpd_die *owner, mpd_die *type);

#endif
