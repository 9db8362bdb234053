/* The data access profile: how often static data was sampled, where, and what is known cold. */
#ifndef MPD_FORMAT_ACCESS_H
#define MPD_FORMAT_ACCESS_H

#include "base/vec.h"

#include <mpdata/profile.h>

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
