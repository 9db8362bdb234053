/* Which fields of the allocated types are used, from the profile's access histograms. */
#ifndef MPDATA_FIELDS_H
#define MPDATA_FIELDS_H

#include <mpdata/profile.h>

/* Its layout is final. */
typedef struct mpd_field {
    const char *name; /* "position.x"; NULL for padding */
    uint64_t offset, size;
    uint64_t accesses;
    /* The runtime counts accesses to each 8 bytes, and at most 255 for each object. */
    bool is_shared;    /* the count includes accesses to a neighbour */
    bool is_saturated; /* it may have stopped short */
} mpd_field;

typedef struct mpd_type_usage {
    const char *name;
    uint64_t size;           /* of one object */
    uint64_t bytes, objects; /* that were allocated */
    uint64_t padding_size, untouched_size;
    uint64_t packed_size;    /* of an object without both, rounded up to its alignment */
    uint64_t saving;         /* the bytes that this would have spared */
    const mpd_field *fields; /* by offset; bit-fields may overlap */
    size_t field_count;
} mpd_type_usage;

/* Never changes. It borrows its profile, and lends its types until it is freed. */
typedef struct mpd_field_report mpd_field_report;

/* MPD_E_UNSUPPORTED if the profile has no histograms or no types. */
MPD_API mpd_status mpd_profile_fields(const mpd_profile *profile, mpd_field_report **out,
                                      mpd_error *err);
MPD_API void mpd_field_report_free(mpd_field_report *report);

/* The structs and classes whose layout is known, with the greatest saving first; NULL past the end.
 */
MPD_API const mpd_type_usage *mpd_field_report_type(const mpd_field_report *report, size_t index);

#endif
