#include "pgo/hashes.h"

#include "pgo/containers.h"

/* A short function's hash is not a digest, but up to ten codes from 1 to 32, of 6 bits each. */
static bool is_digest(uint64_t hash) {
    for (; hash; hash >>= 6) {
        if ((hash & 63) == 0 || (hash & 63) > 32)
            return true;
    }
    return false;
}

void mpd_pgo_weigh_digest(mpd_pgo_hash_evidence *evidence, uint64_t hash) {
    for (size_t i = 0; i < evidence->digest_count; i++) {
        if (evidence->digests[i] == hash)
            return;
    }
    if (is_digest(hash))
        evidence->digests[evidence->digest_count++] = hash;
}

mpd_pgo_hashes mpd_pgo_judge_hashes(const mpd_pgo_hash_evidence *evidence, uint32_t container) {
    if (container && container < MPD_PGO_FIRST_WRITTEN)
        return MPD_PGO_ANCIENT_HASHES;
    if (evidence->has_wide)
        return MPD_PGO_WIDE_HASHES;
    if (evidence->digest_count == 0)
        return MPD_PGO_ANY_HASHES;
    if (container && container < MPD_PGO_WITH_VTABLES)
        return MPD_PGO_WIDE_HASHES;
    return container >= MPD_PGO_WITH_NARROW_HASHES ||
                   evidence->digest_count == MPD_PGO_CONVINCING_DIGESTS
               ? MPD_PGO_NARROW_HASHES
               : MPD_PGO_UNSURE_HASHES;
}
