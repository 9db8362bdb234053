/* The first version of the indexed container with each feature. */
#ifndef MPD_PGO_CONTAINERS_H
#define MPD_PGO_CONTAINERS_H

enum {
    MPD_PGO_WITH_SEVERAL_RECORDS = 2,
    MPD_PGO_WITH_VALUES = 3,
    MPD_PGO_WITH_SUMMARY = 4,
    MPD_PGO_FIRST_WRITTEN = 7, /* that of clang 12 to 14 */
    MPD_PGO_WITH_BINARY_IDS = 9,
    MPD_PGO_WITH_TRACES = 10,
    MPD_PGO_WITH_BITMAPS = 11,
    MPD_PGO_WITH_VTABLES = 12,
    MPD_PGO_WITH_NARROW_HASHES = 13,
    MPD_PGO_WITH_PACKED_BITMAPS = 14
};

#endif
