#include "sample/transform/record_finder.h"

#include "base/buffer.h"
#include "format/ids.h"
#include "pgo/counters.h"

#include <md5.h>

#define UNIQUE_SUFFIX ".__uniq."

/* As -funique-internal-linkage-names does: the MD5 of the file's name, in decimal. */
static void put_unique_suffix(mpd_buffer *name, const char *file, size_t size) {
    MD5_CTX md5;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&md5);
    MD5Update(&md5, (const uint8_t *)file, size);
    MD5Final(digest, &md5);
    mpd_u128 number = 0;
    for (size_t i = 0; i < sizeof digest; i++)
        number = number << 8 | digest[i];
    char digits[40];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + (int)(number % 10));
        number /= 10;
    } while (number);
    mpd_put_text(name, UNIQUE_SUFFIX);
    mpd_put(name, digits + first, sizeof digits - first);
}

static bool add_static(mpd_record_finder *finder, const char *full_name, uint32_t record,
                       bool wants_suffix, mpd_buffer *name) {
    const char *separator = strrchr(full_name, ';');
    if (!separator || !separator[1])
        return true;
    const char *own = separator + 1;
    const char *suffix = strstr(own, UNIQUE_SUFFIX);
    name->count = 0;
    mpd_put(name, own,
            suffix && suffix != own && !wants_suffix ? (size_t)(suffix - own) : strlen(own));
    if (wants_suffix && !suffix)
        put_unique_suffix(name, full_name, (size_t)(separator - full_name));
    if (name->failed)
        return false;
    uint32_t *slot =
        mpd_map_at(&finder->statics, mpd_guid_of_bytes((const char *)name->items, name->count));
    if (slot)
        *slot = *slot == MPD_NONE ? record : MPD_AMBIGUOUS_RECORD;
    return slot != NULL;
}

bool mpd_record_finder_fill(mpd_record_finder *finder, const mpd_pgo *pgo,
                            bool samples_have_unique_names) {
    mpd_buffer name = {0};
    bool ok = true;
    for (size_t first = 0, end; ok && first < pgo->record_count; first = end) {
        end = mpd_pgo_name_end(pgo->records, pgo->record_count, first);
        if (end - first > 1)
            continue;
        const mpd_pgo_record *record = pgo->records[first];
        uint32_t *slot = mpd_map_at(&finder->exact, record->guid);
        if (slot)
            *slot = (uint32_t)first;
        ok = slot &&
             add_static(finder, record->name, (uint32_t)first, samples_have_unique_names, &name);
    }
    free(name.items);
    return ok;
}

uint32_t mpd_record_finder_find(const mpd_record_finder *finder, uint64_t guid) {
    uint32_t record = mpd_map_get(&finder->exact, guid);
    return record != MPD_NONE ? record : mpd_map_get(&finder->statics, guid);
}

void mpd_record_finder_free(mpd_record_finder *finder) {
    mpd_map_free(&finder->exact);
    mpd_map_free(&finder->statics);
}
