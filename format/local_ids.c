#include "format/local_ids.h"

#include "base/arithmetic.h"
#include "base/endian.h"
#include "base/search.h"
#include "base/sort.h"

#include <md5.h>
#include <string.h>

bool mpd_may_be_local(const char *name) {
    if (!name || strncmp(name, "_Z", 2) != 0)
        return false;
    for (const char *mark = name; (mark = strchr(mark + 1, 'L'));) {
        if (mark[1] >= '1' && mark[1] <= '9')
            return true;
    }
    return name[2] == 'Z' || strstr(name, "_GLOBAL__N_") || strstr(name, "$_");
}

uint64_t mpd_link_guid(const char *unit, const char *name) {
    const char *parts[] = {unit, ";", name};
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5_CTX hash;
    MD5Init(&hash);
    for (size_t i = 0; i < MPD_COUNT_OF(parts); i++)
        MD5Update(&hash, (const uint8_t *)parts[i], strlen(parts[i]));
    MD5Final(digest, &hash);
    return mpd_load(digest, 8);
}

int mpd_local_id_compare(const void *left, const void *right) {
    const mpd_local_id *a = left, *b = right;
    return a->guid != b->guid ? MPD_ORDER(a->guid, b->guid) : MPD_ORDER(a->link_guid, b->link_guid);
}

void mpd_local_ids_sort(mpd_local_ids *ids) {
    ids->count = mpd_sort_unique(ids->items, ids->count, sizeof *ids->items, mpd_local_id_compare);
}

size_t mpd_local_ids_find(const mpd_local_ids *ids, uint64_t guid) {
    size_t first;
    MPD_SEARCH(first, 0, ids->count, ids->items[first].guid < guid);
    return first;
}
