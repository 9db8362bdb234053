/* A finished profile: tables in canonical order, and an index of each function's record. */
#ifndef MPD_FORMAT_PROFILE_H
#define MPD_FORMAT_PROFILE_H

#include "base/error.h"
#include "format/chosen_thresholds.h"
#include "format/mpd_sections.h"
#include "format/raw_listing.h"
#include "format/sizes.h"
#include "format/tables.h"

#include <mpdata/summary.h>

#include <stdatomic.h>

#define MPD_SUMMARY_FIELD_COUNT (MPD_SUMMARY_USE_HOT_HINTS + 1)

/* Consecutive rows of a table. */
typedef struct mpd_range {
    uint32_t first, count;
} mpd_range;

typedef struct mpd_record_row {
    mpd_range ranges;     /* rows of mpd_record_index.ranges */
    mpd_range call_sites; /* rows of mpd_tables.call_sites */
} mpd_record_row;

typedef struct mpd_record_index {
    mpd_record_row *records;   /* one for each function */
    MPD_VEC(mpd_range) ranges; /* rows of mpd_tables.entries */
} mpd_record_index;

typedef enum mpd_part {
    MPD_PART_INDEX,    /* the required tables, without entries or strings; the others imply it */
    MPD_PART_NAMES,    /* of a range of functions */
    MPD_PART_ENTRIES,  /* a range of them */
    MPD_PART_SECTIONS, /* a range of kinds, of which it takes the optional tables */
    MPD_PART_TABLES,   /* all but the entries, with every checksum of the file */
    MPD_PART_EVERYTHING
} mpd_part;

typedef bool mpd_entry_fn(void *user, const mpd_entry *entry);

/* How a profile that is mapped from a file, or merged from such files, fills in its tables. Safe to
 * call from any thread. */
typedef struct mpd_loader {
    mpd_status (*load)(struct mpd_loader *loader, mpd_part part, mpd_range rows, mpd_error *err);
    /* Visits the entries that are contexts without keeping them. Needs the index. */
    mpd_status (*stream)(struct mpd_loader *loader, mpd_entry_fn *visit, void *user,
                         mpd_error *err);
    /* Warns of each section that this release does not know, and so cannot write. */
    void (*report_unknown)(const struct mpd_loader *loader, const mpd_diagnostics *diagnostics);
    void (*close)(struct mpd_loader *loader);
    const char *path; /* NULL for a merge, which has no report_unknown either */
} mpd_loader;

struct mpd_profile {
    mpd_tables tables;
    mpd_record_index index;
    /* The first `inventory.contexts` entries are the contexts: one for each stack. Any after them
     * file one of those stacks again, under another function. */
    mpd_inventory inventory;
    mpd_origin origin;
    mpd_summary stored_summary; /* nothing is present if the input stored none */
    mpd_figures stored_figures; /* of a .mpd file, under the thresholds of its summary */
    mpd_chosen_thresholds chosen_thresholds;
    mpd_raw_listing *raw_listing;
    const struct mpd_pgo_counters *pgo; /* in the tables' storage; NULL if there are none */
    mpd_loader *loader;                 /* NULL if everything is in memory */
    mpd_profile *_Atomic for_compiler;  /* made when first needed; see format/bare_frames.h */
    const mpd_sizes *sizes;             /* NULL for the usual ones */
};

static inline const mpd_sizes *mpd_profile_sizes(const mpd_profile *profile) {
    return profile->sizes ? profile->sizes : &mpd_usual_sizes;
}

static inline bool mpd_profile_is_file(const mpd_profile *profile) {
    return profile->loader && profile->loader->path;
}

/* Whether densities and classes mean something. */
static inline bool mpd_profile_has_classes(const mpd_profile *profile) {
    return !(profile->tables.runs.kinds & MPD_RUNS_UNCOUNTED);
}

/* Call before touching a part of the tables. */
static inline mpd_status mpd_profile_need(const mpd_profile *profile, mpd_part part, mpd_range rows,
                                          mpd_error *err) {
    return profile->loader ? profile->loader->load(profile->loader, part, rows, err) : MPD_OK;
}

static inline mpd_status mpd_profile_need_index(const mpd_profile *profile, mpd_error *err) {
    return mpd_profile_need(profile, MPD_PART_INDEX, (mpd_range){0}, err);
}

static inline mpd_status mpd_profile_need_section(const mpd_profile *profile, mpd_section_kind kind,
                                                  mpd_error *err) {
    return mpd_profile_need(profile, MPD_PART_SECTIONS, (mpd_range){kind, 1}, err);
}

static inline mpd_status mpd_profile_need_tables(const mpd_profile *profile, mpd_error *err) {
    return mpd_profile_need(profile, MPD_PART_TABLES, (mpd_range){0}, err);
}

static inline mpd_status mpd_profile_need_everything(const mpd_profile *profile, mpd_error *err) {
    return mpd_profile_need(profile, MPD_PART_EVERYTHING, (mpd_range){0}, err);
}

/* The entries of one function's record. Needs the index. */
mpd_status mpd_profile_need_record(const mpd_profile *profile, uint32_t function, mpd_error *err);

/* The function's row, or MPD_NONE. Needs the index. */
uint32_t mpd_profile_find_function(const mpd_profile *profile, uint64_t guid);

/* Like mpd_profile_each_context, without expanding frames. */
mpd_status mpd_profile_each_entry(const mpd_profile *profile, mpd_entry_fn *visit, void *user,
                                  mpd_error *err);

/* Walks the entries of one record. */
typedef struct mpd_entry_walk {
    const mpd_profile *profile;
    mpd_range ranges, entries;
} mpd_entry_walk;

static inline mpd_entry_walk mpd_walk_record(const mpd_profile *profile, uint32_t function) {
    return (mpd_entry_walk){profile, profile->index.records[function].ranges, {0}};
}

/* The next entry's row; MPD_NONE at the end. */
static inline uint32_t mpd_walk_next(mpd_entry_walk *walk) {
    while (walk->entries.count == 0) {
        if (walk->ranges.count == 0)
            return MPD_NONE;
        walk->entries = walk->profile->index.ranges.items[walk->ranges.first++];
        walk->ranges.count--;
    }
    walk->entries.count--;
    return walk->entries.first++;
}

size_t mpd_record_entry_count(const mpd_profile *profile, uint32_t function);

/* Derives the index from tables in canonical order. False if memory ran out. */
bool mpd_record_index_build(mpd_record_index *index, const mpd_tables *tables);

/* The same in one pass over a profile whose entries are all contexts, which it counts. */
mpd_status mpd_record_index_stream(mpd_record_index *index, const mpd_profile *profile,
                                   uint64_t *count, mpd_error *err);

void mpd_record_index_free(mpd_record_index *index);

/* Gives a record to each function that the index has rows for, and takes the inventory. */
void mpd_profile_mark_records(mpd_profile *profile);

/* Fills in the inventory from the tables, all but its count of contexts. */
void mpd_profile_take_inventory(mpd_profile *profile);

#endif
