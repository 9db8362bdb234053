/* Which releases a profile's front-end hashes belong to. Clang 22 cut them to 60 bits, and goes by
 * the container to know which it is given; spec/pgo.md has the rules. */
#ifndef MPD_PGO_HASHES_H
#define MPD_PGO_HASHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum mpd_pgo_hashes {
    MPD_PGO_ANY_HASHES,     /* IR level, or none that the cut could have changed */
    MPD_PGO_UNSURE_HASHES,  /* they look narrow, but are so few that it may be chance */
    MPD_PGO_NARROW_HASHES,  /* of clang 22 or later */
    MPD_PGO_WIDE_HASHES,    /* of an earlier one, or of rustc */
    MPD_PGO_ANCIENT_HASHES, /* of clang before 12, whose ways changed in other respects */
    MPD_PGO_HASH_AGES
} mpd_pgo_hashes;

enum {
    MPD_PGO_CONVINCING_DIGESTS = 8 /* each wide one looks narrow once in 16 */
};

/* What the hashes seen so far show. It starts zeroed. */
typedef struct mpd_pgo_hash_evidence {
    bool has_wide;
    size_t digest_count;
    uint64_t digests[MPD_PGO_CONVINCING_DIGESTS]; /* distinct ones */
} mpd_pgo_hash_evidence;

void mpd_pgo_weigh_digest(mpd_pgo_hash_evidence *evidence, uint64_t hash);

static inline void mpd_pgo_weigh_hash(mpd_pgo_hash_evidence *evidence, uint64_t hash) {
    evidence->has_wide |= hash >> 60 != 0;
    if (evidence->digest_count < MPD_PGO_CONVINCING_DIGESTS && hash >> 42)
        mpd_pgo_weigh_digest(evidence, hash);
}

/* `container` goes with the version of the file that the hashes were in, and is 0 for text. */
mpd_pgo_hashes mpd_pgo_judge_hashes(const mpd_pgo_hash_evidence *evidence, uint32_t container);

#endif
