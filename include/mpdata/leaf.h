/* What a profile knows beyond its frames. All of it comes from raw profiles and their binaries, and
 * only a .mpd file keeps it. Text is lent until the profile is freed. */
#ifndef MPDATA_LEAF_H
#define MPDATA_LEAF_H

#include <mpdata/profile.h>

/* How contexts allocated. Text is NULL if it is unknown, or not the same for all. Its layout is
 * final. */
typedef struct mpd_leaf {
    const char *allocator; /* the linkage name of what was called, such as "malloc" or "_Znwm" */
    const char *type;      /* of the object, or of each element */
    /* Of the code without debug info that called the allocator, if there was such code. */
    const char *module, *symbol;
    bool is_indirect; /* there was: the first frame is only a caller, and perhaps a distant one */
    bool is_cut;      /* the runtime stopped recording the stack before its root */
} mpd_leaf;

/* For the context with these frames, leaf first. It is zeroed if the profile does not know. */
MPD_API mpd_status mpd_profile_leaf(const mpd_profile *profile, const mpd_frame *frames,
                                    size_t frame_count, mpd_leaf *out, mpd_error *err);

/* Allocations whose stacks have no frame with debug info. They are in no context, and so in no
 * summary. Its layout is final. */
typedef struct mpd_unattributed {
    const char *module; /* a file name such as "libstdc++.so.6", or a description if unknown */
    const char *symbol; /* a linkage name; empty if unknown */
    uint64_t allocations, bytes;
} mpd_unattributed;

/* In order of module and symbol. */
MPD_API mpd_status mpd_profile_unattributed(const mpd_profile *profile,
                                            const mpd_unattributed **rows, size_t *count,
                                            mpd_error *err);

#endif
