/* What a profile knows about an allocation besides its frames, such as its allocator and its type.
 * These facts come from raw profiles or recordings and from their binaries, and only a .mpd file
 * keeps them. All text stays valid until the profile is freed. */
#ifndef MPDATA_LEAF_H
#define MPDATA_LEAF_H

#include <mpdata/profile.h>

/* Describes how one or more contexts allocated. A text is NULL if it is unknown, or if it is not
 * the same for all their allocations. The layout of this struct is final. */
typedef struct mpd_leaf {
    const char *allocator; /* the linkage name of what was called, such as "malloc" or "_Znwm" */
    const char *type;      /* the type of the object, or of each element of an array */
    /* A raw profile leaves out the frames that have no debug info. If such code called the
     * allocator, `is_indirect` is true and these two name that code. */
    const char *module, *symbol;
    bool is_indirect; /* the first frame is then only a caller of that code, perhaps a far one */
    bool is_cut;      /* the runtime did not record the outermost frames of the stack */
} mpd_leaf;

/* Describes the context that has these frames, of which the caller of the allocator comes first.
 * `out` is zeroed if the profile knows nothing about it. */
MPD_API mpd_status mpd_profile_leaf(const mpd_profile *profile, const mpd_frame *frames,
                                    size_t frame_count, mpd_leaf *out, mpd_error *err);

/* Allocations that belong to no context, and so to no summary. Either their stacks in a raw profile
 * had no frame with debug info, or the recorder lost them. The layout of this struct is final. */
typedef struct mpd_unattributed {
    const char *module; /* a file name such as "libstdc++.so.6", or a description if unknown */
    const char *symbol; /* a linkage name; empty if unknown */
    uint64_t allocations, bytes;
} mpd_unattributed;

/* Gets all such allocations, in the order of their modules and symbols. */
MPD_API mpd_status mpd_profile_unattributed(const mpd_profile *profile,
                                            const mpd_unattributed **rows, size_t *count,
                                            mpd_error *err);

/* Code without debug info that a stack passed through, so that one or more frames are missing from
 * it. The C and C++ runtime libraries are not reported. The layout of this struct is final. */
typedef struct mpd_missing_frames {
    const char *module; /* a file name such as "libdict.so", or a description if it is unknown */
    const char *symbol; /* the linkage name of the innermost such function; empty if unknown */
} mpd_missing_frames;

#endif
