/* Which fields of the allocated structs and classes a program uses, and how much smaller the types
 * could be. This needs a profile with access histograms, which count the accesses to each 8 bytes
 * of the objects. docs/types.md explains the figures. */
#ifndef MPDATA_FIELDS_H
#define MPDATA_FIELDS_H

#include <mpdata/profile.h>

/* A member of a type, or a gap between members. The layout of this struct is final. */
typedef struct mpd_field {
    const char *name;      /* such as "position.x" in a nested struct; NULL for padding */
    uint64_t offset, size; /* in bytes */
    uint64_t accesses;     /* the reads and writes, summed over all objects */
    bool is_shared;        /* a neighbour lies in the same 8 bytes, and the count covers both */
    bool is_saturated;     /* the count may be too low, as it stops at 255 for each object */
} mpd_field;

/* What else there is to know about a field. */
typedef enum mpd_field_remark {
    /* The standard library or a system library declares or manages the field. Its code may not be
     * instrumented, so the count may be too low, and no saving is promised for the field. */
    MPD_FIELD_LIBRARY = 1,
    /* The count may be too high. If a block's size is no multiple of 8, LLVM's runtime does not
     * reset its last counter, which then includes accesses to earlier blocks at that address. */
    MPD_FIELD_UNSURE = 2
} mpd_field_remark;

/* Later releases may add members at the end of this struct. */
typedef struct mpd_type_usage {
    const char *name;        /* the whole name; mpd_type_label gives a short one */
    uint64_t size;           /* of one object */
    uint64_t bytes, objects; /* all that were allocated */
    /* The bytes of one object that are padding, and those that lie only in untouched fields. A
     * library's fields and the pointer to a virtual table never count as untouched. */
    uint64_t padding_size, untouched_size;
    /* The size after dropping untouched fields and reordering the rest. It respects the alignment
     * of the type and of each field, and leaves a library's fields as they are. */
    uint64_t packed_size;
    uint64_t saving;         /* `size - packed_size`, times the number of objects */
    const mpd_field *fields; /* by offset; bit-fields and the members of a union overlap */
    size_t field_count;
    const uint32_t *remarks; /* for each field, its values of mpd_field_remark or-ed together */
} mpd_type_usage;

/* A report never changes, and its types stay valid until it is freed. The profile must outlive the
 * report. */
typedef struct mpd_field_report mpd_field_report;

/* Fails with MPD_E_UNSUPPORTED if the profile has no histograms or no types, or if some of its runs
 * did not count accesses. */
MPD_API mpd_status mpd_profile_fields(const mpd_profile *profile, mpd_field_report **out,
                                      mpd_error *err);
MPD_API void mpd_field_report_free(mpd_field_report *report);

/* The report lists the structs and classes whose layout is known, with the greatest saving first.
 * This returns NULL past the last one. */
MPD_API const mpd_type_usage *mpd_field_report_type(const mpd_field_report *report, size_t index);

#endif
