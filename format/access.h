/* The data access profile: how often static data was sampled, where, and what is known cold. */
#ifndef MPD_FORMAT_ACCESS_H
#define MPD_FORMAT_ACCESS_H

#include "format/vec.h"

typedef enum mpd_access_kind {
    MPD_ACCESS_SAMPLED = 0,  /* `number` is the access count */
    MPD_ACCESS_LOCATION = 1, /* of sampled data: `file`, and `number` is the line */
    MPD_ACCESS_COLD = 2
} mpd_access_kind;

/* One fact about a symbol or, if `symbol` is NULL, about the string literal with this hash. */
typedef struct mpd_access_fact {
    mpd_access_kind kind;
    const char *symbol;
    uint64_t hash;
    const char *file;
    uint64_t number;
} mpd_access_fact;

typedef MPD_VEC(mpd_access_fact) mpd_access_facts;

/* Canonical order: by subject, hashes before symbols, then by kind, file and line. So a sample is
 * followed by its locations. */
int mpd_access_compare(const mpd_access_fact *a, const mpd_access_fact *b);

/* Sorts, adds up the counts of equal subjects and drops other repeats. */
void mpd_access_combine(mpd_access_facts *facts);

/* How many locations follow a sample, in canonical order. */
size_t mpd_access_location_count(const mpd_access_facts *facts, const mpd_access_fact *sample);

/* The facts of one kind, as LLVM prints them: samples by falling count, the rest in order. */
typedef MPD_VEC(const mpd_access_fact *) mpd_access_selection;
bool mpd_access_select(const mpd_access_facts *facts, mpd_access_kind kind,
                       mpd_access_selection *selection);

#endif
