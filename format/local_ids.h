/* The link knows a function with internal linkage by a hash of its source file and its name, where
 * a profile hashes the name alone. It can follow an indirect call to one only by the former. */
#ifndef MPD_FORMAT_LOCAL_IDS_H
#define MPD_FORMAT_LOCAL_IDS_H

#include "base/vec.h"

typedef struct mpd_local_id {
    uint64_t guid, link_guid;
} mpd_local_id;

/* In a profile they ascend. A function has one for each file that defines it. */
typedef MPD_VEC(mpd_local_id) mpd_local_ids;

/* By its C++ mangling. It errs towards true. */
bool mpd_may_be_local(const char *name);

/* `unit` is the source file as the compiler was given it. */
uint64_t mpd_link_guid(const char *unit, const char *name);

int mpd_local_id_compare(const void *left, const void *right);

/* Also drops repeats. */
void mpd_local_ids_sort(mpd_local_ids *ids);

/* The index of the function's first; needs them sorted. */
size_t mpd_local_ids_find(const mpd_local_ids *ids, uint64_t guid);

#endif
